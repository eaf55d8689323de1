"""What `keyon build` writes, used in jsbeeb as each kind of game would use it."""
import subprocess

import pytest
from support.beeb import (MASTER, MODEL_B, OSBYTE, OSRDCH, OSWORD, Beeb, Driver,
                          from_first_sound, heard, le16, onsets, read_symbols, states)

EVNTV, EVENTS_ENABLED = 0x220, 0x2BF
ZAP = {"basic": "ENVELOPE 3,1,-4,2,0,5,5,0,126,-5,-2,-9,126,60:SOUND &12,3,160,4:SOUND 0,-9,5,2"}


def assemble(keyon, source, origin, *options):
    subprocess.run(["cl65", "-t", "none", "--start-addr", str(origin), "-o", "out.bin", *options,
                    source], cwd=keyon.directory, check=True)
    return (keyon / "out.bin").read_bytes()


def audible(changes):
    changes = from_first_sound(changes)
    return [heard(changes, channel) for channel in range(4)]


def test_ca65_gives_the_same_bytes_and_the_symbol_files_agree(bbc):
    bbc.build({"zap": ZAP, "Größe \"2\"": {"notes": "C4"}}, origin=0x2345, zero_page=0x20)
    binary = (bbc.output / "game.bin").read_bytes()
    assert assemble(bbc.keyon, bbc.output / "game-driver.s", 0x2345).startswith(binary)
    symbols = read_symbols(bbc.output / "game.inc")
    assert symbols == read_symbols(bbc.output / "game.asm")
    assert (symbols["keyon_install"], symbols["keyon_counter"]) == (0x2345, 0x20)
    assert (bbc.output / "game.bin.inf").read_text().split()[1:] == [
        "FF2345", "FF2345", f"{len(binary):06X}"]


@pytest.mark.parametrize("settings", [
    {}, {"banks": {"level": ["beep"]}, "controls": ["volume", "bus-volume", "fade"]}])
def test_ca65_gives_the_same_bytes_for_the_smallest_driver_and_the_optional_parts(bbc, settings):
    bbc.build({"beep": {"basic": "SOUND 2,-15,53,5"}}, **settings)
    assert assemble(bbc.keyon, bbc.output / "game-driver.s", 0x1900).startswith(
        (bbc.output / "game.bin").read_bytes())


def test_a_ca65_game_plays_beside_its_own_keyboard_scan(bbc):
    bbc.build({"zap": ZAP}, origin=0x4321, zero_page=0x10)
    bbc.keyon.write("game.s", """
                .include "build/bbc/game.inc"
                jsr keyon_install
                lda #$7F
                sta $FE43       ; once, as many games do
                lda #SND_ZAP
                jsr keyon_play
        scan:   sei
                lda $FE43
                ora $81
                sta $81
                lda #3
                sta $FE40
                lda #$41        ; the A key
                sta $FE4F
                lda $FE4F
                ldx #11
                stx $FE40
                cli
                tax
                bpl scan
                inc $80
                rts
        """)
    with Beeb() as beeb:
        Driver(beeb, bbc.output, "game")
        beeb.store(0x3000, list(assemble(bbc.keyon, "game.s", 0x3000)))
        beeb.store(0x80, [0, 0])
        beeb.start(0x3000, 0, 0, 0)
        beeb.wait(0.5)
        assert audible(states(beeb.writes())) == audible(bbc.preview(1, (0, "play: zap")))
        assert beeb.fetch(0x80, 2) == [0, 0x7F]
        beeb.press(ord("A"))
        assert beeb.fetch(0x80, 1) == [1]


@pytest.mark.parametrize("update, event", [("timer", 5), ("vsync", 4)])
def test_uninstalling_leaves_the_machine_as_it_was(bbc, update, event):
    bbc.build({"drone": {"basic": "SOUND &11,-15,52,255"}}, update=update)
    with Beeb(video=True) as beeb:
        def machine():
            return beeb.fetch(EVNTV, 2), beeb.fetch(EVENTS_ENABLED + event, 1)

        before, driver = machine(), Driver(beeb, bbc.output, "game")
        driver("install")
        driver("install")
        driver("play", "drone")
        beeb.wait(0.05)
        assert machine() != before and driver("playing", "drone")["a"]

        ours = beeb.fetch(EVNTV, 2)
        beeb.store(0x3000, [0x4C, *ours])  # a later handler, which passes events on
        beeb.idle()
        beeb.store(EVNTV, le16(0x3000))
        assert driver("uninstall")["carry"] and beeb.word(EVNTV) == 0x3000
        beeb.store(EVNTV, ours)
        assert not driver("uninstall")["carry"]
        assert machine() == before and not driver("playing", "drone")["a"]

        beeb.store(0x1900, [0] * 0x1000)
        beeb.call(0xFFEE, 7, 0, 0)  # the operating system's own bell still rings
        beeb.wait(0.1)
        changes = states(beeb.writes())
    assert [level for _, _, level in heard(changes, 1)] == [15, 0] and heard(changes, 3)


def test_a_game_that_is_run_again_may_load_the_file_over_a_hooked_driver(bbc):
    bbc.build({"zap": ZAP})
    with Beeb() as beeb:
        def machine():
            return beeb.fetch(EVNTV, 2), beeb.fetch(EVENTS_ENABLED + 5, 1)

        before = machine()
        for _ in range(2):
            driver = Driver(beeb, bbc.output, "game")
            beeb.wait(0.05)
            driver("install")
            beeb.writes()
            driver("play", "zap")
            beeb.wait(0.4)
            assert audible(states(beeb.writes()))[2] == audible(bbc.preview(1, (0, "play: zap")))[2]
        assert not driver("uninstall")["carry"] and machine() == before


@pytest.mark.parametrize("model", [MODEL_B, MASTER])
def test_a_game_that_restarts_after_break_installs_the_driver_that_it_had(bbc, model):
    bbc.build({"zap": ZAP}, origin=0x3000)
    with Beeb(model) as beeb:
        before, driver = beeb.word(EVNTV), Driver(beeb, bbc.output, "game")
        driver("install")
        beeb.pressBreak()
        beeb.runTo(OSRDCH)
        beeb.park()
        assert beeb.word(EVNTV) == before
        driver("install")
        beeb.writes()
        driver("play", "zap")
        beeb.wait(0.4)
        assert audible(states(beeb.writes()))[2] == audible(bbc.preview(1, (0, "play: zap")))[2]
        assert not driver("uninstall")["carry"] and beeb.word(EVNTV) == before


def test_events_are_passed_on_wherever_the_file_ends(bbc):
    bbc.build({"zap": ZAP})
    bbc.build({"zap": ZAP}, origin=0x30FF - (bbc.output / "game.bin").stat().st_size)
    with Beeb(video=True) as beeb:
        beeb.store(0x4000, [0xE6, 0x60, 0x60])  # INC &60 : RTS
        beeb.store(0x60, [0])
        beeb.store(EVNTV, le16(0x4000))
        driver = Driver(beeb, bbc.output, "game")
        driver("install")
        beeb.call(OSBYTE, 14, 4, 0)  # enables the vsync event
        beeb.wait(0.1)
        assert beeb.fetch(0x60, 1)[0] in (5, 6)
        beeb.store(0x4003, [0x4C, *beeb.fetch(EVNTV, 2)])  # a later handler
        beeb.idle()
        beeb.store(EVNTV, le16(0x4003))
        driver("install")
        assert beeb.word(EVNTV) == 0x4003


def test_a_tone_is_in_tune_after_the_operating_system_has_flushed_its_own_channels(bbc):
    bbc.build({"ping": {"basic": "SOUND &11,-15,148,1"}})
    with Beeb() as beeb:
        driver = Driver(beeb, bbc.output, "game")
        driver("install")
        for _ in range(2):
            driver("play", "ping")
            beeb.wait(0.1)
            beeb.call(OSBYTE, 15, 0, 0)
        assert [divider for _, divider in onsets(states(beeb.writes()), 1)] == [118, 118]


def test_a_number_that_is_no_sound_is_refused(bbc):
    bbc.build({"zap": ZAP})
    with Beeb() as beeb:
        driver = Driver(beeb, bbc.output, "game")
        driver("install")
        beeb.writes()
        for entry in ("play", "play_pitch", "play_after"):
            assert all(driver(entry, number)["carry"] for number in (0, 2, 255))
        beeb.wait(0.05)
        assert not beeb.writes() and not driver("play", "zap")["carry"]


def run_basic(bbc, listing, statements):
    with Beeb(stays_in_basic=True) as beeb:
        Driver(beeb, bbc.output, "game")
        beeb.type(f"{(bbc.output / listing).read_text()}10 *FX15\n20 {statements}:END\nRUN\n")
        beeb.wait(1.8)
        assert "at line" not in beeb.screen()
        return states(beeb.writes())


def test_basic_calls_the_driver(bbc):
    bbc.build({"zap": ZAP}, origin=0x6000)
    changes = run_basic(bbc, "game.bas",
                        "PROCkeyon:CALL keyon_install%:A%=snd_zap%:CALL keyon_play%")
    assert audible({tick: state for tick, state in changes.items() if not state.loudness[3]})[2] \
        == audible(bbc.preview(1, (0, "play: zap")))[2]


def test_the_basic_listing_and_the_osword_blocks_need_no_driver(bbc):
    bbc.build({"other": {"basic": "ENVELOPE 1" + ",1" * 13 + ":SOUND 1,1,1,1"}, "zap": ZAP},
              origin=0x6000)
    expected = [change[1:] for change in audible(bbc.preview(1, (0, "play: zap")))[2]]
    assert [change[1:] for change in heard(run_basic(bbc, "game-mos.bas", "PROCsnd_zap"), 2)] \
        == expected

    bbc.keyon.write("game.s", f"""
        .macro osword number, block
                lda #number
                ldx #<(block)
                ldy #>(block)
                jsr {OSWORD}
        .endmacro
                osword 8, envelopes_zap
                osword 7, sounds_zap
                rts
                .include "build/bbc/game-mos.inc"
                .assert ENVELOPE_COUNT_ZAP = 1 && SOUND_COUNT_ZAP = 2, error
        """)
    with Beeb() as beeb:
        beeb.store(0x3000, list(assemble(bbc.keyon, "game.s", 0x3000)))
        beeb.call(0x3000, 0, 0, 0)
        beeb.wait(0.5)
        assert [change[1:] for change in heard(states(beeb.writes()), 2)] == expected


@pytest.mark.parametrize("model", [MODEL_B, MASTER])
def test_the_processor_drives_the_operating_system(bbc, model):
    def ping(channel, decay):
        return f"ENVELOPE 1,1,0,0,0,0,0,0,126,-{decay},0,-30,126,0:SOUND &1{channel},1,148,2"

    bbc.define({
        **{f"ping{decay}": {"basic": ping(3, decay), "priority": int(decay == 9)}
           for decay in range(9, 14)},
        "scanner": {"basic": ping(2, 20), "repeat": "300ms"},
        "tune": {"notes": "tempo=300 C4 E4 G4", "channel": 1},
        "run": {"basic": ":".join(f"SOUND 0,-{15 - step},4,1" for step in range(9))},
    }, driver="mos")
    events = [(0, "play: tune"), (0, "play: scanner"), (0, "play: run"), (100, "play: ping9"),
              (120, "play: ping10"), *((200 * i + 400, f"play: ping{10 + i}") for i in range(4)),
              (990, "stop: scanner"), (1300, "volume: 12"), (1400, "play: ping13")]
    previewed = bbc.preview(1.7, *events)
    with Beeb(model, bbc.disc("--scene", "scene.yaml")) as beeb:
        beeb.wait(1.8)
        played = states(beeb.writes())
    for channel in range(4):
        ours, theirs = (heard(changes, channel) for changes in (previewed, played))
        assert [change[1:] for change in ours] == [change[1:] for change in theirs][-len(ours):]
    assert [len(onsets(previewed, channel)) for channel in range(4)] == [1, 3, 4, 6]


@pytest.mark.parametrize("settings", [{}, {"driver": "mos"}])
def test_the_games_own_sound_and_envelope_play_beside_the_drivers(bbc, settings):
    own = "ENVELOPE 9,1,2,0,0,9,0,0,126,-6,0,-9,126,0:SOUND 2,9,100,4"
    bbc.define({"own": {"basic": own}})
    alone = bbc.preview(1, (0, "play: own"))
    bbc.build({"beep": {"basic": "SOUND 1,-15,53,5"}}, origin=0x6000, **settings)
    both = run_basic(bbc, "game.bas",
                     f"PROCkeyon:CALL keyon_install%:{own}:A%=snd_beep%:CALL keyon_play%")
    assert [each[1:] for each in heard(both, 2)] == [each[1:] for each in heard(alone, 2)] != []
    assert [each[1:] for each in heard(both, 1)] == [(469, 15), (469, 0)]


def test_an_interrupt_may_replace_a_sequence_while_it_is_being_started(bbc):
    bbc.build({"first": {"notes": "instrument=lead loop C5 kick G5"},
               "second": {"notes": "tempo=600 C4 E4 G4", "delay": "200ms"}})
    bbc.keyon.write("game.s", """
                .include "build/bbc/game.inc"
                lda $220
                sta chain+1
                lda $221
                sta chain+2
                sei
                lda #<handler
                sta $220
                lda #>handler
                sta $221
                cli
        again:  lda #SND_FIRST
                jsr keyon_play
                lda #SND_SECOND
                jsr keyon_playing
                beq again
                lda keyon_music_counter
                rts
        handler: lda #SND_SECOND
                jsr keyon_play
                lda #5
        chain:  jmp $FFFF
        """)
    with Beeb() as beeb:
        Driver(beeb, bbc.output, "game")("install")
        beeb.store(0x4000, list(assemble(bbc.keyon, "game.s", 0x4000)))
        driver_handler, counters = beeb.fetch(EVNTV, 2), []
        for _ in range(20):
            beeb.store(EVNTV, driver_handler)
            counters.append(beeb.call(0x4000, 0, 0, 0)["a"])
    assert set(counters) <= {9, 10}  # its own delay, and not the first one's
