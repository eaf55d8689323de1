"""libopenmpt, the reference player for modules, and how near a rendering comes to it."""
import ctypes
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
    """How many seconds later the last quarter lies than the first, by their rises in level."""
    step, most = 88, 100
    length = min(len(frames), len(reference)) // step * step
    trebles = [np.abs(np.diff(each[:length], axis=0, prepend=0)) for each in (frames, reference)]
    rises = [np.diff(each.reshape(-1, 2 * step).mean(axis=1)) for each in trebles]
    quarter = len(rises[0]) // 4
    first, last = (songs.best_shift(*(np.maximum(each[span], 0) for each in rises), most)
                   for span in (slice(0, quarter), slice(-quarter, None)))
    return (last - first) * step / audio.RATE
