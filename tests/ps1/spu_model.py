"""Plays what programs/trace.c noted in Mednafen through the SPU model, to compare the two."""
import ctypes
import re
import subprocess

import numpy as np

from support import mednafen
from support.tool import ROOT

UPLOAD = 0xFFFF
MEDNAFEN_ROUNDING = 1
STATE_BYTES = 4 << 20
CAPTURE_LAP = 512


def load(directory):
    library = directory / "spu.so"
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", f"-I{ROOT}/src",
                    *(ROOT / "src/chips").glob("spu*.c"), "-o", library], check=True)
    return ctypes.CDLL(str(library))


def noted(run):
    """(sample, offset, value) for each write, where an upload's value is its bytes."""
    words = iter(int(word, 16) for word in re.search(r"^@spu(.*)$", run.log, re.M)[1].split())
    for sample in words:
        offset, value = divmod(next(words), 0x10000)
        if offset == UPLOAD:
            value = np.fromiter(words, "<u4", next(words)).tobytes()
        yield sample, offset, value


def play(model, writes, start, rounding=MEDNAFEN_ROUNDING):
    """The output from power-on to the last write, with the writes' sample 0 at `start`."""
    spu = ctypes.create_string_buffer(STATE_BYTES)
    frames = np.zeros((start + writes[-1][0], 2), np.int16)
    model.spu_chip_reset(spu, rounding)
    done = 0
    for sample, offset, value in writes:
        while done < start + sample:
            out = frames[done:].ctypes.data_as(ctypes.c_void_p)
            done += model.spu_chip_render(spu, None, out, start + sample - done)
        if offset == UPLOAD:
            model.spu_chip_dma_write(spu, value, len(value))
        else:
            model.spu_chip_write(spu, offset, value)
    return mednafen.as_recorded(frames.astype(np.int64))


def onset(frames):
    return np.flatnonzero(frames.any(axis=1))[0]


def beside_recording(model, run, **options):
    """The model's frames and Mednafen's, from the first sound to the last write.

    The program can tell time only within a lap of the capture areas, so the first sound is used
    to count the laps since power-on.
    """
    writes = list(noted(run))
    laps = round((onset(run.frames) - onset(play(model, writes, 0))) / CAPTURE_LAP)
    ours = play(model, writes, laps * CAPTURE_LAP, **options)
    first = min(onset(ours), onset(run.frames))
    return ours[first:], run.frames[first:len(ours)]


def differing(ours, theirs):
    return int(np.count_nonzero((ours != theirs).any(axis=1)))
