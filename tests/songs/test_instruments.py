"""Instruments and drums as a project declares them, and as the consoles sound them."""
import json
import shutil

import numpy as np
import pytest

from support import audio, songs
from support.tool import ROOT

CONSOLES = ["ps1", "dreamcast"]


def define(keyon, target, notes, **instruments):
    project = {"keyon": 1, "targets": [target], "instruments": instruments,
               "sounds": {"tune": {"notes": notes}}}
    keyon.write("keyon.yaml", json.dumps(project, indent=1))


def decibels(frames, time, reference):
    level, usual = (songs.level_between(frames, at - 0.01, at + 0.01) for at in (time, reference))
    return 20 * np.log10(max(level, 1e-3) / usual)


def cents(frames, start, end, key):
    return audio.cents(songs.hertz_between(frames, start, end), songs.key_hertz(key))


@pytest.mark.parametrize("target", CONSOLES)
@pytest.mark.parametrize("keys, levels", [
    ({"envelope": {"decay": "400ms", "sustain": "-12dB", "release": "600ms"}},
     {0.22: -6, 0.6: -11.4, 0.95: -11.4, 1.08: -15.4}),
    ({"envelope": {"decay": "200ms", "sustain": "-6dB", "fade": "1.2s"}},
     {0.22: -6, 0.6: -13.4, 0.95: -20.4}),
    ({"volume": ["0dB", "-6dB", "-12dB"], "every": "200ms", "repeat": 2},
     {0.3: -6, 0.5: -12, 0.7: -6, 0.9: -12})])
def test_the_level_follows_the_envelope_and_the_rows(keyon, target, keys, levels):
    define(keyon, target, "A5/2@a r", a=keys)
    frames = songs.play(keyon, target, 1.5)
    frames = frames[round(songs.onsets(frames)[0] * audio.RATE):]
    assert {time: decibels(frames, time, 0.02) for time in levels} == pytest.approx(
        levels, abs=2.5)  # the AICA has few rates of fall


@pytest.mark.parametrize("target", CONSOLES)
def test_the_pitch_follows_arpeggio_slide_and_vibrato(keyon, target):
    define(keyon, target, "tempo=60 C5@steps G5@slow A5@wide A5@wider",
           steps={"arpeggio": {"steps": [0, "4st", "7st"], "every": "200ms"}},
           slow={"slide": "500ms"}, wide={"vibrato": {"depth": "100ct", "rate": "1Hz"}},
           wider={"vibrato": {"depth": "400ct", "rate": "1Hz"}})
    frames = songs.play(keyon, target, 4.2)
    frames = frames[round(songs.onsets(frames)[0] * audio.RATE):]
    assert [cents(frames, at, at + 0.1, 72) for at in (0.05, 0.25, 0.45, 0.65)] == \
        pytest.approx([0, 400, 700, 0], abs=5)
    assert cents(frames, 1.23, 1.27, 72) == pytest.approx(350, abs=40)
    assert cents(frames, 1.6, 1.9, 79) == pytest.approx(0, abs=5)
    assert [cents(frames, at - 0.02, at + 0.02, 81) for at in (2.25, 2.75, 3.25, 3.75)] == \
        pytest.approx([100, -100, 400, -400], abs=12)


def test_each_wave_has_its_harmonics(keyon):
    waves = {"square": [0, 1 / 3], "saw": [1 / 2, 1 / 3], "triangle": [0, 1 / 9],
             "pulse": [0.707, 1 / 3]}
    define(keyon, "ps1", " ".join(f"A3@{wave}" for wave in waves),
           **{wave: {"wave": wave} for wave in waves})
    frames = songs.play(keyon, "ps1", 2)
    for index, expected in enumerate(waves.values()):
        first, *rest = (songs.tone_level(frames, 220 * n, index / 2 + 0.1, index / 2 + 0.4)
                        for n in (1, 2, 3))
        assert np.array(rest) / first == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("target", CONSOLES)
def test_drums_ring_whatever_their_lengths_and_have_their_own_pitch(keyon, target):
    define(keyon, target, "transpose=12 kick/64 r/2 hat/64 r/2 ping/64 r/1",
           ping={"drum": "A5", "envelope": {"fade": "600ms"}})
    frames = songs.play(keyon, target, 3)
    kick, hat, ping = songs.onsets(frames)
    assert songs.hertz_between(frames, kick + 0.02, kick + 0.1) < 140
    assert songs.hertz_between(frames, hat, hat + 0.04) > 2000
    assert cents(frames, ping + 0.1, ping + 0.3, 81) == pytest.approx(0, abs=5)
    assert decibels(frames, ping + 0.32, ping + 0.02) == pytest.approx(-15, abs=1.5)


def test_a_chord_is_whole_on_a_console(keyon):
    define(keyon, "ps1", "C5+E5+G5+B5@organ")
    frames = songs.play(keyon, "ps1", 0.6)
    levels = [songs.tone_level(frames, songs.key_hertz(key), 0.1, 0.4) for key in (72, 76, 79, 83)]
    assert min(levels) > 0.8 * max(levels) > songs.level_between(frames, 0.1, 0.4) / 4


def test_like_takes_what_is_not_written_and_a_project_may_replace_a_built_in(keyon):
    def writes(notes, **instruments):
        define(keyon, "bbc", notes, **instruments)
        return keyon.trace("--sound", "tune")

    whole = {"envelope": {"decay": "120ms", "sustain": "-4dB", "release": "120ms"},
             "vibrato": {"depth": "80ct", "rate": "6.25Hz", "delay": "200ms"}}
    assert writes("C5@lead", lead={"like": "lead", "vibrato": "80ct"}) == writes("C5@a", a=whole)
    assert writes("C5@a", a=whole) != writes("C5@lead")
    assert writes("C5@a G5@a", a={"like": "glide", "slide": "off"}) == writes("C5@lead G5@lead")
    assert writes("kick", kick="snare") == writes("snare")


@pytest.mark.parametrize("instruments, message", [
    ({"a": {"like": "pian"}}, "did you mean 'piano'?"),
    ({"a": "b", "b": "lead"}, "unknown instrument 'b'"),
    ({"my lead": {}}, "cannot be written in a tune"),
    ({"c4": {"drum": "C4"}}, "means something else in a tune"),
    ({"a": {}, "A": {}}, "already an instrument called 'a'"),
    ({"a": {"volume": ["0dB", "-6dB"], "repeat": 3}}, "there are not 3 rows"),
    ({"a": {"duty": "10%"}}, "add 'wave: pulse'"),
    ({"a": {"envelope": {"sustain": "silent"}}}, "never rises above -30dB"),
    ({"a": {"pitch": [0] * 65}}, "takes at most 64")])
def test_a_mistake_in_an_instrument_is_explained(keyon, instruments, message):
    define(keyon, "ps1", "C4", **instruments)
    errors = keyon.errors("build")
    assert errors.startswith("keyon.yaml:") and message in errors


@pytest.mark.parametrize("target", [*CONSOLES, "vcs", "bbc"])
def test_the_example_has_its_melody_on_every_machine(keyon, target):
    shutil.copytree(ROOT / "examples/lanterns", keyon.directory, dirs_exist_ok=True)
    frames = keyon.render("--target", target, "--sound", "lanterns", "--length", "2s")
    shift = -5 if target == "vcs" else 0
    # The opening's first two long notes.
    e, a = (songs.hertz_between(frames, at, at + 0.1, songs.key_hertz(key + shift))
            for at, key in ((0.5, 76), (1.7, 81)))
    assert audio.cents(a, e) == pytest.approx(500, abs=30)
    for at, hertz in (0.5, e), (1.7, a):
        assert songs.tone_level(frames, hertz, at, at + 0.1) > \
            songs.level_between(frames, at, at + 0.1) / 4
