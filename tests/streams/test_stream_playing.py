"""Streams from the disc, sample by sample, in the preview and in Mednafen."""
import numpy as np
import pytest

from support import adpcm, audio, mednafen, ps1, streams
from support.streams import FRAME, Mednafen, Preview

everywhere = pytest.mark.parametrize("player", [Preview, Mednafen])
BLOCKS = 3150  # two seconds
SMALLEST = "{buffer: 16KiB, main-ram: 16KiB}"
LOOP = "loop: {start: 28028samples}"  # neither end is at a sector's edge


def theme_of(keyon, channel=0):
    """Its blocks, and the first of its loop."""
    sound = keyon.build("-o", "built")["ps1"]["sounds"]["theme"]
    return streams.blocks_of(keyon, "theme", channel), sound["loop"]["start"] // 28


def looping(keyon, player, seconds, channel=0):
    return streams.heard_looping(*theme_of(keyon, channel), seconds * audio.RATE, player.rounding)


@everywhere
def test_a_stereo_loop_plays_through_level_loads_and_bad_sectors(keyon, player):
    streams.write_project(keyon, {"theme": (streams.noise(BLOCKS, 2), LOOP)},
                          "{count: 1, buffer: 128KiB}")
    streams.write_scene(keyon, 10, [
        (0, "play: theme"), (0.5, "drive-fault: drop"), (0.8, "drive-fault: repeat, count: 2"),
        (2.5, "drive-busy: 1.5s"), (4.5, "drive-fault: fail, count: 2"), (6, "drive-busy: spare"),
        (9, "drive-busy: spare")])
    frames, underruns = player.play(keyon)
    starts = [streams.assert_unbroken(frames[:, side], looping(keyon, player, 10, side), 9.3)
              for side in (0, 1)]
    assert starts[0] == starts[1] and underruns == 0


@everywhere
def test_a_300_kib_ring_outlasts_eleven_seconds(keyon, player):
    report = streams.write_project(keyon, {"theme": (streams.noise(BLOCKS), LOOP)},
                                   "{count: 1, buffer: 300KiB}")
    assert report["sounds"]["theme"]["stream"]["survives-seconds"] >= 11
    # The way back comes on top of these eleven seconds.
    streams.write_scene(keyon, 19, [(0, "play: theme"), (5.2, "drive-busy: 11s")])
    frames, underruns = player.play(keyon)
    streams.assert_unbroken(frames[:, 0], looping(keyon, player, 19), 18.3)
    assert underruns == 0


@everywhere
def test_a_16_kib_ring_keeps_identical_channels_identical(keyon, player):
    twins = np.stack([streams.noise(BLOCKS)] * 2, axis=1)
    streams.write_project(keyon, {"theme": (twins, LOOP + ", channels: 2")},
                          SMALLEST)
    streams.write_scene(keyon, 5, [(0, "play: theme")])
    frames, underruns = player.play(keyon)
    streams.assert_unbroken(frames[:, 0], looping(keyon, player, 5), 4.3)
    assert np.array_equal(frames[:, 0], frames[:, 1]) and underruns == 0


@everywhere
def test_a_150_kib_bank_is_swapped_in_mid_stream(keyon, player):
    for seed, name in enumerate(["beach", "cave"]):
        audio.write_wav(keyon / f"{name}.wav", streams.noise(9600, seed=seed))
    report = streams.write_project(
        keyon, {"theme": (streams.noise(BLOCKS), LOOP + ", pan: left")}, "{buffer: 16KiB}",
        "  surf: {file: beach.wav, pan: right}\n  drip: {file: cave.wav, pan: right}\n"
        "banks: {common: {sounds: [theme], always: true}, beach: [surf], cave: [drip]}\n")
    assert report["sounds"]["drip"]["bytes"] >= 150 * 1024
    streams.write_scene(keyon, 4, [(0, "play: theme"), (1.5, "unload: beach"), (1.5, "load: cave"),
                                   (2, "play: drip")])
    frames, underruns = player.play(keyon)
    streams.assert_unbroken(frames[:, 0], looping(keyon, player, 4), 3.3)
    assert underruns == 0 and audio.rms(frames[:, 1]) > 100


@everywhere
def test_a_queued_track_follows_the_present_pass_with_no_gap(keyon, player):
    streams.write_project(keyon, {"theme": (streams.noise(BLOCKS), LOOP),
                                  "coda": (streams.noise(900, seed=7), "loop: false")},
                          "{count: 1, buffer: 128KiB}")
    # By then the ring holds more passes, which have to be replaced.
    streams.write_scene(keyon, 5, [(0, "play: theme"), (2.6, "queue: coda, after: theme")])
    frames, underruns = player.play(keyon)
    theme, loop = theme_of(keyon)
    expected = streams.heard(theme + theme[loop:] + streams.blocks_of(keyon, "coda"),
                             player.rounding)[:-8]
    start = streams.assert_unbroken(frames[:, 0], expected, 9)
    assert not frames[start + len(expected) + 100:].any() and underruns == 0


def follow(recording, expected, start):
    """Follows a recording across one silence. Returns the samples that the silence left out."""
    played = streams.matching_length(recording, expected, start)
    rest = recording[start + played + 600:]
    resumed = streams.first_sound(rest) + 400
    assert resumed > 10 * FRAME
    place = streams.locate(expected, rest[resumed:resumed + 2000])
    assert streams.matching_length(rest, expected[place:][:audio.RATE // 2], resumed) == 22050
    return place - 400 - played


@everywhere
@pytest.mark.parametrize("events, dry", [([(1, "drive-busy: 2s")], 1),
                                         ([(1, "pause: theme"), (2, "resume: theme")], 0)])
def test_it_resumes_where_it_ran_dry_or_was_paused(keyon, player, events, dry):
    streams.write_project(keyon, {"theme": (streams.noise(6300), "")}, SMALLEST)
    streams.write_scene(keyon, 4.5, [(0, "play: theme")] + events)
    frames, underruns = player.play(keyon)
    expected = streams.heard(streams.blocks_of(keyon, "theme"), player.rounding)
    assert abs(follow(frames[:, 0], expected, streams.start_of(frames[:, 0], expected))) <= 8
    assert underruns == dry


def test_running_dry_seeking_and_stopping_do_not_click(keyon):
    hum = audio.sine(60, 6, level=0.9)
    streams.write_project(keyon, {"hum": (hum, "")}, SMALLEST)
    streams.write_scene(keyon, 6, [(0, "play: hum"), (1, "drive-busy: 2s"),
                                   (4, "seek: hum, to: 1004ms"), (5.004, "stop: hum")])
    frames, underruns = Preview.play(keyon)
    frames = frames[streams.first_sound(frames[:, 0]) + 100:]
    own_step = np.abs(frames).max() * 2 * np.pi * 60 / audio.RATE
    assert underruns == 1 and np.abs(np.diff(frames[:, 0])).max() < 2 * own_step


def test_a_seek_lands_on_the_block_of_its_sample(keyon):
    streams.write_project(keyon, {"theme": (streams.noise(6300), "")})
    streams.write_scene(keyon, 2, [(0, "play: theme, paused: true"),
                                   (0.5, "seek: theme, to: 100003samples"), (1, "resume: theme")])
    frames, underruns = Preview.play(keyon)
    expected = streams.heard(streams.blocks_of(keyon, "theme"))[100003 // 28 * 28:]
    start = streams.start_of(frames[:, 0], expected)
    assert abs(start - audio.RATE) < 8 and underruns == 0
    assert streams.matching_length(frames[:, 0], expected[:40000], start, skip=400) == 40000


@everywhere
def test_two_streams_share_the_drive_and_the_irq(keyon, player):
    streams.write_project(keyon, {"theme": (streams.noise(BLOCKS), LOOP + ", pan: left"),
                                  "other": (streams.noise(9000, seed=5), "pan: right")},
                          "{count: 2, buffer: 48KiB}")
    streams.write_scene(keyon, 6.5, [(0, "play: theme"), (1, "play: other"),
                                     (4, "drive-busy: spare")])
    frames, underruns = player.play(keyon)
    streams.assert_unbroken(frames[:, 0], looping(keyon, player, 7), 5.8)
    other = streams.heard(streams.blocks_of(keyon, "other"), player.rounding)
    streams.assert_unbroken(frames[:, 1], other, 4.8)
    assert underruns == 0


def far_ended(channels=2):
    """A track whose ends are a long seek apart, with noise for its first and last ten seconds."""
    ends = [streams.noise(5 * BLOCKS, channels, seed) for seed in (1, 3)]
    middle = np.zeros((270000 * 28 // channels, *ends[0].shape[1:]))
    return np.concatenate([ends[0], middle, ends[1]])


@everywhere
def test_the_default_buffers_carry_two_stereo_streams_that_lie_far_apart(keyon, player):
    streams.write_project(keyon, {"theme": (far_ended(), "pan: left"),
                                  "other": (streams.noise(5 * BLOCKS, 2, seed=5), "pan: right")},
                          "{}")
    streams.write_scene(keyon, 8, [(0, "play: theme"), (2, "play: other")])
    frames, underruns = player.play(keyon)
    assert underruns == 0
    for side, name, seconds in (0, "theme", 7), (1, "other", 5):
        blocks = streams.blocks_of(keyon, name, side)[:4 * BLOCKS]
        streams.assert_unbroken(frames[:, side], streams.heard(blocks, player.rounding), seconds)


def test_two_streams_that_start_together_do_not_starve_each_other(keyon):
    streams.write_project(keyon, {"theme": (far_ended(), "")}, "{count: 2}")
    streams.write_scene(keyon, 32, [(0, "play: theme, as: near"), (0, "play: theme, as: far")] + [
        (4.07 * turn, seek) for turn in range(8)
        for seek in [f"seek: near, to: {310 * turn}ms", f"seek: far, to: {96 + turn / 7:.2f}s"]])
    assert Preview.play(keyon)[1] == 0


def test_the_spare_time_allows_for_the_seek_at_a_loop_point(keyon):
    track = far_ended()
    streams.write_project(keyon, {"theme": (track, "loop: true")}, "{buffer: 128KiB}")
    near_end = len(track) - 6 * audio.RATE
    streams.write_scene(keyon, 64, [(0, "play: theme")] + [
        event for turn in range(8) for event in [
            (8 * turn, f"seek: theme, to: {near_end}samples"),
            (8 * turn + 3.2 + 0.1 * turn, "drive-busy: spare")]])
    assert Preview.play(keyon)[1] == 0


def test_a_fade_in_waits_for_the_drive(keyon):
    streams.write_project(keyon, {"tone": (audio.sine(1000, 3), "")})
    streams.write_scene(keyon, 3, [(0, "drive-busy: 1s"), (0, "play: tone, over: 500ms")])
    left = Preview.play(keyon)[0][:, 0]
    left = left[streams.first_sound(left):]
    share = audio.rms(audio.between(left, 0.2, 0.27)) / audio.rms(audio.between(left, 0.6, 1))
    assert share == pytest.approx(0.5, abs=0.05)


@everywhere
def test_the_game_can_feed_pcm(keyon, player):
    streams.write_project(keyon, {"unused": (streams.noise(10), "")})
    streams.write_scene(keyon, 3, [(0, "feed: 441Hz, channels: 2, rate: 22050, length: 2s")])
    frames, underruns = player.play(keyon)
    sounding = np.flatnonzero(frames[:, 0])
    assert sounding[-1] - sounding[0] == pytest.approx(2 * audio.RATE, abs=200)
    steady = frames[sounding[0] + 1000:sounding[-1] - 1000, 0]
    assert adpcm.snr(steady[100:], steady[:-100]) > 35  # it repeats, with no break
    assert audio.peak_hertz(steady) == pytest.approx(441, abs=0.1)
    assert np.array_equal(frames[:, 0], frames[:, 1]) and underruns == 0


@everywhere
def test_a_finished_stream_plays_out_what_it_was_fed(keyon, player):
    streams.write_project(keyon, {"unused": (streams.noise(10), "")}, SMALLEST)
    streams.write_scene(keyon, 4, [(0, "feed: 441Hz, length: 60s"), (1, "finish: stream-port 0")])
    frames, underruns = player.play(keyon)
    sounding = np.flatnonzero(frames[:, 0])
    held_seconds = (16 + 16) * 1024 / 16 * 28 / audio.RATE
    assert 1.5 < (sounding[-1] - sounding[0]) / audio.RATE <= 1 + held_seconds
    assert underruns == 0


def run_probe(keyon, seconds, events, *options, ring="64KiB", more=None):
    streams.write_project(keyon, {"theme": (streams.noise(BLOCKS, 2), LOOP), **(more or {})},
                          f"{{buffer: {ring}}}")
    streams.write_scene(keyon, seconds, [(0, "play: theme, stream-port: 0")] + events)
    program = streams.probe(keyon / "probe.exe", *options)
    return ps1.boot(keyon, "scene.yaml", disc=True, program=program)


@pytest.mark.parametrize("options", [[], ["-DPOLLED"]])
def test_the_position_is_within_a_video_frame_in_mednafen(keyon, options):
    run = run_probe(keyon, 5, [(1.5, "play: other")], *options,
                    more={"other": (np.zeros(44100), "loop: true, rate: 22050")})
    reports = {name: np.array(values) for name, values in run.all_reports.items()}
    first = int(np.argmax(reports["is_heard"]))  # the tick that keyed it on
    truth = (reports["clock"] - reports["clock"][first])[first:] * 8 / mednafen.CYCLES_PER_SAMPLE
    played = reports["played"][first:]
    assert np.abs(played - truth).max() < FRAME / 4
    blocks, loop = theme_of(keyon)
    loop, end = loop * 28, len(blocks) * 28
    assert np.array_equal(reports["position"][first:],
                          np.where(played < end, played, loop + (played - loop) % (end - loop)))
    streams.assert_unbroken(run.frames[:, 0], looping(keyon, Mednafen, 5), 4.3)


def test_interrupts_alone_keep_it_playing_in_mednafen(keyon):
    run = run_probe(keyon, 5, [], "-DSILENT_FROM=60", "-DSILENT_FRAMES=180", ring="32KiB")
    streams.assert_unbroken(run.frames[:, 0], looping(keyon, Mednafen, 5), 4.3)
    assert run.reports["underruns"] == 0


def test_with_no_ticks_and_no_interrupts_it_stops_at_the_end_of_its_data_in_mednafen(keyon):
    run = run_probe(keyon, 4, [], "-DPOLLED", "-DSILENT_FROM=50", "-DSILENT_FRAMES=90",
                    ring="32KiB")
    left, expected = run.frames[:, 0], looping(keyon, Mednafen, 2)
    assert abs(follow(left, expected, streams.start_of(left, expected))) <= 8
    assert run.reports["underruns"] == 1
