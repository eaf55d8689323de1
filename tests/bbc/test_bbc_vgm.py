"""VGM music, against a reading of the file that shares nothing with Keyon's."""
import gzip
import random
import struct

import pytest
from support.beeb import Beeb, Write, from_first_sound, heard, states
from support.vgm import BBC_CLOCK, SEGA_CLOCK, level, make_vgm, stereo, tone, wait

WILD = ["ne7-magic-beans.bbc.vgm", "slimeball-fluid-dynamics.bbc.vgm"]
CHORD = [byte for channel in (1, 2, 3) for byte in tone(channel, 200) + level(channel, 9)]
NOTE = tone(2, 100) + level(2, 15)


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


def sounding(bbc):
    changes = bbc.preview(0.1, (0, "play: music"))
    return [state for state in changes.values() if any(state.loudness)]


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


@pytest.mark.parametrize("noise, sega_divider", [(0xE0, 16), (0xE1, 32), (0xE2, 64), (0xE3, 300)])
def test_periodic_noise_is_tuned_by_a_tone_whose_note_moves_aside(bbc, noise, sega_divider):
    frames = [tone(1, 300) + level(1, 9) + [noise] + level(0, 15), level(0, 0), []]
    use(bbc, make_vgm(frames, SEGA_CLOCK))
    both, alone = sounding(bbc)
    assert both.pitch[0] == 3 and both.loudness == (15, 0, 0, 9)
    wanted = SEGA_CLOCK / sega_divider / 16
    assert BBC_CLOCK / both.pitch[1] / 15 == pytest.approx(wanted, rel=0.005)
    assert both.pitch[3] == alone.pitch[1] == 335 and alone.loudness == (0, 9, 0, 0)
    assert bbc.keyon.run("build").stderr == ""


def test_the_game_gears_stereo_mutes_a_channel_or_halves_its_power(bbc):
    use(bbc, make_vgm([CHORD + [stereo(0x46)], [stereo(0xFF)]], SEGA_CLOCK))
    panned, centred = sounding(bbc)
    assert (panned.loudness, centred.loudness) == ((0, 9, 7, 0), (0, 9, 9, 9))


@pytest.mark.parametrize("keys, is_endless", [({}, False), ({"loop": True}, True)])
def test_a_loop_of_no_length_is_none(bbc, keys, is_endless):
    """As DefleMask marks every effect."""
    data = bytearray(make_vgm([NOTE, []], loop=0))
    struct.pack_into("<I", data, 0x18, 2 * 882)
    use(bbc, bytes(data), **keys)
    assert bbc.keyon.build()["bbc"]["sounds"]["music"]["endless"] == is_endless


@pytest.mark.parametrize("frame, dividers", [
    ([wait(300), *NOTE, wait(150), *level(2, 0)], [100]),
    ([*NOTE, wait(660), tone(2, 207)[0], wait(5), tone(2, 207)[1]], [100, 207]),
    ([*NOTE, *tone(2, 0)], [1])], ids=["click", "split-divider", "zero"])
def test_what_is_heard_of_writes_between_frames(bbc, frame, dividers):
    use(bbc, make_vgm([frame]))
    played = heard(bbc.preview(0.1, (0, "play: music")), 2)
    assert [divider for _, divider, loudness in played if loudness] == dividers


def test_one_held_note_keeps_its_60_hz_length(bbc):
    use(bbc, make_vgm([NOTE, [], [], []], SEGA_CLOCK))
    seconds = bbc.keyon.build()["bbc"]["sounds"]["music"]["seconds"]
    assert seconds == pytest.approx(4 / 60, abs=0.004)


def with_tags_for_an_end(data):
    offset = struct.pack("<I", len(data) - 1 - 0x14)
    return data[:0x14] + offset + data[0x18:-1] + b"Gd3 " + bytes(8)


@pytest.mark.parametrize("data, warning", [
    (make_vgm([NOTE])[:-1], ""), (with_tags_for_an_end(make_vgm([NOTE])), ""),
    (make_vgm([[b"\0", *NOTE]]), "has an unknown command at byte 64"),
    (make_vgm([NOTE, [0x9F]])[:-3], "is cut short at byte 72"),
    (make_vgm([[b"\x40\0", *NOTE]]), "other chips"),
    (make_vgm([tone(2, 89) + level(2, 15)], clock=0), "")],
    ids=["no-end", "tags", "unknown", "cut", "old-command", "no-clock"])
def test_what_other_players_accept_plays(bbc, data, warning):
    use(bbc, data)
    said = bbc.keyon.run("build").stderr
    assert warning in said and bool(warning) == bool(said)
    assert heard(bbc.preview(0.1, (0, "play: music")), 2)[0][1:] in [(100, 15), (99, 15)]


@pytest.mark.parametrize("frame, warning", [
    (tone(3, 1000) + level(3, 15), "where it plays an octave up"),
    (CHORD + [0xE3] + level(0, 15), "up to 1.1 semitones out"),
    (CHORD + [0xE0] + level(0, 15), "up to 3.0 semitones out")])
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
    (make_vgm([[0x9F]])[:64], "has no SN76489"),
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
