"""What songs put into banks, reports and the ID header."""
import pytest

from support import audio, songs
from support.songs import files


def plays(*programs, beats=1):
    track = files.Track()
    for beat, program in enumerate(programs):
        track.program(beat * beats, program)
        track.note(beat * beats, 69, beats)
    return [track]


def write_noises(path, seconds):
    files.write_soundfont(path, [
        files.Preset(f"Noise {i}", i, [files.Zone(audio.noise(seconds, seed=i), audio.RATE, 69)])
        for i in range(4)])


def samples(report):
    return {each["name"]: each["bytes"] for each in report["memory"]["regions"]
            if each["kind"] == "sound"}


def test_only_the_samples_that_are_played_are_kept_and_each_once(keyon):
    write_noises(keyon / "noises.sf2", 0.25)
    songs.project(keyon, dict(first=plays(0, 1), second=plays(1, 3)),
                  "banks: {a: [first], b: [second]}", font="noises.sf2")
    for report in keyon.build().values():
        assert sorted(samples(report)) == ["Noise 0", "Noise 1", "Noise 3"]
        assert report["sounds"]["first"]["bytes"] == 2 * samples(report)["Noise 1"]


def test_a_sample_is_cut_to_what_notes_reach(keyon):
    write_noises(keyon / "noises.sf2", 1)
    songs.project(keyon, dict(brief=plays(0, beats=0.25), whole=plays(1, beats=2)),
                  font="noises.sf2")
    for report in keyon.build().values():
        assert samples(report)["Noise 0"] < samples(report)["Noise 1"] / 4


def test_fit_makes_room_and_keeps_notes_in_tune(keyon):
    tone = files.Zone(audio.sine(440, 2), audio.RATE, 69)
    files.write_soundfont(keyon / "long.sf2", [files.Preset("Tone", 0, [tone])])
    sounds, tight = dict(tune=plays(0, beats=4)), "ps1: {reserve: 490KiB}\n"
    songs.project(keyon, sounds, tight, font="long.sf2", targets="[ps1]")
    assert "too large" in keyon.errors("build")
    songs.project(keyon, sounds, tight + "fit: auto", font="long.sf2", targets="[ps1]")
    hertz = songs.hertz_between(songs.play(keyon, "ps1", 2), 0.1, 1.9)
    assert hertz == pytest.approx(440, 0.002)


def test_tracks_and_markers_get_ids_whatever_their_names(keyon):
    tracks = [files.Track(name) for name in ("", "Lead */ Gtr", "lead gtr", "Été", "???")]
    for track in tracks[1:]:
        track.note(0, 69, 1)
    for beat, name in enumerate(("verse", "loopStart", "Chorus 2", "verse")):
        tracks[0].marker(beat / 4, name)
    songs.project(keyon, dict(tune=tracks), targets="[ps1]")
    assert keyon.build()["ps1"]["sounds"]["tune"]["markers"] == ["verse", "Chorus 2"]
    header = (keyon / "build/ps1/songs.h").read_text()
    for line in ("TRACK_TUNE_LEAD_GTR 0", "TRACK_TUNE_LEAD_GTR_1 1", "TRACK_TUNE_ETE 2",
                 "TRACK_TUNE_3 3", "MARKER_TUNE_VERSE 0", "MARKER_TUNE_CHORUS_2 1"):
        assert f"#define {line}\n" in header


def test_a_passage_that_repeats_is_stored_once(keyon):
    def tune(bars):
        track = files.Track()
        for i in range(16 * bars):
            track.note(i / 4, 60 + i % 16, 0.2)
        return [track]

    songs.project(keyon, dict(tune=tune(32), short=tune(4)), targets="[ps1]")
    report = keyon.build()["ps1"]["sounds"]
    assert report["tune"]["sequence-bytes"] < 1.5 * report["short"]["sequence-bytes"]
    frames = songs.play(keyon, "ps1", 16)
    heard = [songs.hertz_between(frames, i / 8 + 0.02, i / 8 + 0.09) for i in range(128)]
    assert heard == pytest.approx([songs.key_hertz(60 + i % 16) for i in range(128)], 0.01)


def test_a_song_that_would_clip_is_turned_down_and_says_so(keyon):
    chord = files.Track()
    chord.control(0, 7, 127)
    for key in range(60, 80):
        chord.note(0, key, 2, 127)
    songs.project(keyon, dict(tune=[chord]), targets="[ps1]")
    assert "so as not to clip" in keyon.run("build").stdout
    assert abs(audio.between(songs.play(keyon, "ps1", 1), 0.02, 1)).max() < 32760


def test_the_example_is_what_its_script_writes(tmp_path):
    import compose
    compose.main(tmp_path)
    for name in ("haul.mid", "becalmed.mid", "band.sf2"):
        assert (tmp_path / name).read_bytes() == (songs.EXAMPLE / name).read_bytes()
