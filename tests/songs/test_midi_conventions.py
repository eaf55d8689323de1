"""Ports, banks, pedals and loop controllers, as sequencers and games' drivers mean them. A beat
lasts half a second."""
import pytest

from support import songs
from support.songs import files, hertz_between, level_between

Track = files.Track
MELODY, VARIATION, DRUMS = 440, 880, 660  # what A4 plays in each of the sine font's banks
GM, GM2 = b"\x7E\x7F\x09\x01", b"\x7E\x7F\x09\x03"
GS, XG = b"\x41\x10\x42\x12\x40\x00\x7F\x00\x41", b"\x43\x10\x4C\x00\x00\x7E\x00"


def play(keyon, tracks, seconds):
    songs.project(keyon, dict(tune=tracks), targets="[ps1]")
    return songs.play(keyon, "ps1", seconds)


def pitches(frames, count):
    return pytest.approx([hertz_between(frames, beat / 2 + 0.05, beat / 2 + 0.4)
                          for beat in range(count)], 0.005)


def test_each_port_has_its_own_channels(keyon):
    first, second, drums = Track(), Track(), Track(channel=files.DRUM_CHANNEL)
    second.control(0, 0, 1)
    second.program(0, 0)
    second.meta(0, 0x21, b"\1")
    drums.meta(0, 0x21, b"\2")
    drums.bend(0, 0)
    for beat, track in enumerate((first, second, drums)):
        track.note(beat, 69, 0.9)
    assert [MELODY, VARIATION, DRUMS] == pitches(play(keyon, [first, second, drums], 1.5), 3)
    assert keyon.build()["ps1"]["sounds"]["tune"]["ignored"] == []


@pytest.mark.parametrize("messages, channel, banks, heard", [
    ([GM2], 0, [(120, 0), (121, 0), (121, 1)], [DRUMS, MELODY, VARIATION]),
    ([GM2], 9, [None, (121, 0), (120, 0)], [DRUMS, MELODY, DRUMS]),
    ([], 0, [(120, 0), (0, 0), (1, 0)], [DRUMS, MELODY, VARIATION]),
    ([GM], 0, [(1, 0)], [MELODY]),
    ([GM, GS], 0, [(1, 0)], [VARIATION]),
    ([GS, b"\x41\x10\x42\x12\x40\x1A\x15\x02\x0F"], 10, [None, (0, 0)], [DRUMS, DRUMS]),
    ([GM, XG], 0, [(127, 0), (0, 1), (126, 0)], [DRUMS, VARIATION, DRUMS]),
    ([XG], 9, [None, (0, 0), (127, 0)], [DRUMS, MELODY, DRUMS]),
    ([XG, b"\x43\x10\x4C\x08\x02\x07\x02"], 2, [None], [DRUMS]),
])
def test_banks_choose_drums_and_variations(keyon, messages, channel, banks, heard):
    track = Track(channel=channel)
    for message in messages:
        track.events.append((0, bytes([0xF0, len(message) + 1, *message, 0xF7])))
    for beat, bank in enumerate(banks):
        if bank:
            track.control(beat, 0, bank[0])
            track.control(beat, 32, bank[1])
        track.program(beat, 0)
        track.note(beat, 69, 0.9)
    assert heard == pitches(play(keyon, [track], len(banks) / 2), len(banks))


@pytest.mark.parametrize("marks, keys, ignored", [
    ({110: 1, 111: 3}, [60, 62, 64, 62, 64, 62], []),
    ({110: 2, 111: 4}, [60, 62, 64, 65, 64, 65], []),
    ({111: 2}, [60, 62, 64, 65, 64, 65], []),
    ({111: 4}, [60, 62, 64, 65, 60, 62], []),
    ({110: 2}, [60, 62, 64, 65, 64, 65], []),
    ({116: 1, 117: 3}, [60, 62, 64, 62, 64, 62], []),
    ({110: 0, 111: 1, 118: 2, 119: 4}, [60, 62, 64, 65, 64, 65], [110, 111]),
])
def test_controllers_mark_a_loop(keyon, marks, keys, ignored):
    track = Track()
    for number, beat in marks.items():
        track.control(beat, number, 127 * (number % 2))
    for beat, key in enumerate((60, 62, 64, 65)):
        track.note(beat, key, 1)
    assert [songs.key_hertz(key) for key in keys] == pitches(play(keyon, [track], 3), 6)
    assert keyon.build()["ps1"]["sounds"]["tune"]["ignored"] == [
        f"controller {number}" for number in ignored]


def test_sostenuto_holds_only_the_keys_that_were_down(keyon):
    track = Track()
    track.note(0, 69, 0.4)
    track.control(0.2, 66, 127)
    track.note(0.5, 76, 0.4)
    track.control(0.6, 66, 100)
    track.control(2, 66, 0)
    track.control(3, 7, 100)
    ours = play(keyon, [track], 1.5)
    for frames in ours, songs.fluidsynth(keyon / "tune.mid", keyon / "sine.sf2", keyon.directory):
        assert level_between(frames, 1.1, 1.4) < 2
        assert songs.tone_level(frames, 440, 0.6, 0.95) > 200
    assert songs.tone_level(ours, songs.key_hertz(76), 0.6, 0.95) < 5
