"""What a game can change while the 2600's sounds play."""
import pytest

from support import vcs

ALL = ["volume", "pitch", "pause", "mute", "fade"]
# Each value is held, so that controls must also act during a sustain.
ENGINE = [(7, 20, 9)] * 12 + [(3, 2, 4)] * 12
MELODY = [(4 + 8 * (i // 40 % 2), 5 + i // 5, 15 - i % 5) for i in range(100)]
EFFECTS = dict(engine=vcs.rows(ENGINE, channel=0, loop=True))
TUNES = dict(tune=vcs.rows(MELODY, bus="music"))


def build(keyon, sounds, controls, **settings):
    keyon.write("keyon.yaml", vcs.project(sounds, controls=controls, **settings))
    return keyon.build()["vcs"]


def changed(frames, pitch=0, volume=15):
    return vcs.audible([(c, min(31, max(0, f - pitch)), max(0, v - 15 + volume))
                        for c, f, v in frames])


@pytest.fixture(params=["effect", "effect-by-priority", "tune", "tune-beside-effects"])
def played(request, keyon):
    """Builds with some controls, and gives the name and frames of a sound on channel 0."""
    def with_controls(*controls):
        sounds = {"tune": TUNES, "tune-beside-effects": TUNES | EFFECTS}.get(request.param, EFFECTS)
        build(keyon, sounds, controls, auto_channel=request.param == "effect-by-priority")
        return ("tune", MELODY) if "tune" in sounds else ("engine", ENGINE * 4)
    return with_controls


def test_pitch_and_volume_act_from_the_call_are_steered_and_end_with_the_play(keyon, played):
    name, frames = played("pitch", "volume")
    events = [(0, dict(play=name, pitch=6, volume=10)), (15, dict(set=name, pitch=-20)),
              (30, dict(set=name, volume=14)), (40, dict(play=name))]
    assert vcs.play_audibly(keyon, events, 60)[0] == (
        changed(frames[:15], 6, 10) + changed(frames[15:30], -20, 10) +
        changed(frames[30:40], -20, 14) + frames[:20])


def test_a_pause_holds_the_place(keyon, played):
    name, frames = played("pause")
    events = [(0, dict(play=name)), (7, dict(pause="all")), (17, dict(resume="all"))]
    assert vcs.play_audibly(keyon, events, 40)[0] == frames[:7] + [None] * 10 + frames[7:30]


def test_a_muted_sound_keeps_time(keyon, played):
    name, frames = played("mute")
    events = [(0, dict(play=name)), (7, dict(mute="all")), (17, dict(unmute="all"))]
    assert vcs.play_audibly(keyon, events, 40)[0] == frames[:7] + [None] * 10 + frames[17:40]


def test_music_and_effects_are_muted_and_paused_apart(keyon):
    build(keyon, TUNES | EFFECTS, ["mute", "pause"])
    events = [(0, dict(play="tune")), (0, dict(play="engine")), (5, dict(mute="sfx")),
              (15, dict(unmute="sfx")), (20, dict(pause="music")), (30, dict(stop="engine")),
              (35, dict(resume="music"))]
    assert vcs.play_audibly(keyon, events, 45)[0] == (
        ENGINE[:5] + MELODY[5:15] + (ENGINE * 2)[15:30] + [None] * 5 + MELODY[20:30])


def volumes(frames):
    return [frame[2] if frame else 0 for frame in frames]


def test_fades_go_by_steps_and_a_fade_out_leaves_the_next_tune_whole(keyon):
    build(keyon, dict(tune=vcs.rows([(4, 9, 15)] * 8, bus="music", loop=True)), ["fade"])
    events = [(0, dict(play="tune")), (0, dict(fade="music", volume=12, over="100ms")),
              (10, dict(fade="music", volume=15, over="50ms")),
              (20, {"fade-out": "music", "over": "530ms"}), (60, dict(play="tune"))]
    fall = [volume for volume in range(15, 0, -1) for _ in range(2)][1:]
    assert volumes(vcs.play_audibly(keyon, events, 65)[0]) == (
        [15, 14, 14, 13, 13] + [12] * 5 + [13, 14] + [15] * 8 + fall + [0] * 11 + [15] * 5)


def test_each_control_costs_only_if_it_is_listed(keyon):
    plain = build(keyon, TUNES | EFFECTS, [])
    everything = build(keyon, TUNES | EFFECTS, ALL)
    for control in ALL:
        one = build(keyon, TUNES | EFFECTS, [control])
        for group, figure in (("rom", "code"), ("ram", "bytes"), ("cycles", "worst")):
            assert plain[group][figure] < one[group][figure] < everything[group][figure], control


def test_the_largest_drivers_assemble_with_every_control_and_keep_their_bound(keyon):
    sounds = vcs.article_sounds(40) | dict(s0=vcs.rows(ENGINE, loop=True), tune=vcs.long_tune(300))
    report = build(keyon, sounds, ALL, short_messages=False, ram=0xD0)
    ids = [sound["id"] for name, sound in report["sounds"].items() if name != "tune"]
    assert max(vcs.measure_ticks(keyon, ids[::4], origin=0xF1B0)) <= report["cycles"]["worst"]


def test_the_cartridge_makes_the_same_changes_in_mame(keyon):
    build(keyon, TUNES | dict(engine=vcs.rows(ENGINE, loop=True)), ALL)
    events = [(0, dict(play="tune", volume=13)), (3, dict(play="engine", pitch=3, volume=12)),
              (9, dict(set="engine", pitch=-4)), (14, dict(pause="all")), (19, dict(resume="all")),
              (25, dict(mute="music")), (30, dict(unmute="all")),
              (35, {"fade-out": "music", "over": "500ms"})]
    assert vcs.play_in_mame(keyon, events, 80) == vcs.play_audibly(keyon, events, 80)


@pytest.mark.parametrize("event, control", [
    (dict(play="engine", pitch=1), "pitch"), (dict(play="engine", volume=3), "volume"),
    (dict(pause="all"), "pause"), (dict(mute="sfx"), "mute"), ({"fade-out": "music"}, "fade")])
def test_a_scene_names_the_control_that_it_lacks(keyon, event, control):
    build(keyon, EFFECTS, [])
    keyon.write("scene.yaml", vcs.scene([(0, event)], 5))
    errors = keyon.errors("render", "--scene", "scene.yaml", "-o", "out.wav")
    assert f"add '{control}' to 'controls'" in errors


@pytest.mark.parametrize("sounds, settings, message", [
    (EFFECTS, dict(controls="fade"), "'fade' is for tunes"),
    (TUNES, dict(controls="mute", music_player=False), "tunes need the music player")])
def test_controls_that_cannot_work_are_refused(keyon, sounds, settings, message):
    keyon.write("keyon.yaml", vcs.project(sounds, **settings))
    assert message in keyon.errors("build")


@pytest.mark.parametrize("has_player", [False, True])
@pytest.mark.parametrize("source", [
    vcs.rows([(4, 19, 8)] * 6), dict(data=[4, 19, 8, "SUSTAIN 4", "END"]),
    dict(synth=dict(pitch="G5", length="100ms")), dict(notes="tempo=150 gate=100% G5/16")],
    ids=["frames", "data", "synth", "notes"])
def test_pitch_loop_count_and_delay_act_on_every_source(keyon, source, has_player):
    def heard(**keys):
        sound = source | keys | (dict(bus="music") if has_player else {})
        build(keyon, dict(beep=sound), [], music_player=has_player)
        return vcs.play_audibly(keyon, [(0, dict(play="beep"))], 40)[0]
    once = [frame for frame in heard() if frame]
    assert {frame[1] for frame in once} == {19}
    thrice = [None] * 4 + [(c, 9, v) for c, _, v in once] * 3
    thrice += [None] * (40 - len(thrice))
    assert heard(pitch="1200ct", delay="4frames", **{"loop-count": 3}) == thrice
