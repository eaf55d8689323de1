"""The `tuning` key, judged by the TIA's registers in the preview."""
import numpy as np
import pytest

from support import chip_notes, songs, vcs
from support.songs import files

NAMES = "C C# D D# E F F# G G# A A# B".split()
SCALE = [62, 64, 66, 67, 69, 71, 73, 74]


def tune(keys, lengths=None):
    return "gate=80% " + " ".join(f"{NAMES[key % 12]}{key // 12 - 1}/{length}"
                                  for key, length in zip(keys, lengths or [4] * len(keys)))


def play(keyon, **keys):
    """The tuning's report, and the mean pitch of each note."""
    keyon.write("keyon.yaml", vcs.project(dict(tune=keys)))
    report = keyon.build()["vcs"]["sounds"]["tune"]
    played = chip_notes.channels_of(keyon.trace("--sound", "tune"), "vcs")[0].keys
    notes = np.split(played, np.flatnonzero(np.diff(np.isnan(played))) + 1)
    return report, np.array([note.mean() for note in notes if not np.isnan(note[0])])


def interval_errors(heard, keys):
    return 100 * np.abs(np.diff(heard - keys))


def test_notes_keep_their_key_until_a_search_is_asked_for(keyon):
    report, written = play(keyon, notes=tune(SCALE))
    assert report["tuning"]["method"] == "nearest" and np.abs(written - SCALE).max() < 0.7

    report, searched = play(keyon, notes=tune(SCALE), tuning="search")
    error, tuning = interval_errors(searched, SCALE).mean(), report["tuning"]
    assert error < interval_errors(written, SCALE).mean() / 2
    assert tuning["interval-error"] == pytest.approx(error, abs=0.5)
    shift = tuning["transpose"] + 12 * np.log2(tuning["reference"] / 440)
    assert 100 * (searched - SCALE - shift) == pytest.approx(
        [note["cents"] for note in report["notes"]], abs=0.5)
    done = keyon.run("build")
    assert done.stderr == "" and f"'search': {tuning['transpose']:+} semitones" in done.stdout


def test_a_midi_file_is_tuned_unasked(keyon):
    track = files.Track("Lead")
    for beat, key in enumerate(SCALE):
        track.note(beat, key, 0.5)
    files.write_midi(keyon / "tune.mid", [track])
    searched, written = (interval_errors(play(keyon, file="tune.mid", **keys)[1], SCALE).mean()
                         for keys in ({}, dict(tuning="nearest")))
    assert searched < written / 2


def test_long_notes_get_truer_intervals_than_short_ones(keyon):
    keys = list(range(60, 84, 2))

    def errors_with_long(first):
        lengths = [1 if index in (first, first + 1) else 32 for index in range(len(keys))]
        return interval_errors(play(keyon, notes=tune(keys, lengths), tuning="search")[1], keys)

    low, high = errors_with_long(1), errors_with_long(8)
    assert low[1] < min(5, high[1]) and high[8] < min(5, low[8])


def test_the_key_and_the_reference_pitch_can_be_fixed(keyon):
    report, heard = play(keyon, notes=tune(SCALE), tuning=dict(transpose="12st", reference="450Hz"))
    assert (report["tuning"]["transpose"], report["tuning"]["reference"]) == (12, 450)
    assert np.mean(heard - SCALE) == pytest.approx(12.39, abs=0.15)


def test_only_the_given_waveforms_are_searched(keyon):
    report, _ = play(keyon, notes=tune(SCALE), tuning="search", audc=[12])
    assert {note["audc"] for note in report["notes"]} == {12}


@pytest.mark.parametrize("player", [False, True])
def test_alternating_dividers_reach_a_pitch_between_them(keyon, player):
    """The nearest dividers to G#4 are 85 cents above it and 54 below."""
    keyon.write("keyon.yaml", vcs.project(
        dict(tune=dict(notes="tempo=60 G#4/2", audc=[12],
                       tuning=dict(method="alternate", transpose=0, reference="440Hz"))),
        music_player=player))
    note = keyon.build()["vcs"]["sounds"]["tune"]["notes"][0]
    assert (note["audf"], note["alternates"]) == (11, True)
    spectrum = songs.hertz_between(keyon.render("--sound", "tune"), 0.2, 1.8)
    assert abs(chip_notes.key_of(spectrum) - 68) < 0.25


@pytest.mark.parametrize("tuning, message", [
    (dict(transpose="150ct"), "'transpose' takes whole semitones"),
    (dict(method="nearest", reference="450Hz"), "'nearest' keeps the written pitch"),
])
def test_mistakes(keyon, tuning, message):
    keyon.write("keyon.yaml", vcs.project(dict(tune=dict(notes="C5", tuning=tuning))))
    assert message in keyon.errors("build")


def test_a_note_that_is_far_out_suggests_a_search(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(tune=dict(notes="G#4 E5"))))
    assert "'tuning: search' finds the best key" in keyon.run("build").stderr
