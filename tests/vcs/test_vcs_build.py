"""The compiler: its source files, its tuning, its warnings and its errors."""
import math

import pytest

from support import audio, vcs

HEADER = "keyon: 1\nname: game\ntargets: [vcs]\nsounds:\n"
CA65_LAYOUT = "MEMORY { ROM: start = $F123, size = $E00; } SEGMENTS { CODE: load = ROM; }"

FEATURE_SETS = {
    "plain": (dict(a=vcs.rows([(4, 4, 4)])), {}),
    "article": (vcs.article_sounds(40), dict(short_messages=False)),
    "everything": ({"duet": dict(notes="C4+E5 loop D4+F5"), "solo": dict(notes="loop C4"),
                    "*/ ; \"odd\"\nname": vcs.rows(vcs.random_frames(500, 1), priority=3),
                    "wander": dict(routine="random")}, dict(ram=0xE2)),
    "music": (dict(a=dict(notes="loop instrument=lead C4+E4+G4 kick")), {}),
    "music-and-effects": (dict(a=vcs.long_tune(300) | dict(priority=2), b=dict(notes="C4+E5 D4"),
                               zap=vcs.rows([(4, 4, 4)])), dict(music_player=True)),
}


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_dasm_and_ca65_give_the_bytes_that_keyon_runs(keyon, name):
    sounds, settings = FEATURE_SETS[name]
    game = "keyon_routine: rts\n" if name == "article" else ""
    keyon.write("keyon.yaml", vcs.project(sounds, **settings))
    size = keyon.build()["vcs"]["memory"]["used"]
    keyon.run("soundtest", "-o", "test.a26")
    source = ' include "build/vcs/game.asm"\n' + game
    alone = vcs.dasm(keyon, " org $F000\n" + source)
    assert alone[:size] == (keyon / "test.a26").read_bytes()[:size]
    from_dasm = vcs.dasm(keyon, ' include "build/vcs/game.inc"\n org $F123\n' + source)
    assert len(from_dasm) == size + bool(game)

    keyon.write("keyon.yaml", vcs.project(sounds, assembler="ca65", **settings))
    keyon.build()
    keyon.write("main.s", '.include "build/vcs/game.inc"\n.include "build/vcs/game.s"\n' + game)
    keyon.write("layout.cfg", CA65_LAYOUT)
    assert vcs.tool(keyon, "ca65", "main.s").stderr == ""
    vcs.tool(keyon, "ld65", "-C", "layout.cfg", "main.o", "-o", "main.bin")
    assert (keyon / "main.bin").read_bytes() == from_dasm


def test_a_project_pays_only_for_what_it_uses(keyon):
    def cost(**keys):
        keyon.write("keyon.yaml", vcs.project(dict(a=vcs.rows([(4, 4, 4), (4, 5, 4)], **keys))))
        report = keyon.build()["vcs"]
        return report["features"], report["rom"]["code"]
    assert cost() == ([], 88)
    assert cost(loop=True)[0] == ["chains"]
    assert cost(priority=1)[0] == ["auto-channel"]


def test_the_budget_says_where_to_call_a_driver_that_cannot_fit(keyon):
    keyon.write("keyon.yaml", vcs.project(FEATURE_SETS["everything"][0]))
    budget = keyon.run("build").stdout
    assert "RAM     12 bytes, $80-$8B" in budget
    assert "does not fit VSYNC's 198" in budget
    assert "call keyon_tick in vertical blank or overscan" in budget


@pytest.mark.parametrize("region, clock, frames", [("ntsc", 31399.5, 120), ("pal", 31113.1, 100)])
def test_notes_get_the_nearest_pitch_and_keep_their_tempo(keyon, region, clock, frames):
    periods = {4: 2, 12: 6, 6: 31, 14: 93}
    pitches = {"A1": 55, "A3": 220, "A4": 440, "A5": 880}
    keyon.write("keyon.yaml", vcs.project(dict(a=dict(notes=" ".join(pitches))), region=region))
    sound = keyon.build()["vcs"]["sounds"]["a"]
    assert sound["frames"] == frames
    assert [note["note"] for note in sound["notes"]] == list(pitches)
    signal = keyon.render("--sound", "a")[:, 0]
    for i, note in enumerate(sound["notes"]):
        wanted = pitches[note["note"]]
        nearest = min(abs(audio.cents(clock / period / divisor, wanted))
                      for period in periods.values() for divisor in range(1, 33))
        assert abs(note["cents"]) <= nearest + 3
        played = audio.peak_hertz(audio.between(signal, i / 2 + 0.05, i / 2 + 0.45))
        assert audio.cents(played, wanted) == pytest.approx(note["cents"], abs=0.5)


def test_repeated_notes_stay_apart_when_their_gap_is_under_a_frame(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(a=dict(notes="gate=99% A4/8 A4 A4", audc=12))))
    rows = keyon.build()["vcs"]["sounds"]["a"]["rows"][0]
    assert [(row["audc"], row["audv"]) for row in rows] == [(12, 15), (12, 0)] * 2 + [(12, 15)]


def test_a_recipe_is_heard_at_its_pitches_and_levels(keyon):
    recipe = dict(pitch={"0s": "A5", "250ms": "A5", "251ms": "A3"}, length="500ms",
                  volume={"250ms": "0dB", "251ms": "-12dB"})
    keyon.write("keyon.yaml", vcs.project(dict(a=dict(synth=recipe))))
    signal = keyon.render("--sound", "a")[:, 0]
    first, second = audio.between(signal, 0.08, 0.24), audio.between(signal, 0.33, 0.49)
    assert abs(audio.cents(audio.peak_hertz(first), 880)) < 20
    assert abs(audio.cents(audio.peak_hertz(second), 220)) < 20
    assert math.isclose(audio.decibels(audio.rms(second) / audio.rms(first)), -12, abs_tol=1)


def test_layers_take_a_second_channel_only_when_they_overlap(keyon):
    def modes(delay, **keys):
        layers = [dict(wave="noise", length="100ms"),
                  dict(wave="buzz", pitch="100Hz", volume="-6dB", length="100ms", delay=delay)]
        keyon.write("keyon.yaml", vcs.project(dict(a=dict(synth=layers, **keys))))
        channels = keyon.build()["vcs"]["sounds"]["a"]["rows"]
        return [[row["audc"] for row in rows if row["audv"]] for rows in channels]
    assert modes("100ms") == [[8, 1]]
    assert modes("50ms") == [[8], [1]]
    assert modes("50ms", channel=1) == [[8, 1]]


@pytest.mark.parametrize("sound, message", [
    ("synth: {pitch: 12kHz, length: 1s}", "5:22: warning: the TIA's nearest square to 12000 Hz"),
    ("synth: {volume: -40dB, length: 1s}", "5:23: warning: this is below the TIA's lowest"),
    ("synth: {vibrato: 5ct, length: 1s}", "a vibrato of 5 cents is lost"),
    ("synth: {wave: pulse, duty: 10%, length: 1s}", "the TIA's only pulse has a duty of 42%"),
    ("synth: {arpeggio: {steps: [0, 7st], every: 5ms}, length: 1s}", "shorter than a frame"),
    ("synth: [{length: 1s}, {length: 1s}, {length: 1s}]", "5:43: warning: the TIA has two"),
    ("routine: game, volume: -6dB", "5:22: warning: 'volume' has no effect on 'routine'"),
    ("notes: C4, loop: {length: 5frames}", "5:25: warning: 'length' has no effect on the Atari"),
    ("notes: A4 A7", "5:17: warning: the TIA plays this note +189 cents out of tune; transposed"),
    ("notes: tempo=1000 A4/64 A5 A4 A5 A4/1", "notes here are shorter than a frame")])
def test_what_the_chip_cannot_come_near_is_a_warning(keyon, sound, message):
    keyon.write("keyon.yaml", f"{HEADER}  a: {{{sound}}}\n")
    assert message in keyon.run("build").stderr


@pytest.mark.parametrize("text, place, message", [
    ("  a: {frames: [{audc: 16, audf: 0, audv: 0}]}", "5:23", "16"),
    ("  a: {frames: [{audc: 1, audf: 32, audv: 0}]}", "5:32", "31"),
    ("  a: {frames: [{audc: 1, audf: 0, audv: -1}]}", "5:41", "15"),
    ("  a: {frames: [{audc: 1, audf: 0, audv: 1, hold: 0}]}", "5:50", "hold"),
    ("  a: {frames: [{audc: 1, audf: 0}]}", "5:16", "audv"),
    ("  a: {frames: []}", "5:15", "'frames' is empty"),
    ("  a:\n    data: |\n      .byte 4, 4, 4\n      .byte 4, 40, 4", "8:16", "AUDF is 0 to 31"),
    ("  a: {data: 20 4 4 $FF}", "5:13", "AUDC is 0 to 15"),
    ("  a: {data: 4 4 4 20 20 20 $FF}", "5:19", "20 is out of range; AUDC is 0 to 15"),
    ("  a: {data: $83 STEP 3 0 $FF}", "5:17", "needs an update before it"),
    ("  a: {data: 4 4 4 $80|}", "5:19", "'$80|' is not a byte"),
    ("  a: {notes: C4, loop: {strat: 5frames}}", "5:25", "did you mean 'start'"),
    ("  a: {notes: C4, loop: {start: 9s}}", "5:32", "can be 0 to 29 frames"),
    ("  a: {notes: C4, loop: false, loop-count: 2}", "5:3", "does not loop"),
    ("  a: {notes: C4, bus: musc}", "5:23", "did you mean 'music'"),
    ("  a: {notes: C4, priority: 1}\nvcs: {ram: 0xF8}", "6:12", "use $F6 or lower"),
    ("  a: {routine: game}\nvcs: {ram: 0xF7}", "6:12", "use $F6 or lower"),
    ("  a: {data: 4 4 4 SUSTAIN 127 $FF}", "5:27", "a sustain is 0 to 126"),
    ("  a: {data: 4 4 4 $80 STEP 3 1 $FF}", "5:23", "after a sustain"),
    ("  a: {data: 4 4 4}", "5:17", "without $FF"),
    ("  a: {data: 4 4}", "5:15", "AUDV should follow"),
    ("  a: {data: 4 4 4 $FF 4}", "5:23", "follows the $FF"),
    ("  a: {data: 4 4 four $FF}", "5:17", "'four' is not AUDV"),
    ("  a: {data: " + "4 4 4 " * 85 + "$FF}", "5:3", "256 bytes of data, and a page holds 255"),
    ("  a: {data: 4 4 4 $FF, loop: {start: 1frames}}", "5:38", "can be 0 to 0 frames"),
    ("  a: {notes: C4, audc: 11}", "5:24", "AUDC 11 has no pitch"),
    ("  a: {routine: random}\n  b: {routine: game}", "6:3", "a second routine"),
    ("  a: {notes: C4}\nvcs: {ram: 0x40}", "6:12", "128"),
    ("  a: {notes: C4}\nvcs: {ram: 0xFC}", "6:12", "use $F8 or lower"),
    ("  a: {notes: C4}\nvcs: {region: secam}", "6:15", "pal"),
    ("".join(f"  s{i}: {{data: 4 4 4 $FF}}\n" for i in range(127)), "131:3",
     "too many sounds from 's126' on: they need 127 IDs, and the 2600 has 126"),
    ("".join(f"  s{i}: {{data: {'4 4 4 ' * 70}$FF}}\n" for i in range(6)), "9:3",
     "too much data from 's4' on"),
    ("".join(f"  s{i}: {{data: {'4 4 4 ' * 60}$FF}}\n" for i in range(5)), "9:3",
     "no page has room for 181 bytes of 's4'")], ids=lambda value: value[:30])
def test_bad_input_is_a_positioned_error(keyon, text, place, message):
    keyon.write("keyon.yaml", HEADER + text + "\n")
    errors = [line for line in keyon.errors("build").splitlines() if ": error: " in line]
    assert len(errors) == 1 and errors[0].startswith(f"keyon.yaml:{place}")
    assert message in errors[0].split("error: ")[1]
    assert not (keyon / "build").exists()


def test_a_scene_that_the_cartridge_cannot_hold_is_an_error(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(a=vcs.rows([(4, 4, 4)]))))
    for events, message in (([(0, dict(play="a"))] * 17, "more than 16 events in the frame"),
                            ([(i, dict(play="a")) for i in range(900)], "4K has room for")):
        keyon.write("scene.yaml", vcs.scene(events, 900))
        assert message in keyon.errors("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
