"""Sounds in several banks of a cartridge, and the settings that fit Keyon to a game's source."""
import json
import re

import pytest

from support import audio, vcs

TITLE = [(4, 5 + i // 4, 12 - i % 4) for i in range(100)]
CAVE = [(12, 30 - i // 3, 9) for i in range(60)]
ZAP = vcs.random_frames(20, seed=2)
SOUNDS = dict(title=vcs.rows(TITLE, bus="music"), zap=vcs.rows(ZAP, channel=0))


def build(keyon, sounds, banks, **settings):
    project = json.loads(vcs.project(sounds, **settings)) | dict(banks=banks)
    keyon.write("keyon.yaml", json.dumps(project))
    return keyon.build()["vcs"]


# One source for both assemblers. Bank 0 has the frame and the effects, and bank 1 the music.
SWITCH = """
{prefix}music:
        bit $1FF9
        jsr {tick}
        bit $1FF8
        rts
{prefix}reset:
        bit $1FF8
        jmp start
"""
FRAME = """
start:  cld
        ldx #0
        txa
wipe:   dex
        txs
        pha
        bne wipe
        lda #SND_TITLE
        sta keyon_music
frame:  lda #2
        sta $297
        sta $02
        sta $00
        sta $02
        sta $02
        lda #0
        sta $02
        sta $00
        lda #43
        sta $296
        inc frames
        lda frames
        cmp #31
        bne tick
        lda #SND_ZAP
        jsr keyon_play_game
tick:   jsr keyon_tick_game
        jsr first_music
blank:  bit $285
        bpl blank
        ldx #222
lines:  sta $02
        dex
        bne lines
        jmp frame
"""
FIRST_SWITCH = SWITCH.format(prefix="first_", tick="$F000")  # its JSR is never read
SECOND_SWITCH = SWITCH.format(prefix="second_", tick="keyon_tick_title")


def f8_by_dasm(keyon, defines=""):
    return vcs.dasm(keyon, f"""{defines}
        include "build/vcs/game.inc"
        seg.u variables
        org $90
frames  ds 1
sound_ram ds KEYON_RAM_SIZE
        seg code
        org $0000
        rorg $D000
{FRAME}
        include "build/vcs/game.asm"
        org $0FE0
        rorg $DFE0
{FIRST_SWITCH}
        org $0FFC
        .word first_reset, first_reset
        org $1000
        rorg $F000
        include "build/vcs/title.asm"
        org $1FE0
        rorg $FFE0
{SECOND_SWITCH}
        org $1FFC
        .word second_reset, second_reset
""")


def f8_by_ca65(keyon, defines=""):
    keyon.write("main.s", f"""{defines}
        .zeropage
frames: .res 1
sound_ram:
        .include "build/vcs/game.inc"
        .res KEYON_RAM_SIZE
        .segment "FIRST"
{FRAME}
        .include "build/vcs/game.s"
        .segment "END0"
{FIRST_SWITCH}
        .res 12
        .word first_reset, first_reset
        .segment "SECOND"
        .include "build/vcs/title.s"
        .segment "END1"
{SECOND_SWITCH}
        .res 12
        .word second_reset, second_reset
""")
    keyon.write("f8.cfg", """
MEMORY { RAM: start = $90, size = $60, file = "";
         B0: start = $D000, size = $1000, fill = yes, fillval = $FF;
         B1: start = $F000, size = $1000, fill = yes, fillval = $FF; }
SEGMENTS { ZEROPAGE: load = RAM, type = zp;
           FIRST: load = B0; END0: load = B0, start = $DFE0;
           SECOND: load = B1; END1: load = B1, start = $FFE0; }
""")
    assert vcs.tool(keyon, "ca65", "main.s").stderr == ""
    vcs.tool(keyon, "ld65", "-C", "f8.cfg", "-o", "main.a26", "main.o")
    return (keyon / "main.a26").read_bytes()


def test_an_f8_cartridge_plays_music_from_one_bank_and_effects_from_the_other(keyon):
    settings = dict(music_player=True, ram="sound_ram")
    build(keyon, SOUNDS, dict(title=["title"]), assembler="ca65", **settings)
    by_ca65 = f8_by_ca65(keyon)
    report = build(keyon, SOUNDS, dict(title=["title"]), **settings)
    assert f8_by_dasm(keyon) == by_ca65 and len(by_ca65) == 8192

    title, game = report["rom-banks"].values()
    assert (title["rom"]["data"], game["rom"]["music"]) == (0, 0)
    assert report["cycles"]["worst"] == title["cycles"] + game["cycles"]
    recording = vcs.run_in_mame(keyon, "main.a26", 3)
    assert set(recording.frame_lines) == {262}
    assert vcs.audible(vcs.heard(recording.writes, 0, 110)) == vcs.audible(
        TITLE[:30] + ZAP + TITLE[50:]) + [None] * 10


@pytest.mark.parametrize("assembler, assemble", [("dasm", f8_by_dasm), ("ca65", f8_by_ca65)])
def test_one_source_assembles_as_each_regions_own_build_does(keyon, assembler, assemble):
    sounds = dict(title=dict(notes="loop C5/8 E5 G5/4"),
                  zap=dict(synth=dict(pitch=["1200Hz", "600Hz"], length="300ms")))
    settings = dict(music_player=True, ram="sound_ram", assembler=assembler, controls=["fade"])
    alone = []
    for region in ("ntsc", "pal", "pal60"):
        build(keyon, sounds, dict(title=["title"]), region=region, **settings)
        alone.append(assemble(keyon))
    assert alone[0] != alone[1] != alone[2]
    build(keyon, sounds, dict(title=["title"]), region=["pal", "ntsc", "pal60"], **settings)
    assert [assemble(keyon, f"KEYON_REGION = {number}") for number in range(3)] == alone
    assert assemble(keyon) == alone[1]


def test_a_recording_keeps_its_length_in_another_region(keyon):
    audio.write_wav(keyon / "beep.wav", audio.sine(1570, 0.6))
    keyon.write("keyon.yaml", vcs.project(dict(beep=dict(file="beep.wav", channel=0)),
                                          region=["ntsc", "pal"], music_player=False))
    assert keyon.build()["vcs"]["sounds"]["beep"]["frames"] == 36
    sources = (keyon / "build/vcs/game.asm").read_text().split("keyon_data_02:")[1:]
    frames = [sum(int(held or 0) + 1 for held in
                  re.findall(r"KEYON_(?:UPDATE|VOLUME|STEP|SUSTAIN (\d+))",
                             source.split("KEYON_END")[0])) for source in sources]
    assert frames == [36, 30]


def test_pal60_has_ntscs_lines_and_pals_clock(keyon):
    keyon.write("keyon.yaml", vcs.project(SOUNDS, region="pal60"))
    events = [(0, dict(play="title"))]
    assert vcs.play_in_mame(keyon, events, 100, "pal60")[0] == TITLE
    assert vcs.play_audibly(keyon, events, 100, "pal60")[0] == TITLE
    assert keyon.build()["vcs"]["sounds"]["title"]["seconds"] == pytest.approx(
        100 * 262 * vcs.LINE / 1182298, abs=0.001)


@pytest.mark.parametrize("count, controls", [(2, []), (45, ["mute", "pause", "pitch"])],
                         ids=["shared-numbers", "whole-ids"])
def test_each_bank_plays_only_its_own_sounds(keyon, count, controls):
    effects = {f"{place}{i}": vcs.random_frames(8, seed=i + 100 * len(place))
               for place in ("surf", "drips") for i in range(count)}
    sounds = SOUNDS | dict(cave=vcs.rows(CAVE, bus="music"), step=vcs.rows(ZAP[::-1], channel=1))
    sounds |= {name: vcs.rows(frames, channel=1) for name, frames in effects.items()}
    build(keyon, sounds, dict(beach=["surf*", "step"], menu=dict(sounds=["title"], always=True),
                              cave=["cave", "drips*", "step"]),
          music_player=True, controls=controls)
    surf, drips = f"surf{count - 1}", f"drips{count - 1}"
    events = [(0, dict(play="title")), (0, dict(play=surf)), (10, dict(play="step")),
              (15, dict(unload="beach")), (15, dict(load="cave")), (20, dict(play="cave")),
              (20, dict(play=drips)), (30, dict(play="step")), (30, dict(play="zap")),
              (60, dict(unload="cave"))]
    rest = [vcs.SILENCE]
    expected = [vcs.audible(TITLE[:20] + CAVE[:10] + ZAP + CAVE[30:40] + rest * 10),
                vcs.audible(effects[surf] + rest * 2 + ZAP[::-1][:5] + rest * 5 + effects[drips] +
                            rest * 2 + ZAP[::-1] + rest * 20)]
    assert vcs.play_audibly(keyon, events, 70) == expected
    assert vcs.play_in_mame(keyon, events, 70) == expected
    constants = (keyon / "build/vcs/game.inc").read_text()
    assert "SND_STEP__BEACH =" in constants and "SND_STEP__CAVE =" in constants


def test_plain_tunes_lend_a_channel_to_another_banks_effect(keyon):
    sounds = dict(duet=dict(notes="voice=1 loop C5/8 E5 voice=2 loop C4/4"), zap=vcs.rows(ZAP))
    events = [(0, dict(play="duet")), (10, dict(play="zap"))]
    keyon.write("keyon.yaml", vcs.project(sounds))
    together = vcs.play_audibly(keyon, events, 60)
    assert "borrow" in build(keyon, sounds, dict(title=["duet"]))["features"]
    assert vcs.play_audibly(keyon, events, 60) == together


def test_a_sound_of_a_bank_that_is_not_loaded_draws_a_warning(keyon):
    build(keyon, SOUNDS, dict(title=["title"], level=["zap"]))
    keyon.write("scene.yaml", vcs.scene([(0, dict(play="zap"))], 5))
    assert "add 'load: level'" in keyon.run("render", "--scene", "scene.yaml", "-o", "o.wav").stderr
    assert vcs.heard(vcs.preview_writes(keyon, "--sound", "zap"), 0, 20) == ZAP


def test_the_consoles_banks_leave_a_cartridge_whole_unless_it_asks(keyon):
    def files(**settings):
        sounds = {name: dict(synth=dict(pitch="A4", length="50ms")) for name in ("a", "b")}
        project = json.loads(vcs.project(sounds, **settings))
        keyon.write("keyon.yaml", json.dumps(project | dict(targets=["vcs", "ps1"],
                                                            banks=dict(level=["a"]))))
        keyon.build()
        return sorted(path.name for path in (keyon / "build/vcs").glob("*.asm"))
    assert files() == ["game.asm"]
    assert files(bank_files=True) == ["game.asm", "level.asm"]


@pytest.mark.parametrize("ram, message", [
    ("z+1-KEYON_RAM_SIZE", None), ("u", None), ("w", "runs past z"),
    ("z-27", "starts before a"), ("z+30", "must be in")])
def test_the_assembler_checks_a_symbol_for_ram(keyon, ram, message):
    keyon.write("keyon.yaml", vcs.project(dict(zap=SOUNDS["zap"]), ram=ram))
    keyon.build()
    source = ' org $F000\n include "build/vcs/game.asm"\n' \
             'u = $E2\nw = $E4\nz = $E7\nscorecolor = $E8\n'
    if message:
        with pytest.raises(AssertionError, match=message):
            vcs.dasm(keyon, source)
        return
    by_symbol = vcs.dasm(keyon, source)
    keyon.write("keyon.yaml", vcs.project(dict(zap=SOUNDS["zap"]), ram=0xE2))
    keyon.build()
    assert by_symbol == vcs.dasm(keyon, source)


@pytest.mark.parametrize("ram", ["u\n brk", "u;", "a b", "u+", ".u"])
def test_ram_takes_nothing_but_a_sum(keyon, ram):
    keyon.write("keyon.yaml", vcs.project(SOUNDS, ram=ram))
    assert "'ram' takes an address, or a symbol" in keyon.errors("build")
