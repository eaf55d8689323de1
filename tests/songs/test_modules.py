"""XM, S3M and IT modules, heard in the preview and in libopenmpt."""
import numpy as np
import pytest

from support import audio, modules, openmpt, songs
from support.modules import Envelope, Instrument, Sample, it, s3m, wave, xm
from support.songs import hertz_between, level_between

CONSOLES = ["ps1", "dreamcast"]
PLAIN = Instrument()
HELD = "C-5 i1" + ";" * 11
RELEASED = "C-5 i1;;;;;off" + ";" * 6
RISING = wave(32, 24, 16, 12, 8, cycles=40)
SWELL = Envelope([(0, 4), (12, 64), (20, 16), (50, 0)], sustain=2)
SWAY = Envelope([(0, 0), (15, 64), (30, 0)], loop=(0, 2))
BUZZ = Sample(np.tile(np.linspace(-0.5, 0.5, 64), 2))
STEREO = Sample(np.column_stack([wave(16, cycles=12), wave(12, cycles=16)]), (0, 192), bits=16)


def one(pattern, write=it, **settings):
    return write([pattern], [Instrument(**settings)])


# Each is a module, and a plainer one that shows that the comparison can tell the difference.
CASES = {
    "xm volume envelope": (one(RELEASED, xm, volume=SWELL), one(RELEASED, xm)),
    "xm pan envelope": (one(HELD, xm, pan=SWAY), one(HELD, xm)),
    "xm fade-out": (one(RELEASED, xm, volume=Envelope([(0, 64), (1, 64)]), fade=40),
                    one(RELEASED, xm, volume=Envelope([(0, 64), (1, 64)]))),
    "xm stereo": (one(HELD, xm, sample=STEREO), one(HELD, xm)),
    "xm ping-pong": (one(HELD, xm, sample=Sample(RISING, (0, len(RISING)), ping_pong=True)),
                     one(HELD, xm, sample=Sample(RISING, (0, len(RISING))))),
    "xm portamento": (one("C-5 i1;;C-6 i1 308;300;300;;vC0;;v30 A02;A00;K03;", xm),
                      one("C-5 i1;;C-6 i1;;;;;;;;;", xm)),
    "xm amiga slides": (xm(["C-5 i1;110;100;;220;200;;;;"], [PLAIN], linear=False),
                        xm(["C-5 i1;110;100;;220;200;;;;"], [PLAIN])),
    "s3m shared memory": (one("C-5 i1;F08;E00;E00;;v10;D10;F00;;cut;;", s3m),
                          one("C-5 i1;F08;;;;v10;D10;;;cut;;", s3m)),
    "s3m offsets": (one("C-5 i1 O08;;;;C-5;;;;C-5 i1;;;", s3m, sample=Sample(RISING, (), bits=16)),
                    one("C-5 i1;;;;C-5;;;;C-5 i1;;;", s3m, sample=Sample(RISING, ()))),
    "it pitch envelope": (one(HELD, pitch=Envelope([(0, 16), (60, 56)])), one(HELD)),
    "it stereo": (one(HELD, sample=STEREO), one(HELD)),
    "it sustain loop": (one(RELEASED, sample=Sample(RISING, (), sustain=(0, 640))),
                        one(RELEASED, sample=Sample(RISING, ()))),
    "it new-note action": (one("C-5 i1;;G-5;;E-6;;;;;;;", action=3, fade=20),
                           one("C-5 i1;;G-5;;E-6;;;;;;;")),
    "it past notes": (one("C-5 i1;;G-5;;;S70;;E-6 S73;;C-6;;", action=1),
                      one("C-5 i1;;G-5;;;;;E-6;;C-6;;", action=1)),
    "it duplicate check": (one("C-5 i1;;G-5;;C-5 v00;;;;;;;", action=1, duplicate_check=1),
                           one("C-5 i1;;G-5;;C-5 v00;;;;;;;", action=1)),
    "it filter": (one("C-5 i1;;;;;C-5 Z50;;;;;;", sample=BUZZ, cutoff=30, resonance=70),
                  one(HELD, sample=BUZZ)),
    "it filter envelope": (one(HELD, sample=BUZZ, moves_filter=True,
                               pitch=Envelope([(0, 50), (50, 4)])), one(HELD, sample=BUZZ)),
    "it backward": (one("C-5 i1 S9F;;;;", sample=Sample(RISING, ())),
                    one("C-5 i1;;;;", sample=Sample(RISING, ()))),
    "it notes too high for the chip": (
        one("C-5 i1;;;B-9;;;", sample=Sample(wave(256, cycles=2), (0, 512))),
        one("C-5 i1;;;G-9;;;", sample=Sample(wave(256, cycles=2), (0, 512)))),
    "it pattern loop and delay": (one("C-5 i1 SB0;G-5 SB2;C-6 SE3;E-5 T50;A-5 A03;;"),
                                  one("C-5 i1;G-5;C-6;E-5;A-5;;;;;;;")),
} | {f"it {version} compression of {bits} bits": (
    one("C-5 i1;;;;", sample=Sample(RISING * np.linspace(1, 0.1, len(RISING)), (), bits=bits,
                                    compressed=version)), one("C-5 i1;;;;"))
     for version, bits in ((214, 8), (215, 16))}


def write(keyon, module, keys="", name="tune.it"):
    (keyon / name).write_bytes(module)
    songs.project(keyon, dict(tune=f"file: {name}, {keys}"))
    return keyon / name


@pytest.mark.parametrize("case", CASES)
def test_it_sounds_as_in_libopenmpt(keyon, case):
    module, plainer = CASES[case]
    unlike = openmpt.render(write(keyon, plainer))
    theirs = openmpt.render(write(keyon, module, name=f"tune.{case.split()[0]}"))
    ours = keyon.render("--target", "dreamcast", "--sound", "tune")
    assert len(ours) / audio.RATE == pytest.approx(len(theirs) / audio.RATE, abs=0.2)
    assert openmpt.departure(ours, theirs) < 0.25 < openmpt.departure(unlike, theirs)


@pytest.mark.parametrize("target", CONSOLES)
@pytest.mark.parametrize("writer", [xm, it])
def test_a_whole_tune_on_each_console(keyon, target, writer):
    theirs = openmpt.render(write(keyon, modules.example(writer)))
    correlation, decibels = openmpt.likeness(songs.play(keyon, target, 3.9), theirs)
    assert correlation > 0.95 and decibels < 4


@pytest.mark.parametrize("writer, vibrato", [(xm, (0, 15, 8)), (it, (255, 32, 8))])
def test_a_samples_own_vibrato(keyon, writer, vibrato):
    theirs = openmpt.render(write(keyon, one(HELD, writer, sample=Sample(vibrato=vibrato))))
    ours, times = songs.play(keyon, "dreamcast", 1.4), np.arange(0.7, 1.3, 0.08)
    pitches = np.array([[audio.cents(hertz_between(each, at, at + 0.04), 523) for at in times]
                        for each in (ours, theirs)])
    assert np.ptp(pitches[1]) > 35 and np.abs(pitches[0] - pitches[1]).max() < 8


def test_modules_keep_the_balance_that_they_have_in_libopenmpt(keyon):
    def over_libopenmpt(module):
        theirs = openmpt.render(write(keyon, module))
        return level_between(songs.play(keyon, "ps1", 0.3), 0.1, 0.3) / level_between(
            theirs, 0.1, 0.3)

    def mod(channels):
        songs.write_mod(keyon / "tune.mod", {(0, 0, 0): (428, 0)}, wave(32, cycles=4), 0,
                        signature=b"%dCHN" % channels, channels=channels)
        return (keyon / "tune.mod").read_bytes()

    def from_modplug(channels):
        pattern = "|" * (channels - 1) + HELD
        yield one(pattern, xm).replace(b"FastTracker v2.00 ", b"FastTracker v 2.00")
        yield one(pattern).replace(b"\x15\2\x15\2", b"\x17\2\0\2", 1)

    def from_scream_tracker(master, gus_address):
        data = bytearray(one(HELD, s3m))
        data[40], data[51], data[data.index(b"SCRS") - 36] = 0x20, master, gus_address
        return bytes(data)

    usual = over_libopenmpt(one(HELD))
    for module in (mod(4), mod(6), mod(8), *from_modplug(4), *from_modplug(16),
                   *(from_scream_tracker(master, address)
                     for master in (0x60, 0xE0) for address in (1, 8))):
        assert over_libopenmpt(module) == pytest.approx(usual, 0.06)


def sequence_bytes(keyon, module):
    write(keyon, module)
    return keyon.build("--target", "ps1")["ps1"]["sounds"]["tune"]["sequence-bytes"]


def test_an_envelope_is_stored_once(keyon):
    """However loud, high and long its notes are."""
    random, count = np.random.default_rng(1), 100
    pattern = "".join(f"{random.choice(list('CDEFGAB'))}-5 i1 v{random.integers(8, 64):02X}"
                      + ";" * random.integers(3, 9) for _ in range(count))
    shape = Envelope([(0, 10), (10, 64), (20, 20), (30, 50), (60, 4)])
    added = sequence_bytes(keyon, one(pattern, volume=shape)) - sequence_bytes(keyon, one(pattern))
    assert 0 < added < 6 * count + 100


@pytest.mark.parametrize("target", CONSOLES)
def test_more_envelopes_at_once_than_the_player_has_curves(keyon, target):
    keys = [f"{name}{octave}" for octave in (5, 6) for name in modules.NAMES][:20]
    pattern = "|".join(f"{key} i1 v08" for key in keys) + ";" * 8
    theirs = openmpt.render(write(keyon, one(pattern, volume=SWELL, pan=SWAY)))
    assert openmpt.departure(songs.play(keyon, target, 1.05), theirs) < 0.25


@pytest.mark.parametrize("target", CONSOLES)
def test_envelopes_and_drones_go_on_across_the_loop(keyon, target):
    swell = Instrument(volume=Envelope([(0, 0), (40, 64), (80, 8)]))
    module = it(["|G-4 i2;;", ";;;;;;C-6 i1;;;B01"], [swell, PLAIN])
    theirs = openmpt.render(write(keyon, module), repeats=3)
    assert openmpt.departure(songs.play(keyon, target, 4.8), theirs) < 0.25


def test_a_held_note_keeps_its_place_as_the_loop_begins(keyon):
    drone = Instrument(Sample(RISING, (0, len(RISING))))
    theirs = openmpt.render(write(keyon, it(["C-4 i1;;;", ";;;;;;|B01"], [drone])))
    assert openmpt.departure(songs.play(keyon, "ps1", 1.3), theirs) < 0.2


@pytest.mark.parametrize("loop", [(), (0, 8363 * 20)])
def test_a_long_sample_keeps_its_treble_on_the_dreamcast(keyon, loop):
    """At one go the chip could hold it only at a rate that would lose the tone."""
    long = Sample(np.sin(2 * np.pi * 1500 / modules.RATE * np.arange(260000)) * 0.8, loop)
    write(keyon, one("C-6 i1 A20" + ";" * 23, sample=long))
    assert keyon.run("build", "--target", "dreamcast").stderr == ""
    frames = songs.play(keyon, "dreamcast", 15)
    levels = [level_between(frames, at, at + 0.1) for at in np.arange(0.1, 14.8, 0.1)]
    assert min(levels) > 0.85 * max(levels)
    assert hertz_between(frames, 12, 14) == pytest.approx(3000, 0.01)


def test_the_last_pass_ends_with_the_module(keyon):
    write(keyon, one("C-5 i1;;;G-5;;B00"), "loop-count: 2")
    assert len(keyon.render("--target", "ps1", "--sound", "tune")) < 1.65 * audio.RATE


def test_a_loop_on_an_empty_pattern_is_an_ending(keyon):
    write(keyon, it(["C-5 i1;;cut", ";;B01"], [PLAIN]))
    assert len(keyon.render("--target", "ps1", "--sound", "tune")) < audio.RATE


def test_subsongs(keyon):
    module = it(["C-5 i1;;B00", "G-5 i1;;", "C-6 i1;;"], [PLAIN], orders=[0, 1, 255, 2])
    for subsong, hertz in enumerate((523, 783, 1045), 1):
        write(keyon, module, f"subsong: {subsong}")
        frames = songs.play(keyon, "ps1", 0.3)
        assert hertz_between(frames, 0.05, 0.25) == pytest.approx(hertz, 0.01)
    write(keyon, module, "subsong: 4")
    assert "'subsong' is 4, and the module has only 3" in keyon.errors("build")
    write(keyon, module)
    assert "from position 1" in keyon.build()["ps1"]["sounds"]["tune"]["ignored"][0]


def test_a_tracks_fade_reaches_the_notes_that_its_channel_left_behind(keyon):
    write(keyon, one("C-5 i1|E-6 i1;G-5" + ";" * 8, action=1))
    frames = songs.play(keyon, "ps1", 1, "at: 0s, play: tune",
                        "at: 0.5s, fade-track: tune, track: channel 1, volume: silent")
    for hertz, stays in ((523, False), (783, False), (1317, True)):
        before, after = (songs.tone_level(frames, hertz, at, at + 0.2) for at in (0.25, 0.7))
        assert after / before == pytest.approx(stays, abs=0.05)


def test_the_tempo_takes_envelopes_with_it(keyon):
    write(keyon, one(HELD, volume=Envelope([(0, 64), (50, 0)])))
    frames = songs.play(keyon, "dreamcast", 1, "at: 0s, play: tune, speed: 2x")
    assert level_between(frames, 0.24, 0.26) / level_between(frames, 0.01, 0.03) == pytest.approx(
        0.52, abs=0.06)
