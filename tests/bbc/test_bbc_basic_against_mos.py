"""The same listings run by Keyon, and by BASIC II and MOS 1.20 in jsbeeb."""
import re
from pathlib import Path

import pytest
from support.beeb import PAGE, TICK, Beeb, from_first_sound, heard, states

PARTS = re.split(r"(?m)^=== (\w+).*\n", Path(__file__).with_name("listings.txt").read_text())
LISTINGS = dict(zip(PARTS[1::2], PARTS[2::2]))
# Keyon starts a listing just after a tick, and so does this.
START = "1 K%=INKEY(2)\n"
RETURN_KEY, READ_VECTOR, RANDOM_SEED, TOP = 13, 0x210, 0x0D, 0x12


class RealBasic:
    def __init__(self, beeb):
        self.beeb = beeb
        self.reader, self.seed = beeb.fetch(READ_VECTOR, 2), beeb.fetch(RANDOM_SEED, 5)

    def type(self, text):
        self.beeb.store(READ_VECTOR, self.reader)
        self.beeb.type(text)
        self.beeb.press(RETURN_KEY, 0.03)

    def play(self, listing, seconds):
        """The chip's states, from a machine that is as it was at power-on."""
        self.beeb.store(RANDOM_SEED, self.seed)
        self.type(f"NEW\n{listing}*FX 15,0\nRUN\n")
        self.beeb.wait(seconds + len(listing) / 500)
        writes = self.beeb.writes()
        # The rig's ticks are TIME's, which a listing may set, so count from the first sound.
        first = next(write for write in writes if write.byte & 0x90 == 0x90 and ~write.byte & 15)
        return states([write._replace(tick=(write.cycle - first.cycle + TICK // 5) // TICK)
                       for write in writes])

    def saved(self):
        """The program, as SAVE would write it."""
        return bytes(self.beeb.fetch(PAGE, self.beeb.word(TOP) - PAGE))


@pytest.fixture(scope="module")
def real():
    with Beeb(stays_in_basic=True, seed=None) as beeb:
        beeb.wait(0.4)  # the start-up beep
        beeb.takeWrites()
        yield RealBasic(beeb)


def played(bbc, sound):
    seconds = bbc.build({"it": sound})["sounds"]["it"]["seconds"] + 0.2
    return from_first_sound(bbc.preview(seconds, (0, "play: it"))), seconds


@pytest.mark.parametrize("name", LISTINGS)
def test_a_listing_gives_the_same_chip_state_in_every_tick(bbc, real, name):
    listing = START + LISTINGS[name]
    ours, seconds = played(bbc, {"basic": listing})
    assert ours == from_first_sound(real.play(listing, seconds))
    assert len(ours) > 10

    (bbc.keyon / "$.GAME").write_bytes(real.saved())
    assert played(bbc, {"file": "$.GAME"})[0] == ours


@pytest.mark.parametrize("loop", [
    "FOR P=1 TO 150:SOUND &11,-15,P,1:NEXT",
    "FOR P%=250 TO 10 STEP -2:SOUND 17,-15,P%,2:SOUND 16,-9,7,2:NEXT",
    "FOR N=1 TO 3:SOUND &11,-15,N*40,20:FOR delay=1 TO 400:NEXT delay:NEXT",
    "FOR N%=1 TO 3:SOUND &11,-15,N%*40,20:FOR D%=1 TO 1200:NEXT:NEXT",
    "p=20:REPEAT p=p*1.03+RND(2):SOUND &11,-15,p,5:w%=0:REPEAT w%=w%+1:UNTIL w%>5:UNTIL p>230",
])
def test_a_loop_that_only_basic_paces_takes_its_time_to_within_a_tenth(bbc, real, loop):
    listing = f"10 {loop}:SOUND &11,0,0,0\n"
    ours, seconds = played(bbc, {"basic": listing})
    theirs = from_first_sound(real.play(listing, seconds))
    assert heard(ours, 1)[-1][0] == pytest.approx(heard(theirs, 1)[-1][0], rel=0.1)
