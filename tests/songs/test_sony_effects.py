"""A VAB's tones as effects, and what is said of bad VAB, SEQ and SEP files."""
import json

import pytest

from support import songs, sony
from support.songs import files
from support.sony import Program, Tone

VAGS = [sony.sine(200, loops=False), sony.sine(2), sony.sine(3)]
PROGRAMS = {
    0: Program([Tone(adsr=0x5FCA86FF, volume=90, pan=32, mode=4)]),
    3: Program([Tone(2, notes=(36, 40), centre=48), Tone(1, notes=(40, 50), centre=50),
                Tone(9, notes=(99, 99))]),
}
HEADER, BODY = sony.vab(PROGRAMS, VAGS)


def write(keyon, keys, settings=""):
    (keyon / "fx.vab").write_bytes(HEADER + BODY)
    songs.project(keyon, dict(tune=f"file: fx.vab, {keys}"), settings)


def strike(keyon, keys):
    write(keyon, keys, "ps1: {reverb: room}")
    only, = sony.strikes(keyon.trace("--target", "ps1", "--sound", "tune"))
    return only


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("keys, step", [
    ("program: 0", -12), ("program: 0, note: 79, pitch: -1st", 6), ("program: 0, note: 90", 18),
    ("program: 3, note: 45", -5), ("program: 3, tone: 0", -8), ("program: 3, tone: 0, note: 50", 2),
    ("vag: 2", -8), ("vag: 3, rate: 11025", -24), ("program: 0, rate: 11025", -12),
    ("program: 0, mode: stream", -12)])
def test_an_effect_has_its_notes_pitch(keyon, target, keys, step):
    write(keyon, keys)
    frames = songs.play(keyon, target, 0.8)
    start = songs.onsets(frames)[0]
    assert songs.hertz_between(frames, start, start + 0.08) == pytest.approx(
        sony.CENTRE_HERTZ * 2 ** (step / 12), 0.004)


def test_an_effect_has_its_tones_blocks_envelope_level_pan_and_reverb(keyon):
    bare, tone = strike(keyon, "vag: 1"), strike(keyon, "program: 0")
    assert (tone.adsr, tone.is_wet, bare.is_wet) == (0x5FCA86FF, True, False)
    assert [tone.left / bare.left, tone.right / tone.left] == pytest.approx(
        [(90 / 127) ** 2, (32 / 63) ** 2], 0.01)
    keyon.build()
    assert VAGS[0][:-16] in (keyon / "build/ps1/SONGS.KYB").read_bytes()
    own = strike(keyon, "program: 0, pan: centre, reverb: false, ps1: {adsr: [255, 7]}")
    assert (own.adsr, own.is_wet, own.left) == (0x700FF, False, own.right)


def test_an_effects_envelope_is_converted_for_the_dreamcast(keyon):
    sony.write_vab(keyon / "fx.vab", {0: Program([Tone(adsr=0xDFED80B4)])})
    songs.project(keyon, dict(tune="file: fx.vab"))
    falls = [songs.level_between(frames, 0.8, 0.82) / songs.level_between(frames, 0.01, 0.03)
             for frames in (songs.play(keyon, target, 1) for target in ("ps1", "dreamcast"))]
    assert falls[0] < 0.5 and falls[1] == pytest.approx(falls[0], abs=0.05)


def test_a_loop_whose_release_never_ends_draws_a_warning(keyon):
    sony.write_vab(keyon / "fx.vab", {0: Program([Tone(adsr=0xDFFF80FF)])})
    songs.project(keyon, dict(tune="file: fx.vab"), targets="[ps1]")
    assert "long after it is stopped" in keyon.run("build").stderr


def test_a_song_and_an_effect_store_their_vag_once(keyon):
    track = files.Track(program=0)
    track.note(0, 60, 1)
    write(keyon, "")
    (keyon / "fx.seq").write_bytes(sony.seq([track]))
    songs.project(keyon, dict(song="file: fx.seq", low="file: fx.vab, program: 0, note: 50"))
    report = keyon.build()["ps1"]
    assert report["sets"][0]["bytes"] == report["sounds"]["low"]["bytes"]


def test_info_lists_the_tones(keyon):
    write(keyon, "")
    tones = json.loads(keyon.run("info", "fx.vab", "--json").stdout)["tones"]
    assert [(each["program"], each["tone"], each["vag"], each["loop"]) for each in tones] == [
        (0, 0, 1, False), (3, 0, 2, True), (3, 1, 1, False), (3, 2, 9, False)]
    assert "22050 Hz    0.51 s" in keyon.run("info", "fx.vab").stdout


@pytest.mark.parametrize("keys, message", [
    ("", "has 2 programs, so 'tune' needs a 'program'"), ("program: 1", "no program 1"),
    ("program: 3", "needs a 'tone' or a 'note'"), ("program: 3, tone: 3", "tones are 0 to 2"),
    ("program: 3, note: 40", "2 of the program's tones play note 40"),
    ("program: 3, note: 1", "0 of the program's tones"), ("program: 3, tone: 2", "VAG 9"),
    ("vag: 4", "not among the VAB's 3"), ("vag: 3", "needs a 'rate'"),
    ("vag: 1, note: 60", "'note' has no effect on a bare 'vag'")])
def test_a_bad_choice_says_what_to_give(keyon, keys, message):
    write(keyon, keys)
    assert message in keyon.errors("build")


def one_note(program=0):
    track = files.Track(program=program)
    track.note(0, 60, 1)
    return [track]


SEQ = sony.seq(one_note())


@pytest.mark.parametrize("contents, keys, message", [
    (dict(a_seq=SEQ), "", "is a SEQ, so it needs a 'vab'"),
    (dict(a_seq=SEQ, a_vh=HEADER), "", "a.vh: error: this is only a VAB's header"),
    (dict(a_seq=SEQ, b_vb=BODY), "vab: b.vb", "b.vb: error: this is only a VAB's body"),
    (dict(a_seq=SEQ, a_vh=HEADER, a_vb=BODY[:-16]), "", "a.vb: error: it has 6608 bytes"),
    (dict(a_seq=SEQ, a_vh=HEADER, a_vb=b"\xFF" * len(BODY)), "", "VAG 1 is not SPU audio"),
    (dict(a_seq=SEQ, a_vab=HEADER[:3000]), "", "a.vab: error: the header is truncated"),
    (dict(a_seq=SEQ, a_vab=SEQ), "", "this is not a VAB"),
    (dict(a_seq=SEQ, a_vab=HEADER + bytes(4 << 20)), "", "limit of 4.0"),
    (dict(a_seq=sony.seq(one_note(7)), a_vab=HEADER + BODY), "", "note 60 of program 7"),
    (dict(a_seq=SEQ[:-5]), "", "a.seq: error: the sequence is damaged at byte 24"),
    (dict(a_seq=SEQ[:15] + b"\0\xFF\x58\4\2\0\0"), "", "other than a tempo"),
    (dict(a_seq=b"MThd" + SEQ), "", "this is a MIDI file"),
    (dict(a_seq=HEADER), "", "this is not Sony's SEQ"),
    (dict(a_seq=sony.sep(one_note(), one_note())), "subsong: 3", "holds 2 sequences"),
    (dict(a_seq=SEQ[:15] + b"\0\xB0\x63\x14\0\6\x7E" + b"\0\7\1" * 20000 + b"\0\x63\x1E\0\xFF\x2F"),
     "", "over two million events")], ids=lambda each: each if isinstance(each, str) else "")
def test_a_bad_file_is_named_with_its_fault(keyon, contents, keys, message):
    for name, data in contents.items():
        (keyon / name.replace("_", ".")).write_bytes(data)
    songs.project(keyon, dict(tune=f"file: a.seq, {keys}"), targets="[ps1]")
    assert message in keyon.errors("build")
