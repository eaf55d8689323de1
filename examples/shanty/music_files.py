"""Writes Standard MIDI Files and SoundFonts, for music that is made by a program."""
import math
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence

DRUM_CHANNEL = 9
DRUM_BANK = 128

# SoundFont generators.
VIBRATO_CENTS, PITCH_SWEEP, CUTOFF, REVERB, PAN = 6, 7, 8, 16, 17
VIBRATO_DELAY, VIBRATO_RATE, SWEEP_DECAY, SWEEP_SUSTAIN = 23, 24, 28, 29
ATTACK, HOLD, DECAY, SUSTAIN, RELEASE = 34, 35, 36, 37, 38
INSTRUMENT, KEY_RANGE, VELOCITY_RANGE, ATTENUATION, FINE_TUNE = 41, 43, 44, 48, 52
SAMPLE, LOOPS, EXCLUSIVE_CLASS = 53, 54, 57


def timecents(seconds: float) -> int:
    return round(1200 * math.log2(seconds))


def _variable_length(number: int) -> bytes:
    digits = [number & 0x7F]
    while number := number >> 7:
        digits.insert(0, number & 0x7F | 0x80)
    return bytes(digits)


class Track:
    """Events on one channel. Times are in beats."""

    def __init__(self, name: str = "", channel: int = 0, program: Optional[int] = None) -> None:
        self.channel = channel
        self.events: list[tuple[float, bytes]] = []
        if name:
            self.meta(0, 0x03, name.encode())
        if program is not None:
            self.program(0, program)

    def message(self, beat: float, kind: int, *values: int) -> None:
        self.events.append((beat, bytes([kind | self.channel, *values])))

    def meta(self, beat: float, kind: int, data: bytes) -> None:
        self.events.append((beat, bytes([0xFF, kind]) + _variable_length(len(data)) + data))

    def note(self, beat: float, key: int, length: float, velocity: int = 100) -> None:
        self.message(beat, 0x90, key, velocity)
        self.message(beat + length, 0x80, key, 0)

    def control(self, beat: float, number: int, value: int) -> None:
        self.message(beat, 0xB0, number, value)

    def program(self, beat: float, number: int) -> None:
        self.message(beat, 0xC0, number)

    def bend(self, beat: float, amount: float) -> None:
        value = min(round((amount + 1) * 0x2000), 0x3FFF)
        self.message(beat, 0xE0, value & 0x7F, value >> 7)

    def tempo(self, beat: float, beats_a_minute: float) -> None:
        self.meta(beat, 0x51, round(60e6 / beats_a_minute).to_bytes(3, "big"))

    def time_signature(self, beat: float, count: int, unit: int) -> None:
        self.meta(beat, 0x58, bytes([count, unit.bit_length() - 1, 24, 8]))

    def marker(self, beat: float, text: str) -> None:
        self.meta(beat, 0x06, text.encode())

    def chunk(self, ticks_a_beat: int) -> bytes:
        body, now = b"", 0
        for beat, event in sorted(self.events, key=lambda each: round(each[0] * ticks_a_beat)):
            tick = round(beat * ticks_a_beat)
            body += _variable_length(tick - now) + event
            now = tick
        body += b"\0\xFF\x2F\0"
        return b"MTrk" + struct.pack(">I", len(body)) + body


def write_midi(path: Path, tracks: Sequence[Track], ticks_a_beat: int = 480) -> None:
    header = struct.pack(">4sIHHH", b"MThd", 6, len(tracks) > 1, len(tracks), ticks_a_beat)
    path.write_bytes(header + b"".join(track.chunk(ticks_a_beat) for track in tracks))


@dataclass
class Zone:
    """A sample, of values from -1 to 1, and how to play it. A loop runs to the sample's end."""

    frames: Sequence[float]
    rate: int
    root_key: int
    loop_start: Optional[int] = None
    keys: tuple[int, int] = (0, 127)
    velocities: tuple[int, int] = (0, 127)
    generators: dict[int, int] = field(default_factory=dict)
    # Each is a source, a generator, an amount, and a source that scales the amount.
    modulators: Sequence[tuple[int, int, int, int]] = ()


@dataclass
class Preset:
    name: str
    program: int
    zones: Sequence[Zone]
    bank: int = 0


def _chunk(name: str, body: bytes) -> bytes:
    return name.encode() + struct.pack("<I", len(body)) + body


def _add_zone(tables: dict[str, bytes], name: bytes, zone: Zone) -> None:
    guard_frames = 46
    start, frames = len(tables["smpl"]) // 2, list(zone.frames)
    end, loop_start = start + len(frames), zone.loop_start or 0
    if zone.loop_start is not None:
        frames += (frames[loop_start:] * 8)[:8]  # for interpolators to read past the loop
    tables["smpl"] += struct.pack(f"<{len(frames)}h{2 * guard_frames}x",
                                  *(round(frame * 32767) for frame in frames))
    tables["ibag"] += struct.pack("<HH", len(tables["igen"]) // 4, len(tables["imod"]) // 10)
    tables["imod"] += b"".join(struct.pack("<HHhH2x", *each) for each in zone.modulators)
    tables["igen"] += struct.pack("<HBBHBB", KEY_RANGE, *zone.keys,
                                  VELOCITY_RANGE, *zone.velocities)
    last = {LOOPS: int(zone.loop_start is not None), SAMPLE: len(tables["shdr"]) // 46}
    for generator in (zone.generators | last | zone.generators).items():
        tables["igen"] += struct.pack("<Hh", *generator)
    tables["shdr"] += struct.pack("<20s5IBbHH", name, start, start + len(frames),
                                  start + loop_start, end, zone.rate, zone.root_key, 0, 0, 1)


def write_soundfont(path: Path, presets: Sequence[Preset]) -> None:
    names = "phdr pbag pmod pgen inst ibag imod igen shdr".split()
    tables = dict.fromkeys(names + ["smpl"], b"")
    for index, preset in enumerate([*presets, Preset("End", 0, [])]):
        name = preset.name.encode()
        tables["phdr"] += struct.pack("<20s3H12x", name, preset.program, preset.bank, index)
        tables["pbag"] += struct.pack("<HH", index, 0)
        tables["pgen"] += struct.pack("<HH", INSTRUMENT, index) if preset.zones else bytes(4)
        tables["inst"] += struct.pack("<20sH", name, len(tables["ibag"]) // 4)
        for zone in preset.zones:
            _add_zone(tables, name, zone)
    tables["ibag"] += struct.pack("<HH", len(tables["igen"]) // 4, len(tables["imod"]) // 10)
    for table, size in dict(pmod=10, imod=10, igen=4, shdr=46).items():
        tables[table] += bytes(size)
    info = (_chunk("ifil", struct.pack("<HH", 2, 1)) + _chunk("isng", b"EMU8000\0")
            + _chunk("INAM", b"Keyon\0"))
    lists = (b"INFO" + info, b"sdta" + _chunk("smpl", tables["smpl"]),
             b"pdta" + b"".join(_chunk(table, tables[table]) for table in names))
    path.write_bytes(_chunk("RIFF", b"sfbk" + b"".join(_chunk("LIST", each) for each in lists)))
