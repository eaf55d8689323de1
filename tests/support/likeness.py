"""How far a rendering is from a reference in level, pitch, spectrum and pan, moment by moment.

Each measure allows the driver's tick of lateness, and one gain for the whole rendering.
"""
import numpy as np

from support import audio

HOP = 220  # 5 ms
SLACK_HOPS = 5


def _padded(ours, theirs):
    length = max(len(ours), len(theirs))
    return [np.pad(each.astype(float), ((0, length - len(each)), (0, 0)))
            for each in (ours, theirs)]


def _windows(signal, size, hop=HOP):
    return np.lib.stride_tricks.sliding_window_view(signal, size)[::hop]


def _outside(ours, theirs):
    """How far each of our values is from all that the reference has at about that time."""
    near = _windows(np.pad(theirs, SLACK_HOPS, "edge"), 2 * SLACK_HOPS + 1, 1)
    return np.maximum(0, np.maximum(near.min(axis=1) - ours, ours - near.max(axis=1)))


def _decibels(power):
    return 10 * np.log10(power + 1e-9)


def _worst(errors):
    """Leaves out the worst fiftieth, which is where notes start and stop."""
    return float(np.percentile(errors, 98))


def levels(frames):
    """In dB, every 5 ms."""
    return _decibels(_windows((frames.astype(float) ** 2).sum(axis=1), 4 * HOP).mean(axis=1))


def level_error(ours, theirs, range_db=36):
    """In dB, wherever either is within `range_db` of the loudest."""
    ours, theirs = (levels(each) for each in _padded(ours, theirs))
    floor = theirs.max() - range_db
    ours += np.median((theirs - ours)[theirs > theirs.max() - 12])
    heard = (ours > floor) | (theirs > floor)
    return _worst(_outside(np.maximum(ours, floor), np.maximum(theirs, floor))[heard])


def pitches(frames):
    """Of a single tone, in cents above 1 Hz, every 5 ms."""
    signal = frames.sum(axis=1).astype(float)
    size = 1 << len(signal).bit_length()
    analytic = np.fft.ifft(np.fft.rfft(signal, size), size)[:len(signal)]
    turns = _windows(np.append(analytic[1:] * analytic[:-1].conj(), 0), 4 * HOP).sum(axis=1)
    return 1200 * np.log2(np.maximum(np.angle(turns) * audio.RATE / (2 * np.pi), 1))


def pitch_error(ours, theirs):
    """In cents, wherever the reference is within 20 dB of its loudest."""
    ours, theirs = _padded(ours, theirs)
    level = levels(theirs)
    quietest_near = _windows(np.pad(level, SLACK_HOPS, "edge"), 2 * SLACK_HOPS + 1, 1).min(axis=1)
    return _worst(_outside(pitches(ours), pitches(theirs))[quietest_near > level.max() - 20])


def _bands(frames, spans):
    """Power in half octaves from 88 Hz to 11 kHz, for each span and side."""
    edges = 88 * 2 ** (np.arange(15) / 2)
    rows = []
    for start, end in spans:
        piece = audio.between(frames, start, end)
        power = np.abs(np.fft.rfft(piece.T * np.hanning(len(piece)))) ** 2 / len(piece) ** 2
        bins = (edges * len(piece) / audio.RATE).astype(int)
        rows.append(np.add.reduceat(power, bins, axis=1)[:, :-1])
    return np.array(rows)


def spectrum_error(ours, theirs, spans, range_db=24):
    """In dB: the mean over the bands of both sides that are within `range_db` of the span's
    strongest, in the worst span."""
    ours, theirs = (_decibels(_bands(each, spans)) for each in _padded(ours, theirs))
    tops = theirs.max(axis=(1, 2), keepdims=True)
    ours += np.median((theirs - ours)[theirs > tops - 12])
    floor = np.maximum(tops - range_db, theirs.max() - 60)
    heard = (ours > floor) | (theirs > floor)
    errors = np.abs(np.maximum(ours, floor) - np.maximum(theirs, floor))
    return float((errors.sum(axis=(1, 2)) / np.maximum(heard.sum(axis=(1, 2)), 1)).max())
