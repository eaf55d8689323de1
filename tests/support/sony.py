"""Writes Sony's VAB, SEQ and SEP files, and reads notes back from the SPU's registers."""
import struct
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field

import numpy as np

from support import audio
from support.adpcm import BLOCK_FRAMES, END, LOOP_START, REPEAT

HELD = 0x1FC080FF  # at once to the top, and there until the key-off
TICKS_A_BEAT = 48
CYCLE_FRAMES = 2 * BLOCK_FRAMES
CENTRE_HERTZ = audio.RATE / CYCLE_FRAMES


def vag(signal, loops=False):
    """Unfiltered blocks after a silent one, ending as Sony's tools end them."""
    codes = np.round(np.asarray(signal) * 7).astype(int).reshape(-1, BLOCK_FRAMES) & 15
    flags = [LOOP_START | REPEAT * loops] + [REPEAT * loops] * (len(codes) - 1)
    flags[-1] |= END
    blocks = [bytes([1, flag, *(row[::2] | row[1::2] << 4)]) for flag, row in zip(flags, codes)]
    return bytes(16) + b"".join(blocks) + (b"" if loops else b"\0\7" + b"\x77" * 14)


def sine(cycles=1, loops=True):
    return vag(np.sin(np.arange(cycles * CYCLE_FRAMES) * 2 * np.pi / CYCLE_FRAMES), loops)


@dataclass
class Tone:
    vag: int = 1
    centre: int = 72
    shift: int = 0
    notes: tuple = (0, 127)
    volume: int = 127
    pan: int = 64
    mode: int = 0
    bend: tuple = (2, 2)
    adsr: int = HELD

    def pack(self, program):
        return struct.pack("<8B4x2B2xIHH8x", 0, self.mode, self.volume, self.pan, self.centre,
                           self.shift, *self.notes, *self.bend, self.adsr, program, self.vag)


@dataclass
class Program:
    tones: list = field(default_factory=lambda: [Tone()])
    volume: int = 127
    pan: int = 64


def vab(programs, vags=None, volume=127, version=7):
    """Its header and its body. `programs` maps numbers to Programs."""
    vags = vags or [sine()]
    count, unit = (128, 8) if version >= 5 else (64, 4)
    table = b"".join(struct.pack("<5B11x", len(each.tones), each.volume, 0, 0, each.pan)
                     for each in (programs.get(i, Program([])) for i in range(count)))
    table += b"".join(b"".join(tone.pack(number) for tone in each.tones).ljust(512, b"\0")
                      for number, each in sorted(programs.items()))
    sizes = b"".join(struct.pack("<H", len(each) // unit) for each in [b"", *vags])
    table += sizes.ljust(512, b"\0")
    body = b"".join(vags)
    tones = sum(len(each.tones) for each in programs.values())
    return struct.pack("<4sI4xI2x3H2B6x", b"pBAV", version, 32 + len(table) + len(body),
                       len(programs), tones, len(vags), volume, 64) + table, body


def write_vab(path, *arguments, **options):
    path.write_bytes(b"".join(vab(*arguments, **options)))


def _delta(number):
    digits = [number & 0x7F]
    while number := number >> 7:
        digits.insert(0, number & 0x7F | 0x80)
    return bytes(digits)


def _events(tracks, end):
    """As Sony's converter writes MIDI's: merged, with running status, and no note-off status."""
    merged = sorted((event for track in tracks for event in track.events),
                    key=lambda each: round(each[0] * TICKS_A_BEAT))
    body, now, running = b"", 0, None
    for beat, event in [*merged, (end or merged[-1][0], b"\xFF\x2F\0\0")]:
        if event[0] >> 4 == 8:
            event = bytes([event[0] | 0x10, event[1], 0])
        if event[0] == 0xFF:
            event = event[:2] + event[3:]
        tick = round(beat * TICKS_A_BEAT)
        body += _delta(tick - now) + event[event[0] == running:]
        now, running = tick, event[0]
    return body


def _fields(tempo):
    return struct.pack(">H", TICKS_A_BEAT) + round(60e6 / tempo).to_bytes(3, "big") + b"\4\2"


def seq(tracks, tempo=120, end=None):
    return b"pQES\0\0\0\1" + _fields(tempo) + _events(tracks, end)


def sep(*sequences):
    bodies = [_events(tracks, None) for tracks in sequences]
    return b"pQES\0\0" + b"".join(
        struct.pack(">H", i) + _fields(120) + struct.pack(">I", len(body)) + body
        for i, body in enumerate(bodies))


def start_loop(track, beat, count, controller=6):
    track.control(beat, 99, 20)
    track.control(beat, controller, count)


def end_loop(track, beat):
    track.control(beat, 99, 30)


def edit_tone(track, beat, tone, attribute, value):
    for number, data in (99, tone), (98, attribute), (6, value):
        track.control(beat, number, data)


Strike = namedtuple("Strike", "seconds left right pitch adsr is_wet")


def strikes(trace):
    """What each audible voice of the SPU was set to at its key-on."""
    key_on, reverb_on, registers, found = 0x188, 0x198, defaultdict(int), []
    for sample, _, address, value in trace:
        offset = address % 0x400
        registers[offset] = value
        for bit in range(16 * (offset in (key_on, key_on + 2))):
            voice = 16 * (bit + 8 * (offset - key_on))
            left, right, pitch, _, low, high = (registers[voice + 2 * i] for i in range(6))
            if value >> bit & 1 and left + right:
                found.append(Strike(sample / audio.RATE, left, right, pitch, high << 16 | low,
                                    bool(registers[reverb_on + offset - key_on] >> bit & 1)))
    return found
