"""Every format of score on every machine, judged by the pitch and timing of what is rendered."""
import numpy as np
import pytest

from support import audio, songs
from support.songs import files

SAMPLED, TONAL = ["ps1", "dreamcast"], ["vcs", "bbc"]
# The TIA has all of these within 20 cents.
KEYS = [71, 76, 83, 88]
CENTS = dict(ps1=4, dreamcast=4, vcs=25, bbc=25)
TICK = songs.TICK_SECONDS | dict(vcs=1 / 60, bbc=0.02)
CYCLE = np.sin(2 * np.pi * np.arange(32) / 32)
ROW = 0.12


def build(keyon, target, keys):
    songs.project(keyon, dict(tune=keys), targets=f"[{target}]")


def build_midi(keyon, target, tracks, keys=""):
    files.write_midi(keyon / "tune.mid", tracks)
    build(keyon, target, f"file: tune.mid, {keys}")


def melody(keys, name="Lead", channel=0, length=0.5):
    track = files.Track(name, channel)
    for beat, key in enumerate(keys):
        track.note(beat, key, length)
    return track


def assert_plays(frames, target, times, keys, seconds=0.2):
    # The chips' outputs drift back to zero after a note, so only their edges count.
    starts = songs.onsets(np.diff(frames, axis=0) if target in TONAL else frames)
    assert starts - starts[0] == pytest.approx(times, abs=1.2 * TICK[target])
    for start, key in zip(starts, keys):
        hertz = songs.hertz_between(frames, start + 0.02, start + seconds)
        assert abs(audio.cents(hertz, songs.key_hertz(key))) < CENTS[target], key


@pytest.mark.parametrize("target", SAMPLED + TONAL)
def test_notes_play_on_every_machine(keyon, target):
    build(keyon, target, "notes: gate=50% B4 E5 tempo=60 B5 E6")
    assert_plays(songs.play(keyon, target, 3), target, [0, 0.5, 1, 2], KEYS)


@pytest.mark.parametrize("target", SAMPLED)
def test_notes_are_in_tune_over_the_whole_keyboard(keyon, target):
    build(keyon, target, "notes: gate=80% tempo=60 A0 D#2 C3 F#4 D5 E6 D#7 C8 G9")
    assert_plays(songs.play(keyon, target, 9), target, range(9),
                 [21, 39, 48, 66, 74, 88, 99, 108, 127], 0.7)


@pytest.mark.parametrize("target", SAMPLED)
def test_notes_are_a_song_with_tracks_levels_and_a_loop(keyon, target):
    build(keyon, target, "notes: voice=1 A4 loop B4 voice=3 volume=-12dB D4/2")
    assert keyon.build()[target]["sounds"]["tune"]["tracks"] == ["voice 1", "voice 3"]
    frames = songs.play(keyon, target, 30)
    lead, bass = (songs.tone_level(frames, songs.key_hertz(key), 0.1, 0.4) for key in (69, 62))
    assert 20 * np.log10(bass / lead) == pytest.approx(-12, abs=1)
    assert songs.hertz_between(frames, 29.1, 29.4) == pytest.approx(songs.key_hertz(71), rel=0.003)


def test_notes_keep_time_on_a_console(keyon):
    build(keyon, "ps1", "notes: tempo=133 gate=10% (A4/1)x60")
    starts = songs.onsets(songs.play(keyon, "ps1", 108))
    assert starts - starts[0] == pytest.approx(np.arange(60) * 240 / 133, abs=TICK["ps1"])


@pytest.mark.parametrize("target", TONAL)
def test_a_midi_file_plays_on_a_chip_with_no_soundfont(keyon, target):
    track = melody(KEYS)
    track.tempo(2, 60)
    build_midi(keyon, target, [track])
    assert keyon.run("build").stderr == ""
    assert_plays(songs.play(keyon, target, 3), target, [0, 0.5, 1, 2], KEYS)


@pytest.mark.parametrize("target", TONAL)
def test_two_tracks_keep_their_pitches_levels_and_bends(keyon, target):
    lead, bass = files.Track("Lead"), files.Track("Bass", 1)
    lead.note(0, 81, 2)
    lead.bend(1, 1)
    bass.note(0, 64, 2, velocity=70)
    build_midi(keyon, target, [lead, bass])
    frames = songs.play(keyon, target, 1.2)
    assert songs.hertz_between(frames, 0.15, 0.45) == pytest.approx(songs.key_hertz(81), rel=0.015)
    assert songs.hertz_between(frames, 0.65, 0.95) == pytest.approx(songs.key_hertz(83), rel=0.015)
    high, low = (songs.tone_level(frames, songs.hertz_between(frames, 0.15, 0.45, near), 0.15, 0.45)
                 for near in (songs.key_hertz(81), songs.key_hertz(64)))
    # Both chips' steps are 2 dB here, and on the TIA a loud channel also presses the other down.
    assert 20 * np.log10(low / high) == pytest.approx(40 * np.log10(0.7), abs=2.5)


@pytest.mark.parametrize("target", TONAL)
@pytest.mark.parametrize("keys, heard", [
    ("", [71, 76, 83, 76, 83, 76, 83]),
    ("loop: false", [71, 76, 83, 88]),
    ("loop-count: 2", [71, 76, 83, 76, 83, 88]),
])
def test_a_midi_files_loop_is_kept(keyon, target, keys, heard):
    track = melody(KEYS)
    track.marker(1, "loopStart")
    track.marker(3, "loopEnd")
    build_midi(keyon, target, [track], keys)
    assert_plays(songs.play(keyon, target, 3.45), target, np.arange(len(heard)) / 2, heard)


@pytest.mark.parametrize("target", TONAL)
def test_a_module_plays_at_the_pitch_of_its_sample(keyon, target):
    """Four channels take turns. The sample's cycle of 16 frames puts period 428 at C5."""
    cells = {}
    for index, period in enumerate([453, 339, 226, 170]):
        cells[0, 4 * index, index] = (period, 0)
        cells[0, 4 * index + 2, index] = (0, 0xC00)
    songs.write_mod(keyon / "tune.mod", cells, np.tile(CYCLE[::2], 4), loop_start=0)
    build(keyon, target, "file: tune.mod")
    assert_plays(songs.play(keyon, target, 2), target, np.arange(4) * 4 * ROW, KEYS)


@pytest.mark.parametrize("target", TONAL)
def test_a_modules_volume_slide_is_followed(keyon, target):
    cells = {(0, 0, 0): (226, 0), (0, 4, 0): (0, 0xC10), (0, 8, 0): (0, 0xC00)}
    songs.write_mod(keyon / "tune.mod", cells, np.tile(CYCLE, 4), loop_start=0)
    build(keyon, target, "file: tune.mod")
    frames = songs.play(keyon, target, 1)
    hertz = songs.hertz_between(frames, 0.1, 0.4)
    loud, soft = (songs.tone_level(frames, hertz, start, start + 0.3) for start in (0.1, 0.6))
    assert 20 * np.log10(soft / loud) == pytest.approx(-12, abs=2.5)


def test_legato_playing_fits_one_channel(keyon):
    build_midi(keyon, "vcs", [melody(KEYS, length=1.04)], "channel: 0")
    frames = songs.play(keyon, "vcs", 2)
    heard = [songs.hertz_between(frames, 0.05 + index / 2, 0.45 + index / 2) for index in range(4)]
    assert heard == pytest.approx([songs.key_hertz(key) for key in KEYS], rel=0.015)


@pytest.mark.parametrize("target", TONAL)
def test_a_chips_own_source_replaces_the_shared_file(keyon, target):
    build_midi(keyon, f"ps1, {target}", [melody([60, 62])],
               f"soundfont: sine.sf2, {target}: {{notes: gate=50% B4 E5}}")
    assert keyon.run("build").stderr == ""
    assert_plays(songs.play(keyon, target, 1), target, [0, 0.5], KEYS)


def test_a_shared_file_and_shared_notes_go_to_the_machines_that_they_suit(keyon):
    build_midi(keyon, "ps1, vcs", [melody([60, 62])], "soundfont: sine.sf2, notes: gate=50% B4 E5")
    assert keyon.run("build").stderr == ""
    assert_plays(songs.play(keyon, "ps1", 1), "ps1", [0, 0.5], [60, 62])
    assert_plays(songs.play(keyon, "vcs", 1), "vcs", [0, 0.5], KEYS)


@pytest.mark.parametrize("target, keys, message", [
    ("vcs", "file: a.vgm", "vcs can play; give it one of file"),
    ("vcs", "notes: C4, vcs: {file: a.vgm}", "has nothing that vcs can play"),
    ("ps1", "ps1: {file: a.wav, notes: C4}", "has both 'file' and 'notes'"),
    ("ps1", "notes: tempo=10 (C4/1)x301", "this tune lasts over 2 hours"),
    ("bbc", "file: absent.mid", "there is no file 'absent.mid'"),
])
def test_a_source_that_cannot_be_played(keyon, target, keys, message):
    build(keyon, target, keys)
    assert message in keyon.errors("build")


def test_notes_that_no_machine_would_take_draw_a_warning(keyon):
    build(keyon, "ps1", "synth: {pitch: A4, length: 100ms}, notes: C4")
    assert "'notes' has no effect on the PlayStation" in keyon.run("build").stderr
