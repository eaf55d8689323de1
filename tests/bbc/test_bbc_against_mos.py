"""The same sounds on Keyon's driver and on the real MOS 1.20, both in jsbeeb."""
import json
import random

import pytest
from support.beeb import OSBYTE, OSWORD, Beeb, from_first_sound, le16, sound_block, states

QUEUE_LENGTH = 5
CENTISECONDS, SEEN = 0x2A0, 0x70
BLOCKS, WAIT, PROGRAM = 0x2000, 0x2F00, 0x3000


class MosGame:
    """Machine code that makes OSWORD calls, each straight after a chosen tick."""

    def __init__(self):
        self.blocks, self.code = [], [0xAD, *le16(CENTISECONDS), 0x85, SEEN]  # LDA : STA

    def call(self, address, a, x, y=0):
        self.code += [0xA9, a, 0xA2, x, 0xA0, y, 0x20, *le16(address)]

    def osword(self, number, block):
        self.call(OSWORD, number, *le16(BLOCKS + len(self.blocks)))
        self.blocks += [byte & 255 for byte in block]

    def wait(self, ticks):
        self.call(WAIT, 0, ticks)

    def flush_all(self):
        for channel in (3, 2, 1, 0):
            self.call(OSBYTE, 21, 4 + channel)

    def play(self, seconds):
        with Beeb() as beeb:
            # Until X ticks have passed: LDA CENTISECONDS : CMP SEEN : BEQ : INC SEEN : DEX : BNE
            beeb.store(WAIT, [0xAD, *le16(CENTISECONDS), 0xC5, SEEN, 0xF0, 256 - 7, 0xE6, SEEN,
                              0xCA, 0xD0, 256 - 12, 0x60])
            beeb.store(BLOCKS, self.blocks)
            beeb.store(PROGRAM, [*self.code, 0x60])
            beeb.start(PROGRAM, 0, 0, 0)
            beeb.wait(seconds)
            return beeb.writes()


def statements(keyword, rows):
    return ":".join(f"{keyword} {','.join(map(str, row))}" for row in rows)


def assert_same_as_mos(keyon, envelopes, sounds, events, ticks):
    """An event is the ticks since the last, and a sound's place or None to stop everything."""
    game, scene, now = MosGame(), [], 0
    for envelope in envelopes:
        game.osword(8, envelope)
    for channel in range(4):  # a hold as its first note would find whatever was in memory
        game.osword(7, sound_block(channel, 0, 0, 0))
    game.wait(2)
    game.flush_all()
    game.wait(3)
    for gap, sound in events:
        now += gap
        game.wait(gap)
        if sound is None:
            game.flush_all()
        for words in sounds[sound] if sound is not None else []:
            game.osword(7, sound_block(*words))
        action = "stop-all: true" if sound is None else f"play: s{sound}"
        scene.append(f"{{at: {now * 10}ms, {action}}}")

    keyon.write("keyon.yaml", json.dumps({
        "keyon": 1, "targets": ["bbc"], "bbc": {"envelopes": statements("ENVELOPE", envelopes)},
        "sounds": {f"s{i}": {"basic": statements("SOUND", rows)} for i, rows in enumerate(sounds)},
    }))
    keyon.write("scene.yaml", f"{{length: 60s, events: [{', '.join(scene)}]}}")
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.ssd")
    with Beeb(disc=keyon / "test.ssd") as beeb:
        beeb.wait(ticks / 100 + 0.5)
        ours = from_first_sound(states(beeb.writes()))
    real = from_first_sound(states(game.play(ticks / 100 + 0.5)))
    for tick in range(ticks):
        assert ours.get(tick) == real.get(tick), f"tick {tick}"
    return len(real)


def random_envelope(chance, number):
    def rate():
        return chance.randint(-128, 127) if chance.random() < 0.25 else chance.randint(-8, 8)

    def usually_falling():
        return rate() if chance.random() < 0.2 else -abs(rate())

    def level():
        return chance.choice([0, 126, 127]) if chance.random() < 0.3 else chance.randint(0, 126)

    return [number, chance.randint(0, 4) + chance.choice([0, 128]), rate(), rate(), rate(),
            *(chance.randint(0, 5) for _ in range(3)), rate(), rate(), usually_falling(),
            usually_falling(), level(), level()]


def random_statement(chance):
    hold, sync, flush = (chance.random() < odds for odds in (0.12, 0.15, 0.3))
    word = hold << 12 | sync * chance.randint(1, 3) << 8 | flush << 4 | chance.randint(0, 3)
    amplitude = chance.randint(-15, 0) if chance.random() < 0.3 else chance.randint(1, 16)
    return [word, amplitude, chance.randint(0, 255), chance.choice([0, 1, 1, 1, 2, 2, 3, 4, 255])]


def random_events(chance, sounds, ticks):
    """Never fills a queue, which would hold up the game that uses the MOS."""
    events, queued = [], [0] * 4
    while sum(gap for gap, _ in events) < ticks:
        sound, after = chance.randrange(len(sounds)), list(queued)
        fits = True
        for word, *_ in sounds[sound]:
            after[word & 3] = 1 if word & 0x10 else after[word & 3] + 1
            fits &= after[word & 3] <= QUEUE_LENGTH
        if chance.random() < 0.01:
            sound, after, fits = None, [0] * 4, True
        if fits:
            events.append((chance.randint(1, 12), sound))
            queued = after
    return events


@pytest.mark.parametrize("seed", [2, 3])
def test_random_sounds_give_the_same_chip_state_in_every_tick(keyon, seed):
    chance, ticks = random.Random(seed), 1000
    envelopes = [random_envelope(chance, number) for number in range(1, 17)]
    sounds = [[random_statement(chance) for _ in range(chance.randint(1, 3))] for _ in range(80)]
    events = random_events(chance, sounds, ticks)
    assert assert_same_as_mos(keyon, envelopes, sounds, events, ticks) > ticks / 2


def test_a_listing_that_fills_a_queue_holds_up_its_later_statements(keyon):
    envelope = [1, 1, 1, -1, 0, 2, 2, 0, 60, -4, -1, -9, 126, 80]
    melody = [[1, 1 if step % 2 else -12, 60 + 8 * step, 1 + step % 3] for step in range(12)]
    chord = [[0x201, 1, 53, 4], [0x202, 1, 69, 4], [0x203, -9, 81, 4], [0x1002, 0, 0, 3]]
    listing = [*melody, [0, -10, 5, 2], *chord]
    assert assert_same_as_mos(keyon, [envelope], [listing], [(1, 0)], 220) > 50
