"""Two games' modules against libopenmpt, and the cost of the heaviest.

Spectrograms of whole songs, ours below the reference's, are left in build/spectrograms.
"""
import json
import tempfile
from pathlib import Path
from typing import Any

import figures
import numpy as np
from bench_songs import draw_spectrograms, ps1_tick_ms
from support import audio, openmpt, songs
from support.tool import Workspace

TARGETS = ("ps1", "dreamcast")
MODULES = {path.stem: path for game in ("pingus", "pekka-kana-2")
           for path in sorted(Path("/usr/share/games", game, "data/music").glob("*"))
           if path.suffix in (".xm", ".it", ".s3m")}


def write_project(keyon: Workspace, names: list[str]) -> None:
    keyon.write("keyon.yaml", json.dumps({
        "keyon": 1, "name": "modules", "targets": TARGETS, "fit": "auto",
        "sounds": {name: {"file": str(MODULES[name]), "loop": False} for name in names},
        "banks": {f"bank{number}": [name] for number, name in enumerate(names)}}))


def measure_likeness(keyon: Workspace) -> None:
    results: dict[str, list[tuple[float, float, float]]] = {target: [] for target in TARGETS}
    for name, path in MODULES.items():
        theirs = openmpt.render(path)
        audio.write_wav(keyon / "theirs.wav", np.clip(theirs / 32768, -1, 1))
        write_project(keyon, [name])
        for target in TARGETS:
            ours = keyon.render("--target", target, "--sound", name).astype(np.float32)
            correlation, decibels = openmpt.likeness(ours, theirs)
            seconds = openmpt.drift(ours, theirs)
            drift = np.nan if seconds is None else 1000 * seconds
            figures.show(f"  {path.name}, {target}", correlation, "correlation",
                         f"{decibels:.1f} dB apart, drift {drift:.0f} ms")
            results[target].append((correlation, abs(drift), abs(len(ours) - len(theirs))))
            draw_spectrograms(keyon, f"{name}-{target}", keyon / "theirs.wav", len(ours))
    for target, rows in results.items():
        correlations, drifts, overruns = np.array(rows).T
        figures.at_least(f"{len(rows)} modules on {target}, played to the end",
                         int(np.sum(overruns < 0.3 * audio.RATE)), len(MODULES), "")
        figures.at_least("  least correlation", correlations.min(), 0.9, "")
        figures.show("  median", float(np.median(correlations)), "")
        figures.at_most(f"  most drift, of the {np.isfinite(drifts).sum()} with clear onsets",
                        np.nanmax(drifts), 1000 * songs.TICK_SECONDS[target], "ms")


def measure_lateness(keyon: Workspace, name: str, seconds: float) -> None:
    """Against the same song at a quarter of its speed, at which the ARM has time to spare."""
    times = []
    for speed in (1, 0.25):
        scene = songs.write_scene(keyon, seconds / speed,
                                  [f"at: 0s, play: {name}, speed: {speed}x"])
        trace = keyon.trace("--target", "dreamcast", "--scene", scene)
        times.append(songs.aica_strikes(trace, 48) * speed)
    figures.at_most("  on the Dreamcast, notes lost", abs(len(times[0]) - len(times[1])), 0, "")
    late = 1000 * (times[0] - times[1])
    figures.at_most("  latest note, against the median", late.max() - np.median(late), 4, "ms")


def measure_heaviest(keyon: Workspace, sounds: dict[str, Any]) -> None:
    """The five with the most voices, and the one with the most notes in a second."""
    fullest = sorted(sounds, key=lambda name: sounds[name]["polyphony"])[-5:]
    fastest = max(sounds, key=lambda name: sounds[name]["notes"] / sounds[name]["seconds"])
    for name in sorted({*fullest, fastest}):
        write_project(keyon, [name])
        seconds = round(sounds[name]["seconds"] + 1)
        ms = ps1_tick_ms(keyon, songs.write_scene(keyon, seconds, [f"at: 0s, play: {name}"]))
        figures.at_most(f"{MODULES[name].name} in Mednafen, cold cache, mean tick", ms.mean(), 0.3,
                        "ms")
        figures.show("  worst tick", ms.max(), "ms")
        measure_lateness(keyon, name, seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        keyon = Workspace(directory)
        write_project(keyon, list(MODULES))
        reports = keyon.build()
        for target, report in reports.items():
            sizes = [sound["sequence-bytes"] for sound in report["sounds"].values()]
            figures.at_most(f"{len(sizes)} modules, a bank each, on {target}: median sequence",
                            int(np.median(sizes)), 64 * 1024, "bytes")
            figures.show("  largest", max(sizes), "bytes")
        measure_heaviest(keyon, reports["ps1"]["sounds"])
        measure_likeness(keyon)
