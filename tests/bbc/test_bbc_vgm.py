"""VGM music, against a reading of the file that shares nothing with Keyon's."""
import gzip
import random
import struct

import pytest
from support.beeb import Beeb, Write, from_first_sound, heard, states
from support.vgm import BBC_CLOCK, SEGA_CLOCK, level, make_vgm, tone

WILD = ["ne7-magic-beans.bbc.vgm", "slimeball-fluid-dynamics.bbc.vgm"]


def read_vgm(data):
    """The writes of a 50 Hz file, stamped with their ticks, and its length in ticks."""
    writes, samples, at = [], 0, 0x34 + struct.unpack_from("<I", data, 0x34)[0]
    while data[at] != 0x66:
        if data[at] == 0x50:
            writes.append(Write(None, samples // 441, data[at + 1], None))
        samples += {0x50: 0, 0x61: data[at + 1] + 256 * data[at + 2 - len(data)],
                    0x63: 882}[data[at]]
        at += {0x50: 2, 0x61: 3, 0x63: 1}[data[at]]
    return writes, samples // 441


def use(bbc, data, sounds=None, **keys):
    (bbc.keyon / "music.vgm").write_bytes(data)
    bbc.define({"music": {"file": "music.vgm", **keys}, **(sounds or {})})


def before(changes, end):
    return {tick: state for tick, state in changes.items() if tick < end}


@pytest.mark.parametrize("name", WILD)
def test_a_real_file_keeps_every_register_state(bbc, shared_audio, name):
    data = (shared_audio / "wild" / name).read_bytes()
    use(bbc, gzip.compress(data))
    writes, ticks = read_vgm(data)
    played = bbc.preview(ticks / 100 + 0.1, (0, "play: music"))
    start = next(tick for tick, state in states(writes).items() if any(state.loudness))
    expected = before(from_first_sound(states(writes)), ticks - start)
    assert len(expected) > 3000
    assert before(from_first_sound(played), ticks - start) == expected
    assert played[max(played)].loudness == (0, 0, 0, 0)

    with Beeb(disc=bbc.disc("--scene", "scene.yaml")) as beeb:
        beeb.wait(1.7 + start / 100)
        assert before(from_first_sound(states(beeb.writes())), 150) == before(expected, 150)


def test_a_master_system_file_keeps_its_pitch_its_tempo_and_every_frame(bbc):
    frames = [tone(3, 200 + frame) + level(3, 15) for frame in range(120)]
    use(bbc, make_vgm(frames, SEGA_CLOCK))
    *steps, end = heard(bbc.preview(2.5, (0, "play: music")), 3)
    assert len(steps) == 120 and end[0] - steps[0][0] in (199, 200)
    for frame, (tick, divider, _) in enumerate(steps):
        assert abs(tick - 1 - frame * 100 / 60) <= 1
        assert divider == round((200 + frame) * BBC_CLOCK / SEGA_CLOCK)


def test_a_master_system_bass_is_retuned_for_the_shorter_noise_register(bbc):
    use(bbc, make_vgm([tone(1, 100) + [0xE3] + level(0, 15), []], SEGA_CLOCK))
    divider = bbc.preview(0.1, (0, "play: music"))[1].pitch[1]
    assert BBC_CLOCK / divider / 15 == pytest.approx(SEGA_CLOCK / 100 / 16, rel=0.005)


@pytest.mark.parametrize("frame, warning", [
    (tone(3, 1000) + level(3, 15), "where it plays an octave up"),
    (tone(1, 100) + [0xE3] + level(0, 15) + level(1, 15), "the noise is a semitone sharp")])
def test_what_cannot_be_retuned_is_reported(bbc, frame, warning):
    use(bbc, make_vgm([frame], SEGA_CLOCK))
    assert warning in bbc.keyon.run("build").stderr


@pytest.mark.parametrize("keys, dividers", [
    ({}, [100, 101, 102, 101, 102, 101]), ({"loop": False}, [100, 101, 102])])
def test_music_returns_to_its_loop_point(bbc, keys, dividers):
    use(bbc, make_vgm([tone(2, 100) + level(2, 15), tone(2, 101), tone(2, 102)], loop=1), **keys)
    played = heard(bbc.preview(0.125, (0, "play: music")), 2)
    assert [divider for _, divider, loudness in played if loudness] == dividers


def test_an_effect_that_borrows_the_noises_clock_silences_the_noise_and_gives_both_back(bbc):
    drum = tone(1, 300) + [0xE7] + level(0, 12) + tone(3, 200) + level(3, 9)
    use(bbc, make_vgm([drum] + [[]] * 50), {"ping": {"basic": "SOUND &11,-15,148,2"}})
    changes = bbc.preview(0.5, (0, "play: music"), (100, "play: ping"))
    assert changes[11].loudness == (0, 15, 0, 9) and changes[11].pitch[1] == 118
    assert changes[max(changes)][:2] == changes[1][:2] and max(changes) <= 23


def test_music_of_a_higher_priority_refuses_an_effect_until_it_is_stopped(bbc):
    use(bbc, make_vgm([tone(3, 200) + level(3, 9)] + [[]] * 50),
        {"ping": {"basic": "SOUND &11,-15,148,2"}}, priority=1)
    changes = bbc.preview(0.5, (0, "play: music"), (100, "play: ping"), (200, "stop: music"),
                          (300, "play: ping"))
    assert heard(changes, 1)[0][0] == 31 and heard(changes, 3)[-1][::2] == (20, 0)


@pytest.mark.parametrize("data, message", [
    (b"RIFF" + bytes(100), "is not a VGM or VGZ file"),
    (make_vgm([[0x9F]])[:-1], "is cut short or damaged at byte 67"),
    (make_vgm([[0x9F]], clock=0), "has no SN76489"),
    (gzip.compress(make_vgm([[0x9F]] * 99))[:-12], "is unreadable, damaged or over 16 MiB")],
    ids=["wav", "short", "chip", "vgz"])
def test_a_bad_file_is_a_positioned_error(bbc, data, message):
    use(bbc, data)
    errors = bbc.keyon.errors("build")
    assert errors.startswith("keyon.yaml:10:12: error: ") and message in errors


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_mix_of_calls_the_music_has_every_channel_back(bbc, seed):
    chord = [byte for channel in (1, 2, 3) for byte in tone(channel, 200 * channel)] + [0xE7]
    chord += [byte for channel in range(4) for byte in level(channel, 9 + channel)]
    envelope = "ENVELOPE 1,1,3,-2,0,4,4,0,126,-30,0,0,126,0:"  # falls silent, but never ends
    sounds = {
        "two-part": {"basic": envelope + "SOUND &11,0,100,3:SOUND &10,1,7,3"},
        "queue": {"basic": "SOUND 2,-9,50,1:" * 8, "priority": 1},
        "chord": {"basic": envelope + "SOUND &111,1,50,2:SOUND &113,1,90,2", "priority": 2},
        "synth": {"synth": {"wave": "square", "pitch": [300, 7000], "length": "100ms"}},
        "sweep": {"basic": "SOUND &13,-9,100,1", "sweep": {"to": 90}},
        "tune": {"notes": "tempo=400 C4+E4 G4"},
    }
    use(bbc, make_vgm([chord, []], loop=0), sounds)
    chance = random.Random(seed)
    calls = [f"{verb}: {name}" for name in [*sounds, "music"] for verb in ("play", "play", "stop")]
    calls += ["pause: all", "resume: all", "resume: all", "volume: down"]
    events = [(0, f"play: {name}") for name in [*sounds, "music"]]
    events += [(time, chance.choice(calls)) for time in range(10, 3000, 10)]
    changes = bbc.preview(6, *events, (3000, "resume: all"), (3000, "volume: 15"),
                          (3000, "stop: chord"), (3000, "play: music"))
    assert changes[max(changes)][:2] == ((7, 200, 400, 600), (9, 10, 11, 12))
