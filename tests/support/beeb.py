"""A BBC Micro in jsbeeb, and what its sound chip is told."""
import json
import random
import re
import struct
import subprocess
from collections import namedtuple
from itertools import groupby
from pathlib import Path

from support.tool import ROOT

CPU_HERTZ = 2_000_000
TICK = CPU_HERTZ // 100
MODEL_B, MASTER, SECOND_PROCESSOR = "B-DFS1.2", "Master", "B-DFS1.2+tube"
OSRDCH, OSWORD, OSBYTE = 0xFFE0, 0xFFF1, 0xFFF4
BLOCK = 0x390
SHIFT_KEY = 16
VIA_LATCH, VIA_DIRECTION, VIA_BUS = 0xFE40, 0xFE43, 0xFE4F
KEYBOARD_ON = 3
PAGE, SCREEN, USER_ZERO_PAGE_END = 0x1900, 0x7C00, 0x90
DECIMAL, NO_IRQ = 0x08, 0x04

Write = namedtuple("Write", "cycle tick byte strobe")
# Channels are numbered as SOUND numbers them, so pitch[0] is the noise register.
State = namedtuple("State", "pitch loudness noise_restarts")


class Beeb:
    """See beeb.mjs for the methods that pass straight through.

    A disc's program and a Driver start on a machine that is full of garbage from `seed`, unless
    that is None.
    """

    def __init__(self, model=MODEL_B, disc=None, stays_in_basic=False, video=False, seed=1):
        assert (ROOT / "build/jsbeeb").is_dir(), "run tools/install-javascript jsbeeb"
        self.process = subprocess.Popen(["node", Path(__file__).with_suffix(".mjs")], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.powerOn(model, disc and str(disc), video)
        self.reseed(seed)
        if disc:
            self.boot(disc)
            return
        self.runTo(OSRDCH)
        self.soil_memory(PAGE + 0x100, SCREEN)  # BASIC has an empty program at PAGE
        if not stays_in_basic:
            self.soil_memory(0, USER_ZERO_PAGE_END)
            self.park()
            self.call(OSBYTE, 15, 0, 0)  # ends the start-up beep
        self.takeWrites()

    def reseed(self, seed):
        self.chance = None if seed is None else random.Random(seed)

    def boot(self, disc):
        """Follows power-on or BREAK, up to the call of keyon_install at PAGE."""
        files = struct.iter_unpack("<3H2x", Path(disc).read_bytes()[0x108:0x200])
        load, entry, length = next(file for file in files if file[1] != PAGE)
        self.key(SHIFT_KEY, True)
        self.runTo(entry)
        self.key(SHIFT_KEY, False)
        self.soil_memory(0, USER_ZERO_PAGE_END)
        self.soil_memory(load + length, SCREEN)
        self.soil_sound()
        self.soil_registers()
        self.runTo(PAGE)
        self.takeWrites()

    def soil_memory(self, start, end):
        if self.chance:
            self.store(start, list(self.chance.randbytes(end - start)))

    def soil_sound(self):
        """Leaves the operating system playing, with more queued, and the chip in any state."""
        if not self.chance:
            return
        blocks = [(8, [1, 1, 3, 253, 1, 4, 4, 4, 60, 255, 0, 255, 126, 100])]
        blocks += [(7, sound_block(chord | channel, 1, self.chance.randrange(256), 10))
                   for channel in range(4) for chord in (0x10, 0x100, 0)]
        for number, block in blocks:
            self.store(BLOCK, block)
            self.interject(OSWORD, number, *le16(BLOCK))
        self.pokeChip(list(self.chance.randbytes(64)))

    def soil_registers(self):
        """Decimal mode is on, and the keyboard is left on the sound chip's bus."""
        if not self.chance:
            return
        a, x, y, flags, direction, bus = self.chance.randbytes(6)
        self.setRegisters(a, x, y, flags & ~NO_IRQ | DECIMAL)
        for address, value in (VIA_DIRECTION, direction), (VIA_BUS, bus), (VIA_LATCH, KEYBOARD_ON):
            self.store(address, [value])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate()

    def __getattr__(self, method):
        def ask(*parameters):
            print(json.dumps([method, *parameters]), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())
        return ask

    def wait(self, seconds):
        self.run(round(seconds * CPU_HERTZ))

    def word(self, address):
        return int.from_bytes(self.fetch(address, 2), "little")

    def writes(self):
        """Those since the last call."""
        return [Write(**write) for write in self.takeWrites()]

    def osword(self, number, block):
        self.store(BLOCK, list(block))
        return self.call(OSWORD, number, BLOCK & 255, BLOCK >> 8)

    def press(self, code, seconds=0.06):
        self.key(code, True)
        self.wait(seconds)
        self.key(code, False)
        self.wait(0.06)

    def type(self, text):
        """Gives the text to BASIC, through the vector that reads the keyboard. Only once."""
        reader, text_address, old = 0x900, 0x5000, self.fetch(0x210, 2)
        data = text.replace("\n", "\r").encode()
        self.store(text_address, [*data, 0])
        self.store(reader, [0xAD, *le16(text_address), 0xF0, 10,  # LDA text : BEQ at its end
                            0xEE, *le16(reader + 1), 0xD0, 3, 0xEE, *le16(reader + 2),
                            0x18, 0x60, 0x4C, *old])  # CLC : RTS : JMP the real reader
        self.store(0x210, le16(reader))

    def screen(self):
        """MODE 7's text, unscrolled."""
        cells = bytes(cell if 32 <= cell < 127 else 32 for cell in self.fetch(0x7C00, 1000))
        return "\n".join(cells[row:row + 40].decode().rstrip() for row in range(0, 1000, 40))


class Driver:
    """A built driver, loaded into a Beeb and called as a game would call it."""

    def __init__(self, beeb, directory, name):
        self.beeb = beeb
        self.symbols = read_symbols(directory / f"{name}.inc")
        beeb.store(self.symbols["keyon_start"], list((directory / f"{name}.bin").read_bytes()))

    def __call__(self, entry, a=0, y=0, x=0):
        if entry == "install":
            self.beeb.soil_sound()
            self.beeb.idle()
            self.beeb.soil_registers()
            self.beeb.takeWrites()
        if isinstance(a, str):
            a = self.symbols[f"SND_{a.upper()}"]
        return self.beeb.call(self.symbols[f"keyon_{entry}"], a, x, y)


def write_disc(path, files):
    """A DFS disc that runs the first of `files`, each a name, a load address and bytes."""
    names, entries, body = b"", b"", b""
    for name, address, data in files:
        sector, start = 2 + len(body) // 256, PAGE if names else address
        names = f"{name:7}$".encode() + names
        entries = struct.pack("<3H2B", address, start, len(data), 0xCC | sector >> 8,
                              sector & 255) + entries
        body += data + bytes(-len(data) % 256)
    sizes = bytes([0, 0, 0, 0, 0, len(names), 0x21, 0x90])
    catalogue = (bytes(8) + names).ljust(256, b"\0") + (sizes + entries).ljust(256, b"\0")
    path.write_bytes((catalogue + body).ljust(400 * 256, b"\0"))
    return path


def le16(value):
    return [value & 255, value >> 8 & 255]


def sound_block(*words):
    return [byte for word in words for byte in le16(word)]


def read_symbols(path):
    pairs = re.findall(r"^(\w+) *= [$&](\w+)", path.read_text(), re.MULTILINE)
    return {name: int(value, 16) for name, value in pairs}


def preview_writes(keyon, *arguments):
    return [Write(cycle, cycle // TICK, byte, None)
            for _, cycle, _, byte in keyon.trace("--target", "bbc", *arguments)]


def states(writes):
    """The chip's state after each tick that changes it, by tick."""
    pitch, loudness, channel, changes = [0] * 4, [0] * 4, 0, {}
    last = State(tuple(pitch), tuple(loudness), 0)
    for tick, group in groupby(writes, lambda write: write.tick):
        restarts = last.noise_restarts
        for byte in (write.byte for write in group):
            channel = 3 - (byte >> 5 & 3) if byte & 0x80 else channel
            if not byte & 0x80:
                pitch[channel] = pitch[channel] & 15 | (byte & 63) << 4
            elif byte & 0x10:
                loudness[channel] = 15 - (byte & 15)
            elif channel:
                pitch[channel] = pitch[channel] & 0x3F0 | byte & 15
            else:
                pitch[0], restarts = byte & 7, restarts + 1
        state = State(tuple(pitch), tuple(loudness), restarts)
        if state != last:
            changes[tick] = last = state
    return changes


def from_first_sound(changes):
    """`changes` with ticks and restarts counted from the first that can be heard."""
    first = next(tick for tick, state in changes.items() if any(state.loudness))
    return {tick - first: state._replace(noise_restarts=state.noise_restarts
                                         - changes[first].noise_restarts)
            for tick, state in changes.items() if tick >= first}


def heard(changes, channel):
    """One channel's changes as (tick, pitch, loudness), leaving out those that are silent."""
    found, last = [], (None, 0)
    for tick, state in changes.items():
        now = (state.pitch[channel], state.loudness[channel])
        if now != last and (now[1] or last[1]):
            found.append((tick, *now))
        last = now
    return found


def onsets(changes, channel):
    """(tick, pitch) wherever a channel gets louder."""
    found = heard(changes, channel)
    return [now[:2] for before, now in zip([(0, 0, 0), *found], found) if now[2] > before[2]]
