"""libopenmpt, the reference player for modules, and how near a rendering comes to it."""
import ctypes
import itertools
from pathlib import Path

import numpy as np

from support import audio, songs


def render(path, subsong=0, repeats=0, most_seconds=1200):
    """As 16-bit frames."""
    library = ctypes.CDLL("libopenmpt.so.0")
    library.openmpt_module_create_from_memory.restype = ctypes.c_void_p
    data = Path(path).read_bytes()
    quiet = ctypes.cast(library.openmpt_log_func_silent, ctypes.c_void_p)
    module = ctypes.c_void_p(library.openmpt_module_create_from_memory(
        data, ctypes.c_size_t(len(data)), quiet, None, None))
    assert module.value and library.openmpt_module_select_subsong(module, subsong)
    library.openmpt_module_set_repeat_count(module, repeats)
    library.openmpt_module_ctl_set_text(module, b"play.at_end", b"stop")
    piece, pieces = np.zeros((audio.RATE, 2), np.float32), []
    read = library.openmpt_module_read_interleaved_float_stereo
    while len(pieces) < most_seconds and (count := read(
            module, audio.RATE, ctypes.c_size_t(len(piece)), ctypes.c_void_p(piece.ctypes.data))):
        pieces.append(piece[:count] * 32768)
    library.openmpt_module_destroy(module)
    return np.concatenate(pieces)


def _side_by_side(frames):
    return np.hstack([songs.spectrogram(frames[:, [side]]) for side in (0, 1)])


def likeness(frames, reference):
    """As songs.likeness(), but of the left and the right side by side, so that pan counts."""
    return songs.likeness(frames, reference, _side_by_side)


def departure(frames, reference):
    """How far the sides' spectrograms are apart at equal loudness, as a share of the reference's
    amplitude. Unlike a correlation, it counts a wrong level, and overlooks faint noise."""
    length = min(len(frames), len(reference))
    ours, theirs = (np.sqrt(_side_by_side(each[:length])) for each in (frames, reference))
    return float(np.linalg.norm(ours / np.linalg.norm(ours) - theirs / np.linalg.norm(theirs)))


def drift(frames, reference):
    """By how many seconds it falls behind from start to end: the slope of its lag, over the
    stretches of 3 s whose rises in treble can be lined up. None if too few can, as in a drone."""
    step, most, size = 44, 100, 3000
    length = min(len(frames), len(reference)) // step * step
    trebles = [np.abs(np.diff(each[:length], axis=0, prepend=0)) for each in (frames, reference)]
    levels = [np.convolve(each.reshape(-1, 2 * step).mean(axis=1), np.ones(16)) for each in trebles]
    ours, theirs = (np.maximum(each[8:] - each[:-8], 0) for each in levels)
    points = []
    for at in range(most, len(ours) - size - most, size):
        lag = songs.best_shift(ours[at:at + size], theirs[at:at + size], most)
        pair = ours[at + lag:at + lag + size], theirs[at:at + size]
        if min(map(np.std, pair)) > 0 and np.corrcoef(*pair)[0, 1] > 0.7:
            points.append((at, lag))
    if len(points) < 4 or points[-1][0] - points[0][0] < len(ours) / 2:
        return None
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in itertools.combinations(points, 2)]
    return float(np.median(slopes)) * len(ours) * step / audio.RATE
