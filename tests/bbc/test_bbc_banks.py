"""Banks: files that a game loads for each level."""
import json
import subprocess

import pytest
from support import vgm
from support.beeb import (MASTER, MODEL_B, Beeb, Driver, from_first_sound, heard, le16,
                          preview_writes, read_symbols, states, write_disc)

ROM_SELECT_COPY, ROM_SELECT, SIDEWAYS_RAM = 0xF4, 0xFE30, 5
RETURN, DOWN = 13, 40


def envelope(decay):
    return f"ENVELOPE 1,1,2,-2,0,3,3,0,126,-{decay},0,-20,126,40:"


SOUNDS = {
    "jump": {"basic": envelope(4) + "SOUND &13,1,100,3"},
    "beach-song": {"notes": "tempo=600 instrument=lead loop C5 E5 kick G5"},
    "beach-gull": {"basic": envelope(6) + "SOUND 2,1,200,2:SOUND 2,1,180,2"},
    "beach-wave": {"synth": {"pitch": ["C4", "G4"], "length": "150ms"}, "loop": True},
    "beach-crab": {"basic": "FOR I=0 TO 8:SOUND &11,-15,I*8,1:T=INKEY(4):NEXT", "loop": True},
    "cave-song": {"file": "cave.vgm"},
    "cave-drip": {"basic": envelope(9) + "SOUND &12,1,220,2", "repeat": "200ms"},
    "boss-song": {"notes": "tempo=600 loop C4 D4 E4 C4 D4 E4"},
    "splash": {"synth": {"wave": "noise", "length": "100ms"}},
}
BANKS = {"beach": ["beach-*", "splash"], "cave": ["cave-*", "splash"],
         "boss": {"sounds": ["boss-*"], "with": "cave"}}


@pytest.fixture(name="bbc")
def with_a_vgm(bbc):
    frames = [vgm.tone(1, 200 + 9 * frame) + vgm.level(1, 15 - frame % 4) for frame in range(14)]
    (bbc.keyon / "cave.vgm").write_bytes(vgm.make_vgm(frames, loop=3))
    return bbc


def audible(changes, ticks=60):
    changes = from_first_sound(changes)
    return [[(tick, level and pitch, level) for tick, pitch, level in heard(changes, channel)
             if tick < ticks] for channel in range(4)]


def alone(bbc, name):
    return audible(states(preview_writes(bbc.keyon, "--sound", name, "--length", "1s")))


def bank(bbc, name):
    return (bbc.output / f"game-{name}.bank").read_bytes()


def load(driver, data, address=0x5003):
    driver.beeb.store(address, list(data))
    low, high = le16(address)
    return not driver("load_bank", x=low, y=high)["carry"]


def test_every_kind_sounds_the_same_from_a_bank(bbc):
    whole = bbc.build(SOUNDS)
    expected = {name: alone(bbc, name) for name in SOUNDS}
    report = bbc.build(SOUNDS, banks=BANKS)
    assert {name: alone(bbc, name) for name in SOUNDS} == expected
    assert [report["sounds"][name]["seconds"] for name in SOUNDS] == [
        whole["sounds"][name]["seconds"] for name in SOUNDS]
    assert {name: each["bytes"] for name, each in report["banks"].items()} == {
        name: len(bank(bbc, name)) for name in BANKS}
    assert read_symbols(bbc.output / "game.asm")["BYTES_IN_CAVE"] == len(bank(bbc, "cave"))
    assert (bbc.output / "game-cave.bank.inf").read_text().startswith("$.CAVE ")


def test_banks_take_turns_in_the_tables_so_a_game_can_have_more_notes_than_they_hold(bbc):
    def level(number):
        return {f"l{number}-{each}": {"basic": ":".join(
            f"SOUND {1 + note % 3},-9,{number * 20 + each},1" for note in range(12))}
            for each in range(10)}

    def build(count):
        return bbc.build({name: sound for number in range(count)
                          for name, sound in level(number).items()},
                         banks={f"level-number-{number}": [f"l{number}-*"]
                                for number in range(count)})["memory"]["used"]

    smaller = build(2)
    assert build(5) - smaller < 30 * 6 + 3 * 3  # each sound's own row, and each bank's
    assert alone(bbc, "l4-9")[1][0][1] == 278
    assert len({path.read_text().split()[0] for path in bbc.output.glob("*.bank.inf")}) == 5


GAME = """
        .include "build/bbc/game.inc"
        .macro command text
        .local line, after
        jmp after
line:   .byte text, 13
after:  ldx #<line
        ldy #>line
        jsr $FFF7
        .endmacro
        .macro take rom, address, sound
        lda #rom
        ldx #<address
        ldy #>address
        jsr keyon_load_bank
        rol $80
        lda #sound
        jsr keyon_play
        rol $80
        jsr $FFE0               ; until a key is pressed
        .endmacro

        cld
        command "LOAD KEYON"
        jsr keyon_install
        lda #0
        sta $80
        command "LOAD BEACH FFFF5123"
        take 0, $5123, SND_BEACH_SONG
        lda #BANK_BEACH
        jsr keyon_unload_bank
        command "LOAD CAVE FFFF5123"
        jsr to_sideways
        take 5, $9FF0, SND_CAVE_SONG
        lda #BANK_CAVE
        jsr keyon_unload_bank
        command "LOAD STALE FFFF5123"
        take 0, $5123, SND_BEACH_SONG
halt:   jmp halt

to_sideways:
        lda $F4
        pha
        lda #5
        jsr select
        ldx #0
copy:   lda $5123,x
        sta $9FF0,x
        lda #0
        sta $5123,x
        inx
        bne copy
        pla
select: sta $F4
        sta $FE30
        rts
        .assert BYTES_IN_CAVE <= 256, error
"""


@pytest.mark.parametrize("model", [MODEL_B, MASTER])
def test_a_game_swaps_songs_from_its_disc(bbc, model):
    bbc.build(SOUNDS | {"beach-song": {"notes": "instrument=lead C5 kick"}}, banks=BANKS)
    stale = bank(bbc, "beach")
    bbc.build(SOUNDS, banks=BANKS)
    bbc.keyon.write("game.s", GAME)
    subprocess.run(["cl65", "-t", "none", "--start-addr", "0x4000", "-o", "game", "game.s"],
                   cwd=bbc.keyon.directory, check=True)
    disc = write_disc(bbc.keyon / "game.ssd", [
        ("!BOOT", 0x4000, (bbc.keyon / "game").read_bytes()),
        ("KEYON", 0x1900, (bbc.output / "game.bin").read_bytes()),
        ("BEACH", 0, bank(bbc, "beach")), ("CAVE", 0, bank(bbc, "cave")), ("STALE", 0, stale)])
    symbols = read_symbols(bbc.output / "game.inc")
    with Beeb(model, disc) as beeb:
        for song in "beach-song", "cave-song", None:
            beeb.runTo(symbols["keyon_load_bank"])
            beeb.key(RETURN, False)
            beeb.writes()
            beeb.wait(0.7)
            changes = states(beeb.writes())
            if song:
                assert audible(changes) == alone(bbc, song)
            beeb.key(RETURN, True)
        assert not changes and beeb.fetch(0x80, 1) == [0b000011]


def test_a_file_that_is_not_whole_or_not_ours_is_refused_and_changes_nothing(bbc):
    bbc.build({"x": SOUNDS["jump"]}, banks={"beach": ["x"]})
    foreign = bank(bbc, "beach")
    bbc.build(SOUNDS, banks=BANKS)
    good = bank(bbc, "beach")
    with Beeb() as beeb:
        driver = Driver(beeb, bbc.output, "game")
        driver("install")
        assert driver("play", "splash")["carry"] and driver("play_after", "splash", 3)["carry"]
        assert load(driver, bank(bbc, "cave"), 0x6000) and not driver("play", "cave_song")["carry"]
        changed = [good[:place] + bytes([good[place] ^ 1]) + good[place + 1:]
                   for place in (0, 4, 5, 6, 7, len(good) // 2, len(good) - 1)]
        for data in foreign, bytes(300), good[:-40] + bytes(40), *changed:
            assert not load(driver, data)
        assert driver("playing", "cave_song")["a"] and driver("play", "beach_gull")["carry"]
        assert load(driver, good) and load(driver, good)
        assert not driver("playing", "cave_song")["a"] and driver("play", "cave_drip")["carry"]
        assert not driver("play", "beach_gull")["carry"] and not driver("play", "splash")["carry"]


def test_basic_plays_every_kind_from_sideways_ram_and_keeps_its_own_rom(bbc):
    bbc.build(SOUNDS, banks=BANKS, origin=0x5800)
    names = "beach-song", "beach-gull", "beach-wave", "beach-crab"
    with Beeb(stays_in_basic=True) as beeb:
        symbols = Driver(beeb, bbc.output, "game").symbols
        beeb.store(ROM_SELECT, [SIDEWAYS_RAM])
        beeb.store(0x8100, list(bank(bbc, "beach")))
        beeb.store(ROM_SELECT, beeb.fetch(ROM_SELECT_COPY, 1))
        plays = ":".join(f"PROCplay(snd_{name.replace('-', '_')}%)" for name in names)
        beeb.type((bbc.output / "game.bas").read_text() + f"""10 PROCkeyon:CALL keyon_install%
20 A%={SIDEWAYS_RAM}:X%=0:Y%=&81:IF USR(keyon_load_bank%) AND &1000000 THEN STOP
30 {plays}:END
40 DEF PROCplay(A%):CALL keyon_play%:T%=TIME+65
50 REPEAT UNTIL TIME>T%:CALL keyon_stop_all%:ENDPROC
RUN
""")
        for name in names:
            beeb.runTo(symbols["keyon_play"])
            beeb.writes()
            beeb.wait(0.63)
            assert audible(states(beeb.writes())) == alone(bbc, name)


def test_unloading_stops_only_that_banks_sounds_even_in_a_shared_queue(bbc):
    sounds = {"hum": {"basic": "SOUND 1,-15,9,255"}, "next": {"basic": "SOUND 1,-15,99,9"},
              "drone": {"basic": "SOUND 2,-15,9,255"}, "other": {"basic": "SOUND 3,-15,9,255"}}
    bbc.define(sounds, banks={"a": {"sounds": ["hum"], "with": "b"}, "b": ["other"]})
    changes = bbc.preview(1, *[(0, f"play: {name}") for name in sounds], (200, "unload: a"))
    assert list(changes.values())[-1].loudness == (0, 0, 15, 15)


SWAPS = [(0, "play: beach-song"), (400, "load: cave"), (400, "load: boss"),
         (500, "play: boss-song"), (900, "unload: boss"), (900, "play: cave-song"),
         (1300, "stop-all: true")]


@pytest.mark.parametrize("settings", [{}, {"update": "manual", "origin": 0x8000}])
def test_a_scene_loads_and_unloads_in_the_preview_and_from_the_disc(bbc, settings):
    bbc.define(SOUNDS, banks=BANKS, **settings)
    scene = bbc.scene(1.5, *SWAPS)
    previewed = states(preview_writes(bbc.keyon, "--scene", scene))
    with Beeb(disc=bbc.disc("--scene", scene)) as beeb:
        beeb.wait(5)
        played = states(beeb.writes())
    ours, theirs = ([pitch for _, pitch, level in heard(changes, 1) if level]
                    for changes in (previewed, played))
    assert ours == theirs and {200, 239, 478} & set(ours) and len(ours) > 20


def test_the_menu_fetches_the_bank_of_the_chosen_sound(bbc):
    names = "beach-song", "cave-song"
    bbc.define({name: SOUNDS[name] for name in names},
               banks={"beach": [names[0]], "cave": [names[1]]})
    with Beeb(disc=bbc.disc()) as beeb:
        for name in names:
            beeb.wait(0.3)
            beeb.key(RETURN, True)
            beeb.runTo(0x1906)  # keyon_play
            beeb.key(RETURN, False)
            beeb.writes()
            beeb.wait(0.7)
            assert audible(states(beeb.writes())) == alone(bbc, name)
            beeb.press(DOWN)


def test_a_scene_is_warned_of_a_sound_whose_bank_has_gone(bbc):
    bbc.define(SOUNDS, banks=BANKS)
    scene = bbc.scene(1, (0, "load: cave"), (0, "play: splash"), (500, "play: beach-song"))
    message = bbc.keyon.run("render", "--scene", scene, "-o", "a.wav").stderr
    assert "no loaded bank has 'beach-song'" in message and message.count("warning") == 1


def test_the_consoles_banks_stay_in_the_binary_unless_asked(bbc):
    project = {"keyon": 1, "name": "game", "targets": ["ps1", "bbc"],
               "sounds": {"splash": SOUNDS["splash"]}, "banks": {"beach": ["splash"]}}
    for block, has_file in ({}, False), ({"bank-files": True}, True):
        bbc.keyon.write("keyon.yaml", json.dumps(project | {"bbc": block}))
        budget = bbc.keyon.run("build", "--target", "bbc").stdout
        assert (bbc.output / "game-beach.bank").exists() == has_file != ("all in the" in budget)


@pytest.mark.parametrize("sounds, banks, words", [
    ({f"s{each}": SOUNDS["jump"] for each in range(8)},
     {f"b{each}": {"sounds": [f"s{each}"], "with": [f"b{other}" for other in range(each)]}
      for each in range(1, 8)} | {"b0": ["s0"]}, "holds 7 banks at once"),
    ({f"s{each}": {"basic": ":".join(f"SOUND {note % 4},-9,1,1" for note in range(16))}
      for each in range(16)}, {"b": ["s*"]}, "there can be 256 SOUND statements"),
    ({"s": {"synth": {"pitch": ["C3", "C6"], "length": "400ms"}, "loop-count": 200}},
     {"b": ["s"]}, "a BBC Micro bank holds 16384")])
def test_a_limit_is_explained(bbc, sounds, banks, words):
    bbc.define(sounds, banks=banks)
    assert words in bbc.keyon.run("build", status=1).stderr
