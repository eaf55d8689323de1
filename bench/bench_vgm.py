"""VGM files on the BBC Micro, beside libgme. KEYON_VGM names a folder of more of them."""
import ctypes
import gzip
import json
import os
import struct
import tempfile
from pathlib import Path
from statistics import median

import figures
import numpy as np
from support.tool import SHARED_AUDIO, Workspace

RATE, SECONDS, WINDOW, STEP = 44100, 8, 2048, 441
ALIKE = 0.9


def libgme_render(data: bytes, frames: int) -> np.ndarray:
    gme, player = ctypes.CDLL("libgme.so.0"), ctypes.c_void_p()
    if gme.gme_open_data(data, ctypes.c_long(len(data)), ctypes.byref(player), RATE):
        raise RuntimeError("libgme refuses a file")
    gme.gme_ignore_silence(player, 1)
    gme.gme_start_track(player, 0)
    samples = np.zeros((frames, 2), "<i2")
    gme.gme_play(player, samples.size, ctypes.c_void_p(samples.ctypes.data))
    gme.gme_delete(player)
    total, loop_place, looped = struct.unpack_from("<3I", data, 0x18)
    if total and loop_place and not looped:  # libgme would go round until its caller stopped it
        samples[total:] = 0
    return samples.mean(axis=1)


def spectrogram(signal: np.ndarray) -> np.ndarray:
    """Bands from 100 Hz to 6 kHz, on a scale near that of loudness."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(signal, (WINDOW, 0)), WINDOW)[::STEP]
    windows = (windows - windows.mean(axis=1, keepdims=True)) * np.hanning(WINDOW)
    edges = np.unique((np.geomspace(100, 6000, 60) / RATE * WINDOW).astype(int))
    return np.add.reduceat(abs(np.fft.rfft(windows)) ** 2, edges, axis=1)[:, :-1] ** 0.25


def likeness(keyon: Workspace, path: Path) -> float:
    data = path.read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    stated = struct.unpack_from("<I", data, 0x18)[0]
    frames = min(SECONDS * RATE, stated + RATE // 5 if stated else SECONDS * RATE)
    keyon.write("keyon.yaml", json.dumps({"keyon": 1, "targets": ["bbc"],
                                          "sounds": {"music": {"file": str(path)}}}))
    ours = spectrogram(keyon.render("--sound", "music", "--length", f"{SECONDS + 1}s").mean(axis=1))
    theirs = spectrogram(libgme_render(data, frames))
    # The driver starts a tick or two after the call.
    return max(np.corrcoef(theirs.ravel(), ours[late:late + len(theirs)].ravel())[0, 1]
               for late in range(4))


def main() -> None:
    folder = Path(os.environ.get("KEYON_VGM", SHARED_AUDIO / "wild")).resolve()
    paths = sorted(folder.glob("*.[vV][gG][mMzZ]"))
    if not paths:
        return figures.skipped("VGM beside libgme", "KEYON_VGM names no files")
    with tempfile.TemporaryDirectory() as directory:
        scores = {path.name: likeness(Workspace(directory), path) for path in paths}
    figures.show("Files that play", len(scores), "")
    figures.at_least("Median correlation with libgme's spectrogram", median(scores.values()),
                     ALIKE, "")
    for name, score in scores.items():
        if score < ALIKE:
            figures.show(f"  {name[-54:]}", score, "")
