"""What the TIA or the SN76489 plays, going only by the register writes of a preview."""
from typing import NamedTuple

import numpy as np

from support import audio

STEP = 0.005
TIA_CLOCK, TIA_AUDC0 = 3579545 / 114, 0x15
TIA_PERIODS = np.array([0, 15, 465, 465, 2, 2, 31, 31, 0, 31, 31, 0, 6, 6, 93, 93])
SN_CLOCK, SN_PERIODIC_STEPS = 4e6 / 32, 15
NOISE = -1


class Channel(NamedTuple):
    """For each STEP: a MIDI key with its fraction, NOISE, or NaN in silence; and a level to 15."""
    keys: np.ndarray
    levels: np.ndarray


class Note(NamedTuple):
    start: float
    end: float
    key: float


def key_of(hertz):
    return 69 + 12 * np.log2(hertz / 440)


def _held(changes, steps):
    """A register's value a little after each step, when a driver's writes are all made."""
    times, values = np.array([(-1, 0), *changes], float).T
    moments = np.arange(steps) * STEP
    latest = np.searchsorted(times, moments, "right") - 1
    return values[latest].astype(int)


def _in_bursts(trace):
    """Gives the writes of one tick of the driver the time of its first."""
    first = last = -audio.RATE
    for sample, _, address, value in trace:
        first = sample if sample - last > 0.002 * audio.RATE else first
        last = sample
        yield first / audio.RATE, address, value


def _channel(hertz, is_noise, levels):
    keys = np.where(is_noise, NOISE, key_of(hertz))
    return Channel(np.where(levels > 0, keys, np.nan), levels)


def _tia(writes, steps):
    registers = [_held([(time, value) for time, address, value in writes
                        if address == TIA_AUDC0 + index], steps) for index in range(6)]
    channels = []
    for audc, audf, audv in (registers[0::2], registers[1::2]):
        periods = TIA_PERIODS[audc & 15]
        hertz = TIA_CLOCK / np.maximum(periods, 1) / ((audf & 31) + 1)
        channels.append(_channel(hertz, periods == 0, audv & 15))
    return channels


def _sn76489(writes, steps):
    changes, values, latched = [[] for _ in range(8)], [0] * 8, 0
    for time, _, byte in writes:
        latched = byte >> 4 & 7 if byte & 0x80 else latched
        if latched & 1 or latched == 6:
            values[latched] = (15 - (byte & 15)) if latched & 1 else byte & 7
        elif byte & 0x80:
            values[latched] = values[latched] & 0x3F0 | byte & 15
        else:
            values[latched] = values[latched] & 15 | (byte & 63) << 4
        changes[latched].append((time, values[latched]))
    registers = [_held(each, steps) for each in changes]
    hertz = [SN_CLOCK / np.where(registers[i], registers[i], 1024) for i in (0, 2, 4)]
    return [*(_channel(hertz[i], False, registers[2 * i + 1]) for i in range(3)),
            _channel(hertz[2] / SN_PERIODIC_STEPS, registers[6] != 3, registers[7])]


def channels_of(trace, target):
    steps = int(trace[-1][0] / audio.RATE / STEP) + 40
    return (_tia if target == "vcs" else _sn76489)(list(_in_bursts(trace)), steps)


def notes_of(channel, shortest=0.0):
    """Each stretch of one pitch, or of noise. A rise in level starts another, if it had fallen."""
    keys = np.nan_to_num(channel.keys, nan=-2)
    moves = np.diff(channel.levels, prepend=0)
    moved = np.flatnonzero(moves)
    struck = moved[1:][(moves[moved[1:]] > 0) & (moves[moved[:-1]] < 0)]
    edges = np.union1d(np.flatnonzero(np.diff(keys, prepend=-2, append=-2)), struck)
    return [Note(start * STEP, end * STEP, keys[start]) for start, end in zip(edges, edges[1:])
            if keys[start] != -2 and (end - start) * STEP >= shortest]


def class_distance(key, other):
    """In semitones, whatever their octaves."""
    return (key - other + 6) % 12 - 6


def is_struck(channels, note, tolerance=0.5):
    """Whether a channel starts this pitch, in any octave, when `note` does, and holds it."""
    early, late = 0.05, 0.09  # a drum may cover its first three frames
    first, last = (max(1, round(time / STEP)) for time in (note.start - early, note.start + late))
    held = round(np.clip((note.end - note.start) / 2, 0.03, 0.06) / STEP)
    for keys, levels in channels:
        near = slice(first - 1, last + held + 1)
        has_it = (keys[near] > 0) & (np.abs(class_distance(keys[near], note.key)) <= tolerance)
        starts = has_it[1:] & (~has_it[:-1] | (np.diff(levels[near]) > 0))
        if any(has_it[i + 1:i + 1 + held].sum() == held for i in np.flatnonzero(starts)):
            return True
    return False
