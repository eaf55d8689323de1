"""Modules that are damaged, or that ask for what no console can play."""
import struct

import pytest

from support import modules, songs
from support.modules import Instrument, Sample, it, s3m, wave, xm

TUNE = ["C-5 i1;;G-5 i2;;"], [Instrument(), Instrument(Sample(wave(12), ()))]
XM, S3M, IT = (write(*TUNE) for write in (xm, s3m, it))


def project(keyon, data):
    (keyon / "tune.mod").write_bytes(data)
    songs.project(keyon, dict(tune="file: tune.mod"), targets="[ps1]")


def mod(keyon):
    songs.write_mod(keyon / "tune.mod", {(0, 0, 0): (428, 0)}, [0.5, -0.5] * 32)
    return (keyon / "tune.mod").read_bytes()


def with_word(data, at, value):
    return data[:at] + struct.pack("<H", value) + data[at + 2:]


BAD = {
    "truncated (it has 600 bytes)": lambda data: data[:600],
    "truncated in its patterns: it has 1500 bytes": lambda data: data[:1500],
    "not a MOD, S3M, XM or IT module": lambda data: b"Just some words. " * 200,
    "a MIDI file; end its name in .mid": lambda data: b"MThd" + data,
    "has 0 positions": lambda data: data[:950] + b"\0" + data[951:],
    "truncated in its patterns: it has 350 bytes": lambda _: XM[:350],
    "truncated in its instruments": lambda _: XM[:700],
    "has 100 channels, and Keyon reads 1 to 64": lambda _: with_word(XM, 68, 100),
    "truncated in its header": lambda _: S3M[:60],
    "AdLib card's FM chip; render": lambda _: s3m(*TUNE, kind=2),
    "it plays sample 2, which is missing": lambda _: IT[:-96],
    "has 300 patterns": lambda _: with_word(IT, 38, 300) + bytes(2000),
    "over 2 hours": lambda _: it(["C-5 i1 AFF|T20" + ";SEF" * 30], TUNE[1]),
    "plays nothing": lambda _: it(*TUNE, orders=[254, 255]),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_module(keyon, cause):
    project(keyon, BAD[cause](mod(keyon)))
    errors = keyon.errors("build")
    assert "tune.mod: error: " in errors and cause in errors


@pytest.mark.parametrize("data", [XM, S3M, IT, None], ids=["xm", "s3m", "it", "mod"])
def test_a_sample_that_is_cut_short_plays_with_a_warning(keyon, data):
    project(keyon, (data or mod(keyon))[:-4])
    assert "lacks its last 4 frames" in keyon.run("build").stderr


def test_what_no_note_plays_may_be_missing(keyon):
    project(keyon, modules.it(["C-5 i1;;"], TUNE[1])[:-96])
    assert keyon.run("build").stderr == ""


def test_a_loop_that_ends_after_the_song(keyon):
    (keyon / "tune.it").write_bytes(IT)
    for end, warns in (("0.6s", False), ("2s", True)):
        songs.project(keyon, dict(tune=f"file: tune.it, loop: {{end: {end}}}"), targets="[ps1]")
        assert ("the song ends at 0.600 s" in keyon.run("build").stderr) == warns


def test_a_module_that_is_too_large_is_named_and_not_told_to_stream(keyon):
    (keyon / "big.it").write_bytes(
        it(["C-5 i1" + ";" * 63], [Instrument(Sample(wave(16, cycles=4000), ()))]))
    keyon.write("keyon.yaml", "keyon: 1\nname: game\ntargets: [ps1]\nps1: {reserve: 490000}\n"
                              "sounds: {tune: {file: big.it, effort: fast}}\n")
    errors = keyon.errors("build")
    assert "big.it #1" in errors and "'fit: auto' or more 'banks' may help" in errors


def test_a_module_where_a_recording_is_wanted(keyon):
    (keyon / "tune.xm").write_bytes(XM)
    assert "it is no recording, so build it in a project" in keyon.errors("info", "tune.xm")
