"""Songs arranged for the chips, judged by the register writes of the preview."""
import json
import re

import numpy as np
import pytest

from support import chip_notes, songs
from support.band import (BASS, BEAT, FINGER_BASS, FLUTE, GUNSHOT, MELODY, ROOTS, STRINGS, TUNE,
                          band, line, track_of)
from support.chip_notes import NOISE, Note
from support.songs import files

CHIPS = ["vcs", "bbc"]


def write_project(keyon, target, tracks=None, settings=None, file="song.mid", **keys):
    if tracks:
        files.write_midi(keyon / file, tracks)
    project = {"keyon": 1, "targets": [target], "sounds": {"song": dict(file=file, **keys)}}
    keyon.write("keyon.yaml", json.dumps(project | {target: settings or {}}))


class Played:
    def __init__(self, keyon, target, *arguments, **keys):
        write_project(keyon, target, *arguments, **keys)
        self.build = keyon.build()[target]
        self.sound = self.build["sounds"]["song"]
        self.report = self.sound["arrangement"]
        self.sources = {each["name"]: each for each in self.report["sources"]}
        tuning = self.sound.get("tuning", dict(transpose=0, reference=440))
        self.shift = tuning["transpose"] + 12 * np.log2(tuning["reference"] / 440)
        trace = keyon.trace("--sound", "song", "--length", f"{self.report['seconds'] + 0.1}s")
        self.channels = chip_notes.channels_of(trace, target)
        self.notes = [note for each in self.channels for note in chip_notes.notes_of(each)]

    def share(self, notes):
        return np.mean([chip_notes.is_struck(
            self.channels, Note(beat / 2, (beat + beats) / 2, key + self.shift))
            for beat, key, beats in notes])

    def hits(self, notes):
        noises = np.array([-1] + [note.start for note in self.notes if note.key == NOISE])
        return np.mean([np.abs(noises - beat / 2).min() < 0.04 for beat, *_ in notes])

    def classes_between(self, start, end):
        return {round(note.key - self.shift) % 12 for note in self.notes
                if note.key > 0 and start <= note.start and note.end <= end}


@pytest.mark.parametrize("target", CHIPS)
def test_a_band_keeps_its_tune_its_bass_and_its_beat(keyon, target):
    played = Played(keyon, target, band())
    assert played.share(MELODY) == played.share(BASS) == played.hits(BEAT) == 1
    assert [each["source"] for each in played.report["melody"]] == [3, 4]
    assert [each["instrument"] for each in played.report["melody"]] == ["flute", "brass"]
    assert played.sources["Low"]["bass"] == 8 and played.report["drums"] == dict(kick=8, snare=8)
    for each in played.report["sources"]:
        fates = "melody bass harmony drums doubled left-out".split()
        assert sum(each[fate] for fate in fates) == each["notes"]
    done = keyon.run("build")
    assert done.stderr == ""
    assert re.search(r"melody +0:00 #3 on flute.*0:04 #4 on brass", done.stdout)


def test_chords_become_arpeggios_unless_that_is_turned_off(keyon):
    tracks = [track_of("Tune", 0, FLUTE, line([74, 76, 74, 71])),
              track_of("Pad", 1, STRINGS, [(0, key, 4) for key in (57, 61, 64, 67)]),
              track_of("Low", 2, FINGER_BASS, line([38, 38], step=2))]
    assert {1, 4, 7} <= Played(keyon, "bbc", tracks).classes_between(1.05, 1.45)
    single = Played(keyon, "bbc", tracks, arrange=dict(arpeggios=False))
    assert single.share([(0, 67, 4)]) == 1 and not {1, 4} & single.classes_between(1.05, 1.45)


@pytest.mark.parametrize("target", CHIPS)
def test_both_hands_of_one_piano_track_are_told_apart(keyon, target):
    stride = [(beat + 1, key + step, 0.5) for beat, key, _ in BASS for step in (16, 19)]
    left = [(beat, key, 0.5) for beat, key, _ in BASS]
    piano = track_of("Piano", 0, 0, [(beat, key + 5, beats) for beat, key, beats in MELODY] +
                     left + stride)
    piano.control(0, 64, 127)
    played = Played(keyon, target, [piano, track_of("Again", 1, 0, left)])
    assert played.share([(beat, key + 5, beats) for beat, key, beats in MELODY]) == 1
    assert played.share(left) == 1


def test_loose_playing_lands_on_the_grid_and_triplets_stay(keyon):
    beats = [bar * 4 + beat for bar in range(4) for beat in (0, 0.5, 1, 2, 7 / 3, 8 / 3, 3)]
    slips = np.random.default_rng(1).uniform(0, 0.05, len(beats))
    loose = [(beat + slip, TUNE[i % 7], 0.25) for i, (beat, slip) in enumerate(zip(beats, slips))]
    played = Played(keyon, "bbc", [track_of("Lead", 0, 0, loose), *band()[1::3]],
                    arrange=dict(harmony="none"))
    starts = np.array([note.start for note in played.notes if note.key > 65])
    starts -= starts.min()
    assert max(np.abs(starts - beat / 2).min() for beat in beats) <= 0.011


@pytest.mark.parametrize("target", CHIPS)
def test_a_file_that_fits_keeps_every_note_off_the_grid_and_gains_its_drums(keyon, target):
    upper = [(0.13 + 0.37 * i, key, 0.3) for i, key in enumerate([76, 83, 79, 76, 88, 83, 79, 71])]
    lower = [(0, 52, 1.4), (1.5, 59, 1.4)]
    played = Played(keyon, target, [track_of("Upper", 0, 0, upper), track_of("Lower", 1, 0, lower),
                                    track_of("Kit", 9, None, BEAT[:3])])
    assert not played.report["reduced"]
    assert played.share(upper + lower) == played.hits(BEAT[:3]) == 1


def test_in_a_file_that_fits_a_rare_high_note_is_not_the_melody(keyon):
    played = Played(keyon, "bbc", [
        track_of("Chime", 0, 0, line([96], 12)), track_of("Tune", 1, 0, line(TUNE)),
        track_of("Echo", 2, 0, line([60] * 7, 0.5, step=2))])
    assert not played.report["reduced"]
    assert [[each["source"] for each in played.report[role]] for role in ("melody", "harmony")] == \
        [[2], [3, 1]]


def test_a_second_low_voice_moves_up_for_the_bbc_micro_with_no_warning(keyon):
    upper, lower = line([43, 45, 48, 41]), line([31, 33, 36, 17])
    played = Played(keyon, "bbc", [track_of("Cello", 0, 0, upper), track_of("Bass", 1, 0, lower)])
    assert not played.report["reduced"] and keyon.run("build").stderr == ""
    assert played.share(upper + lower) == 1


def test_a_chord_that_is_not_struck_together_is_still_one_chord(keyon):
    rolled = [(2 * bar + 0.03 * i, key + bar, 1.8) for bar in range(4)
              for i, key in enumerate([64, 40, 67, 60])]
    played = Played(keyon, "bbc", [track_of("Piano", 0, 0, rolled)])
    assert [played.report["sources"][0][role] for role in ("melody", "bass")] == [4, 4]
    assert played.share([(2 * bar, key + bar, 1.8) for bar in range(4) for key in (40, 67)]) == 1


def test_a_long_solo_takes_the_2600s_music_player(keyon):
    notes = line(np.random.default_rng(2).choice([71, 76, 79, 83, 88], 200), step=0.5)
    played = Played(keyon, "vcs", [track_of("Solo", 0, 0, notes)])
    assert not played.report["reduced"] and not played.report["plain"]
    assert played.share(notes[:60]) == 1


@pytest.mark.parametrize("target", CHIPS)
def test_a_modules_lines_follow_its_instruments_across_channels(keyon, target):
    """The lead and the bass swap channels at every note, and a kick has a pitch of its own."""
    def period(key, middle):
        return round(428 * 2 ** ((middle - key) / 12))

    cycle = np.sin(2 * np.pi * np.arange(64) / 64)
    fade = np.linspace(1, 0, 1024)
    noise = np.random.default_rng(1).uniform(-1, 1, 1024)
    cells = {(0, 0, 3): (428, 0xF06)}
    for beat, key in enumerate(TUNE):
        cells[0, 4 * beat, beat % 3] = (period(key, 72), 0)
        cells[0, 4 * beat, (beat + 1) % 3] = (period(ROOTS[beat // 4] + 12, 48), 0, 2)
        cells[0, 4 * beat + 2, 3] = (428, 0, 3 + beat % 2)
    songs.write_mod(keyon / "song.mod", cells, np.tile(cycle[::4], 4), 0, others=[
        (cycle, 0), (np.tile(cycle, 16) * fade, None), (noise * fade, None)])
    played = Played(keyon, target, file="song.mod")
    beat = 0.96  # of this module, in those of the MIDI files
    assert played.share(line(TUNE, step=beat)) == 1
    assert played.share(line(ROOTS, step=4 * beat)) == 1
    assert played.report["drums"] == dict(kick=8, snare=8)
    assert [[each["source"] for each in played.report[role]] for role in ("melody", "bass")] == \
        [[1], [2]]


@pytest.mark.parametrize("cycle", [3.3, 4.45, 6.4])
def test_a_sample_with_no_clear_period_plays_at_its_strongest_partial(keyon, cycle):
    """As a bell does, it has a second partial that is no harmonic."""
    phases = 2 * np.pi * np.arange(6000) / cycle
    songs.write_mod(keyon / "song.mod", {(0, 0, 0): (856, 0), (0, 16, 0): (0, 0xD00)},
                    0.6 * np.sin(phases) + 0.35 * np.sin(1.43 * phases))
    played = Played(keyon, "bbc", file="song.mod")
    key = np.median([note.key for note in played.notes])
    assert abs(chip_notes.class_distance(key, chip_notes.key_of(8287 / 2 / cycle))) < 0.6


@pytest.mark.parametrize("periods, is_drum", [([428, 320, 214, 226], False), ([428] * 4, True)])
def test_a_waveform_with_a_drums_name_is_one_only_if_it_plays_no_tune(keyon, periods, is_drum):
    cells = {(0, 8 * i, 0): (period, 0) for i, period in enumerate(periods)}
    songs.write_mod(keyon / "song.mod", cells, np.repeat([0.5, -0.5], 16), 0)
    data = (keyon / "song.mod").read_bytes()
    (keyon / "song.mod").write_bytes(data[:20] + b"st-10:tom".ljust(22, b"\0") + data[42:])
    played = Played(keyon, "bbc", file="song.mod")
    assert played.sources["st-10:tom"]["drums" if is_drum else "melody"] == 4
    assert is_drum or played.share([(0, 60, 1), (1.92, 65, 1), (3.84, 72, 1), (5.76, 71, 1)]) == 1


def test_a_sample_of_a_minor_chord_is_heard_as_one(keyon):
    times = np.arange(8000) / 8287
    chord = sum(np.sin(2 * np.pi * songs.key_hertz(key) * times) for key in (57, 60, 64)) / 3
    cells = {(0, 8 * i, 0): (period, 0) for i, period in enumerate([428, 320, 428, 285])}
    songs.write_mod(keyon / "song.mod", cells, chord)
    played = Played(keyon, "bbc", file="song.mod", arrange=dict(melody="none", bass="none"))
    assert played.classes_between(0.1, 0.6) == {9, 0, 4}


@pytest.mark.parametrize("target", CHIPS)
def test_keys_override_the_choices(keyon, target):
    played = Played(keyon, target, band(), arrange=dict(
        melody={"from": "ticking", "instrument": "plain", "octave": -1}, bass=[3, "Trumpet"],
        harmony="none", drums="none"), **(dict(tuning="nearest") if target == "vcs" else {}))
    assert played.hits(BEAT) == 0
    assert played.sources["Flute"]["bass"] == played.sources["Trumpet"]["bass"] == 8
    assert played.sources["Ticking"]["melody"] == 32 and played.sources["Low"]["bass"] == 0
    assert {79, 72} <= {round(note.key) for note in played.notes if note.start < 0.4}


def test_sources_can_be_left_out_or_given_an_instrument(keyon):
    tracks = [*band(), track_of("Bang", 5, GUNSHOT, line([60] * 4)),
              track_of("Shot", 6, GUNSHOT, line([60], 3.25))]
    played = Played(keyon, "bbc", tracks,
                    arrange=dict(omit=["Low", "Kit"], map=dict(Flute="bell", Shot="crash")))
    assert played.report["melody"][0]["instrument"] == "bell"
    assert played.report["drums"] == dict(crash=1) and played.hits([(3.25,)]) == 1
    assert played.hits(BEAT[:3]) == 0
    assert all(played.sources[name][role] == 0 for name in ("Low", "Bang")
               for role in ("bass", "harmony"))


def test_omit_wins_over_a_line_that_names_the_source(keyon):
    played = Played(keyon, "bbc", band(), arrange=dict(melody=["Flute", "Trumpet"], omit="Flute"))
    assert [each["source"] for each in played.report["melody"]] == [4]


@pytest.mark.parametrize("keys, warning", [
    (dict(harmony="Strings"), "'Strings' is not heard as the harmony, since the melody and the"),
    (dict(melody="Low", bass="Low"), "'Low' is not heard as the melody, since another line"),
    (dict(bass="Low", omit="Low"), "'Low' is not heard as the bass, since 'omit'"),
    (dict(drums="Kit", simplify=4), "'Kit' is not heard as the drums, since this level"),
])
def test_a_named_source_that_is_not_heard_gets_a_warning(keyon, keys, warning):
    write_project(keyon, "vcs", band(), arrange=keys)
    assert warning in keyon.run("build").stderr


def test_the_report_counts_only_the_notes_within_the_length(keyon):
    played = Played(keyon, "bbc", band(), arrange=dict(length="4s"))
    assert [played.sources["Low"][count] for count in ("notes", "bass", "left-out")] == [4, 4, 0]
    assert played.sources["Trumpet"]["notes"] == 0
    write_project(keyon, "bbc", [track_of("Late", 0, 0, line([72], 8))], arrange=dict(length="2s"))
    assert "give a longer 'length'" in keyon.errors("build")


def test_the_operating_systems_driver_gets_plain_tones_with_no_warning(keyon):
    played = Played(keyon, "bbc", band(), dict(driver="mos"))
    assert played.share(MELODY) == played.share(BASS) == 1
    assert played.sources["Kit"]["left-out"] == 16 and keyon.run("build").stderr == ""


@pytest.mark.parametrize("keys, message", [
    (dict(melody="Flut"),
     "the song has no track 'Flut', by name or from 1 to 6; did you mean 'Flute'?"),
    (dict(omit=7), "the song has no track '7'"),
    (dict(map=dict(Low="bas")), "did you mean 'bass'?"),
    (dict(bass=dict(instrument="kick")), "'kick' is a drum, and has no pitch"),
    (dict(grid=5), "a beat cannot have 5 steps"),
    (dict(omit=[1, 2, 3, 4, 5, 6]), "the song has no notes left"),
])
def test_mistakes_in_the_keys(keyon, keys, message):
    write_project(keyon, "vcs", band(), arrange=keys)
    errors = keyon.errors("build")
    assert message in errors and errors.count("error") == 1


def rambling(bars):
    """Nothing repeats, so it packs badly."""
    random = np.random.default_rng(3)
    melody = line(random.choice([67, 69, 71, 72, 74, 76, 79], 8 * bars), step=0.5)
    hits = [(step / 4, random.choice([36, 38, 45]), 0.1) for step in range(16 * bars)
            if random.random() < 0.4]
    chords = [(beat, key + 12 + step, beats) for beat, key, beats in
              line(random.integers(40, 48, 2 * bars), step=2) for step in (0, 4, 7)]
    return melody, [track_of("Tune", 0, 0, melody), track_of("Pad", 1, STRINGS, chords, 70),
                    track_of("Low", 2, FINGER_BASS, line(random.integers(36, 48, 4 * bars))),
                    track_of("Kit", 9, None, hits)]


@pytest.mark.parametrize("target, key", [("vcs", "rom"), ("bbc", "memory")])
def test_a_song_is_simplified_to_fit_and_then_the_error_offers_its_start(keyon, target, key):
    melody, tracks = rambling(16)
    sizes = []
    for simplify in 0, 5:
        write_project(keyon, target, tracks, arrange=dict(simplify=simplify))
        sizes.append(keyon.build()[target]["memory"]["used"])
    allowed = sum(sizes) // 2
    simpler = Played(keyon, target, settings={key: allowed})
    assert simpler.build["memory"]["used"] <= allowed and simpler.report["simplify"] > 0
    assert simpler.report["seconds"] == simpler.report["song-seconds"]
    assert simpler.share(melody) > 0.9

    allowed = sizes[1] - 60
    write_project(keyon, target, settings={key: allowed})
    offer = re.search(r"'song' lasts 32 s, and is too big .* its first (\d+) s would fit.*"
                      r"add 'arrange: {length: \1s}'", keyon.errors("build"))
    start = Played(keyon, target, settings={key: allowed}, arrange=dict(length=f"{offer[1]}s"))
    assert start.build["memory"]["used"] <= allowed
    assert start.report["seconds"] == int(offer[1]) // 2 * 2 > 8
    assert start.share(melody[:int(4 * start.report["seconds"])]) > 0.9


@pytest.mark.parametrize("target", CHIPS)
def test_an_arrangement_loops_where_the_file_does(keyon, target):
    tracks = band()
    tracks[0].marker(8, "loopStart")
    tracks[0].marker(16, "loopEnd")
    played = Played(keyon, target, tracks)
    trace = keyon.trace("--sound", "song", "--length", "12s")
    played.channels = chip_notes.channels_of(trace, target)
    assert played.share(line(TUNE[8:], first=16)) == 1
