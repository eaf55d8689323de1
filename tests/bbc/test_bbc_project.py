"""Listings as people paste them, and the errors in a project."""
import itertools
import random

import pytest

CLEAN = "ENVELOPE 1,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60\nSOUND 17,1,160,4\nSOUND 0,-15,5,255"
NOTES = [f"{letter}{octave}/32" for letter in "CDEFGAB" for octave in range(3, 7)]
PING = {"basic": "SOUND &13,-15,148,2"}


def binary_of(bbc, listing):
    bbc.build({"zap": {"basic": listing}})
    return (bbc.output / "game.bin").read_bytes()


@pytest.mark.parametrize("pasted", [
    "   10REM Zap: SOUND 1,1,1,1\n   20ENVELOPE1,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60\n   30\n"
    "   40SOUND&11,1,160,4:SOUND0,-15,5,-1:REM 'noise'",
    ">ENV.1,1,252,2,0,5,5,0,&7E,-5,-2,-9,126,60\r\n>SO.&0011,1,&A0,4::SOU. 0,&FFFFFFF1,5,&FF\r\n",
    "100 DEF PROCzap\n110 sound 17, 1, 40*(3+1), 4.5 : sound 0, \u221215, 5, 255\n"
    "120 envelope\u00a01,1,\u20134,2,0,5,5,\n 0,126,-5,-2,-9,126,60\n130 ENDPROC",
    ">LIST\n10DEFPROCzap(P%) ENVELOPE 1,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60\n"
    "20SOUND 17,1,321 DIV 2,14MOD10:SOUND 0,-15,5,255:E.\n>",
], ids=["listed", "abbreviated", "from-a-page", "from-a-screen"])
def test_a_pasted_listing_gives_the_same_bytes_as_a_clean_one(bbc, pasted):
    assert binary_of(bbc, pasted) == binary_of(bbc, CLEAN)


@pytest.mark.parametrize("key, lines", [
    ("basic", ["10 SOUND 1,-15,53,2:REM it's low", "20 SOUND 1,-15,", "101,2"]),
    ("notes", ["C4 #low", "E4"])])
def test_a_comment_ends_with_its_line_even_where_yaml_joins_lines(bbc, key, lines):
    def binary(start, body, end=""):
        bbc.keyon.write("keyon.yaml", "keyon: 1\nname: game\ntargets: [bbc]\nsounds:\n a:\n"
                        f"  {key}: {start}" + "\n   ".join(body) + end)
        bbc.keyon.build()
        return (bbc.output / "game.bin").read_bytes()

    literal = binary("|\n   ", lines)
    assert binary(">\n   ", lines) == binary('"', lines, '"') == literal
    assert binary("'", [line.replace("'", "''") for line in lines], "'") == literal
    assert key == "notes" or binary("", lines) == literal


def test_each_listings_error_has_its_line_and_column(keyon):
    keyon.write("keyon.yaml", """
        keyon: 1
        targets: [bbc]
        sounds:
          zap:
            basic: |
              10 REM
              20 SOUND 1,-15,pitch,4
          short: {basic: "30 ENVELOPE 1,1,2"}
          long: {basic: "40 SOUND 1,-15,53,20,1"}
          big: {basic: "50 SOUND 1,0,0,0:SOUND 1,0,1/0,0"}
          pow:
            basic: SOUND 1,2,0,1
        """)
    errors = keyon.errors("build").splitlines()
    expected = [("7:22", "line 20: pitch has no value"), ("8:35", "takes 14 numbers"),
                ("9:38", "SOUND takes 4 numbers"), ("10:34", "a division by zero"),
                ("12:20", "envelope 2 is not defined")]
    assert len(errors) == len(expected)
    for error, (place, words) in zip(errors, expected):
        assert error.startswith(f"keyon.yaml:{place}: error: ") and words in error


@pytest.mark.parametrize("sounds, settings, message", [
    ({"a": {"basic": "SOUND 1,-9,1,1", "repeat": []}}, {}, "'repeat' is empty"),
    ({"a": {"basic": "REM nothing"}}, {}, "has no SOUND statement"),
    ({"a": {"basic": "SOUND 0,-9,4,1", "channel": "any"}}, {}, "so it cannot move"),
    ({"a": {**PING, "channel": "any", "repeat": "1s"}}, {}, "choose 1, 2 or 3"),
    ({"a": {**PING, "repeat": "6s"}}, {}, "use 20ms to 5.1s"),
    ({"a": {"basic": "SOUND 1,-9,0,-1", "loop": True}}, {}, "give 'a' a 'repeat' time"),
    ({"a": {**PING, "sweep": {"from": 0, "to": 99, "wait": "1s"}, "loop-count": 99}}, {},
     "'a' lasts over an hour"),
    ({"a": {**PING, "sweep": {"to": "C2"}}}, {}, "cannot play C2; use B2 to D8"),
    ({"a": {"notes": "C4", "repeat": "1s"}}, {}, "'repeat' has no effect on 'notes'"),
    ({"a": PING}, {"driver": "mos", "update": "timer"}, "not safe inside an interrupt"),
    ({"a": PING}, {"origin": 0x8000}, "may be paged out"),
    ({"a": PING}, {"vgm_buffer": 0x7900}, "reaches &80FF, which may be paged out"),
    ({"a": PING}, {"allow_interrupts": True}, "set 'update' to polled or manual"),
    ({"a": PING}, {"origin": "&200"}, "is &200, but must be from 0x400 to 0xBFFF"),
    ({"a": PING}, {"origin": 0x700}, "overlaps the operating system's sound workspace"),
    ({"a": PING}, {"vgm_buffer": 0x400}, "&0400 to &0BFF, overlaps the operating system's"),
    ({"a": {"basic": "ENDPROC SOUND 1,-15,0,1"}}, {}, "in place of a colon"),
    ({"a": PING}, {"memory": 512}, "from &1900, and there are 512"),
    ({"a": PING}, {"volume_keys": {"ping": "b"}}, "'b'"),
    ({f"s{i}": {"basic": "SOUND 1,0,0,0:" * 8} for i in range(32)}, {}, "with 's31' there are 256"),
    ({"a": {"notes": " ".join(random.Random(1).choices(NOTES, k=40000))}}, {},
     "shorten or remove some"),
    ({"a": {"notes": "C4", "instrument": "lead"}}, {}, "write instrument=lead in the tune"),
    ({"a": {"notes": "C4/1", "loop-count": 4000}}, {}, "has over 2 hours"),
])
def test_a_mistake_is_explained(bbc, sounds, settings, message):
    bbc.define(sounds, **settings)
    errors = bbc.keyon.errors("build")
    assert errors.startswith("keyon.yaml:") and message in errors
    assert not bbc.output.exists()


@pytest.mark.parametrize("sound, message", [
    ({"notes": "C9"}, "move by octaves"),
    ({"basic": "SOUND 1,-15,300,1"}, "the machine takes it as 44"),
    ({"synth": {"wave": "pulse", "pitch": 440, "length": "1s"}}, "has no pulse wave"),
    ({"synth": {"wave": "square", "pitch": [200, 60], "length": "1s"}}, "cents off at 60 Hz"),
    ({"synth": {"wave": "square", "pitch": 60, "length": "1s"}}, "plays as 'buzz'"),
])
def test_what_the_chip_cannot_do_is_reported(bbc, sound, message):
    bbc.define({"a": sound})
    assert message in bbc.keyon.run("build").stderr


def test_an_address_that_has_lost_its_hex_mark_is_reported(bbc):
    bbc.define({"a": PING}, origin=3000, zero_page=70)
    warnings = bbc.keyon.run("build").stderr
    assert "for &3000, write 0x3000" in warnings and "for &70, write 0x70" in warnings
    bbc.define({"a": PING}, origin=0x1900, zero_page=0x70)
    assert not bbc.keyon.run("build").stderr


FEATURES = {
    "queue": {"basic": "SOUND 1,-15,0,1"},
    "sync": {"basic": "SOUND &111,-15,0,1:SOUND &112,-15,0,1"},
    "effect": {**PING, "sweep": {"to": 140}},
    "tune": {"notes": "C4/16"},
    "sequence": {"notes": "C2+E4/16@lead hat"},
    "synth": {"synth": {"wave": "square", "pitch": 440, "length": "50ms"}},
}


@pytest.mark.parametrize("settings", [{"update": "timer"}, {"driver": "mos"}])
def test_features_assemble_and_end_alone_and_in_pairs_and_cost_only_when_used(bbc, settings):
    bare = bbc.build({"ping": PING}, **settings)["bytes"]["code"]
    for names in itertools.combinations_with_replacement(FEATURES, 2):
        report = bbc.build({name: FEATURES[name] for name in names}, **settings)
        assert all(0 < sound["seconds"] < 1 for sound in report["sounds"].values())
        assert report["bytes"]["code"] > bare or "driver" in settings
