"""The studio's page in headless Chromium; studio/measure.js does the measuring."""
import json
import subprocess
from pathlib import Path

import figures

FRAME_MS = 1000 / 60


def measure(project: str) -> dict[str, float]:
    script = Path(__file__).parent / "studio" / "measure.js"
    results = json.loads(subprocess.check_output(["node", script, project]))
    return {name: float(value) for name, value in results.items()}


def main() -> None:
    measured = measure("large")
    print("500 sounds and ten minutes of stereo streams, for ps1 and dreamcast:")
    figures.show("  the page", measured["pageMiB"], "MiB")
    figures.at_most("  opening, to the first plot", measured["openSeconds"], 5, "CPU s")
    figures.at_most("  scrolling: main thread's CPU time", measured["scrollWorkMs"],
                    round(FRAME_MS / 2, 1), "ms a frame")
    figures.at_most("  scrolling: between frames, 95th percentile",
                    measured["scrollIntervalMs"], round(1.5 * FRAME_MS), "ms")
    for title, speed in measure("busy").items():
        figures.at_least(f"24 voices with reverb to a WAV, by CPU time, {title}", speed, 20,
                         "x real time")
