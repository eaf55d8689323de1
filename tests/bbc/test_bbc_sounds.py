"""Simple sounds, the sound processor and priorities, in the preview."""
import numpy as np
import pytest
from support import audio
from support.beeb import heard, onsets

# The dividers that MOS 1.20 gives on channel 1. Channels 2 and 3 add 1 and 2.
DIVIDER = {52: 475, 68: 377, 88: 282, 100: 237, 148: 118}
PING = {"basic": "SOUND &13,-15,148,2"}


def starts(changes, channel):
    return [tick for tick, _ in onsets(changes, channel)]


def test_a_pitch_at_the_call_moves_the_clock_of_a_two_part_sound_and_not_its_noise(bbc):
    bbc.define({"turn": {"basic": "SOUND &11,0,100,4:SOUND &10,-15,7,4"}})
    changes = bbc.preview(1, (0, "play: turn"), (500, "play: turn, pitch: 148"))
    assert changes[1].pitch[:2] == (7, DIVIDER[100]) and changes[1].loudness == (15, 0, 0, 0)
    assert changes[51].pitch[:2] == (7, DIVIDER[148])


def test_a_sound_on_any_channel_takes_a_free_one_and_then_the_least_important(bbc):
    bbc.define({"low": {"basic": "SOUND &11,-5,52,20", "channel": "any"},
                "high": {"basic": "SOUND &11,-15,88,20", "channel": "any", "priority": 1}})
    changes = bbc.preview(1, (0, "play: high"), (10, "play: low"), (20, "play: high"),
                          (30, "play: high"), (40, "play: low"))
    assert [changes[tick].loudness[1:] for tick in (1, 2, 3, 4)] == [
        (0, 0, 15), (0, 5, 15), (15, 5, 15), (15, 15, 15)]
    assert 5 not in changes


def test_a_two_part_sound_is_refused_whole(bbc):
    bbc.define({"alarm": {"basic": "SOUND &11,-15,52,10", "priority": 1},
                "turn": {"basic": "SOUND &10,-15,7,4:SOUND &11,0,100,4"}})
    changes = bbc.preview(1, (0, "play: alarm"), (100, "play: turn"), (600, "play: turn"))
    assert starts(changes, 0) == [61]


def test_a_release_that_never_ends_gives_up_its_channel_once_it_is_silent(bbc):
    bbc.define({"stuck": {"basic": "ENVELOPE 1,1,0,0,0,0,0,0,126,-9,0,0,126,0:SOUND &11,1,52,4",
                          "priority": 1},
                "later": {"basic": "SOUND &11,-15,88,1"}})
    assert starts(bbc.preview(1, (0, "play: stuck"), (400, "play: later")), 1) == [1, 41]


def test_a_sound_repeats_until_stopped_while_others_play_over_it(bbc):
    bbc.define({"scanner": {"basic": "SOUND &12,-15,88,4", "repeat": "500ms"}, "ping": PING})
    changes = bbc.preview(3, (0, "play: scanner"), (600, "play: ping"), (1600, "stop: scanner"))
    assert starts(changes, 2) == [1, 51, 101, 151]
    assert heard(changes, 2)[-1][::2] == (160, 0)
    assert starts(changes, 3) == [61]


def test_a_sweep_falls_step_by_step_with_random_waits(bbc):
    bbc.define({"over": {"basic": "SOUND &11,-15,0,20:SOUND &10,-15,7,20",
                         "sweep": {"from": 148, "to": 52, "step": 2, "wait": ["20ms", "80ms"]}}})
    steps = [(tick, pitch) for tick, pitch, level in heard(bbc.preview(6, (0, "play: over")), 1)
             if level]
    ticks, dividers = np.array(steps).T
    assert len(steps) == 49 and (dividers[0], dividers[-1]) == (DIVIDER[148], DIVIDER[52])
    assert all(np.diff(dividers) > 0)
    assert set(np.diff(ticks)) == {2, 4, 6, 8}


def test_a_start_waits_for_the_project_the_call_or_the_games_counter(bbc):
    bbc.define({"late": {**PING, "delay": "200ms"}, "ping": PING,
                "tune": {"notes": "C4", "delay": "100ms"}})
    changes = bbc.preview(4, (0, "play: late"), (1000, "play: ping, after: 400ms"),
                          (2000, "play: late"), (2100, "counter: 600ms"), (3000, "play: tune"))
    assert starts(changes, 3) == [19, 139, 269]
    assert starts(changes, 1) == [309]


def test_music_has_notes_chords_rests_and_a_loop(bbc):
    bbc.define({"tune": {"notes": "tempo=150 A4 loop r C4+E4+A4/8 ~"}})
    changes = bbc.preview(2, (0, "play: tune"))
    assert onsets(changes, 1) == [(1, DIVIDER[88]), (81, DIVIDER[52]), (161, DIVIDER[52])]
    assert onsets(changes, 2) == [(81, DIVIDER[68] + 1), (161, DIVIDER[68] + 1)]
    assert onsets(changes, 3) == [(81, DIVIDER[88] + 2), (161, DIVIDER[88] + 2)]
    assert changes[max(tick for tick in changes if tick < 80)].loudness == (0, 0, 0, 0)


def test_ringing_notes_take_the_channels_in_turn(bbc):
    bbc.define({"tune": {"notes": "tempo=300 C4 E4 A4 C5", "ring": "1s"}})
    changes = bbc.preview(2, (0, "play: tune"))
    assert [starts(changes, channel) for channel in (1, 2, 3)] == [[1, 61], [21], [41]]
    assert all(changes[61].loudness[1:])


def test_an_effect_borrows_a_channel_and_the_note_comes_back_for_the_rest_of_its_time(bbc):
    bbc.define({"tune": {"notes": "tempo=60 A4 r C4", "channel": 3}, "ping": PING})
    alone = heard(bbc.preview(3, (0, "play: tune")), 3)
    borrowed = heard(bbc.preview(3, (0, "play: tune"), (300, "play: ping")), 3)
    assert (31, DIVIDER[148] + 2, 15) in borrowed
    assert any(40 < tick <= 46 and pitch == DIVIDER[88] + 2 for tick, pitch, _ in borrowed)
    ends = [next(tick for tick, _, level in found if tick > 50 and not level)
            for found in (alone, borrowed)]
    assert abs(ends[0] - ends[1]) <= 5
    assert alone[-4][0] == borrowed[-4][0] > 200 and alone[-4:] == borrowed[-4:]


def test_music_of_a_higher_priority_keeps_its_channel(bbc):
    bbc.define({"tune": {"notes": "A4/1", "channel": 3, "priority": 1}, "ping": PING})
    assert starts(bbc.preview(1, (0, "play: tune"), (300, "play: ping")), 3) == [1]


def test_a_pause_silences_everything_and_loses_nothing(bbc):
    bbc.define({"tune": {"notes": "tempo=240 C4 E4 A4"}})
    plain = heard(bbc.preview(2, (0, "play: tune")), 1)
    paused = heard(bbc.preview(2, (0, "play: tune"), (200, "pause: all"), (800, "resume: all")), 1)
    assert [level for tick, _, level in paused if 20 <= tick <= 80] == [0, 12]
    assert ([(tick + 60, *rest) for tick, *rest in plain if tick > 20]
            == [change for change in paused if change[0] > 80])


def test_a_held_volume_key_pings_evenly_and_scales_every_sound(bbc):
    bbc.define({"ping": PING, "drone": {"basic": "SOUND &11,-10,52,255"}},
               volume_keys={"ping": "ping", "every": "240ms"})
    held = [(time, "volume: down") for time in range(110, 1000, 20)]
    changes = bbc.preview(2, (0, "play: drone"), *held, (1500, "volume: 0"), (1600, "volume: 15"))
    assert [change[::2] for change in heard(changes, 3) if change[2]] == [
        (12, 14), (36, 13), (60, 12), (84, 11)]
    assert [level for _, _, level in heard(changes, 1)] == [10, 9, 8, 7, 6, 0, 10]


@pytest.mark.parametrize("wave, hertz", [("square", 440), ("square", 6250), ("buzz", 55)])
def test_a_recipe_is_in_tune(bbc, wave, hertz):
    bbc.define({"tone": {"synth": {"wave": wave, "pitch": hertz, "length": "1s"}}})
    signal = audio.between(bbc.keyon.render("--sound", "tone"), 0.2, 0.9)[:, 0]
    peak = audio.peak_hertz(signal)
    harmonic = round(peak / hertz) if wave == "buzz" else 1  # a buzz's are all about as strong
    assert abs(audio.cents(peak, hertz * harmonic)) < 6


@pytest.mark.parametrize("driver, tolerance", [("direct", 0.01), ("mos", 0.06)])
def test_a_recipes_curves_are_followed(bbc, driver, tolerance):
    bbc.define({"bwoop": {"synth": {"wave": "square", "pitch": ["1200Hz", "600Hz"],
                                    "volume": ["0dB", "-24dB"], "length": "300ms"}}}, driver=driver)
    *steps, end = heard(bbc.preview(1, (0, "play: bwoop")), 3)
    assert end[0] in (30, 31) and end[2] == 0
    for tick, divider, level in steps:
        progress = (tick - 1) / 29
        assert 125000 / divider == pytest.approx(1200 / 2 ** progress, rel=tolerance)
        assert level == pytest.approx(15 - 12 * progress, abs=1.5)


def test_layers_take_their_own_channels_and_a_recipe_loops(bbc):
    bbc.define({"engine": {"loop": True, "synth": [
        {"wave": "square", "pitch": 500, "length": "100ms"},
        {"wave": "noise", "pitch": 1950, "length": "100ms", "delay": "100ms"}]}})
    changes = bbc.preview(0.6, (0, "play: engine"))
    assert onsets(changes, 3) == [(1, 250), (21, 250), (41, 250)]
    assert onsets(changes, 0) == [(11, 5), (31, 5), (51, 5)]


def test_high_notes_are_corrected_for_each_channels_tuning(bbc):
    bbc.define({"tune": {"notes": "C7+C7+C7"}})
    for divider in bbc.preview(0.1, (0, "play: tune"))[1].pitch[1:]:
        assert abs(audio.cents(125000 / divider, 2093)) < 25  # as written, channel 3 is 36 flat


def test_equal_tuning_puts_every_channel_at_concert_pitch(bbc):
    bbc.define({"tune": {"notes": "A4+A4+A4"}}, tuning="equal")
    assert bbc.preview(0.1, (0, "play: tune"))[1].pitch[1:] == (284, 284, 284)


def test_the_budget_knows_each_sounds_length(bbc):
    sounds = bbc.build({"ping": PING, "drone": {"basic": "SOUND 1,-9,0,-1"}})["sounds"]
    assert (sounds["ping"]["seconds"], sounds["ping"]["endless"]) == (0.1, False)
    assert sounds["drone"]["endless"]


@pytest.mark.parametrize("duration, passes", [(110, 3), (1, 300)])
def test_statements_repeat_beyond_the_sound_processors_limits(bbc, duration, passes):
    statements = f"SOUND 1,-15,53,{duration}:SOUND 1,-5,53,1"
    bbc.define({"a": {"basic": statements, "loop-count": passes}})
    starts = [tick for tick, _ in onsets(bbc.preview(32, (0, "play: a")), 1)]
    assert len(starts) == passes
    assert {after - before for before, after in zip(starts, starts[1:])} == {5 * duration + 5}


@pytest.mark.parametrize("pitch, noise, warns", [("12st", 4, False), ("-12st", 6, False),
                                                 ("-36st", 6, True), ("2st", 5, True)])
def test_noise_alone_is_transposed_to_the_nearest_of_its_rates(bbc, pitch, noise, warns):
    bbc.define({"a": {"basic": "SOUND 0,-15,5,2", "pitch": pitch}})
    assert onsets(bbc.preview(1, (0, "play: a")), 0) == [(1, noise)]
    assert ("takes the nearest" in bbc.keyon.run("build").stderr) == warns


def test_a_preview_waits_through_a_listings_silence(bbc):
    bbc.define({"a": {"basic": "SOUND 1,-15,53,1:T=INKEY(200):SOUND 1,-15,53,1"}})
    assert len(bbc.keyon.render("--sound", "a")) > 2 * 44100
