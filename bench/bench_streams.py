"""What a stream costs a PlayStation in Mednafen, and an hour of a bad drive in the preview."""
import random
import tempfile
from pathlib import Path

import numpy as np

import figures
from support import audio, mednafen, ps1, streams
from support.tool import Workspace

UPLOAD_CYCLES = 50000  # for the DMA of 4 KiB
SOAK_SECONDS = 3600
BLOCKS = 150000  # 95 s of stereo, so that the loop is a long seek


def probe(keyon: Workspace, *options: str) -> dict[str, list[int]]:
    program = streams.probe(keyon / "probe.exe", *options)
    run = ps1.boot(keyon, "scene.yaml", disc=True, program=program)
    assert run.reports["underruns"] == 0
    reports: dict[str, list[int]] = run.all_reports
    return reports


def share_of_cpu(reports: dict[str, list[int]], first: int, last: int) -> float:
    cycles = reports["cycles"][last] - reports["cycles"][first]
    return 100 * cycles / (8 * (reports["clock"][last] - reports["clock"][first]))


def measure_cycles(keyon: Workspace) -> None:
    streams.write_project(keyon, {"theme": (streams.noise(20000, 2), "")})
    streams.write_scene(keyon, 9, [(0, "play: theme, stream-port: 0")])
    reports = probe(keyon, "-DUNASKED")
    figures.at_most("Stream, 44,100 Hz stereo, each call with a cold cache",
                    share_of_cpu(reports, 120, -1), 0.3, "% of the CPU")
    figures.show("  while its ring first fills", share_of_cpu(reports, 0, 60), "% of the CPU")
    # A wait for even a fifth of an upload would show.
    for name in ("spu", "dma"):
        figures.at_most(f"Longest call of keyon_{name}_interrupt()", reports[f"longest_{name}"][-1],
                        UPLOAD_CYCLES // 5, "cycles")
    figures.show("The same stream without interrupts",
                 share_of_cpu(probe(keyon, "-DUNASKED", "-DPOLLED"), 240, -1), "% of the CPU")
    reports = probe(keyon)
    first = reports["is_heard"].index(1)
    truth = (np.array(reports["clock"][first:]) - reports["clock"][first]) * 8
    error = np.abs(np.array(reports["played"][first:]) - truth / mednafen.CYCLES_PER_SAMPLE)
    figures.at_most("Error of the reported position", int(error.max()), streams.FRAME, "samples")


def soak_events(survives_seconds: float, seed: int) -> list[tuple[float, str]]:
    """Outages as long as the budget or the driver allows, with bad sectors in between."""
    chance = random.Random(seed)
    events, now = [(0.0, "play: theme")], 5.0
    while now < SOAK_SECONDS - 20:
        if chance.random() < 0.5:
            # The budget's time includes the seek back, and starts from full buffers.
            length = (survives_seconds - 0.35) * min(1.0, chance.uniform(0.2, 1.5))
            events.append((now, f"drive-busy: {length:.3f}s"))
        else:
            # The driver's own answer holds at any moment, so this one comes while it is refilling.
            events += [(now, "drive-busy: 2s"), (now + chance.uniform(2, 4), "drive-busy: spare")]
            length = 4 + survives_seconds + 1
        now += length + 2
        for _ in range(chance.randrange(4)):
            fault = chance.choice(["fail", "repeat", "drop"])
            events.append((now, f"drive-fault: {fault}, count: {chance.randint(1, 3)}"))
            now += chance.uniform(0.3, 1)
        now += chance.uniform(3, 5)
    return events


def measure_soak(keyon: Workspace) -> None:
    report = streams.write_project(keyon, {"theme": (streams.noise(BLOCKS, 2), "loop: true")},
                                   "{count: 1, buffer: 256KiB}")["sounds"]["theme"]
    events = soak_events(report["stream"]["survives-seconds"], seed=1)
    streams.write_scene(keyon, SOAK_SECONDS, events)
    warnings = keyon.run("render", "--scene", "scene.yaml", "-o", "hour.wav").stderr
    outages = sum("busy" in what for _, what in events)
    figures.at_most(f"Underruns in an hour: {outages} outages, {len(events) - outages - 1} faults",
                    streams.underruns_in(warnings), 0, "")
    # From the second on, every pass of the loop must be the same, bit for bit.
    frames = np.memmap(keyon / "hour.wav", "<u4", "r", offset=44)
    length = report["loop"]["end"] - report["loop"]["start"]
    second = length + audio.RATE
    passes = (frames[at:at + length] for at in range(second + length, len(frames), length))
    wrong = sum(int(np.count_nonzero(each != frames[second:second + len(each)])) for each in passes)
    figures.at_most("  samples that differ from the second pass", wrong, 0, "")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        measure_cycles(Workspace(Path(directory)))
        measure_soak(Workspace(Path(directory)))
