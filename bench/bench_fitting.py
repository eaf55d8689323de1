"""Recordings fitted to the chips. KEYON_EFFECTS names a folder of a game's effects."""
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

import figures
from support import fitting, vcs
from support.tool import Workspace

SUPERTUX = "/usr/share/games/supertux2/sounds"
# Region, sample rate, gain, and seconds of silence before the sound
SAVES = [("ntsc", 44100, 1, 0), ("ntsc", 22050, 0.1, 0.0371), ("ntsc", 11025, 2, 0.005),
         ("pal", 48000, 0.5, 0.01)]


def cold_seconds(keyon: Workspace) -> float:
    def build() -> None:
        shutil.rmtree(keyon / ".cache", ignore_errors=True)
        keyon.run("build")

    return figures.child_cpu_seconds(build, 1)


def other_waveforms() -> dict[str, list[tuple[int, int, int]]]:
    """Each that the twenty effects use little: as three falling notes, and as a sweep."""
    effects = {}
    for audc in (1, 2, 3, 6, 7, 12, 14, 15):
        effects[f"notes{audc}"] = [(audc, audf, 15 - i // 2) for audf in (3, 11, 24)
                                   for i in range(8)]
        effects[f"sweep{audc}"] = [(audc, 2 + i // 2, 15 - i // 2) for i in range(24)]
    return effects


def round_trips(keyon: Workspace) -> None:
    effects = vcs.typical_effects()
    recorded = {region: fitting.record(keyon, effects, region) for region in ("ntsc", "pal")}
    for region, rate, gain, lead in SAVES:
        signals = {name: fitting.resaved(signal, rate, gain, lead)
                   for name, signal in recorded[region].items()}
        reports = fitting.fit(keyon, signals, "vcs", rate, region=region)
        figures.at_least(f"Frames that come back: {region}, {rate} Hz, gain {gain}",
                         100 * fitting.share_recovered(effects, reports), 90, "%")
    seconds = sum(map(len, effects.values())) / 60
    for target in ("vcs", "bbc"):
        fitting.fit(keyon, recorded["ntsc"], target)
        figures.at_most(f"CPU for a second of those effects, {target}",
                        cold_seconds(keyon) / seconds, 1, "s")
    others = other_waveforms()
    reports = fitting.fit(keyon, fitting.record(keyon, others), "vcs")
    figures.show("Frames that come back: eight other waveforms",
                 100 * fitting.share_recovered(others, reports), "%")


def whole_game(keyon: Workspace, paths: list[Path], target: str) -> None:
    keyon.write("keyon.yaml", fitting.project({path.name: {"file": str(path)} for path in paths},
                                              target))
    cpu = cold_seconds(keyon)
    fits = [sound["fit"] for sound in keyon.build()[target]["sounds"].values()]
    figures.at_most(f"CPU for a second of {len(fits)} recordings, {target}",
                    cpu / sum(fit["source-seconds"] for fit in fits), 1, "s")
    figures.show("  Their size", sum(fit["bytes"] for fit in fits), "bytes")
    figures.show("  Median closeness", 100 * median(fit["closeness"] for fit in fits), "%")
    figures.show("  Simplified to fit", sum(fit["simplify"] > 0 for fit in fits), "")


def main() -> None:
    folder = Path(os.environ.get("KEYON_EFFECTS", SUPERTUX)).resolve()
    paths = sorted([*folder.glob("*.wav"), *folder.glob("*.ogg")])
    with tempfile.TemporaryDirectory() as directory:
        round_trips(Workspace(directory))
        if not paths:
            return figures.skipped("A game's effects", "KEYON_EFFECTS names no files")
        for target in ("vcs", "bbc"):
            whole_game(Workspace(directory), paths, target)
