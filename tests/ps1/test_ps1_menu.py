"""The sound test's menu and its memory-card save, in Mednafen."""
import functools
import operator

import pytest

from support import audio, mednafen, ps1

FRAME, BLOCK = 128, 8192
SOUNDS = {"ocean": 300, "stormy": 700, "bell": 1100}


def write_project(keyon, order):
    for name, hertz in SOUNDS.items():
        audio.write_wav(keyon / f"{name}.wav", audio.sine(hertz, 1))
    keyon.write("keyon.yaml", "keyon: 1\nname: castaway\ntargets: [ps1]\n"
                f"ambience: [{', '.join(name for name in order if name != 'bell')}]\nsounds:\n"
                + "".join(f"  {name}: {{file: {name}.wav, loop: true}}\n" for name in order))


def press(keyon, buttons="", **settings):
    """Returns the run, and the screen before the first press and after each."""
    presses = ",".join("0" if word == "-" else "BUTTON_" + word for word in buttons.split() + ["-"])
    program = ps1.variant(keyon / "menu.exe", "scripted_pad.c", options=[f"-DPRESSES={presses}"],
                          wrap=["platform_buttons", "platform_show"])
    run = ps1.boot(keyon, program=program, **settings)
    return run, run.log.split("@screen\n")[1:]


def row(screen, name):
    return next(line for line in screen.splitlines() if line[2:].startswith(name))


def last_moment(run):
    return run.frames[:, 0][run.frames.any(axis=1)][-4000:]


@pytest.fixture
def project(keyon):
    write_project(keyon, SOUNDS)
    return keyon


def test_plays_bends_pauses_and_stops_a_sound(project):
    run, screens = press(project, "UP PLAY OPTION RIGHT RIGHT - PAUSE - STOP")
    assert all(name in screens[0] for name in SOUNDS) and "Voices  0" in screens[0]
    assert row(screens[2], "bell").startswith(">") and "Voices  1" in screens[2]
    assert "Pitch +100ct" in screens[5]
    assert audio.cents(audio.peak_hertz(last_moment(run)), 1100) == pytest.approx(100, abs=2)
    assert row(screens[6], "bell") != row(screens[5], "bell")
    assert row(screens[8], "bell") == row(screens[7], "bell")
    assert "Voices  0" in screens[-1]


def test_settings_survive_a_reboot_and_a_reordered_project(project):
    _, screens = press(project, "NEXT_PAGE DOWN LEFT LEFT UP UP PLAY NEXT_PAGE UP PLAY OPTION")
    assert "Settings saved." in screens[-1]

    write_project(project, ["bell", "stormy", "ocean"])
    run, screens = press(project, "NEXT_PAGE NEXT_PAGE")
    assert "Settings restored." in screens[0]
    assert " 90%" in row(screens[1], "music") and "muted" in row(screens[1], "sfx")
    assert "chosen" in row(screens[2], "stormy")

    card = mednafen.card_path(project.directory).read_bytes()
    entry, title = card[FRAME:2 * FRAME], card[BLOCK:BLOCK + FRAME]
    assert entry[:10] == b"\x51\0\0\0\0\x20\0\0\xff\xff" and entry[10:12] == b"BA"
    assert functools.reduce(operator.xor, entry) == 0
    assert title[:4] == b"SC\x11\x01"
    assert title[4:68].rstrip(b"\0").decode("shift_jis") == "Ｋｅｙｏｎ　ｃａｓｔａｗａｙ"


def test_a_restored_ambience_is_heard_at_boot(project):
    press(project, "PREVIOUS_PAGE PREVIOUS_PAGE UP PLAY OPTION")
    run, _ = press(project, "- -")
    assert audio.peak_hertz(last_moment(run)) == pytest.approx(SOUNDS["stormy"], abs=1)


def full_card():
    def frame(start):
        start = start.ljust(FRAME - 1, b"\0")
        return start + bytes([functools.reduce(operator.xor, start)])

    entries = (b"\x51\0\0\0\0\x20\0\0\xff\xffBASLUS-0000%d" % block for block in range(15))
    return b"".join(map(frame, [b"MC", *entries, *[b"\xff" * 4] * 20])).ljust(16 * BLOCK, b"\x5a")


@pytest.mark.parametrize("card, message", [
    (None, "No memory card"),
    (full_card(), "full"),
    (bytes(16 * BLOCK), "not formatted"),
    (full_card().replace(b"BASLUS-00003", b"BASLUS-00004"), "damaged"),
], ids=["missing", "full", "blank", "damaged"])
def test_a_card_that_cannot_be_used_gives_a_message(project, card, message):
    path = mednafen.card_path(project.directory)
    if card:
        path.parent.mkdir(parents=True)
        path.write_bytes(card)
    _, screens = press(project, "NEXT_PAGE OPTION", psx__input__port1__memcard=int(bool(card)))
    assert message in screens[-1]
    assert card is None or path.read_bytes() == card
