"""A song among other sounds, and what a game can do to it. A beat lasts half a second."""
import numpy as np
import pytest

from support import audio, songs
from support.songs import files, level_between

pytestmark = pytest.mark.parametrize("target", ["ps1", "dreamcast"])

PLAY = "at: 0s, play: tune"
BEEP = "synth: {wave: square, pitch: 3000Hz, volume: -18dB, length: 400ms}"


def clicks(count, key=81, channel=0):
    track = files.Track(channel=channel)
    for beat in range(count):
        track.note(beat, key, 0.2)
    return track


def drone(key, name="", channel=0, beats=16, velocity=100):
    track = files.Track(name, channel)
    track.note(0, key, beats, velocity)
    return track


def level(frames, key, start, end):
    return songs.tone_level(frames, songs.key_hertz(key), start, end)


def start_of(frames, key):
    """When a key is first heard, to a millisecond or so."""
    times = np.arange(0, len(frames) / audio.RATE - 0.01, 0.0005)
    levels = np.array([level(frames, key, at, at + 0.008) for at in times])
    return times[np.argmax(levels > levels.max() / 2)] + 0.004


def test_tempo_changes_the_time_and_pitch_changes_the_key(keyon, target):
    songs.project(keyon, dict(tune=[clicks(8)]))
    frames = songs.play(keyon, target, 2.4, PLAY, "at: 1s, tempo: tune, speed: 2x",
                        "at: 1.6s, set: tune, pitch: 700ct")
    assert songs.onsets(frames) == pytest.approx([0, 0.5, 1, 1.25, 1.5, 1.75, 2, 2.25], abs=0.03)
    assert songs.hertz_between(frames, 1.25, 1.32) == pytest.approx(880, 0.003)
    assert songs.hertz_between(frames, 2, 2.07) == pytest.approx(songs.key_hertz(88), 0.003)


def test_tracks_fade_alone_and_come_back_in_mid_note(keyon, target):
    songs.project(keyon, dict(tune=[drone(69, "Pad"), drone(76, "Lead", 1)]))
    frames = songs.play(keyon, target, 2.6, PLAY,
                        "at: 0.5s, fade-track: tune, track: lead, volume: silent, over: 1s",
                        "at: 2s, fade-track: tune, track: 1, volume: -6dB")
    spans = (0.1, 0.4), (0.95, 1.07), (1.6, 1.9), (2.1, 2.5)
    pad, lead = (np.array([level(frames, key, *span) for span in spans]) for key in (69, 76))
    assert pad / pad[0] == pytest.approx(1, abs=0.02)
    assert lead / lead[0] == pytest.approx([1, 0.5, 0, 0.5], abs=0.04)


def test_a_track_fade_that_is_ordered_in_every_frame_still_moves(keyon, target):
    songs.project(keyon, dict(tune=[drone(69)]))
    frames = songs.play(keyon, target, 1, PLAY, *(
        f"at: {ms}ms, fade-track: tune, track: 0, volume: silent, over: 100ms"
        for ms in range(300, 1000, 16)))
    assert level(frames, 69, 0.85, 0.95) < level(frames, 69, 0.1, 0.25) / 20


def test_fades_buses_and_ducking_reach_held_notes(keyon, target):
    songs.project(keyon, dict(tune=[drone(69)], beep=BEEP), "buses: {sfx: {ducks: {music: -12dB}}}")
    frames = songs.play(keyon, target, 4.2, PLAY, "at: 0.5s, fade: tune, volume: -6dB, over: 100ms",
                        "at: 1s, fade: music, volume: -6dB", "at: 1.5s, play: beep",
                        "at: 3.5s, set: tune, pan: left", "at: 3.8s, stop: tune, over: 200ms")
    spans = (0.1, 0.4), (0.7, 0.95), (1.1, 1.4), (1.75, 1.88), (3.2, 3.45)
    levels = [audio.decibels(level(frames, 69, *span) / level(frames, 69, *spans[0]))
              for span in spans]
    assert levels == pytest.approx([0, -6, -12, -24, -12], abs=0.6)
    assert level_between(frames[:, 1], 3.6, 3.8) < 1 < level_between(frames[:, 0], 3.6, 3.8)
    assert level_between(frames, 4.08, 4.2) < 1


def test_a_paused_song_lends_its_voices_and_resumes_in_place(keyon, target):
    songs.project(keyon, dict(tune=[clicks(8), drone(57, channel=1)], other=[drone(64)]))
    frames = songs.play(keyon, target, 3, PLAY, "at: 0.7s, pause: tune", "at: 1s, play: other",
                        "at: 1.3s, stop: other", "at: 1.9s, resume: tune")
    assert level_between(frames, 0.76, 0.99) < 1 and level_between(frames, 1.4, 1.89) < 1
    assert level(frames, 57, 1.95, 2.15) == pytest.approx(level(frames, 57, 0.2, 0.4), 0.02)
    assert start_of(audio.between(frames, 2, 2.5), 81) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("cue, seconds", [("beat", 1), ("marker", 1.25), ("bar", 1.5), ("end", 3)])
def test_a_switch_lands_on_its_cue(keyon, target, cue, seconds):
    first = drone(57, beats=6)
    first.time_signature(0, 3, 4)
    first.marker(2.5, "fill")
    songs.project(keyon, dict(tune=([first], "loop: true"), next=[drone(93)]))
    frames = songs.play(keyon, target, seconds + 0.3, PLAY,
                        f"at: 0.6s, switch: tune, to: next, on: {cue}",
                        "at: 0.7s, resume: music")
    late = start_of(frames, 93) - songs.onsets(frames)[0] - seconds
    assert abs(late) < songs.TICK_SECONDS[target]
    assert level(frames, 57, seconds + 0.05, seconds + 0.3) < 1


def test_a_switch_can_crossfade_or_be_replaced(keyon, target):
    songs.project(keyon, dict(tune=[drone(57)], passed=[drone(69)], next=[drone(81)]))
    frames = songs.play(keyon, target, 2, PLAY, "at: 0.1s, switch: tune, to: passed, on: beat",
                        "at: 0.2s, switch: tune, to: next, on: beat, fade-out: 1s, fade-in: 1s")
    full = level(frames, 57, 0.1, 0.4)
    heard = np.array([[level(frames, key, at - 0.05, at + 0.05) for key in (57, 69, 81)]
                      for at in (0.75, 1.25, 1.75)]) / full
    assert heard == pytest.approx(np.array([[0.75, 0, 0.25], [0.25, 0, 0.75], [0, 0, 1]]), abs=0.06)


def test_one_song_leaves_nothing_to_the_next(keyon, target):
    wild = drone(60)
    for number, value in ((1, 127), (7, 40), (10, 0), (64, 127)):
        wild.control(0, number, value)
    wild.bend(0, 1)
    wild.tempo(0, 200)
    songs.project(keyon, dict(wild=[wild], tune=[clicks(3)]))
    alone = songs.play(keyon, target, 2.4, "at: 1s, play: tune")
    after = songs.play(keyon, target, 2.4, "at: 0s, play: wild", "at: 0.1s, tempo: wild, speed: 3x",
                       "at: 0.2s, fade-track: wild, track: 0, volume: -20dB, over: 5s",
                       "at: 0.5s, stop: wild", "at: 1s, play: tune")
    assert alone.any() and (audio.between(alone, 0.9, 2.4) == audio.between(after, 0.9, 2.4)).all()


def test_loop_counts_and_the_end(keyon, target):
    songs.project(keyon, dict(tune=([clicks(2), drone(0, beats=2, velocity=0)], "loop-count: 2")))
    assert len(songs.onsets(songs.play(keyon, target, 4))) == 4
    assert len(songs.onsets(songs.play(keyon, target, 4, f"{PLAY}, add-loops: 1"))) == 6
    whole = keyon.render("--target", target, "--sound", "tune")
    assert len(whole) / audio.RATE == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("priority", [0, 2])
def test_effects_and_notes_share_voices_by_priority(keyon, target, priority):
    chord, keys = files.Track(), range(48, 48 + 24)
    for key in keys:
        chord.note(0, key, 1.9, 50)
        chord.note(2, key, 2, 50)
    songs.project(keyon, dict(tune=([chord], "priority: 1"), beep=f"{BEEP}, priority: {priority}"))
    frames = songs.play(keyon, target, 2, PLAY, "at: 0.4s, play: beep")

    def notes(start, end):
        return sum(level(frames, key, start, end) > level(frames, key, 0, 0.38) / 2 for key in keys)

    # On the Dreamcast a song has channels of its own.
    is_heard, steals = priority or target == "dreamcast", priority and target == "ps1"
    assert (songs.tone_level(frames, 3000, 0.5, 0.7) > 100) == bool(is_heard)
    assert notes(0.5, 0.92) == 24 - bool(steals)
    assert notes(1.1, 1.9) == 24


def test_scene_events_are_checked(keyon, target):
    songs.project(keyon, dict(tune=[drone(69, "Pad"), drone(76, "Lead", 1)], beep=BEEP))
    scene = songs.write_scene(keyon, 1, [
        PLAY, "at: 0s, play: beep", "at: 0s, fade-track: tune, track: Laed, volume: 0dB",
        "at: 0s, tempo: beep, speed: 2x", "at: 0s, switch: tune, to: beep"])
    errors = keyon.errors("render", "--target", target, "--scene", scene, "-o", "out.wav")
    assert "did you mean 'Lead'" in errors and errors.count("'beep' is not a song") == 2


def test_a_warning_after_a_switch_names_its_own_event(keyon, target):
    songs.project(keyon, dict(tune=[drone(69, "Pad")]))
    scene = songs.write_scene(keyon, 1, [
        PLAY, "at: 0.1s, switch: tune, to: tune", "at: 0.2s, settings: load"])
    warning = keyon.run("render", "--target", target, "--scene", scene, "-o", "out.wav").stderr
    assert "at 0.20 s 'settings: load' failed" in warning


def test_the_example_looks_as_it_does_in_fluidsynth(keyon, target):
    songs.project(keyon, dict(tune=f"file: {songs.EXAMPLE / 'haul.mid'}"),
                  f"soundfont: {songs.EXAMPLE / 'band.sf2'}")
    theirs = songs.fluidsynth(songs.EXAMPLE / "haul.mid", songs.EXAMPLE / "band.sf2",
                              keyon.directory)
    correlation, decibels = songs.likeness(songs.play(keyon, target, 20), theirs)
    assert correlation > 0.97 and decibels < 1.5
