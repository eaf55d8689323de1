"""The PlayStation driver's cycles in Mednafen, its size, and the speed of its preview."""
import re
import subprocess
import tempfile
from pathlib import Path

import figures
from support import mednafen, ps1
from support.tool import ROOT, Workspace

FRAME_CYCLES = mednafen.CPU_HERTZ / 60
PREVIEW_SECONDS = 120


def measure_ticks(keyon: Workspace) -> None:
    program = ps1.timed_tick(keyon / "timed.exe")
    ps1.write_busy_project(keyon, 2)
    keyon.write("idle.yaml", "length: 1s\nevents:\n" + "".join(
        f"  - {{at: 0s, play: s{voice}}}\n" for voice in range(24)))
    busy = ps1.boot(keyon, "busy.yaml", program=program).all_reports
    idle = ps1.boot(keyon, "idle.yaml", program=program).all_reports
    worst = max(busy["cold"][45:])  # by then every fade has begun
    figures.at_most("Tick, 24 voices fading four properties, cold cache",
                    100 * worst / FRAME_CYCLES, 2, "% of a frame")
    figures.show("  the same", worst, "cycles")
    figures.show("  with a warm cache", max(busy["warm"][45:]), "cycles")
    figures.at_most("Tick, 24 loops playing, cold cache", max(idle["cold"][20:]), 100, "cycles")
    figures.show("  with a warm cache", max(idle["warm"][20:]), "cycles")
    figures.show("Tick that starts 24 sounds, cold cache", max(idle["cold"]), "cycles")


def measure_size(directory: Path) -> None:
    """Everything that keyon.h declares, linked as a game would link it."""
    header = re.sub(r"#ifndef KEYON_CONSOLE\n/\*.*?#endif", "",
                    (ROOT / "include/keyon/keyon.h").read_text(), flags=re.S)
    calls = re.findall(r"^\w[\w *]*\b(keyon_\w+)\(", header, re.M)
    linked = directory / "driver.o"
    subprocess.run([mednafen.TOOLS + "ld", "-r", "--gc-sections", *(f"-u{c}" for c in calls),
                    mednafen.LIBRARIES / "libkeyon.a", "-o", linked], check=True)
    sections = subprocess.check_output([mednafen.TOOLS + "size", "-A", linked], text=True)

    def total(prefix: str) -> int:
        return sum(map(int, re.findall(rf"^\.{prefix}\S*\s+(\d+)", sections, re.M)))

    figures.at_most(f"Driver code, all {len(calls)} calls of keyon.h", total("text"), 16384,
                    "bytes")
    figures.show("  its constants", total("rodata"), "bytes")


def measure_preview(keyon: Workspace) -> None:
    """The whole command, with its build from the cache and the writing of the WAV."""
    ps1.write_busy_project(keyon, PREVIEW_SECONDS)
    keyon.build()
    seconds = figures.child_cpu_seconds(
        lambda: keyon.run("render", "--scene", "busy.yaml", "-o", "busy.wav"), repeats=5)
    figures.at_least("Preview, 24 fading voices at 44,100 Hz with reverb",
                     PREVIEW_SECONDS / seconds, 100, "x real time")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        measure_ticks(Workspace(directory))
        measure_size(Path(directory))
        measure_preview(Workspace(directory))
