"""The example's tunes with effects over them, as real console code, against the preview."""
import shutil

import numpy as np
import pytest

from support import audio, dreamcast, modules, openmpt, ps1, songs
from support.songs import files

SECONDS = 5
BELL_HERTZ = songs.key_hertz(86)
EVENTS = ["at: 0s, play: haul, speed: 1.5x", "at: 0.3s, play: bell",
          "at: 1.6s, fade-track: haul, track: Bass, volume: -20dB, over: 500ms",
          "at: 2.3s, play: bell, pitch: 700ct", "at: 2.6s, switch: haul, to: becalmed, on: bar"]


def in_mednafen(keyon, scene):
    run = ps1.boot(keyon, scene)
    return run.frames, run.reports


def in_mame(keyon, scene):
    recording = dreamcast.boot(keyon, "--scene", scene, seconds=SECONDS + 2)
    return recording.mixer, recording.counters()


def from_first_sound(frames):
    start = songs.onsets(frames)[0]
    return audio.between(frames, start, start + SECONDS - 0.2)


@pytest.mark.parametrize("target, emulate", [("ps1", in_mednafen), ("dreamcast", in_mame)])
def test_a_song_plays_under_effects_as_it_does_in_the_preview(keyon, target, emulate):
    shutil.copytree(songs.EXAMPLE, keyon.directory, dirs_exist_ok=True)
    # MAME has no DSP, so the reverb is left out.
    keyon.write("keyon.yaml", (keyon / "keyon.yaml").read_text().replace("reverb: room", ""))
    previewed = from_first_sound(songs.play(keyon, target, SECONDS, *EVENTS))
    frames, counters = emulate(keyon, "scene.yaml")
    heard = from_first_sound(frames)

    correlation, decibels = songs.likeness(heard, previewed)
    assert correlation > 0.97 and decibels < 1.5
    bell = songs.tone_level(heard, BELL_HERTZ, 0.35, 0.55)
    assert bell > 10 * songs.tone_level(heard, BELL_HERTZ, 0.05, 0.25)
    for counter in ("refusals", "failed_calls", "hardware_timeouts", "hardware_retries"):
        assert counters[counter] == 0


@pytest.mark.parametrize("target, emulate", [("ps1", in_mednafen), ("dreamcast", in_mame)])
def test_an_xm_plays_as_it_does_in_libopenmpt(keyon, target, emulate):
    (keyon / "tune.xm").write_bytes(modules.example(modules.xm))
    songs.project(keyon, dict(tune="file: tune.xm"), targets=f"[{target}]")
    frames, counters = emulate(keyon, songs.write_scene(keyon, 4, ["at: 0s, play: tune"]))
    heard = frames[round(songs.onsets(frames)[0] * audio.RATE):]
    assert openmpt.departure(heard, openmpt.render(keyon / "tune.xm")) < 0.2
    assert counters["refusals"] == counters["hardware_retries"] == 0


def test_large_chords_keep_time_on_the_arm_from_the_first(keyon):
    track, size, beats = files.Track(), 24, [0, 0.5, 1, 1.5]
    for beat in beats:
        for key in range(48, 48 + size):
            track.note(beat, key, 0.25, 40)
    track.note(2, 69, 0.25)
    songs.project(keyon, dict(tune=[track]), targets="[dreamcast]")
    scene = songs.write_scene(keyon, 1.3, ["at: 0.1s, play: tune"])
    struck = songs.aica_strikes(dreamcast.boot(keyon, "--scene", scene, seconds=3).trace(), 48)
    assert len(struck) == size * len(beats) + 1
    late = struck[size - 1::size] - np.array(beats) / 2 - (struck[-1] - 1)
    assert np.abs(late).max() < songs.TICK_SECONDS["dreamcast"]
