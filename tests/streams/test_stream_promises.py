"""Joins, late orders, short loops, stems and loads, on both machines and in their emulators."""
import functools
import json

import numpy as np
import pytest

from support import audio, dreamcast, streams
from support.dreamcast_scenes import find, music, signal_to_noise, write_scene


def in_preview(keyon, target, seconds):
    return streams.Preview.play(keyon)


def in_emulator(keyon, target, seconds):
    if target == "ps1":
        return streams.Mednafen.play(keyon)
    recording = dreamcast.boot(keyon, "--scene", "scene.yaml", seconds=int(seconds + 1.5))
    return recording.mixer, recording.counters()["underruns"]


def keys_for(target, keys):
    return {key: value for key, value in keys.items() if key != "format" or target == "dreamcast"}


def play_scene(keyon, target, player, sounds, seconds, *events, **settings):
    """Takes each stream's signal and keys, and a scene. Gives what is heard, and the underruns."""
    for name, (signal, _) in sounds.items():
        audio.write_wav(keyon / f"{name}.wav", signal)
    keyon.write("keyon.yaml", json.dumps({
        "keyon": 1, "targets": [target], "effort": "fast", target: {"streams": settings},
        "sounds": {name: {"file": f"{name}.wav", "mode": "stream"} | keys_for(target, keys)
                   for name, (_, keys) in sounds.items()}}))
    write_scene(keyon, seconds, *events)
    heard, underruns = player(keyon, target, seconds)
    return heard[streams.first_sound(np.abs(heard).max(axis=1) > 50):], underruns


@pytest.fixture(params=[(target, player) for target in ("ps1", "dreamcast")
                        for player in (in_preview, in_emulator)],
                ids=["ps1", "mednafen", "dreamcast", "mame"])
def play(request, keyon):
    return functools.partial(play_scene, keyon, *request.param)


def stereo(signal):
    return np.column_stack([signal, signal])


def longest_silence(heard):
    """In seconds, between the first sound and the last."""
    return np.diff(np.flatnonzero(np.abs(heard[:, 0]) > 50)).max() / audio.RATE


def place_of(signal, heard):
    """The second at which it is heard, having checked that it is clean and as loud as the start."""
    part = signal[2000:-2000]
    place = find(part * audio.rms(heard[:10000, 0]) / audio.rms(part), heard[:, 0])
    found = heard[place:place + len(part), 0]
    assert signal_to_noise(found, part) > 20
    assert abs(audio.decibels(audio.rms(found) / audio.rms(heard[2000:20000, 0]))) < 1
    return (place - 2000) / audio.RATE


THEME, OUTRO = music(2), music(1, 2)
LOOP = {"loop": True}
THEME_AND_OUTRO = {"theme": (stereo(THEME), LOOP), "outro": (stereo(OUTRO), {})}


@pytest.mark.parametrize("events, at", [
    ([(1, "queue: outro, after: theme")], 2),
    ([(3, "queue: outro, after: theme")], 4),
    ([(0, "seek: theme, to: 540ms"), (0, "queue: outro, after: theme")], 1.46),
    ([(0.5 + i / 10, "queue: outro, after: theme") for i in range(15)], 2)],
    ids=["first-pass", "second-pass", "after-a-seek", "repeated"])
def test_a_track_follows_a_loop_cleanly(play, events, at):
    heard, underruns = play(THEME_AND_OUTRO, 6.5, (0, "play: theme"), *events)
    assert place_of(OUTRO, heard) == pytest.approx(at, abs=0.005)
    assert longest_silence(heard) < 0.002 and underruns == 0


def test_a_track_that_is_queued_in_every_frame_plays_once(play):
    heard, _ = play(THEME_AND_OUTRO, 5.5, (0, "play: theme"),
                    *[(0.5 + i / 20, "queue: outro, after: theme") for i in range(100)])
    assert np.flatnonzero(np.abs(heard[:, 0]) > 50)[-1] / audio.RATE == pytest.approx(3, abs=0.01)


def test_a_track_that_is_queued_during_a_load_follows_as_soon_as_it_can(play):
    heard, underruns = play(THEME_AND_OUTRO, 6.5, (0, "play: theme"), (2.5, "drive-busy: 100ms"),
                            (2.5, "queue: outro, after: theme"))
    assert place_of(OUTRO, heard) == pytest.approx(4, abs=0.005) and underruns == 0


def match(part, heard):
    """Where the part fits best, at any level, and that level in dB."""
    power = np.convolve(np.square(heard, dtype=float), np.ones(len(part)), "valid")
    place = int(np.argmax(np.correlate(heard, part) / np.sqrt(power + 1)))
    return place, audio.decibels(audio.rms(heard[place:place + len(part)]) / audio.rms(part))


def assert_continuous(piece, cut, heard, gain=0):
    """The piece was cut into two tracks at that sample. The second must be on time, and `gain` dB
    louder and in tune from its start. A PlayStation's work in a tick moves it a little."""
    near = heard[cut - 5000:cut + 7000]
    before, level_before = match(piece[cut - 3200:cut - 200], near)
    after, level_after = match(piece[cut + 100:cut + 3100], near)
    assert abs(after - before - 3300) <= 20
    assert level_after - level_before == pytest.approx(gain, abs=0.7)
    start, wanted = near[after:after + 300], piece[cut + 100:cut + 400]
    assert signal_to_noise(start, wanted) > 10
    assert audio.decibels(audio.rms(start) / audio.rms(wanted)) == pytest.approx(level_after, abs=1)


PIECE, CUT = music(3), 70013  # which is whole blocks of no format
PCM16, HALF = {"format": "pcm16"}, {"rate": 22050}


@pytest.mark.parametrize("first, second, gain", [
    ((stereo, PCM16), (np.array, HALF | LOOP), 0),
    ((np.array, HALF), (stereo, PCM16), 0),
    ((stereo, {"volume": "-6dB"}), (stereo, {}), 6)],
    ids=["stereo-into-slow-mono-loop", "slow-mono-into-stereo", "louder"])
def test_a_track_of_another_shape_follows_on_time_at_its_own_pitch_and_level(
        play, first, second, gain):
    """The formats are the Dreamcast's."""
    heard, underruns = play({"intro": (first[0](PIECE[:CUT]), first[1]),
                             "theme": (second[0](PIECE[CUT:]), second[1])},
                            2.5, (0, "play: intro"), (0.7, "queue: theme, after: intro"))
    for side in heard.T:
        assert_continuous(PIECE, CUT, side, gain)
    assert underruns == 0


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("rates", [(44100, 44100), (22050, 44100), (11025, 44100), (44100, 22050)])
@pytest.mark.parametrize("cut", [66260, 52589])
def test_the_voices_of_a_handover_do_not_add_up(keyon, target, rates, cut):
    """A sine is cut at a crest. What is left above it is the ringing of the two cut edges."""
    sine = audio.sine(100, 0.01).max() * np.cos(2 * np.pi * np.arange(-cut, 20000) / 441)
    heard, _ = play_scene(keyon, target, in_preview,
                          {"a": (sine[:cut], {"rate": rates[0]} | PCM16),
                           "b": (sine[cut:], {"rate": rates[1], "bus": "sfx"} | PCM16)},
                          2.5, (0, "play: a"), (0.3, "queue: b, after: a"))
    seam = heard[cut - 60:cut + 60, 0] / heard[cut + 300:cut + 5000, 0].max()
    assert seam.max() < 1.3 and np.count_nonzero(seam < 0.5) <= 8


def test_a_track_of_another_rate_follows_a_loop_at_its_own_pitch(play):
    heard, underruns = play({"theme": (audio.sine(300, 2), LOOP),
                             "outro": (audio.sine(500, 1), {"rate": 11025})},
                            4, (0, "play: theme"), (1, "queue: outro, after: theme"))
    assert longest_silence(heard) < 0.001 and underruns == 0
    assert np.flatnonzero(np.abs(heard[:, 0]) > 50)[-1] / audio.RATE == pytest.approx(3, abs=0.005)
    assert audio.peak_hertz(audio.between(heard[:, 0], 1.98, 2)) == pytest.approx(300, abs=30)
    assert audio.peak_hertz(audio.between(heard[:, 0], 2.002, 2.022)) == pytest.approx(500, abs=30)


def test_stems_go_on_to_tracks_of_another_rate_together(play):
    sounds = {}
    for name, pan in ("a", "left"), ("b", "right"):
        sounds[name] = PIECE[:CUT], {"pan": pan}
        sounds[f"{name}2"] = PIECE[CUT:], {"pan": pan} | HALF
    heard, underruns = play(sounds, 3, (0, "play: a"), (0, "play: b"),
                            (0, "queue: a2, after: a"), (0, "queue: b2, after: b"))
    for side in heard.T:
        assert_continuous(PIECE, CUT, side)
    part = audio.between(heard, 1.7, 2.2)
    assert abs(find(part[500:-500, 1], part[:, 0]) - 500) <= 4 and underruns == 0


def test_a_loop_goes_round_again_for_a_load_that_comes_just_after_a_queue(play):
    heard, underruns = play(THEME_AND_OUTRO, 8.5, (0, "play: theme, paused: true"),
                            (1, "resume: theme"), (3.6, "queue: outro, after: theme"),
                            (3.8, "drive-busy: 2s"))
    assert longest_silence(heard) < 0.002 and underruns == 0
    assert place_of(OUTRO, heard) == pytest.approx(6, abs=0.005)


def test_a_loop_goes_round_again_for_a_track_that_is_queued_too_late(play):
    heard, underruns = play(THEME_AND_OUTRO, 6.5, (0, "play: theme, paused: true"),
                            (1, "resume: theme"), (2.8, "queue: outro, after: theme"))
    assert place_of(OUTRO, heard) == pytest.approx(4, abs=0.005)
    assert longest_silence(heard) < 0.002 and underruns == 0


@pytest.mark.parametrize("at", [2.7, 2.95])
def test_a_replacement_that_comes_too_late_follows_the_track_that_was_queued(play, at):
    coda = music(1, 3)
    heard, underruns = play(THEME_AND_OUTRO | {"coda": (stereo(coda), {})}, 5.5,
                            (0, "play: theme, paused: true"), (1, "resume: theme"),
                            (1.2, "queue: outro, after: theme"), (at, "queue: coda, after: theme"))
    assert place_of(OUTRO, heard) == pytest.approx(2, abs=0.005)
    assert place_of(coda, heard) == pytest.approx(3, abs=0.005)
    assert longest_silence(heard) < 0.002 and underruns == 0


def test_a_track_queued_too_late_after_one_that_ends_waits_only_for_the_drive(play):
    heard, _ = play(THEME_AND_OUTRO | {"theme": (stereo(THEME), {})}, 5,
                    (0, "play: theme, paused: true"), (1, "resume: theme"),
                    (2.95, "queue: outro, after: theme"))
    assert 2 <= place_of(OUTRO, heard) < 2.4


def test_a_repeated_loop_count_neither_starves_a_stream_nor_keeps_it_going(play):
    heard, underruns = play(THEME_AND_OUTRO, 6, (0, "play: theme"),
                            *[(1 + i / 30, "set: theme, loop-count: 2") for i in range(140)])
    assert np.flatnonzero(np.abs(heard[:, 0]) > 50)[-1] / audio.RATE == pytest.approx(4, abs=0.01)
    assert longest_silence(heard) < 0.002 and underruns == 0


@pytest.mark.parametrize("ms", [3, 30, 140])
def test_a_short_loop_has_no_break(play, ms):
    heard, underruns = play({"hum": (audio.sine(1000, ms / 1000), LOOP)}, 6, (0, "play: hum"))
    levels = [audio.rms(part) for part in np.split(heard[:5 * audio.RATE, 0], 250)]
    assert audio.decibels(max(levels) / min(levels)) < 1 and underruns == 0


def test_stems_stall_and_resume_together(play):
    stem = music(9)
    left, right = np.column_stack([stem, 0 * stem]), np.column_stack([0 * stem, stem])
    heard, underruns = play(
        {"a": (left, {}), "b": (right, {})},
        12, (0, "play: a"), (0, "play: b"), (3, "drive-busy: 5s"),
        **{"buffer": "64KiB", "main-ram": "72KiB"})
    assert underruns >= 1 and longest_silence(heard) > 1
    for seconds in (0.1, 1), (9, 10):
        part = audio.between(heard, *seconds)
        assert audio.rms(part[:, 0]) > 500 and signal_to_noise(part[:, 0], part[:, 1]) > 40


def test_stems_of_two_rates_are_together_after_a_seek(play):
    stem = music(6)
    left, right = np.column_stack([stem, 0 * stem]), np.column_stack([0 * stem, stem])
    heard, _ = play({"a": (left, {}), "b": (right, {"rate": 22050})}, 4, (0, "play: a"),
                    (0, "play: b"), (1, "seek: a, to: 2870ms"), (1, "seek: b, to: 2870ms"))
    part = audio.between(heard, 2, 3)
    assert abs(find(part[4410:-4410, 1], part[:, 0]) - 4410) < 0.004 * audio.RATE


@pytest.mark.parametrize("at", [4, 4.35])
def test_by_default_a_stereo_loop_survives_a_load_of_two_seconds(play, at):
    heard, underruns = play({"theme": (stereo(music(4.5)), LOOP)}, 9, (0, "play: theme"),
                            (at, "drive-busy: 2s"))
    assert longest_silence(heard) < 0.002 and underruns == 0
