"""Writing small XM, S3M and IT modules. By default a row lasts 120 ms.

A pattern is text: a line or a ';' for each row, and '|' between channels. A cell has any of a key
(C-5, off, cut), an instrument (i2), the volume column's byte (v40, in hex) and an effect (A04).
"""
import re
import struct
from dataclasses import dataclass, field

import numpy as np

RATE = 8363  # of a sample on C-5
NAMES = "C- C# D- D# E- F- F# G- G# A- A# B-".split()


def wave(*periods, cycles=8, height=0.9):
    """Whole cycles of a sine of each period in turn."""
    return np.concatenate([height * np.sin(2 * np.pi * np.arange(cycles * period) / period)
                           for period in periods])


@dataclass
class Sample:
    frames: np.ndarray = field(default_factory=lambda: wave(16))  # or a column for each side
    loop: tuple = (0, 128)
    sustain: tuple = ()
    ping_pong: bool = False
    bits: int = 8
    vibrato: tuple = (0, 0, 0)  # sweep, depth, speed
    compressed: int = 0  # as Impulse Tracker 214 or 215 does

    def sides(self):
        scaled = np.round(np.asarray(self.frames) * (2 ** (self.bits - 1) - 1))
        return scaled.astype(f"<i{self.bits // 8}").reshape(len(scaled), -1).T


@dataclass
class Envelope:
    points: list = field(default_factory=list)  # (tick, value from 0 to 64)
    sustain: int = None
    loop: tuple = ()


@dataclass
class Instrument:
    sample: Sample = field(default_factory=Sample)
    volume: Envelope = field(default_factory=Envelope)
    pan: Envelope = field(default_factory=Envelope)
    pitch: Envelope = field(default_factory=Envelope)
    moves_filter: bool = False
    fade: int = 0  # 1,024ths in each tick
    action: int = 0  # on a new note: cut, continue, off, fade
    duplicate_check: int = 0
    cutoff: int = None
    resonance: int = None


def _cell(text):
    cell = dict(key=None, instrument=0, column=None, effect=None)
    for word in text.split():
        if re.fullmatch(r"[A-G][-#]\d", word):
            cell["key"] = 12 * int(word[2]) + NAMES.index(word[:2])
        elif word in ("off", "cut"):
            cell["key"] = word
        elif word[0] in "iv":
            cell["instrument" if word[0] == "i" else "column"] = int(word[1:], 16)
        else:
            cell["effect"] = word[0], int(word[1:], 16)
    return cell


def _rows(pattern):
    return [[_cell(cell) for cell in row.split("|")] for row in re.split("[;\n]", pattern)]


def _channels(patterns):
    return max(len(row) for pattern in patterns for row in _rows(pattern))


def _xm_pattern(pattern, channels):
    rows, data = _rows(pattern), b""
    for row in rows:
        for cell in row + [_cell("")] * (channels - len(row)):
            key = cell["key"]
            letter, value = cell["effect"] or ("0", 0)
            data += bytes([97 if key == "off" else 0 if key is None else key - 11,
                           cell["instrument"], cell["column"] or 0, int(letter, 36), value])
    return struct.pack("<IBHH", 9, 0, len(rows), len(data)) + data


def _xm_instrument(each):
    shapes, sample = (each.volume, each.pan), each.sample
    header = struct.pack("<I23xHI96x", 263, 1, 40)
    for shape in shapes:
        header += np.array(shape.points, "<u2").tobytes().ljust(48, b"\0")
    header += bytes(len(shape.points) for shape in shapes)
    for shape in shapes:
        header += bytes([shape.sustain or 0, *(shape.loop or (0, 0))])
    header += bytes(bool(shape.points) | (shape.sustain is not None) << 1 | bool(shape.loop) << 2
                    for shape in shapes)
    header += struct.pack("<4BH22x", 0, *sample.vibrato, 32 * each.fade)
    sides = sample.sides()
    size = sides.nbytes // sides.shape[1]
    start, end = sample.loop or (0, 0)
    flags = bool(sample.loop) << sample.ping_pong | (sample.bits == 16) << 4 | (len(sides) - 1) << 5
    header += struct.pack("<3IBbBBb23x", sides.nbytes, start * size, (end - start) * size, 64, 0,
                          flags, 128, 0)
    return header + np.diff(sides, prepend=sides.dtype.type(0)).astype(sides.dtype).tobytes()


def xm(patterns, instruments, orders=None, restart=0, linear=True):
    orders, channels = orders or range(len(patterns)), _channels(patterns)
    header = b"Extended Module: " + b" " * 20 + b"\x1aFastTracker v2.00   "
    header += struct.pack("<HI8H", 0x104, 276, len(orders), restart, channels, len(patterns),
                          len(instruments), linear, 6, 125) + bytes(orders).ljust(256, b"\0")
    return (header + b"".join(_xm_pattern(pattern, channels) for pattern in patterns)
            + b"".join(map(_xm_instrument, instruments)))


def _placed(start, pieces, alignment=1):
    """Where each piece lies if they follow `start` bytes, and all of them with their padding."""
    places, data = [], b""
    for piece in pieces:
        data += bytes(-(start + len(data)) % alignment)
        places.append(start + len(data))
        data += piece
    return places, data


def _letter_effect(cell):
    return bytes([ord(cell["effect"][0]) - ord("@"), cell["effect"][1]]) if cell["effect"] else b""


def _s3m_pattern(pattern):
    rows, data = _rows(pattern), b""
    rows[-1] += [_cell("")] * (7 - len(rows[-1])) + [_cell("C00")]
    for row in rows + [[]] * (64 - len(rows)):
        for channel, cell in enumerate(row):
            key = cell["key"]
            code = 255 if key is None else 254 if key == "cut" else key // 12 - 1 << 4 | key % 12
            column = b"" if cell["column"] is None else bytes([cell["column"]])
            data += bytes([channel | 0x20 | len(column) << 6 | bool(cell["effect"]) << 7, code,
                           cell["instrument"]]) + column + _letter_effect(cell)
        data += b"\0"
    return struct.pack("<H", len(data) + 2) + data


def s3m(patterns, instruments, orders=None, kind=1):
    """Eight channels, of which the last ends each pattern. `kind` 2 makes the instruments FM."""
    orders, samples = orders or range(len(patterns)), [each.sample for each in instruments]
    header = struct.pack("<28xBB2x6H4s6B10x", 26, 16, len(orders), len(samples), len(patterns), 0,
                         0x1321, 1, b"SCRM", 64, 6, 125, 0xB0, 16, 0)
    header += bytes([0, 8, 1, 9, 2, 10, 3, 11]).ljust(32, b"\xff") + bytes(orders)
    start = len(header) + 2 * (len(samples) + len(patterns))

    def pieces(data_places):
        return [struct.pack("<B13xH3IB2xBI4xH34x4s", kind, at // 16, len(each.frames),
                            *(each.loop or (0, 0)), 64, bool(each.loop) | (each.bits == 16) << 2,
                            RATE, 2, b"SCRS") for each, at in zip(samples, data_places)
                ] + [*map(_s3m_pattern, patterns), *(each.sides().tobytes() for each in samples)]
    places, _ = _placed(start, pieces([0] * len(samples)), 16)
    _, body = _placed(start, pieces(places[-len(samples):]), 16)
    return header + (np.array(places[:-len(samples)]) // 16).astype("<u2").tobytes() + body


def _it_pattern(pattern):
    rows, data = _rows(pattern), b""
    for row in rows:
        for channel, cell in enumerate(row):
            key = dict(off=255, cut=254).get(cell["key"], cell["key"])
            fields = [b"" if value is None else bytes([value])
                      for value in (key, cell["instrument"] or None, cell["column"])]
            fields.append(_letter_effect(cell))
            mask = sum(bool(each) << bit for bit, each in enumerate(fields))
            data += bytes([0x81 + channel, mask]) + b"".join(fields)
        data += b"\0"
    return struct.pack("<HH4x", len(data), len(rows)) + data


def _it_instrument(each, number):
    header = struct.pack("<4s13x3BHbBBB32x2B4x", b"IMPI", each.action, each.duplicate_check, 0,
                         each.fade, 0, 60, 128, 0xA0,
                         *(0 if value is None else value | 0x80
                           for value in (each.cutoff, each.resonance)))
    header += bytes(byte for key in range(120) for byte in (key, number))
    for shape, middle in ((each.volume, 0), (each.pan, 32), (each.pitch, 32)):
        flags = bool(shape.points) | bool(shape.loop) << 1 | (shape.sustain is not None) << 2
        header += bytes([flags | (shape is each.pitch and each.moves_filter) << 7,
                         len(shape.points), *(shape.loop or (0, 0)), *[shape.sustain or 0] * 2])
        header += b"".join(struct.pack("<bH", value - middle, tick)
                           for tick, value in shape.points).ljust(76, b"\0")
    return header + bytes(4)


def _it_compressed(side, depth, version):
    """One block, in which each step has the narrowest code that is sure to hold it."""
    steps = side
    for _ in range(version - 213):
        steps = np.diff(steps, prepend=0).astype(side.dtype)
    codes, width = [], depth + 1
    for step in map(int, steps):
        wanted = min((2 * abs(step)).bit_length() + 2, depth + 1)
        choice, top = wanted - 1 - (wanted > width), 1 << width - 1
        if wanted != width:
            codes += ([(top | wanted - 1, width)] if width > depth else
                      [(top - depth // 2 + choice, width)] if width > 6 else
                      [(top, width), (choice, depth // 8 + 2)])
        width = wanted
        codes.append((step % (1 << min(width, depth)), width))
    bits = [code >> bit & 1 for code, count in codes for bit in range(count)]
    data = np.packbits(bits, bitorder="little").tobytes()
    return struct.pack("<H", len(data)) + data


def _it_sample(each, data_at):
    flags = (1 | (each.bits == 16) << 1 | (len(each.sides()) - 1) << 2 | bool(each.compressed) << 3
             | bool(each.loop) << 4 | bool(each.sustain) << 5 | each.ping_pong << 6)
    sweep, depth, speed = each.vibrato
    return struct.pack("<4s13x3B26x2B7I4B", b"IMPS", 64, flags, 64,
                       1 | (each.compressed == 215) << 2, 0, len(each.frames),
                       *(each.loop or (0, 0)), RATE, *(each.sustain or (0, 0)), data_at, speed,
                       depth, sweep, 0)


def it(patterns, instruments, orders=None, linear=True):
    orders, samples = orders or range(len(patterns)), [each.sample for each in instruments]
    count = len(samples)
    header = struct.pack("<4s28x8H6B10x", b"IMPM", len(orders), count, count, len(patterns), 0x215,
                         0x215, 5 | linear << 3, 0, 128, 48, 6, 125, 128, 0)
    header += b"\x20" * 64 + b"\x40" * 64 + bytes(orders)
    start = len(header) + 4 * (2 * count + len(patterns))
    data = [b"".join(_it_compressed(side, each.bits, each.compressed) if each.compressed
                     else side.tobytes() for side in each.sides()) for each in samples]

    def pieces(data_places):
        return [*(_it_instrument(each, i + 1) for i, each in enumerate(instruments)),
                *map(_it_sample, samples, data_places), *map(_it_pattern, patterns), *data]
    places, _ = _placed(start, pieces([0] * count))
    _, body = _placed(start, pieces(places[-count:]))
    return header + np.array(places[:-count], "<u4").tobytes() + body


def example(write):
    """A few bars with envelopes, chords and slides, in the format of xm() or it()."""
    pluck = Instrument(Sample(wave(16) + wave(4, cycles=32) / 9), fade=40, action=2,
                       volume=Envelope([(0, 64), (8, 30), (30, 24), (60, 0)], sustain=2),
                       pan=Envelope([(0, 8), (12, 56), (24, 8)], loop=(0, 2)))
    bass = Instrument(Sample(wave(32, cycles=4), vibrato=(20, 8, 30)),
                      volume=Envelope([(0, 20), (3, 64), (40, 10)]))
    slide = "204" if write is xm else "E04"
    tune = ";".join(f"{key}-5 i1|{low}-4 i2;;{third}-5 i1;|{slide};{key}-6 i1|{slide};;off;"
                    for key, third, low in ("CEC", "FAD", "GBG", "EGC"))
    return write([tune], [pluck, bass])
