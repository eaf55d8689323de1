"""OpenMPT's cases of trackers' behaviour, against libopenmpt.

KEYON_OPENMPT_CASES names the directory test-dev/openmpt of libxmp's source.
"""
import os
import tempfile
from pathlib import Path

import figures
import numpy as np
from support import audio, openmpt, songs
from support.tool import Workspace

MOST_SECONDS = 30
MOST_DEPARTURE = 0.3  # see openmpt.departure()
KEYON_GAIN = 10 ** (-4.8 / 20)  # beside libopenmpt's, with the default headroom


def is_quiet(frames: np.ndarray) -> bool:
    """About 25 dB below one note."""
    return bool(frames.std() < 32768 * 10 ** (-40 / 20))


def passes(keyon: Workspace, path: Path) -> bool:
    """Many cases play a note against its inverse, and are right if that leaves silence. Some use
    chance, so libopenmpt may differ from itself, and Keyon is allowed as much."""
    theirs, again = (openmpt.render(path, most_seconds=MOST_SECONDS) for _ in range(2))
    songs.project(keyon, dict(tune=f'file: "{path}", loop: false'),
                  "fit: auto\nps1: {region: pal}", targets="[ps1]")
    length = ["--length", f"{MOST_SECONDS}s"] * (len(theirs) == MOST_SECONDS * audio.RATE)
    run = keyon.run("render", "--sound", "tune", *length, "-o", "out.wav", status=None)
    if run.returncode:
        return "no notes that can be heard" in run.stderr and is_quiet(theirs)
    ours = audio.read_wav(keyon / "out.wav") / KEYON_GAIN
    if abs(len(ours) - len(theirs)) > 0.3 * audio.RATE:
        return False
    if is_quiet(theirs) and is_quiet(ours):
        return True
    ours, theirs, again = (np.vstack([each, np.zeros((audio.RATE // 10, 2))])
                           for each in (ours, theirs, again))
    allowed = MOST_DEPARTURE + openmpt.departure(again, theirs)
    return bool(openmpt.likeness(ours, theirs)[0] >= 0.9
                or openmpt.departure(ours, theirs) <= allowed)


def main() -> None:
    if "KEYON_OPENMPT_CASES" not in os.environ:
        figures.skipped("OpenMPT's cases", "KEYON_OPENMPT_CASES is not set")
        return
    root = Path(os.environ["KEYON_OPENMPT_CASES"])
    for kinds, share in ((["mod"], 21 / 22), (["xm", "s3m", "it"], 0.9)):
        paths = [path for kind in kinds for path in sorted((root / kind).glob(f"*.{kind}"))]
        if not paths:
            raise FileNotFoundError(f"{root} has no cases in {', '.join(kinds)}")
        with tempfile.TemporaryDirectory() as directory:
            failed = [path.name for path in paths if not passes(Workspace(directory), path)]
        figures.at_least(f"Of {len(paths)} cases of {', '.join(kinds).upper()}, passed",
                         len(paths) - len(failed), int(np.ceil(share * len(paths) - 1e-9)), "")
        print("  failed:", *failed)
