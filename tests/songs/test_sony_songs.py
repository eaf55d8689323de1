"""SEQ, SEP and MIDI files on a VAB. The right values are those of Sony's library, libsnd."""
import numpy as np
import pytest

from support import audio, ps1, songs, sony
from support.songs import files
from support.sony import Program, Tone

CONSOLES = ["ps1", "dreamcast"]


def melody(*notes, program=0, channel=0):
    """A beat, which is half a second, for each."""
    track = files.Track(channel=channel, program=program)
    for beat, note in enumerate(notes):
        track.note(beat, note, 0.5, 127)
    return track


def write(keyon, tracks, programs=None, keys="", settings="", targets="[ps1, dreamcast]", **bank):
    sony.write_vab(keyon / "tune.vab", programs or {0: Program()}, **bank)
    (keyon / "tune.seq").write_bytes(tracks if isinstance(tracks, bytes) else sony.seq(tracks))
    songs.project(keyon, dict(tune=f"file: tune.seq, {keys}"), settings, targets=targets)


def strikes(keyon, seconds):
    scene = songs.write_scene(keyon, seconds, ["at: 0s, play: tune"])
    return sony.strikes(keyon.trace("--target", "ps1", "--scene", scene))


def notes(keyon, seconds):
    """Each as its beat and its number, on a tone whose centre is 72."""
    return [(round(2 * each.seconds, 1), round(72 + 12 * np.log2(each.pitch / 4096)))
            for each in strikes(keyon, seconds)]


def test_a_seq_plays_in_mednafen_with_its_loop(keyon):
    track = melody(72, 76, 79)
    sony.start_loop(track, 1, 127)
    sony.end_loop(track, 3)
    write(keyon, sony.seq([track], tempo=240), targets="[ps1]")
    songs.write_scene(keyon, 1.5, ["at: 0s, play: tune"])
    frames = ps1.boot(keyon, "scene.yaml").frames
    starts = songs.onsets(frames)[:5]
    assert np.diff(starts) == pytest.approx([0.25] * 4, abs=0.02)
    heard = [songs.hertz_between(frames, start + 0.02, start + 0.1) for start in starts]
    steps = np.array([0, 4, 7, 4, 7])
    assert heard == pytest.approx(sony.CENTRE_HERTZ * 2 ** (steps / 12), 0.003)


def test_blocks_and_envelopes_reach_the_spu_unchanged(keyon):
    vags = [sony.vag(audio.noise(1, 28 * 40).clip(-1, 1)), sony.sine(3), sony.sine(5)]
    tones = [Tone(1, adsr=0xCFAB9BE8, notes=(0, 60)), Tone(2, adsr=0x5FC586FF, notes=(61, 127))]
    write(keyon, [melody(60, 96)], {0: Program(tones)}, settings="fit: auto", vags=vags)
    assert [each.adsr for each in strikes(keyon, 1)] == [tone.adsr for tone in tones]
    keyon.build()
    bank = (keyon / "build/ps1/SONGS.KYB").read_bytes()
    assert vags[0][:-16] in bank and vags[1] in bank and vags[2] not in bank


@pytest.mark.parametrize("target", CONSOLES)
def test_centre_shift_and_the_highest_notes_are_in_tune(keyon, target):
    tones = [Tone(shift=64, notes=(0, 72)), Tone(2, centre=66, notes=(73, 90)),
             Tone(3, centre=60, notes=(91, 91))]
    write(keyon, [melody(48, 72, 89, 91)], {0: Program(tones)},
          vags=[sony.sine(cycles) for cycles in (1, 2, 3)])
    frames = songs.play(keyon, target, 2)
    heard = [songs.hertz_between(frames, at + 0.03, at + 0.22) for at in (0, 0.5, 1, 1.5)]
    steps = np.array([-23.5, 0.5, 23, 31])
    assert heard == pytest.approx(sony.CENTRE_HERTZ * 2 ** (steps / 12), 0.002)
    listed = keyon.build()["ps1"]["sounds"]["tune"]["ignored"]
    assert len(listed) == 1 and "VAG 3, encoded again" in listed[0]


def test_volumes_multiply_and_pans_turn_the_far_side_down_before_squaring(keyon):
    programs = {0: Program(), 1: Program(volume=90), 2: Program([Tone(volume=100, pan=32)], pan=48)}
    track = melody(72, 72, 72)
    track.events = [(0.9, b"\xC0\1"), (1.9, b"\xC0\2"), (2.9, b"\xC0\0"), *track.events]
    track.note(3, 72, 0.5, 64)
    for number, value in (7, 100), (10, 96), (11, 80):
        track.control(3.9, number, value)
    track.note(4, 72, 0.5, 127)
    write(keyon, [track], programs)
    levels = np.array([(each.left, each.right) for each in strikes(keyon, 2.4)])
    last = 100 * 80 / 127 ** 2
    wanted = [(1, 1), (90 / 127,) * 2, (100 / 127, 100 / 127 * 32 * 48 / 63 ** 2), (64 / 127,) * 2,
              (last * 31 / 63, last)]
    assert levels / levels[0, 0] == pytest.approx(np.square(wanted), abs=0.006)


def test_a_channel_starts_on_its_own_program_and_tones_are_layered(keyon):
    layered = Program([Tone(pan=0, mode=4), Tone(centre=60, pan=127), Tone(notes=(0, 10))])
    write(keyon, [melody(72, program=None, channel=9)], {0: Program(), 9: layered},
          settings="ps1: {reverb: room}")
    heard = sorted((each.pitch, bool(each.left), each.is_wet) for each in strikes(keyon, 0.4))
    assert heard == [(4096, True, True), (8192, False, False)]


def test_bends_have_the_tones_ranges_and_leave_later_notes_alone(keyon):
    track = files.Track(program=0)
    track.note(0, 72, 1.9)
    track.bend(0.5, 1)
    track.bend(1, -0.5)
    for number, value in (101, 0), (100, 0), (6, 12):
        track.control(1.4, number, value)
    track.bend(1.5, -1)
    track.note(2, 72, 0.5)
    write(keyon, [track], {0: Program([Tone(bend=(4, 7))])})
    frames = songs.play(keyon, "ps1", 1.3)
    heard = [songs.hertz_between(frames, i / 4 + 0.03, i / 4 + 0.19) for i in range(5)]
    steps = np.array([0, 7, -2, -12, 0])
    assert heard == pytest.approx(sony.CENTRE_HERTZ * 2 ** (steps / 12), 0.002)


def test_a_sequence_can_edit_its_tones(keyon):
    track = melody(72, 72, 72, 72)
    sony.edit_tone(track, 0.9, 0, 11, 9)
    sony.edit_tone(track, 1.9, 16, 4, 20)
    sony.edit_tone(track, 1.9, 16, 15, 3)
    track.control(2.9, 64, 127)
    write(keyon, [track])
    assert [each.adsr for each in strikes(keyon, 2)] == [
        sony.HELD, 0x1FE980FF, 0x1FE914FF, 0x1FEB14FF]
    assert keyon.build()["ps1"]["sounds"]["tune"]["ignored"] == [
        "reverb settings (the project's are used)"]


@pytest.mark.parametrize("adsr", [0x5FC080FF, 0xDFED80B4, 0xCDCA2EFF, 0x4ECD80FF, 0x5FEB800F])
def test_the_dreamcast_follows_an_envelope_that_the_playstation_plays_to_its_end(keyon, adsr):
    track = files.Track(program=0)
    track.note(0, 72, 1.5, 127)
    track.note(4, 72, 0.2, 127)
    write(keyon, [track], {0: Program([Tone(adsr=adsr)])})
    (keyon / "tone.spu").write_bytes(sony.sine())
    times = np.arange(0.04, 1.8, 0.05)

    def contour(frames):
        levels = np.array([songs.level_between(frames, at, at + 0.02) for at in times])
        return levels / levels.max()

    on_ps1, on_dreamcast = (contour(songs.play(keyon, target, 1.9)) for target in CONSOLES)
    keys = f"file: tone.spu, rate: 44100, adsr: {[adsr & 0xFFFF, adsr >> 16]}"
    songs.project(keyon, dict(tune=keys), targets="[ps1]")
    unaided = contour(songs.play(keyon, "ps1", 1.9, "at: 0s, play: tune", "at: 0.75s, stop: tune"))
    assert np.abs(on_ps1 - unaided).max() < 0.02
    assert np.sqrt(np.mean((on_dreamcast - unaided) ** 2)) < 0.08


@pytest.mark.parametrize("controller", [6, 98])
def test_counted_loops_play_out_before_an_endless_one(keyon, controller):
    track = files.Track(program=0)
    for beat, (note, count) in enumerate([(60, 3), (62, 0), (64, 2), (65, 127)]):
        sony.start_loop(track, beat, count, controller)
        track.note(beat, note, 0.5)
        sony.end_loop(track, beat + 1)
    track.note(4, 67, 0.5)
    write(keyon, [track])
    assert notes(keyon, 4.4) == list(enumerate([60, 60, 60, 62, 64, 64, 65, 65, 65]))
    write(keyon, [track], keys="loop-count: 2")
    assert notes(keyon, 5)[6:] == [(6, 65), (7, 65), (8, 67)]


def test_a_counted_jump_keeps_the_wait_that_follows_its_mark(keyon):
    track = melody(60, 62, 64)
    track.events.insert(0, (0.75, b"\xB0\x63\x14"))
    track.events.insert(1, (1, b"\xB0\x06\x02"))
    sony.end_loop(track, 1.75)
    write(keyon, [track])
    assert notes(keyon, 2) == list(enumerate([60, 62, 62, 64]))


def test_tempo_changes_marks_and_tracks(keyon):
    lead, bass = melody(60, 62, 64), melody(48, channel=3)
    lead.tempo(0.75, 60)
    lead.tempo(0.75, 120)  # under running status
    lead.tempo(1, 240)
    lead.control(2, 99, 40)
    lead.control(2, 6, 7)
    write(keyon, [lead, bass])
    assert sorted(notes(keyon, 1)) == [(0, 48), (0, 60), (1, 62), (1.5, 64)]
    report = keyon.build()["ps1"]["sounds"]["tune"]
    assert (report["markers"], report["tracks"]) == (["mark 7"], ["channel 1", "channel 4"])


@pytest.mark.parametrize("keys, note", [("", 60), ("subsong: 2", 62), ("subsong: 3", 64)])
def test_a_sep_plays_the_chosen_sequence(keyon, keys, note):
    padded = sony.sep([melody(60)], [melody(62)], [melody(64)]).ljust(2048, b"\0")
    write(keyon, padded, keys=keys)
    assert notes(keyon, 1) == [(0, note)]


def test_files_as_tools_and_discs_leave_them_build_alike(keyon):
    track, programs = melody(60, 72, program=5), {1: Program([Tone(centre=1)]), 5: Program()}
    header, body = sony.vab(programs)
    sequence = sony.seq([track])

    def bank(keys, settings="", **contents):
        for name, data in contents.items():
            (keyon / name.replace("_", ".")).write_bytes(data)
        songs.project(keyon, dict(tune=keys), settings, targets="[ps1]")
        keyon.run("build", "--depfile", "deps")
        return (keyon / "build/ps1/SONGS.KYB").read_bytes()

    clean = bank("file: a.seq", a_seq=sequence, a_vab=header + body)
    assert bank("file: B.SEQ", "soundfont: sine.sf2", B_SEQ=b"SEQp" + sequence[4:] + bytes(99),
                b_vh=header.ljust(4096, b"\0"), B_VB=body + bytes(2048)) == clean
    assert "B.VB" in (keyon / "deps").read_text()
    assert bank("file: a.seq, vab: B.VB") == clean
    assert bank("file: c.sep", "vab: old.vab", c_sep=sony.sep([track]),
                old_vab=b"".join(sony.vab(programs, version=4))) == clean
    files.write_midi(keyon / "a.mid", [track], sony.TICKS_A_BEAT)
    assert bank("file: a.mid, vab: a.vab", "soundfont: sine.sf2") == clean


def test_a_seq_can_play_on_a_soundfont(keyon):
    write(keyon, [melody(69)], keys="soundfont: sine.sf2")
    frames = songs.play(keyon, "ps1", 0.3)
    assert songs.hertz_between(frames, 0.02, 0.24) == pytest.approx(440, 0.003)


@pytest.mark.parametrize("machine", ["vcs", "bbc"])
def test_a_chip_plays_a_seq_with_no_vab_as_it_does_the_same_midi_file(keyon, machine):
    looped, written_out = files.Track(program=0), melody(72, 72, 76)
    sony.start_loop(looped, 0, 2)
    looped.note(0, 72, 0.5, 127)
    sony.end_loop(looped, 1)
    looped.note(1, 76, 0.5, 127)
    (keyon / "tune.seq").write_bytes(sony.seq([looped]))
    files.write_midi(keyon / "tune.mid", [written_out])
    traces = []
    for name in "tune.seq", "tune.mid":
        songs.project(keyon, dict(tune=f"file: {name}"), targets=f"[{machine}]")
        traces.append(keyon.trace("--sound", "tune"))
    assert len(traces[0]) > 10 and traces[0] == traces[1]
