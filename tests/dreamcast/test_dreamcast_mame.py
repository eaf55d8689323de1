"""The real SH-4 and ARM programs in MAME. Each fixture is one run, which several tests examine."""
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from support import audio, dreamcast
from support.dreamcast_scenes import (LEVEL, LIKE_MAME, PITCH, SIXTEEN, SPLIT, TICK, find, key_ons,
                                      level_ratio, music, pitch_ratio, preview, signal_to_noise,
                                      tone_sounds, tones_in, write_project, write_scene, writes_to)
from support.tool import BUILD, ROOT, Workspace

LEFT, RIGHT = 0, 1
FORMATS = ["pcm16", "pcm8", "adpcm"]
# What is left of a signal at -12 dB when its last bit may differ.
SAME_DB = 70


def record(directory, seconds, sounds, settings, events):
    keyon = Workspace(directory)
    write_project(keyon, sounds, settings)
    scene = write_scene(keyon, seconds, *events)
    recording = dreamcast.boot(keyon, *scene, seconds=int(seconds + 1.5), watches_ram=True)
    starts = key_ons(recording.trace())
    return SimpleNamespace(keyon=keyon, recording=recording, starts=starts,
                           heard=recording.mixer[starts[0][0]:])


@pytest.fixture(scope="module")
def one_shots(tmp_path_factory):
    """A 10 s effect on the left, and the other sounds one after another on the right."""
    sounds = {name: {"signal": music(0.4, seed), "format": name, "pan": "right"}
              for seed, name in enumerate(FORMATS, 2)}
    right = {"pan": "right"}
    sounds |= {
        "long": {"signal": music(10), "pan": "left"},
        "slow": right | {"signal": music(0.4, 5), "format": "pcm16", "rate": 22050},
        "shaped": right | {"signal": music(0.2, 6), "loop": True, "rate": 32000, "envelope": {
            "attack": "30ms", "decay": "100ms", "sustain": "-9dB", "release": "100ms"}},
        "counted": right | {"signal": music(0.1, 7), "format": "pcm8", "loop-count": 3},
        "speech": right | {"signal": music(1, 8), "format": "pcm16"},
        "bed": right | {"signal": music(1.6, 9), "loop": True},
    }
    return record(tmp_path_factory.mktemp("one-shots"), 10.2, sounds, {}, [
        (0, "play: long"), (0, "play: pcm16"), (0.5, "play: pcm8"), (1, "play: adpcm"),
        (1.5, "play: slow"), (2, "play: shaped"), (2.3, "stop: shaped"), (2.5, "play: counted"),
        (3, "play: speech"), (3.3, "pause: speech"), (3.5, "resume: speech"),
        (4.5, "play: bed"), (5.2, "pause: bed"), (5.5, "resume: bed")])


def test_the_model_matches_mame_sample_for_sample(one_shots):
    recording = one_shots.recording
    assert audio.rms(recording.mixer) > 1000
    assert np.array_equal(dreamcast.replay(one_shots.keyon.directory, recording), recording.mixer)


def alone(run, name, seconds, side=RIGHT):
    heard, _ = preview(run.keyon, "--sound", name, "--length", f"{seconds + 0.01}s", **LIKE_MAME)
    return heard[:round(seconds * audio.RATE), side]


def assert_holds(heard, expected):
    place = find(expected, heard)
    assert signal_to_noise(heard[place:place + len(expected)], expected) > SAME_DB
    return place


@pytest.mark.parametrize("name, seconds", [("pcm16", 0.399), ("pcm8", 0.399), ("adpcm", 0.399),
                                           ("slow", 0.399), ("counted", 0.3)])
def test_each_format_plays_as_in_the_preview(one_shots, name, seconds):
    assert_holds(one_shots.heard[:3 * audio.RATE, RIGHT], alone(one_shots, name, seconds))


def test_a_ten_second_effect_plays_whole(one_shots):
    assert_holds(one_shots.heard[:, LEFT], alone(one_shots, "long", 10, LEFT))


def after_resume(run, name, nth_key_on, seconds):
    """By how many samples the sound was moved, having checked that it goes on cleanly."""
    (started, _), (resumed, channel) = run.starts[nth_key_on:nth_key_on + 2]
    paused = next(sample for sample, at, value in writes_to(run.recording.trace(), 0)
                  if sample > started and at == channel and value < 0x4000)
    heard = run.recording.mixer[resumed + 1000:, RIGHT][:round(seconds * audio.RATE)]
    unbroken = alone(run, name, seconds + 1)
    place = find(heard[:4000], unbroken[:audio.RATE])
    assert signal_to_noise(heard, unbroken[place:place + len(heard)]) > SAME_DB
    return place - 1000 - (paused - started)


def test_pcm_continues_in_place(one_shots):
    # The place is the one that the tick read, a few samples before it came to the pause.
    assert -TICK / 4 < after_resume(one_shots, "speech", 7, 0.6) <= 0


def test_adpcm_is_clean_after_continuing_and_through_a_long_loops_wraps(one_shots):
    assert abs(after_resume(one_shots, "bed", 9, 4.5)) < 0.05 * audio.RATE


def test_ticks_come_every_4_milliseconds_and_none_is_missed(one_shots):
    seconds, _ = one_shots.recording.tick_costs()
    assert np.mean(np.diff(seconds[100:])) == pytest.approx(0.004, rel=5e-5)
    assert one_shots.recording.missed_ticks(one_shots.starts[0][0] / audio.RATE - 0.004) == 0
    counters = one_shots.recording.counters()
    assert counters["failed_calls"] == counters["hardware_timeouts"] == 0


def test_every_interrupt_is_acknowledged_and_then_released(one_shots):
    events = one_shots.recording.events
    steps = {("fiq", 0): "acknowledge", ("register", 0x2D04): "release", ("arm", 0x20): "count"}
    order = [steps[key] for key in zip(events["kind"], events["address"]) if key in steps]
    after_start_up = order[order.index("count") + 1:]
    count = after_start_up.count("count")
    assert count > 2500
    assert after_start_up[:6 * count] == ["acknowledge", *["release"] * 4, "count"] * count


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    sounds = tone_sounds([9] * 5 + [3] + [9] * 5 + [4] + [9] * 4 + [2, 6, 6, 5])
    return record(tmp_path_factory.mktemp("crowd"), 2.5, sounds, SPLIT, [
        *SIXTEEN, (0.1, "play: s16"), (0.15, "play: s17"), (0.2, "play: pair"),
        (0.25, "play: s18"), (0.3, "play: s19"), (0.35, "stop: s17"),
        (0.6, "fade: s0, volume: -24dB, speed: 0.25, over: 802ms"),
        (1.5, "fade: s0, volume: 0dB, speed: 1, over: 802ms")])


def test_a_seventeenth_sound_takes_the_lowest_priority_or_is_refused(crowd):
    # The pair could have had one channel but not two, and must leave no key behind.
    assert [channel for _, channel in crowd.starts] == [*range(48, 64), 48 + 5, 48 + 11]
    # Stopping the thief shows that it was recorded in the slot that it took.
    assert tones_in(audio.between(crowd.heard, 0, 0.55)) == {*range(16), 18} - {5, 11}
    counters = crowd.recording.counters()
    assert (counters["steals"], counters["refusals"]) == (2, 3)


@pytest.mark.parametrize("register, ratio, down, up", [
    (LEVEL, level_ratio, 64 << 8 | 0x24, 0x24), (PITCH, pitch_ratio, 14 << 11, 0)])
def test_a_fade_ends_on_its_target_within_a_tick_of_its_time(crowd, register, ratio, down, up):
    zero, writes = crowd.starts[0][0], writes_to(crowd.recording.trace(), register)
    for start, target in ((0.55, down), (1.45, up)):
        steps = [(sample, value) for sample, at, value in writes
                 if at == 48 and start < (sample - zero) / audio.RATE < start + 0.9]
        assert len(steps) > 200 and steps[-1][1] == target
        assert abs(steps[-1][0] - steps[0][0] - 0.802 * audio.RATE) <= TICK
        assert np.abs(np.diff([ratio(value) for _, value in steps])).max() < 0.05


def test_a_long_sound_outlasts_ticks_that_are_longer_than_its_ring(keyon):
    write_project(keyon, {
        "long": {"signal": music(1.6), "format": "pcm16", "pan": "left", "bus": "music"},
        "short": {"signal": music(1, 2) / 50, "pan": "right"}})
    fade = "fade: short, volume: -3dB, pan: right, pitch: 3ct, over: 100ms"
    scene = write_scene(keyon, 1.5, (0, "play: long"), *[(0.2, "play: short")] * 32,
                        *[(0.4, fade)] * 40, (0.6, "pause: sfx"), (0.8, "resume: sfx"),
                        (1, "stop: sfx"))
    recording = dreamcast.boot(keyon, *scene, seconds=2)
    ring_cycles = 1024 * dreamcast.CYCLES_PER_SECOND / audio.RATE
    assert np.sum(recording.tick_costs()[1] > ring_cycles) >= 3
    assert_holds(recording.mixer[:, LEFT],
                 keyon.render("--sound", "long", "--length", "1.4s", **LIKE_MAME)[:, LEFT])


def test_a_game_feeds_a_stream_shuts_the_driver_down_and_starts_it_again(keyon):
    write_project(keyon, tone_sounds([0, 0]), {"streams": {"count": 1}}, name="castaway")
    keyon.run("build", "-o", "out")
    built, console = BUILD / "dreamcast", ROOT / "runtime/dreamcast/console"
    subprocess.run(["sh4-linux-gnu-gcc", f"@{ROOT}/soundtest/dreamcast/compiler.flags", "-O0",
                    *(f"-I{ROOT / name}" for name in ("include", "runtime", ".")),
                    "-Iout/dreamcast", dreamcast.HERE / "restarting_game.c",
                    ROOT / "examples/castaway/bank.S", *console.glob("keyon_*.c"),
                    "out/dreamcast/keyon_arm.c", built / "libsoundtest.a", "-lgcc",
                    "-T", ROOT / "soundtest/dreamcast/program.ld", "-o", "game.elf"],
                   cwd=keyon.directory, check=True)
    subprocess.run(["sh4-linux-gnu-objcopy", "-O", "binary", "game.elf", "game.bin"],
                   cwd=keyon.directory, check=True)
    heard = dreamcast.run(keyon.directory, (keyon / "game.bin").read_bytes(), seconds=2).mixer
    sounding = np.flatnonzero(heard.any(axis=1))
    (gap,) = np.flatnonzero(np.diff(sounding) > 0.2 * audio.RATE)
    assert tones_in(heard[:sounding[gap] - 500]) == {0, 7}
    assert tones_in(heard) == {1}


def test_the_menu_draws_and_answers_the_pad(keyon):
    write_project(keyon, tone_sounds([0, 0]))
    recording = dreamcast.boot(keyon, seconds=1, presses=[(0.4, "down"), (0.6, "a")])
    assert tones_in(recording.mixer) == {1}
    assert len(np.unique(recording.picture)) >= 4


def test_the_elf_holds_the_same_program(keyon):
    write_project(keyon, tone_sounds([0]))
    for name in ("test.elf", "test.bin"):
        keyon.run("soundtest", "-o", name)
    subprocess.run(["sh4-linux-gnu-objcopy", "-O", "binary", "test.elf", "copy.bin"],
                   cwd=keyon.directory, check=True)
    assert (keyon / "copy.bin").read_bytes() == (keyon / "test.bin").read_bytes()
    header = subprocess.check_output(["sh4-linux-gnu-readelf", "-hl", keyon / "test.elf"],
                                     text=True)
    assert header.count("0x8c010000") == 3


@pytest.mark.parametrize("mode", ["resident", "stream"])
def test_a_sound_starts_after_its_delay_at_the_volume_of_its_bus(tmp_path, mode):
    tone = {"signal": audio.sine(1000, 0.4), "format": "pcm16"}
    keyon = Workspace(tmp_path)
    write_project(keyon, {"now": tone | {"pan": "left"}, "late": tone | {
        "pan": "right", "bus": "speech", "mode": mode, "delay": "600ms"}},
        buses={"speech": {"volume": "-12dB"}})
    scene = write_scene(keyon, 1.2, (0, "play: now"), (0, "play: late"))
    heard = dreamcast.boot(keyon, *scene, seconds=2).mixer
    now, late = (np.flatnonzero(abs(side) > 100)[0] for side in heard.T)
    assert (late - now) / audio.RATE == pytest.approx(0.6, abs=0.005)
    levels = [audio.rms(side[at + 2000:at + 12000]) for side, at in zip(heard.T, (now, late))]
    assert audio.decibels(levels[1] / levels[0]) == pytest.approx(-12, abs=0.5)
