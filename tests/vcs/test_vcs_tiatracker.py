"""TIATracker's songs, as its own player sounds them."""
import json

import pytest

from support import tiatracker, vcs
from support.tiatracker import HOLD, PAUSE, drum, instrument, note, slide, song, strike

REST = None
LEAD = instrument(12, [15, 12, 8, 9, 4, 2], sustain=2, release=4, frequencies=[1, 0, 0, -1, 0, 0])
FLAT = instrument(4, [8, 0])
EMPTY = [HOLD] * 64


def use(keyon, written, **keys):
    tiatracker.write(keyon / "song.ttt", written)
    keyon.write("keyon.yaml", vcs.project(dict(song=dict(file="song.ttt", **keys))))


def play(keyon, written, frames, **keys):
    use(keyon, written, **keys)
    return vcs.play_audibly(keyon, [(0, dict(play="song"))], frames)


def play_rows(keyon, rows, frames, instruments, drums=(), **keys):
    return play(keyon, song([rows, EMPTY], [[0], [1]], instruments, drums, **keys), frames)[0]


@pytest.mark.parametrize("name, region, loop_frames, most_bytes", [
    ("miniblast", "ntsc", 2304, 938), ("beside", "ntsc", 6912, 1586),
    ("speedtest", "pal", 2286, 1920)])
def test_a_demo_song_matches_its_trace_and_beats_its_player(keyon, shared_audio, name, region,
                                                            loop_frames, most_bytes):
    path = shared_audio / "tiatracker" / name
    keyon.write("keyon.yaml", vcs.project(dict(song=dict(file=f"{path}.ttt")), region=region))
    report = keyon.build()["vcs"]
    assert report["memory"]["used"] <= 0.85 * most_bytes
    assert report["cycles"]["worst"] < 489 and report["ram"]["bytes"] <= 12
    traced = [channel + channel[-loop_frames:][:300] for channel in vcs.read_trace(f"{path}.tsv")]
    events = [(0, dict(play="song"))]
    assert vcs.play_audibly(keyon, events, len(traced[0]), region) == traced
    # The benchmark plays all of it in MAME.
    assert vcs.play_in_mame(keyon, events, 200, region) == [channel[:200] for channel in traced]


def test_an_envelope_loops_its_sustain_through_a_slide_until_a_pause(keyon):
    rows = [note(0, 10), HOLD, HOLD, slide(3), PAUSE, HOLD]
    assert play_rows(keyon, rows, 13, [LEAD]) == [
        (12, 11, 15), (12, 10, 12), (12, 10, 8), (12, 9, 9), (12, 10, 8), (12, 9, 9),
        (12, 13, 8), (12, 12, 9), (12, 13, 4), (12, 13, 2), REST, REST, REST]


def test_the_joined_pure_tones_and_dividers_that_wrap(keyon):
    both = instrument(tiatracker.BOTH_PURE_TONES, [8, 8, 0], 1, 2, [0, 2, 0])
    assert play_rows(keyon, [note(0, 31), note(0, 32)], 4, [both]) == [
        (4, 31, 8), (4, 1, 8), (12, 0, 8), (12, 2, 8)]


def test_an_overlay_hands_over_to_the_next_rows_note_in_its_sustain(keyon):
    drums = [drum([(8, 2, 14)], overlay=True), drum([(15, 5, 9), (8, 30, 3)])]
    rows = [strike(0), note(0, 10), strike(1), note(0, 10)]
    assert play_rows(keyon, rows, 10, [LEAD], drums, speed=(3, 3)) == [
        (8, 2, 14), *[(12, 10, 8), (12, 9, 9)] * 2, (12, 10, 8), (15, 5, 9), (8, 30, 3), REST,
        (12, 11, 15)]


def test_with_slides_a_hold_releases_the_seventh_instruments_lowest_notes(keyon):
    rows = [note(number, 5) for number in range(6)]
    rows += [slide(1), note(6, 23), HOLD, note(6, 24), HOLD]
    played = play_rows(keyon, rows, 11, [instrument(4, [8, 2])] * 7, speed=(1, 1))
    assert played[7:] == [(4, 23, 8), (4, 23, 8), (4, 24, 8), (4, 24, 2)]


def test_rows_take_the_odd_and_even_speeds_of_channel_0s_pattern(keyon):
    rows = [note(0, 1), note(0, 2), note(0, 3)]
    patterns = [(rows, 1, 2), (rows, 3, 1), ([note(0, 9), note(0, 8)], 7, 7)]
    played = play(keyon, song(patterns, [[0, (1, 0)], [(2, 0)]], [FLAT], globalspeed=False), 20)
    assert [[audf for _, audf, _ in channel] for channel in played] == [
        [1, 1, 2, 3, 3, 1, 2, 2, 2, 3] * 2, [9, 9, 8, 9, 9, 8, 9, 9, 9, 8] * 2]


def three_against_two(**keys):
    patterns = [[note(0, value)] for value in range(6)]
    return song(patterns, [[5, 0, 1, 2, (3, 2)], [4, (5, 0)]], [FLAT], speed=(1, 1),
                startpattern0=1, **keys)


@pytest.mark.parametrize("keys, first, second", [
    ({}, "0123123123123", "4545454545454"),
    ({"loop": False}, "0123.", "4545."),
    ({"loop": {"start": "2frames"}}, "01232323", "45454545"),
    ({"loop-count": 2, "delay": "1frames"}, ".0123123.", ".4545545.")])
def test_each_channel_has_its_own_start_and_loop(keyon, keys, first, second):
    played = play(keyon, three_against_two(), len(first), **keys)
    assert ["".join(str(frame[1]) if frame else "." for frame in channel)
            for channel in played] == [first, second]


def test_volume_and_pitch_apply(keyon):
    written = song([[note(0, 19)], EMPTY], [[0], [1]], [instrument(4, [15, 0])])
    assert play(keyon, written, 1, volume="-6dB", pitch="12st")[0] == [(4, 9, 6)]


def test_a_file_that_an_editor_saved_again_gives_the_same_build(keyon):
    use(keyon, tiatracker.small_song())
    keyon.build()
    clean = (keyon / "build/vcs/game.asm").read_text()
    text = (keyon / "song.ttt").read_text().replace("\n", "\r\n").replace(": 20", ": 20.0")
    (keyon / "SONG.TTT").write_bytes(text.encode("utf-8-sig"))
    keyon.write("keyon.yaml", vcs.project(dict(song=dict(file="SONG.TTT"))))
    assert keyon.run("build").stderr == ""
    assert (keyon / "build/vcs/game.asm").read_text() == clean


@pytest.mark.parametrize("written, message", [
    (tiatracker.small_song() | dict(tvmode="pal"), "plays 20% fast on NTSC; set 'region: pal'"),
    (song([EMPTY, [note(0, 1), strike(0), PAUSE]], [[0], [1]], [FLAT]),
     "song.ttt: warning: patterns[1].notes[2] is a pause or a slide that follows no melodic")])
def test_what_would_surprise_is_a_warning(keyon, written, message):
    use(keyon, written)
    assert message in keyon.run("build").stderr


def changed(*path, to):
    written = place = json.loads(json.dumps(tiatracker.small_song()))
    for step in path[:-1]:
        place = place[step]
    if to is None:
        del place[path[-1]]
    else:
        place[path[-1]] = to
    return json.dumps(written).encode()


@pytest.mark.parametrize("data, message", [
    (b'{\n "tvmode": "pal",\n "patterns": [1, 2', "song.ttt:3:18: error: a TIATracker song is"),
    (b"", "song.ttt:1:1: error: a TIATracker song is JSON"),
    (b"\x89PNG\r\n", "song.ttt:1:1: error: a TIATracker song is JSON"),
    (b"[" * 100000, "song.ttt:1:2049: error: a TIATracker song is JSON"),
    (b'{"name": "game"}', "song.ttt:1:1: error: this is JSON of another kind"),
    (json.dumps(FLAT).encode(), "this is one of TIATracker's instruments"),
    (changed("version", to=2), "version is 2, and should be 1"),
    (changed("tvmode", to="secam"), 'tvmode is other text, and should be "pal" or "ntsc"'),
    (changed("evenspeed", to=0), "evenspeed is 0, and should be a whole number from 1"),
    (changed("channels", to=None), "channels is missing, and should be a list of 2"),
    (changed("instruments", 0, "volumes", 3, to=None), "instruments[0].volumes is a list of 3"),
    (changed("instruments", 0, "releaseStart", to=1), "instruments[0].releaseStart is 1"),
    (changed("percussion", 0, "waveforms", 0, to="8"), "percussion[0].waveforms[0] is other text"),
    (changed("patterns", 0, "notes", 5, "number", to=7), "patterns[0].notes[5].number is 7"),
    (changed("patterns", 1, "notes", to=[]), "patterns[1].notes is a list of 0"),
    (changed("channels", 1, "sequence", 3, "patternindex", to=2),
     "channels[1].sequence[3].patternindex is 2, and should be a whole number from 0 to 1"),
    (changed("channels", 0, "sequence", 1, "gototarget", to=2), "sequence[1].gototarget is 2"),
    (changed("startpattern1", to=16), "startpattern1 is 16"),
    (json.dumps(song([EMPTY], [[0] * 8] * 2, [], speed=(255, 255))).encode(),
     "neither ends nor repeats within 120000 frames"),
], ids=lambda value: value[-24:] if isinstance(value, str) else "")
def test_a_damaged_or_foreign_file_gets_one_error_that_names_the_place(keyon, data, message):
    use(keyon, {})
    (keyon / "song.ttt").write_bytes(data)
    errors = [line for line in keyon.errors("build").splitlines() if ": error: " in line]
    assert len(errors) == 1 and errors[0].startswith("song.ttt:") and message in errors[0]


def test_another_machine_says_that_it_cannot_play_one(keyon):
    use(keyon, tiatracker.small_song())
    keyon.write("keyon.yaml", "keyon: 1\ntargets: [vcs, bbc]\nsounds: {song: {file: song.ttt}}")
    assert "3:23: error: only the 2600 plays a TIATracker song" in keyon.errors("build")
