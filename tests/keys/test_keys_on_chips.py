"""The keys that all machines share give the right pitch, level and time on chips and in songs."""
import json
import re

import numpy as np
import pytest
from support import audio, vgm

# Each plays A4, or the TIA's nearest, for 400 ms, and then a fifth above for 400 ms.
SOURCES = {
    "synth": {"synth": {"length": "800ms", "arpeggio": {"steps": [0, "7st"], "every": "400ms"}}},
    "notes": {"notes": "tempo=150 A4/4 E5"},
    "frames": {"frames": [{"audc": 12, "audf": 11, "audv": 15, "hold": 24},
                          {"audf": 7, "hold": 24}]},
    "data": {"data": "12 11 15 $96 12 7 15 $96 $FF"},
    "basic": {"basic": "SOUND 1,-15,88,8:SOUND 1,-15,116,8"},
    "vgm": {"file": "tune.vgm"},
}
CASES = [("vcs", source) for source in ("synth", "notes", "frames", "data")] + [
    ("bbc", source) for source in ("synth", "notes", "basic", "vgm")]
CASES += [("ps1", "notes"), ("dreamcast", "notes")]
STEP = 0.4


@pytest.fixture(params=CASES, ids="-".join)
def play(keyon, request):
    machine, source = request.param
    frames = [vgm.tone(1, divider) + vgm.level(1, 15) for divider in [284] * 20 + [190] * 20]
    (keyon / "tune.vgm").write_bytes(vgm.make_vgm(frames))

    def render(keys, **more):
        keyon.write("keyon.yaml", json.dumps(
            {"keyon": 1, "targets": [machine], "sounds": {"a": SOURCES[source] | keys}, **more}))
        return keyon.render("--sound", "a", "--length", "3s")[:, 0]

    render.machine, render.source, render.keyon = machine, source, keyon
    return render


def middle(frames, step):
    part = audio.between(frames, STEP * (step + 0.25), STEP * (step + 0.85))
    return part - np.mean(part)


def melody(frames):
    """Each step's semitones above A4, or None for silence."""
    parts = [middle(frames, step) for step in range(7)]
    return [round(audio.cents(audio.peak_hertz(part), 440) / 100)
            if audio.rms(part) > 0.05 * np.abs(frames).max() else None for part in parts]


def test_pitch_transposes(play):
    assert melody(play({}))[:3] == [0, 7, None]
    assert melody(play({"pitch": "-12st"}))[:3] == [-12, -5, None]


def test_delay_waits(play):
    assert melody(play({"delay": "400ms"}))[:4] == [None, 0, 7, None]


def test_a_count_repeats_the_whole(play):
    assert melody(play({"loop-count": 3})) == [0, 7, 0, 7, 0, 7, None]


def test_loop_points_choose_what_repeats(play):
    if play.source == "basic":
        pytest.skip("SOUND statements have no loop points")
    assert melody(play({"loop": {"start": "400ms"}})) == [0, 7, 7, 7, 7, 7, 7]
    assert melody(play({"loop": {"end": "400ms"}, "loop-count": 3}))[:5] == [0, 0, 0, 7, None]
    assert melody(play({"loop": {"start": "400ms"}, "delay": "400ms"}))[:5] == [None, 0, 7, 7, 7]


def test_volume_adds_to_that_of_the_bus_and_the_master(play):
    def level(*arguments, **more):
        return audio.decibels(audio.rms(middle(play(*arguments, **more), 0)))

    buses = {"master": {"volume": "-2dB"}, "speech": {"volume": "-4dB"}}
    assert level({"volume": "-6dB"}) - level({}) == pytest.approx(-6, abs=1)
    assert level({"volume": "-2dB", "bus": "speech"}, buses=buses) == pytest.approx(
        level({"volume": "-8dB"}), abs=0.05)


def test_a_loop_may_start_and_end_inside_a_note(play):
    if play.source == "basic" or play.machine not in ("vcs", "bbc"):
        pytest.skip("these repeat only whole notes")
    assert melody(play({"loop": {"start": "600ms"}})) == [0, 7, 7, 7, 7, 7, 7]
    assert melody(play({"loop": {"start": "600ms"}, "loop-count": 5}))[:5] == [0, 7, 7, 7, None]


def test_a_silent_bus_silences_it(play):
    frames = middle(play({}, buses={"master": {"volume": "silent"}}), 0)
    assert audio.rms(frames) < 1e-3 * audio.rms(middle(play({}), 0))


@pytest.mark.parametrize("keys, words", [
    ({"volume": "-40dB"}, "silent|too quiet"), ({"volume": "6dB"}, "already at full level"),
    ({"pitch": "-48st"}, "stops short|cents|octaves|122 Hz")])
def test_what_a_chip_cannot_reach_is_a_warning(play, keys, words):
    if play.machine not in ("vcs", "bbc"):
        pytest.skip("the consoles reach these")
    goes_low = play.source == "notes" or (play.machine, play.source) == ("vcs", "synth")
    if "pitch" in keys and goes_low:
        keys = {"pitch": "48st"}  # since these can choose a waveform that goes that low
    play(keys)
    assert re.search(words, play.keyon.run("build").stderr)
