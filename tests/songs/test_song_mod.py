"""ProTracker modules, heard in the preview and in libopenmpt. A row lasts 120 ms."""
import numpy as np
import pytest

from support import audio, openmpt, songs
from support.songs import hertz_between, level_between

pytestmark = pytest.mark.parametrize("target", ["ps1", "dreamcast"])

CYCLE = np.sin(2 * np.pi * np.arange(16) / 16)
SILENCE, BREAK = 0xC00, 0xD00


def both(keyon, target, seconds, cells, sample=np.tile(CYCLE, 3), loop_start=16, **layout):
    songs.write_mod(keyon / "tune.mod", cells, sample, loop_start, **layout)
    songs.project(keyon, dict(tune="file: tune.mod"))
    return songs.play(keyon, target, seconds), openmpt.render(keyon / "tune.mod")


@pytest.mark.parametrize("layout", [{}, dict(signature=b"8CHN", channels=8)])
def test_notes_are_in_tune_and_in_time(keyon, target, layout):
    periods = (856, 678, 508, 428, 320, 254, 190, 143, 113)
    cells = {(0, 36, 0): (0, BREAK)}
    for i, period in enumerate(periods):
        cells |= {(0, 4 * i, i % 4): (period, 0), (0, 4 * i + 3, i % 4): (0, SILENCE)}
    ours, theirs = both(keyon, target, 4.5, cells, **layout)
    assert songs.timing_error(ours, theirs, len(periods)) < songs.TICK_SECONDS[target]
    for start in 0.48 * np.arange(len(periods)):
        assert songs.tuning_error(ours, theirs, start + 0.04, start + 0.33) < 5


def test_slides_of_pitch_and_volume_and_a_change_of_speed(keyon, target):
    cells = {(0, 0, 0): (428, 0), (0, 2, 0): (0, 0x110), (0, 5, 0): (0, 0xA06),
             (0, 8, 0): (214, 0x340), (0, 8, 1): (0, 0xF0C), (0, 10, 0): (0, SILENCE | 16),
             (0, 11, 0): (0, BREAK)}
    ours, theirs = both(keyon, target, 2, cells)
    for span in ((0.02, 0.22), (0.38, 0.58), (0.74, 0.94), (1.21, 1.42), (1.46, 1.9)):
        assert songs.tuning_error(ours, theirs, *span) < 5
        ratios = [level_between(each, *span) / level_between(each, 0.02, 0.22)
                  for each in (ours, theirs)]
        assert abs(audio.decibels(ratios[0] / ratios[1])) < 1


def test_sample_offsets_and_retriggers(keyon, target):
    low, high = np.tile(CYCLE, 64), np.tile(CYCLE[::2], 128)
    cells = {(0, 0, 0): (428, 0), (0, 4, 0): (428, 0x904), (0, 8, 0): (428, 0xE94),
             (0, 12, 0): (0, BREAK)}
    for frames in both(keyon, target, 1.5, cells, np.concatenate([low, high]), None):
        for start, hertz in ((0.02, 518), (0.15, 1036), (0.5, 1036), (1.1, 518), (1.2, 1036)):
            assert hertz_between(frames, start, start + 0.05) == pytest.approx(hertz, 0.02)


def test_a_jump_back_is_the_modules_loop(keyon, target):
    cells = {(0, 0, 0): (856, 0), (0, 3, 0): (0, BREAK),
             (1, 1, 0): (428, 0), (1, 2, 0): (214, 0), (1, 3, 1): (0, 0xB01)}
    frames, _ = both(keyon, target, 2.5, cells, orders=(0, 1))
    for start in 0.96 + 0.48 * np.arange(3):
        # The last note carries over the jump, until the channel's next.
        assert hertz_between(frames, start + 0.02, start + 0.1) == pytest.approx(1036, 0.01)
        assert hertz_between(frames, start + 0.14, start + 0.22) == pytest.approx(518, 0.01)


def test_an_instrument_number_alone_swaps_the_looping_sample(keyon, target):
    both(keyon, target, 0.1, {(0, 0, 0): (428, 0), (0, 8, 0): (0, BREAK)})
    data = bytearray((keyon / "tune.mod").read_bytes())
    data[50:80] = data[20:50]  # a second sample like the first, and an octave higher
    data[1084 + 4 * 16 + 2] = 0x20
    high = np.round(np.tile(CYCLE[::2], 6) * 127).astype(np.int8).tobytes()
    (keyon / "tune.mod").write_bytes(data + high)
    for frames in songs.play(keyon, target, 1), openmpt.render(keyon / "tune.mod"):
        heard = [hertz_between(frames, start, start + 0.3) for start in (0.1, 0.6)]
        assert heard == pytest.approx([518, 1036], 0.01)


@pytest.mark.parametrize("layout", [
    lambda data: data[:20 + 15 * 30] + data[950:951] + b"\x78" + data[952:1080] + data[1084:],
    lambda data: data.replace(b"M.K.", b"FLT4")], ids=["15 samples", "Startrekker"])
def test_the_layouts_of_other_trackers(keyon, target, layout):
    both(keyon, target, 0.1, {(0, 0, 0): (428, 0), (0, 4, 0): (214, 0)}, np.tile(CYCLE, 8), 0)
    (keyon / "tune.mod").write_bytes(layout((keyon / "tune.mod").read_bytes()))
    frames = songs.play(keyon, target, 1)
    heard = [hertz_between(frames, start, start + 0.3) for start in (0.1, 0.6)]
    assert heard == pytest.approx([518, 1036], 0.01)


def test_a_real_module_looks_as_it_does_in_libopenmpt(keyon, target, shared_audio):
    songs.project(keyon, dict(tune=f"file: {songs.HIGH_SCORE}"))
    correlation, decibels = songs.likeness(songs.play(keyon, target, 20),
                                           openmpt.render(songs.HIGH_SCORE))
    assert correlation > 0.97 and decibels < 1.5
