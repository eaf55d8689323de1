"""Real SEQ and VAB files: Net Yaroze's demos, in the directory that KEYON_YAROZE names."""
import json
import os
import tempfile
from pathlib import Path

import figures
from support import songs
from support.tool import Workspace

SECONDS = 30
CONSOLES = ["ps1", "dreamcast"]


def distinct_files(directory: Path, *extensions: str) -> list[Path]:
    paths = sorted(path for path in directory.rglob("*") if path.suffix.lower() in extensions)
    return list({path.read_bytes(): path for path in paths}.values())


def write_project(keyon: Workspace, sounds: dict[str, dict[str, object]]) -> None:
    keyon.write("keyon.yaml", json.dumps({"keyon": 1, "targets": CONSOLES, "sounds": sounds}))


def measure_songs(keyon: Workspace, directory: Path) -> None:
    standard = next(path for path in directory.rglob("*") if path.name.lower() == "std0.vh")
    likenesses, encoded_again = [], 0
    for path in distinct_files(directory, ".seq"):
        own = path.with_suffix(".VH")
        vab = own if own.exists() else standard
        write_project(keyon, {"tune": {"file": str(path), "vab": str(vab)}})
        ignored = keyon.build()["ps1"]["sounds"]["tune"]["ignored"]
        encoded_again += sum("encoded again" in each for each in ignored)
        pair = [songs.play(keyon, target, SECONDS) for target in CONSOLES]
        likenesses.append(songs.likeness(*pair)[0])
    figures.show("Sequences built for both consoles", len(likenesses), "")
    figures.at_most("  VAGs that the PlayStation had to encode again", encoded_again, 0, "")
    figures.at_least("  least correlation of the two consoles", min(likenesses), 0.9, "")


def measure_effects(keyon: Workspace, directory: Path) -> None:
    count = 0
    for path in distinct_files(directory, ".vab", ".vh"):
        tones = json.loads(keyon.run("info", path, "--json").stdout)["tones"]
        write_project(keyon, {
            f"tone {i}": {"file": str(path), "program": each["program"], "tone": each["tone"]}
            for i, each in enumerate(tones)})
        count += len(keyon.build()["ps1"]["sounds"])
    figures.show("Tones built as effects for both consoles", count, "")


def main() -> None:
    if "KEYON_YAROZE" not in os.environ:
        figures.skipped("Net Yaroze's demos", "KEYON_YAROZE does not name their directory")
        return
    with tempfile.TemporaryDirectory() as name:
        for measure in measure_songs, measure_effects:
            measure(Workspace(name), Path(os.environ["KEYON_YAROZE"]).resolve())
