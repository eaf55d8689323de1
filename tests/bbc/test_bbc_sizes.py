"""A project pays only for what it uses, and the smaller drivers sound like the largest."""
import random

import pytest
from support import vgm
from support.beeb import MASTER, MODEL_B, Beeb, Driver, from_first_sound, heard, states

BEEP = {"basic": "SOUND 1,-15,53,5"}
# It is never played, but needs the channels, their envelopes and the table of pitches.
SLIDE = {"basic": "ENVELOPE 1,1,1,0,0,9,0,0,126,-4,0,-4,126,0:SOUND 2,1,53,5"}


def write_vgm(bbc, name, seed, loop=None):
    chance = random.Random(seed)
    frames = [[byte for channel in chance.sample(range(4), 2)
               for byte in (vgm.tone(channel, chance.randrange(20, 1000)) if channel
                            else [0xE0 | chance.randrange(8)])
               + vgm.level(channel, chance.randrange(16))] for _ in range(30)]
    (bbc.keyon / name).write_bytes(vgm.make_vgm(frames, loop=loop))
    return {"file": name}


def audible(changes):
    return [[(tick, level and pitch, level) for tick, pitch, level in heard(changes, channel)]
            for channel in range(4)]


def every_call(names, seed):
    chance, time = random.Random(seed), 0
    events = [(0, f"play: {name}") for name in names * 4]  # more than a queue holds
    for _ in range(60):
        name, time = chance.choice(names), time + chance.choice([0, 10, 30, 150])
        events += [(time, call) for call in chance.choice([
            [f"play: {name}"], [f"play: {name}, after: 60ms"], [f"stop: {name}"],
            *[[f"play: {name}, pitch: {chance.randrange(256)}"]] * 4, ["pause: all"],
            *[["resume: all"]] * 3, ["stop-all: true"], ["volume: down"], ["volume: 13"]])]
    return events


@pytest.mark.parametrize("update", ["timer", "vsync", "polled", "manual"])
def test_one_plain_sound_and_vgm_alone_are_small(bbc, update):
    for channel in (0, 1, 2, 3, 0x13):
        report = bbc.build({"a": {"basic": f"SOUND {channel},-15,53,5"}}, update=update)
        assert report["memory"]["used"] <= 700
    report = bbc.build({"a": write_vgm(bbc, "a.vgm", 1)}, update=update)
    assert report["memory"]["used"] - report["sounds"]["a"]["bytes"] - 2048 <= 1100


def test_each_part_costs_only_where_it_is_used(bbc):
    level = {"basic": SLIDE["basic"].replace("1,1,1,0", "1,1,0,0")}
    sizes = [bbc.build({"a": BEEP, "b": other}, **settings)["memory"]["used"]
             for other, settings in [
                 (BEEP, {}), ({"basic": "SOUND 2,-15,53,5"}, {}), (level, {}), (SLIDE, {}),
                 (SLIDE, {"controls": "volume"}), (SLIDE, {"controls": ["volume", "bus-volume"]}),
                 (SLIDE, {"controls": ["volume", "bus-volume", "fade"]})]]
    assert all(larger > smaller + 30 for smaller, larger in zip(sizes, sizes[1:]))


@pytest.mark.parametrize("channels, update", [
    ((0, 0x10), "timer"), ((1, 1), "polled"), ((0x12, 0x12), "vsync"), ((3, 0x13), "manual"),
    ((1, 2), "timer"), ("vgm", "timer"), ("vgm", "polled")])
def test_a_small_driver_answers_every_call_as_the_largest_does(bbc, channels, update):
    if channels == "vgm":
        sounds = {"a": write_vgm(bbc, "a.vgm", 1) | {"priority": 1},
                  "b": write_vgm(bbc, "b.vgm", 2, loop=4) | {"delay": "40ms"}}
    else:
        sounds = {"a": {"basic": f"SOUND {channels[0]},-15,53,1"},
                  "b": {"basic": f"SOUND {channels[1]},-7,201,2"}}
    played = []
    for others in {}, {"slide": SLIDE}:
        bbc.define(sounds | others, update=update)
        played.append(audible(bbc.preview(4, *every_call(["a", "b"], len(update)))))
    assert played[0] == played[1] and sum(map(len, played[0])) > 10


@pytest.mark.parametrize("others", [{}, {"b": {"basic": "SOUND 1,-15,53,5"}}])
def test_every_pitch_is_the_same_without_the_table(bbc, others):
    events = [(10 * pitch, f"play: a, pitch: {pitch}") for pitch in range(256)]
    played = []
    for more in {}, {"slide": SLIDE}:
        bbc.define({"a": {"basic": "SOUND &13,-15,0,1"}} | others | more)
        played.append(heard(bbc.preview(2.6, *events), 3))
    assert played[0] == played[1] and len(played[0]) == 230  # the highest share dividers


@pytest.mark.parametrize("model, is_vgm", [(MODEL_B, False), (MASTER, False), (MODEL_B, True)])
def test_the_smallest_drivers_play_and_leave_in_jsbeeb(bbc, model, is_vgm):
    bbc.build({"a": write_vgm(bbc, "a.vgm", 1) if is_vgm else BEEP})
    expected = bbc.preview(1, (0, "play: a"))
    with Beeb(model) as beeb:
        before, driver = beeb.word(0x220), Driver(beeb, bbc.output, "game")
        driver("install")
        beeb.wait(0.05)
        beeb.writes()
        assert all(driver(entry, number)["carry"] for number in (0, 2, 255)
                   for entry in ("play", "play_pitch", "play_after"))
        assert not driver("play", "a")["carry"] and driver("playing", "a")["a"]
        beeb.wait(0.8)
        writes = beeb.writes()
        assert not driver("playing", "a")["a"]
        assert not driver("uninstall")["carry"] and beeb.word(0x220) == before
    assert audible(from_first_sound(states(writes))) == audible(from_first_sound(expected))
    assert min(write.strobe for write in writes) >= 18
