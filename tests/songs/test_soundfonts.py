"""What a SoundFont asks for, heard in the preview and in FluidSynth. A beat lasts half a second."""
import struct

import numpy as np
import pytest

from support import audio, likeness, songs
from support.songs import files, hertz_between, level_between, sine_zone

Track, timecents = files.Track, files.timecents
START, LOOP_END, LFO_TO_PITCH, RESONANCE, LFO_TO_CUTOFF, CUTOFF_SWEEP = 0, 3, 5, 9, 10, 11
TREMOLO, LFO_RATE, DELAY = 13, 22, 33
FOUR_HERTZ = -1238
WHEEL, SOFTNESS, BEND, BEND_RANGE = 0x81, 0x102, 0x20E, 0x10
RATE = 22050
NOISE = np.random.default_rng(1).uniform(-0.3, 0.3, RATE)
SAW = np.linspace(-0.5, 0.5, 100, endpoint=False)


def saw_zone(generators, **settings):
    return files.Zone(np.tile(SAW, 2), RATE, 60, 0, generators=generators, **settings)


def write(keyon, zones, track, target="ps1"):
    """Each zone is a program."""
    files.write_soundfont(keyon / "font.sf2", [files.Preset(f"P{number}", number, [zone])
                                               for number, zone in enumerate(zones)])
    songs.project(keyon, dict(tune=[track]), "fit: auto", font="font.sf2", targets=f"[{target}]")


def render(keyon, target="ps1"):
    return keyon.render("--target", target, "--sound", "tune")


def both(keyon, zones, track, target="ps1"):
    write(keyon, zones, track, target)
    return (render(keyon, target),
            songs.fluidsynth(keyon / "tune.mid", keyon / "font.sf2", keyon.directory))


def report(keyon):
    return keyon.build()["ps1"]["sounds"]["tune"]


def one_note(beats, key=69):
    track = Track()
    track.note(0, key, beats, 127)
    track.marker(beats + 1, "end")
    return track


def each_program(count):
    track = Track()
    for program in range(count):
        track.program(program, program)
        track.note(program, 60, 0.9)
    return track


def quarter_seconds(count, step=0.5):
    return [(step * i + 0.05, step * i + 0.3) for i in range(count)]


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
def test_presets_that_share_a_sample_keep_their_own_filters(keyon, target):
    filters = [(9000, 0), (9500, 0), (9500, 120), (9500, 240), (9700, 240), (13500, 0), (7000, 0)]
    zones = [files.Zone(NOISE, RATE, 60, generators={files.CUTOFF: cutoff, RESONANCE: resonance})
             for cutoff, resonance in filters]
    ours, theirs = both(keyon, zones, each_program(len(zones)), target)
    assert likeness.spectrum_error(ours, theirs, quarter_seconds(len(zones))) < 1.5


def test_filters_that_sound_alike_share_one_copy(keyon):
    write(keyon, [sine_zone(generators={files.CUTOFF: cutoff}) for cutoff in (13500, 11000, 10000)],
          each_program(3))
    assert report(keyon)["instruments"] == 1 and report(keyon)["ignored"] == []


def test_a_cutoff_stays_put_across_keys_and_follows_velocity(keyon):
    track = Track()
    for beat, (key, velocity) in enumerate([(48, 127), (60, 127), (72, 127), (60, 90), (60, 60)]):
        track.note(beat, key, 0.9, velocity)
    zone = saw_zone({files.CUTOFF: 8400}, modulators=[(SOFTNESS, files.CUTOFF, -3600, 0)])
    assert likeness.spectrum_error(*both(keyon, [zone], track), quarter_seconds(5)) < 1


@pytest.mark.parametrize("generators", [
    {CUTOFF_SWEEP: 4000, files.SWEEP_DECAY: timecents(1.5), files.SWEEP_SUSTAIN: 1000},
    {LFO_TO_CUTOFF: 2400, LFO_RATE: -4800},
    {},
], ids=["envelope", "LFO", "wheel"])
def test_a_filter_goes_on_moving_in_a_loop(keyon, generators):
    track = one_note(4, 60)
    for step in range(0 if generators else 32):
        track.control(step / 8, 1, 4 * step)
    zone = saw_zone({files.CUTOFF: 7000} | generators, modulators=[
        (WHEEL, files.CUTOFF, 4000, 0), (WHEEL, files.VIBRATO_CENTS, 0, 0)])
    assert likeness.spectrum_error(*both(keyon, [zone], track), quarter_seconds(7, 0.25), 36) < 1.5
    assert report(keyon)["ignored"] == []


def test_filters_give_way_when_memory_is_short_and_the_report_says_so(keyon):
    zone = files.Zone(NOISE, 2 * RATE, 60, generators={files.CUTOFF: 10000},
                      modulators=[(SOFTNESS, files.CUTOFF, -7200, 0), (0x502, 48, 0, 0)])
    files.write_soundfont(keyon / "font.sf2", [files.Preset("Noise", 0, [zone])])
    reports = []
    for beats in (0.1, 1):
        track = Track()
        for beat, velocity in enumerate(range(127, 0, -2)):
            track.note(beat, 60, beats, velocity)
        songs.project(keyon, dict(tune=([track], "rate: 4000")), font="font.sf2", targets="[ps1]")
        reports.append(report(keyon))
    assert reports[0]["instruments"] > 40 and reports[0]["ignored"] == []
    assert reports[1]["instruments"] < 32
    assert reports[1]["ignored"] == ["up to 2 dB of its filters' detail"]


@pytest.mark.parametrize("generators", [
    {files.VIBRATO_CENTS: 700, files.VIBRATO_RATE: FOUR_HERTZ},
    {files.VIBRATO_CENTS: -100, files.VIBRATO_RATE: -3600},
    {files.VIBRATO_CENTS: 60, files.VIBRATO_RATE: FOUR_HERTZ, LFO_TO_PITCH: 200, LFO_RATE: -3600},
    {files.PITCH_SWEEP: 1200, files.SWEEP_DECAY: 0, files.SWEEP_SUSTAIN: 1000, DELAY: -2400},
], ids=["deep", "downward", "two", "envelope during a delay"])
def test_pitch_modulation(keyon, generators):
    assert likeness.pitch_error(*both(keyon, [sine_zone(generators=generators)], one_note(3))) < 10
    assert report(keyon)["ignored"] == []


def test_tremolo_rises_and_falls(keyon):
    write(keyon, [sine_zone(generators={TREMOLO: 60, LFO_RATE: -3600})], one_note(4))
    frames = render(keyon)
    levels = [level_between(frames, at - 0.01, at + 0.01) for at in np.arange(1, 6) / 4 / 1.022]
    assert 20 * np.log10(np.array(levels) / levels[1]) == pytest.approx([6, 0, -6, 0, 6], abs=0.8)


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("sustain, beats", [(120, 3), (1000, 3), (1000, 1.1), (1000, 0.8)])
def test_a_hold_stays_at_the_top(keyon, target, sustain, beats):
    zone = sine_zone(generators={files.HOLD: timecents(0.5), files.DECAY: timecents(0.6),
                                 files.SUSTAIN: sustain, files.RELEASE: timecents(0.1)})
    assert likeness.level_error(*both(keyon, [zone], one_note(beats), target), 20) < 2


def test_a_key_that_is_lifted_within_the_delay_makes_no_sound(keyon):
    track = one_note(0.5)
    track.note(2, 69, 2)
    for frames in both(keyon, [sine_zone(generators={DELAY: timecents(0.5)})], track):
        assert songs.onsets(frames) == pytest.approx([1.5], abs=0.02)


def test_a_font_can_take_away_or_turn_round_the_pitch_bend(keyon):
    zones = [sine_zone(modulators=[(BEND, files.FINE_TUNE, amount, BEND_RANGE)])
             for amount in (0, -12700)]
    track = each_program(2)
    track.bend(0, 0.5)
    for frames in both(keyon, zones, track):
        assert [hertz_between(frames, *span) for span in quarter_seconds(2)] == pytest.approx(
            [songs.key_hertz(60), songs.key_hertz(59)], 0.002)


def test_balance_and_the_soundfont_nrpn(keyon):
    track = one_note(3)
    track.control(1, 8, 100)
    for number, value in ((99, 120), (98, files.FINE_TUNE), (38, 50), (6, 64)):
        track.control(2, number, value)
    ours, theirs = both(keyon, [sine_zone()], track)
    assert likeness.spectrum_error(ours, theirs, quarter_seconds(3)) < 0.5
    assert songs.tuning_error(ours, theirs, 1.05, 1.45) < 2
    assert report(keyon)["ignored"] == []


def two_tones(generators):
    """A quarter of a second at 440 Hz and then one at 880, all looped."""
    frames = np.concatenate([audio.sine(hertz, 0.25, 22000, 0.8) for hertz in (440, 880)])
    return files.Zone(frames, 22000, 69, 0, generators=generators)


def test_a_note_can_start_within_its_loop(keyon):
    for frames in both(keyon, [two_tones({START: 5500})], one_note(2)):
        assert [hertz_between(frames, at + 0.03, at + 0.22) for at in (0, 0.25, 0.5)] == \
            pytest.approx([880, 440, 880], 0.01)


def test_audio_after_the_loop_follows_the_release(keyon):
    zone = two_tones({LOOP_END: -5500, files.LOOPS: 3, files.RELEASE: timecents(10)})
    ours, theirs = both(keyon, [zone], one_note(1.2))
    assert [hertz_between(ours, at + 0.03, at + 0.22) for at in (0.5, 0.75)] == pytest.approx(
        [440, 880], 0.01)
    assert likeness.level_error(ours, theirs) < 2


def alter_sample(keyon, index, offset, *values):
    data = bytearray((keyon / "font.sf2").read_bytes())
    struct.pack_into(f"<{len(values)}I", data, data.index(b"shdr") + 8 + 46 * index + offset,
                     *values)
    (keyon / "font.sf2").write_bytes(data)


@pytest.mark.parametrize("offset, value", [(36, 0), (24, 1 << 30), (44, 0x8001), (44, 0x11)],
                         ids=["no rate", "outside", "in ROM", "not Ogg"])
def test_a_flaw_in_a_sample_that_no_note_plays_costs_nothing(keyon, offset, value):
    write(keyon, [sine_zone(), sine_zone(880)], one_note(1))
    clean = render(keyon)
    alter_sample(keyon, 1, offset, value)
    assert keyon.run("build").stderr == "" and report(keyon)["ignored"] == []
    assert (render(keyon) == clean).all()


@pytest.mark.parametrize("loop, ignored", [
    ((100, 0), []), ((0, 1 << 20), ["loop points outside the sample 'P0'"])])
def test_a_bad_loop_is_mended(keyon, loop, ignored):
    write(keyon, [sine_zone()], one_note(2))
    alter_sample(keyon, 0, 20, 0, 100, *loop)
    assert hertz_between(render(keyon), 0.5, 0.9) == pytest.approx(440, 0.002)
    assert report(keyon)["ignored"] == ignored


def test_sf3_sounds_as_the_font_that_it_was_made_from(keyon):
    write(keyon, [sine_zone(880, 200), two_tones({})], each_program(2))
    plain = render(keyon)
    (keyon / "font.sf2").write_bytes(songs.compress_font(keyon / "font.sf2"))
    assert audio.rms(render(keyon) - plain) < audio.rms(plain) / 20


def test_the_whole_keyboard_plays_from_one_sample(keyon):
    track, keys = Track(), (21, 69, 120)
    for beat, key in enumerate(keys):
        track.note(2 * beat, key, 1.9)
    write(keyon, [sine_zone()], track)
    frames = render(keyon)
    assert [hertz_between(frames, at + 0.05, at + 0.9) for at in range(3)] == pytest.approx(
        [songs.key_hertz(key) for key in keys], 0.01)


def test_what_a_font_cannot_have_is_listed(keyon):
    track = one_note(2, 60)
    track.note(3, 60, 1, 1)
    track.control(1, 91, 100)
    track.control(1, 1, 100)
    track.message(1, 0xA0, 60, 50)
    zone = saw_zone({files.CUTOFF: 6000, CUTOFF_SWEEP: 4000, files.RELEASE: timecents(3), 15: 100,
                     TREMOLO: 30, LFO_RATE: 3600},
                    modulators=[(WHEEL, RESONANCE, 100, 0), (WHEEL, 0x8000, 100, 0)])
    write(keyon, [zone], track)
    assert set(report(keyon)["ignored"]) == {
        "SoundFont chorus", "linked SoundFont modulators", "changes to reverb within a note",
        "changes to a filter's resonance or depth within a note", "key pressure",
        "the release of filter envelopes", "the true rate of LFOs above 25 Hz",
        "notes that are 54 dB below its loudest"}


def test_a_long_note_outlasts_any_number_of_short_ones(keyon):
    ringing = {files.RELEASE: timecents(30)}
    zones = [sine_zone(keys=(69, 69)),
             sine_zone(loop_start=None, keys=(90, 90), generators=ringing)]
    files.write_soundfont(keyon / "font.sf2", [files.Preset("Kit", 0, zones)])
    track = one_note(4)
    for step in range(150):
        track.note(step / 50, 90, 0.01)
    songs.project(keyon, dict(tune=[track]), font="font.sf2", targets="[ps1]")
    assert songs.tone_level(render(keyon), 440, 1.6, 1.9) > 1000
    assert report(keyon)["ignored"] == []


def test_instruments_that_cannot_fit_are_blamed_on_the_font(keyon):
    files.write_soundfont(keyon / "font.sf2", [files.Preset("P", 0, [files.Zone(NOISE, RATE, 69)])])
    songs.project(keyon, dict(tune=[one_note(2)]), "ps1: {reserve: 500KiB}", "font.sf2", "[ps1]")
    assert "a smaller 'soundfont'" in keyon.errors("build")
