"""Recordings in a project: their keys, `fit: auto`, the cache and passing codes through."""
import os
import shutil
import time

import numpy as np
import pytest
from support import adpcm, audio


def write_project(keyon, sounds, top="", target="ps1"):
    lines = "".join(f"  {name}: {{{keys}}}\n" for name, keys in sounds.items())
    keyon.write("keyon.yaml", f"keyon: 1\nname: game\ntargets: [{target}]\n{top}\nsounds:\n{lines}")


def bank(keyon, target="ps1"):
    shutil.rmtree(keyon / "build", ignore_errors=True)
    keyon.build()
    return (keyon / "build" / target / "GAME.KYB").read_bytes()


def test_the_sea_loop_takes_no_more_than_the_article_says(keyon, shared_audio):
    source = shared_audio / "ambience" / "sea-waves.ogg"
    write_project(keyon, {"sea": f"file: {source}, rate: 11025, "
                                 "loop: {length: 20s, crossfade: 1s}"})
    assert keyon.build()["ps1"]["sounds"]["sea"]["bytes"] <= 126144


def test_a_bank_restores_the_treble_and_the_level(keyon):
    tones = audio.sine(500, 0.3, 22050, 0.45) + audio.sine(7000, 0.3, 22050, 0.45)
    audio.write_wav(keyon / "a.wav", tones, 22050)
    write_project(keyon, {"plain": "file: a.wav, compensate: false", "bright": "file: a.wav"})

    def levels(name):
        spectrum = np.abs(np.fft.rfft(audio.between(keyon.render("--sound", name), 0.1, 0.2)[:, 0]))
        return np.array([audio.decibels(spectrum[50]), audio.decibels(spectrum[700])])

    plain, bright = levels("plain"), levels("bright")
    assert plain[0] - plain[1] > 4
    assert bright == pytest.approx([plain[0], plain[0]], abs=0.3)


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
def test_fit_spends_the_budget_on_the_sounds_that_need_it(keyon, target):
    audio.write_wav(keyon / "hum.wav", audio.sine(120, 1.4))
    audio.write_wav(keyon / "hiss.wav", audio.noise(1.4))
    sounds = {"hum": "file: hum.wav", "hiss": "file: hiss.wav"}
    write_project(keyon, sounds, target=target)
    memory = keyon.build()[target]["memory"]
    spare = memory["total"] - memory["used"] + 32000
    write_project(keyon, sounds, f"{target}: {{reserve: {spare}}}", target)
    assert "fit: auto" in keyon.errors("build")

    write_project(keyon, sounds, f"fit: auto\n{target}: {{reserve: {spare}}}", target)
    report = keyon.build()[target]
    assert 0 <= report["memory"]["total"] - report["memory"]["used"] < 2000
    assert report["sounds"]["hiss"]["bytes"] > 3 * report["sounds"]["hum"]["bytes"]
    assert "fitted from 44100 Hz" in keyon.run("build").stdout


def test_the_cache_never_changes_a_build(keyon):
    audio.write_wav(keyon / "a.wav", audio.sine(440, 0.1))
    write_project(keyon, {"a": "file: a.wav"})
    first = bank(keyon)
    entry, = (keyon / ".cache/keyon").glob("*.sample")
    written = entry.stat().st_ino
    assert bank(keyon) == first and entry.stat().st_ino == written

    entry.write_bytes(b"\x55" * 64 + entry.read_bytes()[64:])
    assert bank(keyon) == first

    # Another sound of the same size, with the old one's date.
    status = (keyon / "a.wav").stat()
    audio.write_wav(keyon / "a.wav", audio.sine(880, 0.1))
    os.utime(keyon / "a.wav", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert bank(keyon) != first

    (keyon / "a.wav").rename(keyon / "moved.wav")
    write_project(keyon, {"a": "file: moved.wav"})
    bank(keyon)
    assert len(list((keyon / ".cache/keyon").glob("*.sample"))) == 2


def test_a_build_is_skipped_only_while_nothing_has_changed(keyon):
    audio.write_wav(keyon / "a.wav", audio.sine(440, 0.1))
    write_project(keyon, {"a": "file: a.wav"})
    output = keyon / "build/ps1/GAME.KYB"

    def build():
        time.sleep(0.05)  # files saved a moment ago are not trusted to stay as they are
        return keyon.run("build").stdout, output.read_bytes(), output.stat().st_mtime_ns

    first = build()
    assert build() == first
    assert "ps1" in keyon.build()
    output.write_bytes(b"spoilt")
    assert build()[:2] == first[:2]
    audio.write_wav(keyon / "a.wav", audio.sine(880, 0.1))
    second = build()
    assert second[1] != first[1]
    write_project(keyon, {"a": "file: a.wav, rate: 8000"})
    assert build()[0] != second[0]


@pytest.mark.parametrize("options", [[], ["--loop"]])
def test_a_vag_passes_through_unless_it_must_change(keyon, options):
    audio.write_wav(keyon / "a.wav", audio.sine(441, 0.2))
    keyon.run("encode", "a.wav", "-o", "a.vag", "--effort", "fast", *options)
    blocks = b"".join(adpcm.vag_blocks((keyon / "a.vag").read_bytes()))
    write_project(keyon, {"a": "file: a.vag"})
    assert blocks in bank(keyon)
    for keys, target in ("file: a.vag, rate: 22050", "ps1"), ("file: a.vag", "dreamcast"):
        write_project(keyon, {"a": keys}, target=target)
        assert blocks not in bank(keyon, target)
        frames = keyon.render("--sound", "a", "--length", "200ms")
        assert audio.peak_hertz(frames[:, 0]) == pytest.approx(441, abs=1)


def test_bare_codes_pass_through_given_their_rate(keyon):
    audio.write_wav(keyon / "a.wav", audio.sine(441, 0.2))
    keyon.run("encode", "a.wav", "-o", "a.aica")
    write_project(keyon, {"a": "file: a.aica"}, target="dreamcast")
    assert "no header to give its rate" in keyon.errors("build")
    write_project(keyon, {"a": "file: a.aica, rate: 44100"}, target="dreamcast")
    assert (keyon / "a.aica").read_bytes() in bank(keyon, "dreamcast")


@pytest.mark.parametrize("keys, words", [
    ("rate: 96000", "must be from 1000Hz to 48000Hz"),
    ("channels: 3", "must be from 1 to 2"),
    ("loop: sometimes", "'loop' takes true, false"),
    ("loop: {lenght: 1s, start: 0s}", "did you mean 'length'"),
    ("loop: {length: 1s, end: 2s}", "keep one"),
    ("loop: {start: 100}", "add the unit"),
    ("loop: {length: 0s}", "the loop is empty"),
    ("loop: {length: 20s}", "a.wav: a loop of 20s"),
    ("normalize: -16", "a loudness such as -18LUFS"),
    ("trim: 6dB", "must be from -120dB to -1dB"),
    ("effort: bets", "did you mean 'best'")])
def test_a_bad_key_is_reported_where_it_stands(keyon, keys, words):
    audio.write_wav(keyon / "a.wav", audio.sine(441, 0.1))
    write_project(keyon, {"a": f"file: a.wav, {keys}"})
    message = keyon.errors("build")
    assert message.startswith("keyon.yaml:6:") and words in message


def bursts_heard(keyon, target, period, keys, option=""):
    """Plays a loop that holds one burst, and counts the bursts that sound."""
    at = np.arange(period) / period
    burst = np.where(abs(at - 0.5) < 0.2, np.cos((at - 0.5) * np.pi / 0.4) ** 2, 0)
    audio.write_wav(keyon / "shot.wav", 0.5 * burst)
    write_project(keyon, {"gun": f"file: shot.wav, rate: 11025, {keys}"}, target=target)
    keyon.write("scene.yaml", f"length: 6s\nevents:\n  - {{at: 0s, play: gun{option}}}\n")
    loud = keyon.render("--scene", "scene.yaml")[:, 0]
    return np.count_nonzero(np.diff((loud > loud.max() / 2).astype(int)) > 0)


@pytest.mark.parametrize("target, period, mode", [
    ("ps1", 1500, "resident"), ("ps1", 1500, "stream"), ("dreamcast", 900, "resident"),
    ("dreamcast", 900, "stream")])
def test_loop_count_is_exact_for_a_loop_that_does_not_fit_whole_blocks(keyon, target, period, mode):
    assert bursts_heard(keyon, target, period, f"mode: {mode}, loop-count: 7") == 7
    seconds = keyon.build()[target]["sounds"]["gun"]["seconds"]
    assert seconds == pytest.approx(7 * period / 44100, abs=0.005)


@pytest.mark.parametrize("target, period, keys, option", [
    ("ps1", 1500, "loop: true", ", loop-count: 36"),
    ("ps1", 1500, "loop: true, mode: stream", ", loop-count: 36"),
    ("dreamcast", 900, "loop: true", ", loop-count: 36"),
    ("dreamcast", 300, "loop-count: 36", "")])
def test_a_loop_stored_several_times_counts_the_recordings_passes(keyon, target, period, keys,
                                                                  option):
    heard = bursts_heard(keyon, target, period, keys, option)
    sound = keyon.build()[target]["sounds"]["gun"]
    repeats = round((sound["loop"]["end"] - sound["loop"]["start"]) / (period / 4))
    assert repeats > 1
    assert heard == round(36 / repeats) * repeats
