"""The driver, the sound test and the example, in MAME."""
import re

import pytest

from support import audio, vcs
from support.tool import ROOT

DUET = "tempo=240 gate=80% voice=1 C5/8 loop E5 G5 C6/4 voice=2 C3/2 G3/8"


def spread(sounds, every):
    return [(i * every, dict(play=name)) for i, name in enumerate(sounds)]


def article(region):
    sounds = vcs.article_sounds(40) | {"own": {"routine": "random"}}
    events = spread(list(sounds)[::3], 6) + [
        (90, dict(play="own", channel=0)), (90, dict(play="s1", channel=1)),
        (95, dict(stop="s1")), (150, {"stop-all": True})]
    return vcs.project(sounds, short_messages=False, region=region, ram=0x9F), events


def short_messages(region):
    sounds = {name: vcs.rows(frames) for name, frames in vcs.typical_effects().items()}
    return vcs.project(sounds, region=region, ram=0xF8), spread(sounds, 8)


def everything(region):
    sounds = dict(duet=dict(notes=DUET), solo=dict(notes="loop A4/8 B4"),
                  long=vcs.rows(vcs.random_frames(480, seed=1), priority=1),
                  zap=vcs.rows(vcs.random_frames(9, seed=2), priority=2))
    events = [(0, dict(play="duet")), (10, dict(play="zap")), (12, dict(play="long")),
              (50, dict(play="long")), (70, dict(stop="long")), (120, dict(play="solo")),
              (140, dict(stop="solo"))]
    busiest_frame = [(100, dict(play="duet"))] * 16
    return vcs.project(sounds, region=region), events + busiest_frame


def music_player(region):
    text, events = everything(region)
    return text.replace('"region"', '"music-player": true, "region"'), events


@pytest.mark.parametrize("make, region, call_in", [
    (article, "ntsc", "vsync"), (article, "pal", "vsync"), (short_messages, "ntsc", "vsync"),
    (everything, "ntsc", "vblank"), (everything, "pal", "vblank"),
    (music_player, "ntsc", "vblank")])
def test_the_cartridge_writes_what_the_preview_traces(keyon, make, region, call_in):
    frames = 170
    text, events = make(region)
    keyon.write("keyon.yaml", text)
    keyon.write("scene.yaml", vcs.scene(events, frames, region))
    assert keyon.build()["vcs"]["cycles"]["call-in"] == call_in
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
    assert (keyon / "test.a26").stat().st_size == 4096

    recording = vcs.run_in_mame(keyon, "test.a26", seconds=4, region=region)
    assert len(recording.frame_lines) > frames
    assert set(recording.frame_lines) == {vcs.REGIONS[region].lines}
    assert set(recording.vsync_cycles) == {3 * vcs.LINE}

    previewed = vcs.preview_writes(keyon, "--scene", "scene.yaml", region=region)
    played = [write for write in recording.writes if write.frame < frames]
    assert len(played) > 200
    # The preview calls the driver on a frame's first cycle, and the cartridge a little later.
    lag = played[0].cycle - previewed[0].cycle
    assert [write._replace(cycle=write.cycle - lag) for write in played] == previewed
    assert (max(write.cycle for write in played) < 3 * vcs.LINE) == (call_in == "vsync")


def test_a_scene_waits_more_than_255_frames(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(tick=vcs.rows([(4, 5, 6)]))))
    keyon.write("scene.yaml", vcs.scene([(1, dict(play="tick")), (258, dict(play="tick"))], 260))
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
    writes = vcs.run_in_mame(keyon, "test.a26", seconds=5).writes
    assert [write.frame for write in writes if write.value == 6] == [1, 258]


@pytest.mark.parametrize("count", [12, 40])
def test_the_articles_features_fit_vsync_and_mame_stays_within_the_bound(keyon, count):
    keyon.write("keyon.yaml", vcs.project(vcs.article_sounds(count), short_messages=False))
    report = keyon.build()["vcs"]
    assert (report["rom"]["pages"], report["features"]) == (4, ["routine"])
    assert report["rom"]["code"] <= 160
    assert report["ram"]["bytes"] == 6
    bound = report["cycles"]["worst"]
    assert bound <= vcs.VSYNC_CYCLES

    # From this address a page boundary cuts the driver's loop.
    ids = [0, 1] + [sound["id"] for sound in report["sounds"].values()]
    worst = max(vcs.measure_ticks(keyon, ids, origin=0xF1B0))
    assert bound - 10 <= worst <= bound


@pytest.mark.parametrize("region, count", [("ntsc", 126), ("pal", 11)])
def test_the_joystick_works_the_list(keyon, region, count):
    def first_frame(i):
        return (i // 32 + 1, i % 32, 9)
    sounds = {f"sound number {i}": dict(data=[*first_frame(i), "SUSTAIN 99", "END"])
              for i in range(count)}
    keyon.write("keyon.yaml", vcs.project(sounds, region=region, auto_channel=True))
    keyon.run("soundtest", "-o", "test.a26")
    controls = ["Button 1", "Left", "Down", "Button 1", "Left", "Right", "Button 1", "Left",
                "Up", "Button 1", "Left"] + ["Up"] * 8 + ["Button 1", "Left"]
    presses = [(5 + 4 * i, control) for i, control in enumerate(controls)]
    recording = vcs.run_in_mame(keyon, "test.a26", 2, region, presses)
    assert set(recording.frame_lines) == {vcs.REGIONS[region].lines}
    states = vcs.heard(recording.writes, 1, 98)
    changes = [now for before, now in zip(states, states[1:]) if now != before]
    assert changes[::2] == [first_frame(i) for i in (0, 1, 8, 7, count - 1)]
    assert changes[1::2] == [vcs.SILENCE] * 5


def test_the_example_plays_a_burst_and_a_bwoop(keyon):
    keyon.run("init", "--toolchain", "dasm")
    assert keyon.run_beside("make").stderr == ""
    recording = vcs.run_in_mame(keyon, "bwoop.a26", 2, presses=[(10, "Button 1"), (50, "Right")])
    assert set(recording.frame_lines) == {262}
    assert max(write.cycle for write in recording.writes) < 3 * vcs.LINE
    for channel, name, pressed in ((0, "burst", 10), (1, "bwoop", 50)):
        states = vcs.heard(recording.writes, channel, 110)
        start = next(frame for frame, state in enumerate(states) if state != vcs.SILENCE)
        assert pressed < start <= pressed + 3
        assert states[start:start + 40] == vcs.heard(vcs.preview_writes(keyon, "--sound", name),
                                                     0, 40)


def add_to_the_example(keyon, sounds, **settings):
    """Its two effects stay, and `extra` starts at power-on."""
    keyon.run("init", "--toolchain", "dasm")
    effects = dict(burst=vcs.rows(vcs.random_frames(20, seed=3)),
                   bwoop=vcs.rows(vcs.random_frames(20, seed=4)))
    text = vcs.project(effects | sounds, **settings)
    keyon.write("keyon.yaml", text.replace('"name": "game"', '"name": "bwoop"'))
    start = " lda #SND_EXTRA\n ifconst keyon_music\n sta keyon_music\n else\n sta keyon_sound\n" \
            " endif\n ifconst SND2_EXTRA\n lda #SND2_EXTRA\n" \
            " sta keyon_sound+KEYON_TRACKS-1\n endif\nframe "
    game = keyon / "game.asm"
    game.write_text(game.read_text().replace("\nframe ", "\n" + start))
    return game


SLOW_ROUTINE = "keyon_routine ldy #100\nslow dey\n bne slow\n rts\n"


@pytest.mark.parametrize("from_manual", [False, True], ids=["example", "manual"])
@pytest.mark.parametrize("sounds, settings", [
    (dict(extra=vcs.rows(vcs.random_frames(50, seed=5))), dict(region="pal")),
    (dict(extra=dict(notes=DUET)), dict(ram=0xF0)),
    (dict(extra=dict(notes=DUET), long=vcs.rows(vcs.random_frames(440, seed=1))),
     dict(region="pal")),
    (dict(extra=vcs.rows(vcs.random_frames(480, seed=1), loop=True)), dict(short_messages=True)),
    (dict(extra=dict(routine="game")), {}),
    (dict(extra=vcs.long_tune(300)), dict(ram=0xE8)),
], ids=["small", "tune", "largest", "four-pages", "slow-routine", "music-player"])
def test_the_documented_frame_is_steady_with_any_build(keyon, sounds, settings, from_manual):
    game = add_to_the_example(keyon, sounds, **settings)
    source = game.read_text().replace("\nlines ", "\n" + SLOW_ROUTINE + "lines ")
    if from_manual:
        manual = (ROOT / "docs/vcs.md").read_text().split("### The frame")[1].split("```\n")[1]
        work = source[source.index("        lda INPT4"):source.index("        lda #0\nblank")]
        frame = re.sub(" +; the game's own work.*\n", lambda _: work, manual)
        source = re.sub(r"(?s)\nframe .*?sta VBLANK\n", lambda _: "\nframe\n" + frame, source)
    game.write_text(source)
    keyon.run_beside("make")
    region = settings.get("region", "ntsc")
    recording = vcs.run_in_mame(keyon, "bwoop.a26", 2, region, [(10, "Right"), (70, "Button 1")])
    assert len(recording.writes) > 40
    assert set(recording.frame_lines) == {vcs.REGIONS[region].lines}
    assert set(recording.vsync_cycles) == {3 * vcs.LINE}


def test_the_preview_has_mames_pitch_in_every_tonal_mode(keyon):
    modes = [(1, 2), (4, 20), (6, 1), (7, 0), (12, 9), (14, 0), (15, 0), (2, 0)]
    frames = [(audc, audf, 15) for audc, audf in modes for _ in range(20)]
    keyon.write("keyon.yaml", vcs.project(dict(modes=vcs.rows(frames))))
    keyon.write("scene.yaml", vcs.scene([(0, dict(play="modes"))], len(frames)))
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
    vcs.run_in_mame(keyon, "test.a26", 3, options=["-samplerate", 44100, "-wavwrite", "mame.wav"])
    recorded = audio.read_wav(keyon / "mame.wav")[:, 0]
    previewed = keyon.render("--scene", "scene.yaml")[:, 0]
    for i in range(len(modes)):
        ours, theirs = (audio.peak_hertz(audio.between(signal, i / 3 + 0.05, i / 3 + 0.3))
                        for signal in (previewed, recorded))
        assert abs(audio.cents(ours, theirs)) < 2, modes[i]
