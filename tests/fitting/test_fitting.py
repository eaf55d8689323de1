"""Recordings on the 2600 and the BBC Micro."""
import json

import numpy as np
import pytest
import yaml
from support import audio, audio_files, fitting, vcs

CHIPS = pytest.mark.parametrize("target", ["vcs", "bbc"])
FRAME_RATES = {"vcs": 59.92, "bbc": 50}


def faded(signal, decibels=-18):
    return signal * np.logspace(0, decibels / 20, len(signal))


def hiss(seconds, top_hertz=2500):
    spectrum = np.fft.rfft(audio.noise(seconds))
    spectrum[int(top_hertz * seconds):] = 0
    return 3 * np.fft.irfft(spectrum)


def zap():
    """A tone, a rest and a noise."""
    return np.concatenate([faded(audio.sine(785, 0.15)), np.zeros(4410), faded(hiss(0.15))])


def fit_one(keyon, signal, target, **keys):
    return fitting.fit(keyon, {"a": signal}, target, keys=keys)["a"]


def preview(keyon, *options):
    return keyon.render("--sound", "a", *options).mean(axis=1)


def seconds_of(report, target):
    return len(fitting.frames_of(report)) / FRAME_RATES[target]


def is_noise(row):
    return row.get("audc") == 8 or row.get("noise", 0) >= 4 and not row.get("level")


@pytest.mark.parametrize("region, rate, gain, lead", [("ntsc", 44100, 1, 0),
                                                      ("pal", 22050, 0.1, 0.0371)])
def test_the_2600s_own_effects_come_back(keyon, region, rate, gain, lead):
    effects = {name: vcs.typical_effects()[name] for name in ("sweep3", "decay4", "explosion3")}
    signals = {name: fitting.resaved(signal, rate, gain, lead)
               for name, signal in fitting.record(keyon, effects, region).items()}
    reports = fitting.fit(keyon, signals, "vcs", rate, region=region)
    assert fitting.share_recovered(effects, reports) >= 0.9
    assert {report["verdict"] for report in reports.values()} == {"close"}


@CHIPS
def test_pitch_noisiness_and_envelope(keyon, target):
    report = fit_one(keyon, zap(), target)
    rows, rate = fitting.frames_of(report), FRAME_RATES[target]
    assert [is_noise(rows[int(time * rate)]) for time in (0.05, 0.3)] == [False, True]
    heard = preview(keyon)
    assert abs(audio.cents(audio.peak_hertz(audio.between(heard, 0.02, 0.15)), 785)) < 15
    loud, late, rest = (audio.rms(audio.between(heard, start, start + 0.03))
                        for start in (0.015, 0.115, 0.2))
    assert audio.decibels(late / loud) == pytest.approx(-12, abs=3) and rest < loud / 20
    assert report["bytes"] == keyon.build()[target]["sounds"]["a"]["bytes"] < 100


@CHIPS
def test_a_fast_sweep_is_a_falling_tone_and_no_noise(keyon, target):
    turns = np.cumsum(np.geomspace(3000, 250, 6615)) / audio.RATE
    rows = fitting.frames_of(fit_one(keyon, turns % 1 - 0.5, target, fit={"parts": 1}))
    rows = rows[:-1]  # the last has the click of the recording's end
    assert not any(map(is_noise, rows))
    steps = {4: 2, 12: 6, 1: 15, 6: 31, 7: 31}
    dividers = [row.get("tone") or (row["audf"] + 1) * steps[row["audc"]] for row in rows]
    assert dividers == sorted(dividers) and dividers[-1] > 4 * dividers[0]


@CHIPS
def test_pitch_volume_and_trim(keyon, target):
    signal = np.pad(audio.sine(1046, 0.2), (8820, 0))
    assert seconds_of(fit_one(keyon, signal, target), target) == pytest.approx(0.4, abs=0.02)
    full = audio.rms(audio.between(preview(keyon), 0.25, 0.35))
    report = fit_one(keyon, signal, target, trim=True, pitch="-12st", volume="-10dB")
    assert seconds_of(report, target) == pytest.approx(0.4, abs=0.02)  # slower, as on a console
    heard = audio.between(preview(keyon), 0.05, 0.35)
    assert abs(audio.cents(audio.peak_hertz(heard), 523)) < 15
    assert audio.decibels(audio.rms(heard) / full) == pytest.approx(-10, abs=1.5)


@CHIPS
def test_a_files_own_loop_and_a_count(keyon, target):
    signal = np.concatenate([audio.sine(1046, 0.1), audio.sine(785, 0.2), audio.sine(523, 0.1)])
    audio_files.write_looped(keyon / "a.wav", signal, 4410, 13230)
    keyon.write("keyon.yaml", fitting.project(
        {"a": {"file": "a.wav"}, "b": {"file": "a.wav", "loop-count": 3},
         "c": {"file": "a.wav", "loop-count": 3, "loop": {"end": "4410 samples"}}}, target))
    sounds = keyon.build()[target]["sounds"]
    assert sounds["a"]["endless"] and sounds["b"]["seconds"] == pytest.approx(0.7, abs=0.04)
    assert sounds["c"]["seconds"] == pytest.approx(0.3, abs=0.04)
    late = audio.between(preview(keyon, "--length", "1s"), 0.4, 1)
    assert abs(audio.cents(audio.peak_hertz(late), 785)) < 15
    assert min(map(audio.rms, np.array_split(late, 30))) > 0.8 * audio.rms(late)


@CHIPS
def test_frames_that_are_written_out_build_to_the_same_sound(keyon, target):
    both = audio.sine(785, 0.3, level=0.2) + 0.6 * hiss(0.3, 6000)
    audio.write_wav(keyon / "a.wav", np.concatenate([faded(both, -6), zap()]) / 2)
    sound = {"file": "a.wav", "volume": "-2dB", "pitch": "1st", "delay": "40ms",
             "fit": {"parts": 2}, "loop": {"start": "100ms"}}
    project = json.loads(fitting.project({"a": sound}, target)) | {
        "buses": {"sfx": {"volume": "-4dB"}}}
    keyon.write("keyon.yaml", json.dumps(project))
    assert keyon.build()[target]["sounds"]["a"]["fit"]["parts"] == 2
    fitted = preview(keyon)
    written = yaml.safe_load(keyon.run("fit").stdout)["sounds"]["a"]
    sound |= written
    keyon.write("keyon.yaml", json.dumps(project | {"sounds": {"a": sound}}))
    assert "fit" not in keyon.build()[target]["sounds"]["a"]
    assert np.array_equal(preview(keyon), fitted)


def test_a_recording_needs_no_project(keyon):
    audio.write_wav(keyon / "my: zap.wav", zap())
    keyon.run("fit", "my: zap.wav", "-t", "bbc", "-o", "zap.yaml")
    keyon.write("keyon.yaml", "keyon: 1\ntargets: [bbc]\n" + (keyon / "zap.yaml").read_text())
    assert keyon.build()["bbc"]["sounds"]["my: zap"]["seconds"] == pytest.approx(0.4, abs=0.03)
    assert "--target vcs" in keyon.run("fit", "my: zap.wav", status=2).stderr
    assert keyon.errors("fit", "lost.wav", "-t", "vcs").startswith("keyon: error: there is no file")
    assert "nothing to fit" in keyon.errors("fit")


def test_two_tones_take_both_channels_unless_there_is_a_tune(keyon):
    both = {"frames": {"audc": 4, "audf": 19, "audv": 9, "audc1": 12, "audf1": 14, "audv1": 9,
                       "hold": 12}}
    keyon.write("keyon.yaml", fitting.project({"a": both}, "vcs"))
    row = fitting.frames_of(fit_one(keyon, preview(keyon) / 32768, "vcs"))[6]
    assert {(row["audc"], row["audf"]), (row["audc1"], row["audf1"])} == {(4, 19), (12, 14)}
    keyon.write("keyon.yaml", fitting.project(
        {"a": {"file": "a.wav"}, "tune": {"notes": "loop C5 E5"}}, "vcs"))
    assert keyon.build()["vcs"]["sounds"]["a"]["fit"]["parts"] == 1


def vowels():
    time = np.arange(int(0.7 * audio.RATE)) / audio.RATE
    pitch = 150 - 50 * time
    formants = 550 + 250 * np.sin(20 * time), 1600 - 600 * np.sin(20 * time)
    phase = 2 * np.pi * np.cumsum(pitch) / audio.RATE
    return sum(np.sin(n * phase) * 0.08 / (1 + ((n * pitch - formant) / 120) ** 2)
               for n in range(1, 25) for formant in formants)


@CHIPS
def test_speech_and_chords_are_beyond_the_chip(keyon, target):
    chord = sum(audio.sine(hertz, 0.4, level=0.2) for hertz in (261.6, 329.6, 392))
    reports = fitting.fit(keyon, {"chord": chord, "speech": vowels(), "zap": zap()}, target)
    assert "several pitches" in reports["chord"]["why"] and "voice" in reports["speech"]["why"]
    done = keyon.run("build")
    assert done.stdout.count("beyond the chip") == done.stderr.count("is beyond the") == 2
    assert "'zap'" not in done.stderr


def babble(seconds, seed):
    pitches = np.random.default_rng(seed).uniform(500, 1500, int(seconds * 20))
    return np.concatenate([faded(audio.sine(hertz, 0.05), -9) for hertz in pitches])


def test_the_longest_sound_gives_way_when_memory_is_short(keyon):
    signals = {"short": babble(0.1, 1), "long": babble(1.2, 2)}
    roomy = fitting.fit(keyon, signals, "vcs")
    rom = keyon.build()["vcs"]["memory"]["used"] - 25
    tight = fitting.fit(keyon, signals, "vcs", rom=rom)
    assert keyon.build()["vcs"]["memory"]["used"] <= rom
    assert tight["short"] == roomy["short"] and tight["long"]["simplify"] > 0
    assert "1 of 2 was simplified" in keyon.run("build").stdout


def test_what_is_left_out_is_told(keyon):
    audio.write_wav(keyon / "a.wav", audio.sine(785, 3, 8000), 8000)
    keyon.write("keyon.yaml", fitting.project(
        {"a": {"file": ["a.wav", "a.wav"], "fit": {"simplify": 12}}}, "vcs"))
    warnings = keyon.run("build").stderr
    assert "'a' lasts 3.0 s, and the Atari 2600 plays its first 2.0 s" in warnings
    assert "'a' is always its first file" in warnings


def test_a_rebuild_takes_fits_from_the_cache_until_something_changes(keyon):
    def entries():
        return {path: path.stat().st_ino for path in keyon.directory.glob(".cache/keyon/*.fit")}

    first = fit_one(keyon, zap(), "vcs")
    made = entries()
    assert fit_one(keyon, zap(), "vcs", priority=3)["frames"] == first["frames"]
    assert entries() == made and len(made) == 1
    assert fit_one(keyon, zap()[::-1], "vcs")["frames"] != first["frames"]
    assert fit_one(keyon, zap(), "vcs", audc=[1])["frames"][0]["audc"] == 1


def test_a_machines_own_source_wins_and_storage_keys_are_no_mistake(keyon):
    audio.write_wav(keyon / "a.wav", zap())
    keyon.write("keyon.yaml", """
        keyon: 1
        targets: [ps1, vcs, bbc]
        sounds:
          a: {file: a.wav, mode: stream, rate: 22050, frames: {audc: 4, audf: 9, audv: 9}}
          b: {file: a.wav, basic: "SOUND 1,-15,53,4"}
        """)
    assert not keyon.run("build").stderr
    assert [(target, name) for target, report in keyon.build().items()
            for name, sound in report["sounds"].items() if "fit" in sound and target != "ps1"
            ] == [("vcs", "b"), ("bbc", "a")]


@CHIPS
def test_silence_clicks_and_bad_files(keyon, target):
    reports = fitting.fit(keyon, {"nothing": np.zeros(900), "click": np.array([0.9])}, target)
    levels = {name: max(row.get(key, 0) for row in report["frames"]
                        for key in ("audv", "level", "noise-level"))
              for name, report in reports.items()}
    assert levels["nothing"] == 0 < levels["click"]
    keyon.write("click.wav", "not audio at all")
    assert "error: click.wav: " in keyon.errors("build")


def test_the_bbc_micro_holds_more_than_64_scripts(keyon):
    keyon.write("keyon.yaml", fitting.project(
        {f"s{divider}": {"frames": {"tone": divider, "level": 15, "hold": 10}}
         for divider in range(100, 170)}, "bbc"))
    heard = keyon.render("--sound", "s169").mean(axis=1)
    assert abs(audio.cents(audio.peak_hertz(heard), 125000 / 169)) < 8


@pytest.mark.parametrize("row, message", [({"noise": 4, "level": 9}, "add 'tone'"),
                                          ({"noise": 7, "noise-level": 9}, "give that a 'clock'")])
def test_bbc_frames_that_lack_a_pitch(keyon, row, message):
    keyon.write("keyon.yaml", fitting.project({"a": {"frames": row}}, "bbc"))
    assert message in keyon.errors("build")
