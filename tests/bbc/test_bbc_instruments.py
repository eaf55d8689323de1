"""Tunes with instruments, drums and bass, by what the chip is told."""
import random
import shutil

import numpy as np
import pytest
from support import audio, vgm
from support.beeb import TICK, Beeb, from_first_sound, heard, onsets, preview_writes, states
from support.songs import key_hertz
from support.tool import ROOT

PERIODIC_BY_TONE, WHITE_BY_TONE = 3, 7
NAMES = "C C# D D# E F F# G G# A A# B".split()
PING = {"basic": "SOUND &11,-15,148,4"}


def cents(divider, key, steps=1):
    return audio.cents(125000 / divider / steps, key_hertz(key))


def every_tick(changes, count):
    """The chip's state in each tick from the first that can be heard."""
    changes, ticks = from_first_sound(changes), []
    for tick in range(count):
        ticks.append(changes[tick] if tick in changes else ticks[-1])
    return ticks


def preview(bbc, notes, seconds, instruments=None, **keys):
    bbc.define({"tune": {"notes": notes, **keys}}, instruments=instruments)
    return every_tick(bbc.preview(seconds + 0.1, (0, "play: tune")), round(100 * seconds))


def play(bbc, notes, seconds, instruments=None, **keys):
    """The same in jsbeeb, from a disc."""
    bbc.define({"tune": {"notes": notes, **keys}}, instruments=instruments)
    with Beeb(disc=bbc.disc("--scene", bbc.scene(seconds + 1, (100, "play: tune")))) as beeb:
        beeb.wait(0.08)
        silenced = [write._replace(tick=0) for write in beeb.writes()]
        beeb.wait(seconds + 0.2)
        return every_tick(states(silenced + beeb.writes()), round(100 * seconds))


def test_an_envelope_rises_decays_fades_and_is_released(bbc):
    shape = {"attack": "40ms", "decay": "40ms", "sustain": "-8dB", "fade": "1.1s",
             "release": "150ms"}
    ticks = play(bbc, "instrument=a A4/4 r", 0.7, {"a": {"envelope": shape}})
    levels = [state.loudness[1] for state in ticks]
    assert levels[:8] == [9, 12, 14, 15, 14, 13, 12, 11]
    assert levels[8:50] == pytest.approx(11 - np.arange(1, 43) / 10, abs=0.51)
    assert levels[49:58] == [7, 6, 5, 4, 3, 2, 1, 0, 0]
    assert {state.pitch[1] for state in ticks} == {284}


def test_vibrato_slides_arpeggios_and_rows_move_the_pitch(bbc):
    instruments = {"wobble": {"vibrato": {"depth": "50ct", "rate": "5Hz", "delay": "100ms"}},
                   "glider": {"slide": "100ms"},
                   "chord": {"arpeggio": {"steps": [0, "3st", "7st"], "every": "20ms"},
                             "volume": ["0dB", "-6dB", "-12dB"], "repeat": 2, "every": "30ms"}}
    ticks = play(bbc, "voice=1 A3/2@wobble voice=2 instrument=glider C4/4 G4 "
                      "voice=3 E4@chord/2", 1, instruments)
    time = np.arange(100)
    bends = [[cents(state.pitch[channel], key) for state in ticks]
             for channel, key in ((1, 57), (2, 60), (3, 64))]
    assert bends[0] == pytest.approx(50 * np.sin(np.maximum(time - 10, 0) * np.pi / 10), abs=7)
    assert bends[1] == pytest.approx(np.clip(70 * (time - 50), 0, 700), abs=7)
    assert bends[2] == pytest.approx(np.array([0, 300, 700])[time // 2 % 3], abs=4)
    assert [state.loudness[3] for state in ticks[:15:3]] == [15, 12, 9, 12, 9]


def test_a_chord_beyond_the_channels_is_an_arpeggio(bbc):
    ticks = preview(bbc, "voice=1 C5/2 voice=2 C4+E4+G4/2", 0.5, channel="2-3")
    assert [round(cents(state.pitch[3], 60) / 100) for state in ticks[:18:3]] == [0, 4, 7] * 2
    assert all(state.loudness[:2] == (0, 0) and state.pitch[2] == 239 for state in ticks)


def test_drums_are_on_the_noise_and_leave_the_tones_alone(bbc):
    ticks = play(bbc, "tempo=150 voice=1 C4+E4+G4/1 voice=2 hat/8 hat+snare kick mine", 0.8,
                 {"mine": {"drum": "2kHz", "wave": "noise", "volume": ["-2dB", "-4dB"]}})
    noise = [(state.pitch[0], state.loudness[0]) for state in ticks]
    assert noise[:6:2] == [(4, 11), (4, 6), (4, 0)]
    assert noise[20:26:2] == [(5, 15), (1, 15), (5, 13)]  # the snare, and not the hat
    assert noise[40:46:2] == [(6, 15), (2, 15), (2, 15)]
    assert noise[60:66:2] == [(5, 14), (5, 13), (5, 0)]
    assert all(state.loudness[1:] == (12, 12, 12) for state in ticks[12:])


def test_a_bass_below_b2_is_periodic_noise_in_tune(bbc):
    keys = range(21, 49)
    bass = " ".join(f"{NAMES[key % 12]}{key // 12 - 1}/16" for key in keys)
    ticks = play(bbc, f"tempo=300 voice=1 A5/1 ~ voice=2 {bass}", 1.4)
    for state, key in zip(ticks[2::5], keys):
        is_noise = key < 47
        assert (state.loudness[0] > 0, state.loudness[1] > 0) == (is_noise, not is_noise)
        assert state.pitch[0] == PERIODIC_BY_TONE and state.pitch[2] == 142
        assert abs(cents(state.pitch[1], key, 15 if is_noise else 1)) < 14
    assert ticks[-1].noise_restarts == 0


def test_a_bass_goes_on_as_a_tone_while_a_drum_has_the_noise(bbc):
    ticks = preview(bbc, "voice=1 A1/2 voice=2 r/8 snare", 0.6)
    for state in ticks[:25] + ticks[33:]:
        assert state.pitch[0] == PERIODIC_BY_TONE and state.loudness[0] and not state.loudness[1]
    for state in ticks[25:33]:
        assert state.pitch[0] != PERIODIC_BY_TONE and state.loudness[1] == 10
        assert abs(cents(state.pitch[1], 57)) < 7


def test_buzz_and_noise_are_clocked_by_channel_one(bbc):
    ticks = preview(bbc, "A3/8@buzz-bass A5@hiss", 0.5, {"hiss": {"wave": "noise"}})
    assert ticks[0].pitch[:2] == (PERIODIC_BY_TONE, 38)
    assert ticks[25].pitch[:2] == (WHITE_BY_TONE, 71)
    assert all(state.loudness[0] and not state.loudness[1] for state in ticks)


@pytest.mark.parametrize("instrument, settings", [("plain", {"driver": "mos"}), ("reed", {})])
def test_notes_start_on_the_nearest_tick(bbc, instrument, settings):
    bbc.define({"tune": {"notes": f"tempo=133 gate=40% instrument={instrument} (C4/8 G4)x3"}},
               **settings)
    with Beeb(disc=bbc.disc("--scene", bbc.scene(2, (100, "play: tune")))) as beeb:
        beeb.wait(1.5)
        found = heard(from_first_sound(states(beeb.writes()[-200:])), 1)
    starts = [now[0] for before, now in zip([(0, 0, 0), *found], found) if not before[2]]
    assert starts == [0, 23, 45, 68, 90, 113]


@pytest.mark.parametrize("instrument", ["plain", "organ"])
def test_a_note_may_be_of_any_length_and_comes_back_after_an_effect(bbc, instrument):
    bbc.define({"tune": {"notes": f"tempo=15 instrument={instrument} A4/1 r/32"}, "ping": PING})
    assert not bbc.keyon.run("build").stderr
    found = heard(bbc.preview(17, (0, "play: tune"), (1000, "play: ping")), 1)
    held = [change for change in found if change[0] < 100][-1]
    back = [change for change in found if change[0] < 200][-1]
    release = next(change for change in found if change[0] > 200)
    assert 101 in [tick for tick, _, _ in found] and back[1:] == held[1:]
    assert release[0] == 1601 and found[-1][0] < 1610 and found[-1][2] == 0


def test_effects_borrow_channels_and_the_tune_is_then_just_where_it_would_have_been(bbc):
    bbc.define({"tune": {"notes": "voice=1 A1/1@pick-bass voice=2 E5/1@lead"},
                "ping": PING, "hiss": {"basic": "SOUND &10,-15,4,4"},
                "high": {"basic": "SOUND &12,-15,200,4"}})
    alone = every_tick(bbc.preview(2, (0, "play: tune")), 200)
    lent = every_tick(bbc.preview(2, (0, "play: tune"), (200, "play: ping"), (600, "play: hiss"),
                                  (1000, "play: high")), 200)
    assert lent[25].loudness[:2] == (0, 15) and lent[25].pitch[1] == 118
    assert lent[65].pitch[0] == 4 and abs(cents(lent[65].pitch[1], 57)) < 7 and lent[65].loudness[1]
    assert lent[105].pitch[2] < 60
    for tick in *range(20), *range(41, 60), *range(81, 100), *range(121, 200):
        assert lent[tick][:2] == alone[tick][:2], tick


def test_priorities_hold_only_on_the_channels_that_the_tune_uses(bbc):
    bbc.define({"tune": {"notes": "A4/1@organ", "priority": 2},
                "drone": {"basic": "SOUND &11,-9,0,255"}, "ping": PING,
                "free": {**PING, "channel": "any"}})
    changes = bbc.preview(1, (0, "play: drone"), (100, "play: tune"), (300, "play: ping"),
                          (400, "play: free"), (700, "stop: tune"), (800, "play: ping"))
    assert onsets(changes, 1) == [(1, 1008), (11, 142), (81, 118)]
    assert [tick for tick, _ in onsets(changes, 3)] == [41]
    assert changes[70].loudness == (0, 0, 0, 0)


def test_a_pause_and_the_volume_reach_the_tune(bbc):
    bbc.define({"tune": {"notes": "voice=1 instrument=lead C5 E5 G5 voice=2 A1/2."}})
    plain = every_tick(bbc.preview(2, (0, "play: tune")), 140)
    paused = every_tick(bbc.preview(2.5, (0, "play: tune"), (300, "pause: all"),
                                    (500, "volume: 13"), (800, "resume: all")), 190)
    assert not any(any(state.loudness) for state in paused[31:79])
    for now, usual in zip(paused[80:], plain[30:]):
        assert now.pitch == usual.pitch
        assert now.loudness == tuple(max(0, level - 2) for level in usual.loudness)


def random_voice(chance, bars):
    """Its text, and each note's start in whole notes and its key."""
    rhythms = [[4] * 4, [8] * 8, [2, 4, 4], [12] * 12, [1], [8, 16, 16] * 4, [3] * 3]
    phrases = [[(length, chance.choice([None, *range(48, 80)]))
                for length in chance.choice(rhythms)] for _ in range(6)]
    words, notes, now = [], [], 0
    for length, key in (note for _ in range(bars) for note in chance.choice(phrases)):
        words.append(f"{NAMES[key % 12]}{key // 12 - 1}/{length}" if key else f"r/{length}")
        notes += [(now / 48, key)] if key else []
        now += 48 // length
    return " ".join(words), notes


@pytest.mark.parametrize("seed, instrument", enumerate(["plain", "a"]))
def test_every_note_of_a_random_tune_is_right_through_its_loop(bbc, seed, instrument):
    chance, bars = random.Random(seed), 30
    tempo, (text, notes) = chance.randrange(250, 300), random_voice(chance, bars)
    other, other_notes = random_voice(chance, bars)
    bbc.define({"tune": {"notes": f"tempo={tempo} gate=30% instrument={instrument} "
                                  f"voice=1 r/1 loop {text} voice=2 r/1 {other}"}},
               instruments={"a": {"volume": ["0dB", "-4dB"]}}, tuning="equal")
    whole = 24000 / tempo
    loop_ticks = round((bars + 1) * whole) - round(whole)
    changes = bbc.preview((whole + 2 * loop_ticks) / 100 + 0.01, (0, "play: tune"))
    for channel, written in (1, notes), (2, other_notes):
        found = onsets(changes, channel)[:2 * len(written)]
        due = [1 + (start + 1) * whole + shift for shift in (0, loop_ticks) for start, _ in written]
        assert [tick for tick, _ in found] == pytest.approx(due, abs=0.51)
        for (_, divider), (_, key) in zip(found, 2 * written):
            assert abs(cents(divider, key)) < 7


def test_more_phrases_than_have_short_calls(bbc):
    chance = random.Random(1)
    phrases = [chance.choices(range(48, 72), k=10) for _ in range(150)]
    keys = [key for phrase in chance.sample(2 * phrases, 300) for key in phrase]
    notes = " ".join(f"{NAMES[key % 12]}{key // 12 - 1}/32" for key in keys)
    ticks = preview(bbc, f"tempo=750 instrument=a {notes}", 30, {"a": {"volume": "-2dB"}})
    assert [60 + round(cents(state.pitch[1], 60) / 100) for state in ticks] == keys
    assert bbc.keyon.build()["bbc"]["sounds"]["tune"]["bytes"] < 0.85 * len(keys)


@pytest.mark.parametrize("instrument", ["plain", "piano"])
def test_repeats_are_found_however_the_tune_is_written(bbc, instrument):
    verse, notes = random_voice(random.Random(1), 4)
    head = f"tempo=500 instrument={instrument} "
    once, often = (bbc.build({"tune": {"notes": head + text}},
                             tuning="equal")["sounds"]["tune"]["bytes"]
                   for text in (verse, " r/1 ".join([verse] * 8)))
    assert often < once + 60
    ticks = every_tick(bbc.preview(19, (0, "play: tune")), 1900)
    for start, key in [(5 * i + start, key) for i in range(8) for start, key in notes]:
        assert abs(cents(ticks[round(48 * (start - notes[0][0]))].pitch[1], key)) < 7


@pytest.mark.parametrize("loop, starts", [
    ({"loop": {"start": "250ms"}}, [1, 51, 101, 126, 176, 201]),
    ({"loop": {"end": "750ms"}, "loop-count": 2}, [1, 51, 76, 126]),
    ({"loop": True, "delay": "200ms"}, [20, 70, 120, 170])])
def test_a_loop_may_cut_through_notes(bbc, loop, starts):
    bbc.define({"tune": {"notes": "instrument=piano C4 E4", **loop}})
    assert [tick for tick, _ in onsets(bbc.preview(2.1, (0, "play: tune")), 1)] == starts


def test_the_last_note_dies_away_before_the_tune_ends(bbc):
    report = bbc.build({"tune": {"notes": "A4/8@pad"}, "crash": {"notes": "crash/16"}})["sounds"]
    assert report["tune"]["seconds"] == pytest.approx(0.85, abs=0.03)
    assert report["crash"]["seconds"] == pytest.approx(0.8, abs=0.03)
    assert (report["tune"]["channels"], report["crash"]["channels"]) == ("1", "0")


def test_only_what_is_used_is_assembled(bbc):
    sizes = [bbc.build({"a": {"notes": notes}})["bytes"]["code"]
             for notes in ("C4", "tempo=133 C4 D4", "C4@lead", "C2@lead")]
    assert sizes[0] < sizes[1] < sizes[0] + 20 and sizes[1] < sizes[2] < sizes[3]


@pytest.mark.parametrize("keys, settings, message", [
    ({"notes": "voice=1 C2 C2 voice=2 E2"}, {}, "and lower in only one voice"),
    ({"notes": "C2", "channel": "2-3"}, {}, "move by octaves"),
    ({"notes": "C4@hiss", "channel": 2}, {}, "has noise for only one voice"),
    ({"notes": "C4 kick"}, {"driver": "mos"}, "with 'driver: mos' each note is one SOUND"),
    ({"notes": "C4@lead", "instrument": "ENVELOPE 1" + ",1" * 13}, {}, "with 'instrument' each"),
    ({"notes": "tempo=1000 (C4/64@lead)x9"}, {}, "shorter than 10 ms"),
    ({"notes": "voice=1 C4 voice=2 E4", "channel": 1}, {}, "no channel left for this voice")])
def test_what_cannot_be_played_is_reported(bbc, keys, settings, message):
    bbc.define({"a": keys}, instruments={"hiss": {"wave": "noise"}}, **settings)
    assert message in bbc.keyon.run("build").stderr


def test_the_example_on_a_disc_writes_what_the_preview_does(bbc):
    shutil.copytree(ROOT / "examples/lanterns", bbc.keyon.directory, dirs_exist_ok=True)
    scene = bbc.scene(9, (0, "play: lanterns"), (7000, "play: spark"), (8900, "stop-all: true"))
    previewed = preview_writes(bbc.keyon, "--scene", scene)[11:]
    with Beeb(disc=bbc.disc("--target", "bbc", "--scene", scene)) as beeb:
        beeb.wait(9.1)
        written = beeb.writes()[-len(previewed):]
    assert len(previewed) > 1500
    assert [write.byte for write in written] == [write.byte for write in previewed]
    lateness = [ours.cycle - theirs.cycle for ours, theirs in zip(written, previewed)]
    assert np.ptp(lateness) < TICK / 2


def test_each_kind_of_music_takes_over_from_each_other(bbc):
    """With every part of the driver assembled."""
    frames = [vgm.tone(2, 300) + vgm.level(2, 9), *[b""] * 99]
    (bbc.keyon / "log.vgm").write_bytes(vgm.make_vgm(frames))
    verse, _ = random_voice(random.Random(1), 8)
    music = {"statements": {"notes": f"tempo=133 C5/1 (~)x9 ({verse})x9"},
             "log": {"file": "log.vgm"},
             "sequence": {"notes": "voice=1 A1/1 voice=2 C5+E5+G5/1@lead voice=3 kick"}}
    bbc.define(music | {"chord": {"basic": "SOUND &101,-9,53,1:SOUND &102,-9,69,1", "repeat": "1s"},
                        "beep": {"synth": {"pitch": "A4", "length": "100ms"}}})

    def audible(*events):
        changes = bbc.preview(0.7, *events)
        state = changes[max(tick for tick in changes if tick <= 65)]
        return [level and (pitch, level) for pitch, level in zip(state.pitch, state.loudness)]

    for name in music:
        alone = audible((400, f"play: {name}"))
        assert any(alone)
        for first in music.keys() - {name}:
            assert audible((0, f"play: {first}"), (400, f"play: {name}")) == alone, (first, name)
