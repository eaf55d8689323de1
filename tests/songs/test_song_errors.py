"""Bad songs and SoundFonts, and what the build says about good ones."""
import struct

import pytest

from support import songs
from support.songs import files

END = b"\0\xFF\x2F\0"


def midi(events, form=0, tracks=1, division=96):
    return (struct.pack(">4sIHHH", b"MThd", 6, form, tracks, division)
            + b"MTrk" + struct.pack(">I", len(events)) + events)


def one_note(program=0, channel=0, key=69):
    track = files.Track(channel=channel, program=program)
    track.note(2, key, 1)
    return track


def project(keyon, keys="file: tune.mid, soundfont: sine.sf2"):
    files.write_midi(keyon / "tune.mid", [one_note()])
    songs.project(keyon, dict(tune=keys), targets="[ps1]")


@pytest.mark.parametrize("content, cause", [
    (b"", "the file is empty"),
    (b"OggS" + bytes(40), "not a MIDI file"),
    (midi(END)[:10], "header is truncated"),
    (midi(b"\0\x90\x45\x40" + END)[:-3], "truncated: track 1 has 5 of its 8 bytes"),
    (midi(END, 1, tracks=3), "truncated: it has 1 of its 3 tracks"),
    (midi(END, form=2), "format 2"),
    (midi(END, division=0), "no ticks to a beat"),
    (midi(b"\0\x45\x40" + END), "track 1 is damaged at byte 23: data comes before any status"),
    (midi(b"\0\x90\x45"), "ends in the middle of an event"),
    (midi(b"\0\xFF\x51\3\0\0\0" + END), "a tempo is zero"),
    (midi(b"\xFF\xFF\xFF\x7F\x90\x45\x40" + END), "shorten it to 2 hours"),
    (midi(b"\0\xFF\x06\x07loopEnd\x60\xFF\x06\x09loopStart" + END), "starts at 0.500 s but ends"),
    (midi(END), "has no notes"),
])
def test_a_bad_midi_file(keyon, content, cause):
    project(keyon)
    (keyon / "tune.mid").write_bytes(content)
    errors = keyon.errors("build")
    assert "tune.mid: error: " in errors and cause in errors


def overwrite(data, chunk, offset, value):
    at = data.index(chunk) + 8 + offset
    return data[:at] + value + data[at + len(value):]


@pytest.mark.parametrize("damage, cause", [
    (lambda data: b"", "not a SoundFont: the file is empty"),
    (lambda data: data.replace(b"sfbk", b"DLS "), "not a SoundFont"),
    (lambda data: data[:500], "truncated: it has 500 of its"),
    (lambda data: data.replace(b"igen", b"junk"), "'igen' chunk is missing"),
    (lambda data: overwrite(data, b"ibag", 4, b"\xFF\x7F"), "'ibag' chunk has an index out of"),
    (lambda data: overwrite(data, b"pgen", 2, b"\x63"), "names an instrument that is not there"),
    (lambda data: overwrite(data, b"shdr", 26, b"\x63"), "'Sine', which lies outside the audio"),
    (lambda data: overwrite(data, b"shdr", 36, bytes(4)), "'Sine', which has a rate of 0 Hz"),
    (lambda data: overwrite(data, b"shdr", 44, b"\x11"), "is compressed and cannot be decoded"),
    (lambda data: overwrite(data, b"shdr", 45, b"\x80"), "'Sine' is in a sound card's ROM"),
])
def test_a_bad_soundfont(keyon, damage, cause):
    project(keyon)
    (keyon / "sine.sf2").write_bytes(damage((keyon / "sine.sf2").read_bytes()))
    errors = keyon.errors("build")
    assert "sine.sf2: error: " in errors and cause in errors


@pytest.mark.parametrize("file, cause", [
    ("[tune.mid, tune.mid]", "this is a MIDI file"),
    ("sine.sf2", "this is a SoundFont"),
])
def test_music_that_is_given_in_the_wrong_way(keyon, file, cause):
    project(keyon, f"file: {file}")
    assert cause in keyon.errors("build")


def test_a_missing_instrument_is_named_with_where_it_is_wanted(keyon):
    songs.project(keyon, dict(tune=[one_note(40, channel=2)]))
    assert ("tune.mid: error: channel 3 at 1.00 s plays program 40 (counting from 0) of bank 0, "
            "which sine.sf2 lacks") in keyon.errors("build")


def test_a_missing_kit_or_key_is_a_warning(keyon):
    drums = one_note(8, files.DRUM_CHANNEL)
    drums.note(3, 100, 1)
    songs.project(keyon, dict(tune=[drums]))
    warnings = keyon.run("build").stderr
    assert "drum kit 8" in warnings and "'Drums' stands in" in warnings
    assert "channel 10 at 1.50 s plays key 100, for which 'Drums' has no sample" in warnings


@pytest.mark.parametrize("keys, cause", [
    ("file: tune.mid", "needs a 'soundfont'"),
    ("file: tune.mid, soundfont: gm.sf2", "gm.sf2"),
    ("file: tune.mid, soundfont: sine.sf2, mode: stream", "'mode'"),
    ("file: tune.mid, soundfont: sine.sf2, voices: 40", "40"),
    ("file: tune.mid, soundfont: sine.sf2, loop: auto", "auto"),
    ("file: tune.mid, soundfont: sine.sf2, loop: {start: 9min}", "no note starts within"),
])
def test_bad_keys(keyon, keys, cause):
    project(keyon, keys)
    errors = keyon.errors("build")
    assert "keyon.yaml:6:" in errors and cause in errors


@pytest.mark.parametrize("end, markers, keys, is_ragged", [
    (5, {}, "loop: true", True),
    (6.5, {}, "loop: true", True),
    (5.9, {}, "loop: true", False),
    (5, {3: "loopStart"}, "", True),
    (5.9, {}, "", False),
    (6.002, {}, "loop: true", False),
    (5, {2: "loopStart"}, "", False),  # from an upbeat to an upbeat
    (5, {5: "loopEnd"}, "", False),
])
def test_a_loop_that_ends_far_from_a_bar_line_is_a_warning(keyon, end, markers, keys, is_ragged):
    track = files.Track()
    track.time_signature(0, 3, 4)
    track.note(0, 69, end)
    for beat, text in markers.items():
        track.marker(beat, text)
    songs.project(keyon, dict(tune=([track], keys)), targets="[ps1]")
    assert ("in the middle of a bar" in keyon.run("build").stderr) == is_ragged


def test_tracks_that_the_header_leaves_out_are_a_warning(keyon):
    project(keyon)
    whole = (keyon / "tune.mid").read_bytes()
    (keyon / "tune.mid").write_bytes(whole + whole[14:])
    assert "more tracks than the 1 that its header gives" in keyon.run("build").stderr


def test_what_is_ignored_is_listed(keyon):
    track = one_note()
    for number in (1, 7, 10, 11, 64, 91, 93, 65):
        track.control(0, number, 70)
    track.events.append((0, b"\xF0\x03\x7D\x01\xF7"))
    songs.project(keyon, dict(tune=[track]))
    ignored = ["system-exclusive messages", "controller 65 (portamento)", "controller 93 (chorus)"]
    assert keyon.build()["ps1"]["sounds"]["tune"]["ignored"] == ignored
    budget = keyon.run("build").stdout
    assert all(phrase in budget for phrase in ignored)


def test_files_as_other_programs_save_them_sound_the_same(keyon):
    project(keyon)
    plain = midi(b"\0\x90\x45\x64\x60\x80\x45\0\0\x90\x48\x64\x60\x80\x48\0" + END)
    running = midi(b"\0\x90\x45\x64\0\xFF\x01\1a\x60\x45\0\0\x48\x64\x60\x48\0")
    timecode = plain.replace(b"\0\x60MTrk", b"\xE8\x08MTrk")  # 24 frames of 8 ticks
    variants = [running, timecode, plain + bytes(100), plain[:14] + b"XFIH\0\0\0\2ab" + plain[14:],
                b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + plain]
    renders = []
    for content in [plain, *variants]:
        (keyon / "tune.mid").write_bytes(content)
        renders.append(songs.play(keyon, "ps1", 0.9))
    assert renders[0].any() and all((render == renders[0]).all() for render in renders)
