"""Streams on the AICA: in the preview, and four at once in MAME."""
import numpy as np
import pytest

from support import audio, dreamcast
from support.dreamcast_scenes import (ATTACK, LIKE_MAME, SPLIT, TICK, at_full_level, find, key_ons,
                                      music, preview, signal_to_noise, write_project, write_scene)
from support.tool import Workspace


def stream(signal, name, **keys):
    return {"signal": signal, "mode": "stream", "format": name} | keys


def both_sides(signal):
    return np.column_stack([signal, signal])


def from_start(keyon, seconds, *events, **environment):
    """The preview's left side from the first key-on."""
    return preview(keyon, *write_scene(keyon, seconds, *events), **environment)[0][:, 0]


@pytest.mark.parametrize("name, least_db", [("pcm16", 150), ("pcm8", 35), ("adpcm", 27)])
@pytest.mark.parametrize("buffer", ["64KiB", "256KiB"])
def test_a_stream_plays_whole_through_its_loop_and_a_busy_drive(keyon, name, least_db, buffer):
    signal = music(4)
    write_project(keyon, {"theme": stream(both_sides(signal), name, loop=True)},
                  {"streams": {"buffer": buffer}})
    heard = from_start(keyon, 13.5, (0, "play: theme"), (5.5, "drive-busy: 100ms"))
    assert signal_to_noise(heard[ATTACK:len(signal)], at_full_level(signal)[ATTACK:]) > least_db
    passes = heard[1000:1000 + 3 * len(signal)].reshape(3, -1)
    assert (passes == passes[0]).all()


def place_of_resume(heard, unbroken, silence):
    """How far the sound moved over the silence, having checked that it is clean afterwards."""
    stopped = np.flatnonzero(heard[:silence] != unbroken[:silence])[0]
    resumed = silence + np.flatnonzero(heard[silence:])[0]
    settled = heard[resumed + 2000:resumed + 30000]
    place = find(settled, unbroken)
    assert np.array_equal(settled, unbroken[place:place + len(settled)])
    return (place - 2000 - stopped) / audio.RATE


@pytest.mark.parametrize("name, most_moved", [("pcm16", 0.001), ("pcm8", 0.001), ("adpcm", 0.05)])
@pytest.mark.parametrize("buffer", ["64KiB", "256KiB"])
def test_a_paused_stream_goes_on_cleanly(keyon, name, most_moved, buffer):
    write_project(keyon, {"theme": stream(music(5), name)}, {"streams": {"buffer": buffer}})
    unbroken = from_start(keyon, 5, (0, "play: theme"))
    heard = from_start(keyon, 4, (0, "play: theme"), (1.5, "pause: theme"), (2.5, "resume: theme"))
    assert abs(place_of_resume(heard, unbroken, round(1.5 * audio.RATE))) <= most_moved


@pytest.mark.parametrize("name, outage, most_moved", [("pcm16", 3, 0.001), ("adpcm", 7, 0.05)])
@pytest.mark.parametrize("buffer", ["64KiB", "128KiB"])
def test_an_underrun_resumes_cleanly_where_it_stopped(keyon, name, outage, most_moved, buffer):
    write_project(keyon, {"theme": stream(both_sides(music(10)), name)},
                  {"streams": {"buffer": buffer, "main-ram": "64KiB"}})
    unbroken = from_start(keyon, 10, (0, "play: theme"))
    heard = from_start(keyon, outage + 4, (0, "play: theme"), (1.5, f"drive-busy: {outage}s"))
    assert abs(place_of_resume(heard, unbroken, (outage + 1) * audio.RATE)) <= most_moved


@pytest.mark.parametrize("name", ["pcm16", "pcm8"])
def test_a_game_feeds_a_stream_with_a_format_of_its_own(keyon, name):
    write_project(keyon, {"unused": {"signal": music(0.1)}}, {"streams": {"count": 1}})
    heard = keyon.render(*write_scene(
        keyon, 4, (0, f"feed: 441Hz, format: {name}, rate: 22050, channels: 2, length: 3s")))
    sounding = np.flatnonzero(heard[:, 0])
    assert abs(sounding[-1] - sounding[0] - 3 * audio.RATE) < TICK
    periods = heard[sounding[0] + 100:][:130000, 0].reshape(-1, 100)
    assert np.abs(periods - periods[0]).max() <= 256 and np.array_equal(heard[:, 0], heard[:, 1])


def test_a_stream_port_pans_each_channel_and_can_be_reset(keyon):
    signal = music(1)
    write_project(keyon, {"theme": stream(np.column_stack([signal, 0 * signal]), "pcm16")})
    heard = keyon.render(*write_scene(
        keyon, 3, (0, "set: stream-port 3, left-pan: right, right-pan: left"),
        (0, "play: theme, stream-port: 3"), (1, "reset: stream-port 3"),
        (1.5, "play: theme, stream-port: 3")))
    swapped, cut, plain = (audio.between(heard, *span) for span in ((0, 1), (1.05, 1.5), (1.5, 3)))
    assert list(swapped.any(axis=0)) == [False, True] and not cut.any()
    assert list(plain.any(axis=0)) == [True, False]
    assert "not a port" in keyon.errors("render", *write_scene(keyon, 1, (0, "reset: music")),
                                        "-o", "out.wav")


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    """Four stereo streams with identical sides. One then pauses and seeks alone."""
    keyon = Workspace(tmp_path_factory.mktemp("streams"))
    sounds = {f"s{i}": stream(both_sides(music(2.5 if i else 8, i + 1) / 2), name, loop=True)
              for i, name in enumerate(["adpcm", "pcm16", "pcm8", "adpcm"])}
    write_project(keyon, sounds, SPLIT | {"streams": {"count": 4, "buffer": "256KiB",
                                                      "main-ram": "256KiB"}})
    scene = write_scene(keyon, 9.2, *((0, f"play: s{i}, stream-port: {i}") for i in range(4)),
                        *((7, f"stop: s{i}") for i in (1, 2, 3)), (7.1, "pause: s0"),
                        (7.6, "resume: s0"), (8.1, "seek: s0, to: 3s"))
    recording = dreamcast.boot(keyon, *scene, seconds=10)
    alone = [from_start(keyon, 8.2, (0, f"play: s{i}"), **LIKE_MAME) for i in range(4)]
    return recording, key_ons(recording.trace()), alone


def test_four_stereo_streams_play_as_the_model_does(four):
    recording, starts, alone = four
    left = recording.mixer[:, 0]
    expected = np.zeros(len(left))
    start = next(sample for sample, _, at, value in recording.trace()
                 if sample >= starts[7][0] and at < 0x2000 and at % 0x80 == 0 and value & 0x8000)
    for sound in alone:
        # The preview's commit can fall on either side of a sample's edge.
        place = start - 2 + find(sound[100:40000], left[start + 98:][:39904])
        expected[place:place + len(sound)] += sound[:len(left) - place]
    assert starts[7][0] < 2.5 * audio.RATE
    assert signal_to_noise(left[:7 * audio.RATE], expected[:7 * audio.RATE]) > 60
    assert recording.counters()["underruns"] == 0


def test_identical_sides_differ_by_zero_across_ring_wraps(four):
    mixer = four[0].mixer
    differing = np.flatnonzero(mixer[:, 0] != mixer[:, 1]) / audio.RATE
    # A pause or a seek halts each side with a write of its own, and a sample can fall between them.
    halts = [differing[(differing > at) & (differing < at + 0.15)] for at in (7.1, 8.1)]
    assert audio.rms(mixer) > 500 and len(differing) == sum(map(len, halts))
    assert all(len(halt) < 0.005 * audio.RATE for halt in halts)


def test_adpcm_is_clean_after_a_pause_and_after_a_seek(four):
    recording, starts, alone = four
    for start, _ in starts[8::2]:
        heard = recording.mixer[start + 1000:, 0][:12000]
        place = find(heard, alone[0])
        assert signal_to_noise(heard, alone[0][place:place + len(heard)]) > 60
    assert len(starts) == 12 and -0.09 < (place - 1000) / audio.RATE - 3 <= 0
