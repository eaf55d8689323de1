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
KEYON_GAIN = 10 ** (-4.8 / 20)  # beside libopenmpt's, with the default headroom


def is_quiet(frames: np.ndarray) -> bool:
    """At least 26 dB below a typical note, in its loudest 50 ms."""
    window = audio.RATE // 20
    pieces = np.resize(frames, (-(-len(frames) // window), 2 * window))
    return bool(pieces.std(axis=1).max() < 32768 * 10 ** (-40 / 20))


def passes(keyon: Workspace, path: Path) -> bool:
    """Many cases play a note against its inverse, and are right if that leaves silence."""
    theirs = openmpt.render(path, most_seconds=MOST_SECONDS)
    songs.project(keyon, dict(tune=f'file: "{path}", loop: false, format: pcm16'), "fit: auto",
                  targets="[dreamcast]")
    length = ["--length", f"{MOST_SECONDS}s"] * (len(theirs) == MOST_SECONDS * audio.RATE)
    run = keyon.run("render", "--sound", "tune", *length, "-o", "out.wav", status=None)
    if run.returncode:
        return "no notes that can be heard" in run.stderr and is_quiet(theirs)
    ours = audio.read_wav(keyon / "out.wav") / KEYON_GAIN
    if abs(len(ours) - len(theirs)) > 0.3 * audio.RATE:
        return False
    if is_quiet(theirs):
        return is_quiet(ours)
    padding = np.zeros((audio.RATE // 10, 2))
    return openmpt.likeness(*(np.vstack([each, padding]) for each in (ours, theirs)))[0] >= 0.9


def main() -> None:
    if "KEYON_OPENMPT_CASES" not in os.environ:
        figures.skipped("OpenMPT's cases", "KEYON_OPENMPT_CASES is not set")
        return
    root = Path(os.environ["KEYON_OPENMPT_CASES"])
    for kinds, share in ((["mod"], 21 / 22), (["xm", "s3m", "it"], 0.9)):
        paths = [path for kind in kinds for path in sorted((root / kind).glob(f"*.{kind}"))]
        with tempfile.TemporaryDirectory() as directory:
            failed = [path.name for path in paths if not passes(Workspace(directory), path)]
        figures.at_least(f"Of {len(paths)} cases of {', '.join(kinds).upper()}, passed",
                         len(paths) - len(failed), int(np.ceil(share * len(paths) - 1e-9)), "")
        print("  failed:", *failed)
