"""The example game, from one source file, on each machine."""
import os
import subprocess

import numpy as np

from support import audio, dreamcast, mednafen
from support.tool import BUILD, ROOT

GAME = ROOT / "examples/castaway"
SCRIPTED = f"{ROOT}/tests/examples/scripted_player.c -Wl,--wrap=platform_buttons"


def make(goal, directory, *flags):
    subprocess.run(["make", "-s", "-C", GAME, goal, f"BUILD={BUILD}", f"OUT={directory}",
                    "EXTRA=" + " ".join([SCRIPTED, *flags])],
                   env=os.environ | {"XDG_CACHE_HOME": str(BUILD / "cache"), "MAKEFLAGS": ""},
                   check=True, stdout=subprocess.DEVNULL)


def assert_sea_then_silence_then_thunder(frames):
    heard = np.flatnonzero(np.abs(frames).max(axis=1) > 8)
    gaps = np.flatnonzero(np.diff(heard) > 0.2 * audio.RATE)
    assert len(gaps) == 1
    sea, thunder = frames[heard[0]:heard[gaps[0]]], frames[heard[gaps[0] + 1]:heard[-1]]
    assert len(sea) > 0.7 * audio.RATE and len(thunder) > 0.3 * audio.RATE
    fifth = len(sea) // 5
    assert audio.rms(sea[-fifth:]) > 3 * audio.rms(sea[:fifth])  # it was fading in
    assert audio.rms(thunder) > 500


def test_the_game_runs_in_mednafen(tmp_path):
    make("ps1", tmp_path)
    assert_sea_then_silence_then_thunder(mednafen.run(tmp_path / "castaway.exe").frames)


def test_the_game_runs_in_mame(tmp_path):
    make("dreamcast", tmp_path)
    recording = dreamcast.run(tmp_path, (tmp_path / "castaway.bin").read_bytes(), seconds=3)
    assert_sea_then_silence_then_thunder(2 * recording.mixer)


def test_the_game_runs_on_the_desktop(tmp_path):
    make("desktop", tmp_path, "-fsanitize=address,undefined")
    recording = tmp_path / "sound.raw"
    devices = dict(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="disk",
                   SDL_DISKAUDIOFILE=str(recording),
                   ASAN_OPTIONS="detect_leaks=0")  # the script exits in mid-game
    subprocess.run([tmp_path / "castaway"], env=os.environ | devices, check=True, timeout=120)
    frames = np.fromfile(recording, "<i2").reshape(-1, 2).astype(int)
    # It runs in real time, so only the order of things can be relied on.
    loud = np.abs(frames).max(axis=1)
    assert 0 < np.argmax(loud > 8) < np.argmax(loud > 3000)


def test_the_scene_plays_without_a_warning(keyon):
    done = keyon.run("render", GAME, "--target", "ps1", "--scene", GAME / "scene.yaml",
                     "-o", "out.wav", XDG_CACHE_HOME=str(BUILD / "cache"))
    assert done.stderr == ""
    frames = audio.read_wav(keyon / "out.wav")
    assert len(frames) == 30 * audio.RATE
    assert min(audio.rms(audio.between(frames, at, at + 1)) for at in range(1, 28)) > 100
    assert audio.rms(audio.between(frames, 29.7, 30)) < 5
