"""BASIC listings: their files, running part of one, mistakes, and how the driver plays them."""
import pytest
from support.basic_files import disc, tokenised, two_sides
from support.beeb import Beeb, from_first_sound, heard, onsets, states
from support.vgm import level, make_vgm, tone

SCALE = "10 FOR P%=53 TO 101:SOUND 1,-15,P%,1:NEXT\n20 REM the end\n"
TUNE = "FOR P=1 TO 20:SOUND 1,-15,P*8,3:SOUND 1,0,0,1:NEXT"
GAME = """\
10 MODE 2:ON ERROR GOTO 90
20 ENVELOPE 1,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60
30 PROCinit:[OPT 2:.loop LDA #0:RTS:]
40 REPEAT:K=GET:IF K=32 PROCzap(K) ELSE GOSUB 300
50 SOUND 2,-9,80,2
60 FOR I=1 TO 2
70 SOUND 3,-9,I,2:NEXT
80 UNTIL FALSE
90 RUN
100 DEF PROCinit:DIM notes(1):notes(1)=120:vol=-7:ENDPROC
200 DEF PROCzap(pitch):score=score+bonus(level)/lives:PRINT TAB(x,y);score
210 IF score>best THEN best=score:COLOUR 1 ELSE ?(screen+x)=POINT(x,y)
220 SOUND 17,1,pitch,4:ENDPROC
300 REM bump
310 SOUND 0,-15,5,3
320 SOUND 0,-5,5,3:RETURN
400 DEF PROCping:IF S% SOUND 1,vol,notes(1),2
410 ENDPROC
500 DEF PROCbest:PROCzap(1):SOUND 1,-9,best,1:ENDPROC
"""
ENVELOPE = "ENVELOPE 1,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60:"


def binary(bbc, **sound):
    bbc.build({"it": sound})
    return (bbc.output / "game.bin").read_bytes()


def starts(changes, channel):
    return [tick for tick, _ in onsets(changes, channel)]


def test_every_form_of_a_file_gives_the_same_bytes(bbc):
    saved, other = tokenised(SCALE), tokenised("10 SOUND 1,-1,1,1")
    files = {
        "unix.bas": SCALE.encode(),
        "notepad.TXT": ("\uFEFF" + SCALE.replace("\n", "\r\n")).encode(),
        "BUILT": SCALE.replace("\n", "\r").encode(),
        "SPOOLED": f">L.\n{SCALE}>*SPOOL\n".replace("\n", "\n\r").encode(),
        "bare.bas": b"for note=53 to 101\n\tsound 1,-15,note,1\nnext note",
        "saved.bbc": saved + b"machine code that follows it\0",
        "one.ssd": disc({"$.!BOOT": b"CHAIN\r", "$.MENU": tokenised("10 END"), "$.GAME": saved}),
        "two.dsd": two_sides(disc({}), disc({"$.GAME": saved})),
    }
    clean = binary(bbc, basic=SCALE)
    for name, data in files.items():
        (bbc.keyon / name).write_bytes(data)
        assert binary(bbc, file=name) == clean, name

    (bbc.keyon / "many.ssd").write_bytes(disc({"$.INTRO": other, "B.GAME": saved}))
    assert binary(bbc, file="many.ssd", program="b.game") == clean
    bbc.define({"it": {"file": "many.ssd"}})
    assert "$.INTRO, B.GAME" in bbc.keyon.errors("build")


def test_a_list_of_one_file_is_known_by_that_files_name(bbc):
    (bbc.keyon / "tune.vgm").write_bytes(make_vgm([tone(1, 300) + level(1, 15)] * 3))
    bbc.keyon.write("tune.bas", SCALE)
    for name in "tune.vgm", "tune.bas":
        assert binary(bbc, file=[name]) == binary(bbc, file=name)


@pytest.mark.parametrize("run, statements", [
    ("PROCzap(99)", ENVELOPE + "SOUND 17,1,99,4"),
    ("pitch=9:200", ENVELOPE + "SOUND 17,1,9,4"),
    (50, "SOUND 2,-9,80,2"),
    (60, "SOUND 3,-9,1,2:SOUND 3,-9,2,2"),
    ("50-80", "SOUND 2,-9,80,2:SOUND 3,-9,1,2:SOUND 3,-9,2,2"),
    (300, "SOUND 0,-15,5,3:SOUND 0,-5,5,3"),
    ("GOSUB 320:310", "SOUND 0,-5,5,3:SOUND 0,-15,5,3"),
    ("PROCinit:S%=TRUE:PROCping", "SOUND 1,-7,120,2"),
])
def test_one_sound_is_taken_from_a_whole_game(bbc, run, statements):
    bbc.keyon.write("game.bas", GAME)
    assert binary(bbc, file="game.bas", run=run) == binary(bbc, basic=statements)


@pytest.mark.parametrize("listing, run, message", [
    (GAME, None, "game.bas:4:13: error: line 40: GET reads the keyboard"),
    (GAME, "PROCping", "17:21: error: line 400: S% has no value here"),
    (GAME, "S%=1:vol=-1:PROCping", "line 400: notes() has no DIM here"),
    (GAME, "PROCbest", "line 200: score has no value here"),
    (GAME, "S%=0:PROCping", "this reaches no SOUND statement"),
    (GAME, "PROCZap(1)", "PROCZap has no DEF"),
    (GAME, "PROCzap", "PROCzap takes 1 value in brackets, and has 0"),
    (GAME, 55, "there is no line 55"),
    (GAME, 90, "line 90: RUN starts the program again"),
    ("10 FOR I=1 TO 9:NEXT\n20 FOR I=1 TO 9:SOUND 1,-9,I,9:NEXT\n30 GOTO 20", None,
     "line 30: this is still running after 10 minutes"),
    ("10 SOUND 1,-9,1,-1\n20 SOUND 1,-9,1,1" + ":SOUND 1,-9,1,1" * 5, None,
     "line 20: this is still running"),
    ("10 REPEAT\n20 UNTIL INKEY(0)=32", None, "line 20: INKEY reads the keyboard"),
    ("10 IF INKEY(-99) SOUND 1,-9,1,1", None, "line 10: INKEY reads the keyboard"),
    ("10 INPUT P", None, "line 10: INPUT reads the keyboard"),
    ("10 SOUND 1,-9,?&70,1", None, "the sound depends on ?&70"),
    ("10 DEF FNa=FNa\n20 SOUND 1,-9,FNa,1", None, "go over 200 deep"),
    ("10 DIM A(3):A(4)=1", None, "a subscript is outside its array"),
    ("10 DIM A(999,999)", None, "there is no room for this DIM"),
    ("10 READ A", None, "there is no more DATA"),
    ("10 WHILE A<1", None, "found 'WHILE A<1' in place of a statement"),
    ("\r\0\x0a\x40\xd4", None, "neither a listing nor a whole tokenised"),
    (SCALE.encode("utf-16").decode("latin-1"), None, "UTF-16 text, save it as UTF-8"),
], ids=lambda value: str(value)[:20])
def test_a_mistake_is_explained_at_its_line(bbc, listing, run, message):
    (bbc.keyon / "game.bas").write_bytes(listing.encode("latin-1"))
    bbc.define({"it": {"file": "game.bas"} | ({"run": run} if run else {})})
    assert message in bbc.keyon.errors("build")


@pytest.mark.parametrize("sound, message", [
    ({"basic": "SOUND 1,-15,P%,4"}, "P% has not been set, so it is 0"),
    ({"basic": "SOUND 1,20,0,4"}, "the amplitude is 20, which the machine takes as -12"),
    ({"basic": "SOUND 1,-1,0,4:SOUND 1,1,0,4"}, "envelope 1 is not defined"),
    ({"basic": "SOUND 1,-1,0,4:SOUND -1,0,0,0"}, "&FFFF is not a channel"),
    ({"basic": "SOUND 1,-1,0,4:CALL &900"}, "machine code is not run"),
    ({"basic": "REPEAT READ P:SOUND 1,-9,P,1:UNTIL 0\nDATA 1,2"}, "the DATA runs out here"),
    ({"basic": "1 READ A\n2 READ P:SOUND 1,-9,P,1\n3 DATA 1,2", "run": 2}, "program's first DATA"),
    ({"basic": f"{ENVELOPE}SOUND 1,1,0,40:K=INKEY(9):ENVELOPE 1{',1' * 13}"}, "keep the old one"),
    ({"basic": f"1 {ENVELOPE}ENVELOPE 1{',1' * 13}\n2 SOUND 1,1,0,4", "run": 2},
     "more than one envelope 1"),
])
def test_what_may_not_be_meant_is_reported(bbc, sound, message):
    bbc.define({"it": sound})
    assert message in bbc.keyon.run("build").stderr


def test_a_tune_lends_its_channel_to_an_effect_and_keeps_time(bbc):
    bbc.define({"tune": {"basic": TUNE, "bus": "music"}, "zap": {"basic": "SOUND 1,-9,200,9"}})
    alone = onsets(bbc.preview(5, (0, "play: tune")), 1)
    shared = onsets(bbc.preview(5, (0, "play: tune"), (900, "play: zap")), 1)
    assert len(alone) == 20
    assert [note for note in alone if note not in shared] == alone[5:7]


def test_a_short_loop_can_go_round_and_a_long_list_of_statements_fits(bbc):
    bbc.define({"short": {"basic": "FOR N=1 TO 2:SOUND 1,-9,N,1:SOUND 1,0,0,1:NEXT", "loop": True},
                "long": {"basic": "SOUND 2,-9,1,1:SOUND 2,0,0,1\n" * 150}})
    changes = bbc.preview(16, (0, "play: short"), (0, "play: long"), (350, "stop: short"))
    assert starts(changes, 1) == [1, 10, 21, 30]
    assert starts(changes, 2) == [1, *range(10, 1500, 10)]


def test_a_timed_listing_takes_the_keys_and_calls_of_other_sounds(bbc):
    beeps = "FOR N=1 TO 2:SOUND &11,-15,52,1:K=INKEY(10):NEXT"
    bbc.define({"twice": {"basic": beeps, "loop-count": 2, "channel": 2},
                "ever": {"basic": beeps, "loop": True},
                "late": {"basic": beeps, "delay": "200ms", "pitch": "1200ct", "channel": 3}})
    changes = bbc.preview(2, (0, "play: twice"), (0, "play: ever"), (0, "play: late"),
                          (700, "stop: ever"), (1000, "play: ever, pitch: 100"),
                          (1250, "stop-all: true"))
    assert starts(changes, 2) == [1, 11, 21, 31]
    assert onsets(changes, 1) == [*((tick, 475) for tick in range(1, 70, 10)),
                                  *((tick, 237) for tick in (101, 111, 121))]
    assert onsets(changes, 3) == [(19, 239), (29, 239)]


@pytest.mark.parametrize("driver", ["direct", "mos"])
def test_a_timed_listing_plays_from_disc_as_in_the_preview(bbc, driver):
    bbc.define({"tune": {"basic": TUNE.replace("20", "8")}}, driver=driver)
    expected = heard(from_first_sound(bbc.preview(2, (100, "play: tune"))), 1)
    with Beeb(disc=bbc.disc("--scene", "scene.yaml")) as beeb:
        beeb.wait(2)
        assert heard(from_first_sound(states(beeb.writes())), 1) == expected
    assert len(expected) == 16


@pytest.mark.parametrize("wait", [10, 50, 60])
def test_a_sweep_waits_to_the_tick(bbc, wait):
    bbc.define({"rise": {"basic": "SOUND &11,-15,53,2",
                         "sweep": {"to": 85, "step": 4, "wait": f"{wait}ms"}}})
    ticks = [tick for tick, _, level in heard(bbc.preview(1, (0, "play: rise")), 1) if level]
    assert ticks == [1 + step * wait // 10 for step in range(9)]


@pytest.mark.parametrize("source", [{"basic": "SOUND &12,-15,53,2"},
                                    {"synth": {"pitch": "C4", "length": "100ms"}}])
def test_loop_count_repeats_a_whole_sweep(bbc, source):
    def steps(**keys):
        sound = source | {"sweep": {"from": 85, "to": 53, "step": 16, "wait": "50ms"}} | keys
        report = bbc.build({"fall": sound, "other": {"basic": "SOUND 1,-9,1,1", "delay": "1s"}})
        notes = heard(bbc.preview(1, (0, "play: fall")), 2)
        return [note[:2] for note in notes if note[2]], report["sounds"]["fall"]

    once, single = steps()
    thrice, counted = steps(**{"loop-count": 3})
    ever, endless = steps(**{"loop-count": "endless"})
    assert thrice == [(tick + 15 * turn, pitch) for turn in range(3) for tick, pitch in once]
    assert len(once) == 3 and len(ever) == 20 and ever[:9] == thrice
    assert counted["seconds"] == pytest.approx(single["seconds"] + 0.3)
    assert endless["endless"] and not counted["endless"]


def test_a_plain_list_of_statements_loops(bbc):
    bbc.define({"tune": {"basic": "SOUND 1,-9,53,2:SOUND 1,0,0,2", "loop": True}})
    assert starts(bbc.preview(0.9, (0, "play: tune")), 1) == [1, 21, 41, 61, 81]


@pytest.mark.parametrize("wait", ["*FX 19", 'OSCLI "FX19"'])
def test_a_listing_waits_for_the_vertical_sync(bbc, wait):
    bbc.define({"it": {"basic": f"FOR P=1 TO 5\n{wait}\n{wait}\nSOUND 17,-9,P*9,2:NEXT"}})
    ticks = [tick for tick, _, level in heard(bbc.preview(1, (0, "play: it")), 1) if level]
    assert ticks == [1, 5, 9, 13, 17]


def test_a_functions_own_variables_draw_no_warning(bbc):
    bbc.define({"it": {"basic": "SOUND 1,-9,FNp(3),D%+1:END\nDEF FNp(n):LOCAL o:t=n*4:=t+o"}})
    warnings = bbc.keyon.run("build").stderr.splitlines()
    assert len(warnings) == 1 and "D% has not been set" in warnings[0]
