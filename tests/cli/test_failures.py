"""The tool never aborts, and never claims a success that it did not have."""
import os

import numpy as np
import pytest
from support import audio
from support.audio_files import data, fmt, riff
from support.tool import BUILD

is_sanitized = b"__asan_init" in (BUILD / "keyon").read_bytes()


def write_project(keyon, sounds, targets="ps1"):
    keyon.write("keyon.yaml", f"{{keyon: 1, targets: [{targets}], sounds: {{{sounds}}}}}")


def test_every_machine_reports_what_only_encoding_finds(keyon):
    audio.write_wav(keyon / "in.wav", audio.noise(100, 44100))
    keyon.write("keyon.yaml", "{keyon: 1, targets: [ps1, dreamcast], fit: auto, effort: fast, "
                "sounds: {a: {file: in.wav, rate: 44100, mode: resident}}}")
    alone = [keyon.errors("build", "--target", target) for target in ("ps1", "dreamcast")]
    assert alone[0] != alone[1]
    assert set(keyon.errors("build").splitlines()) == set("".join(alone).splitlines())
    assert not (keyon / "build").exists()


@pytest.mark.parametrize("target", ["ps1", "dreamcast", "vcs", "bbc"])
@pytest.mark.parametrize("names, words", [(["big-hit", "big_hit"], "would share the ID"),
                                          (["'!'", "'?'"], "needs a Latin letter")])
def test_names_that_make_no_id_of_their_own(keyon, target, names, words):
    sounds = (f"{name}: {{synth: {{length: 20ms}}}}" for name in names)
    write_project(keyon, ", ".join(sounds), target)
    assert words in keyon.errors("build")


@pytest.mark.parametrize("arguments", ["build", "build --json", "--version", "--help", "info -h"])
def test_a_report_that_cannot_be_written_is_a_failure(keyon, arguments):
    write_project(keyon, ", ".join(f"s{i}: {{synth: {{length: 5ms}}}}" for i in range(200)))
    done = keyon.run_beside("sh", "-c", f"keyon {arguments} > /dev/full", status=1)
    assert "cannot write the report" in done.stderr


@pytest.mark.skipif(is_sanitized, reason="AddressSanitizer cannot start under a memory limit")
@pytest.mark.parametrize("arguments", ["build", "encode long.wav -o a.vag --rate 48000"])
def test_running_out_of_memory_is_an_error(keyon, arguments):
    (keyon / "long.wav").write_bytes(riff(fmt(8, rate=100), data(np.zeros(700000), 8)))
    write_project(keyon, "a: {file: long.wav, rate: 44100, mode: stream}")
    done = keyon.run_beside("sh", "-c", f"ulimit -v 400000; keyon {arguments}", status=1)
    assert "error: out of memory" in done.stderr


@pytest.mark.parametrize("name", ["a;b.wav", "a=b.wav", "100%.wav", "a|b[1].wav", "a*[1].wav",
                                  "a (b).wav", "a&", "a; b=#$c:.wav", "a\tb.wav"])
def test_make_follows_an_input_of_any_name(keyon, name):
    audio.write_wav(keyon / name, audio.sine(441, 0.01))
    write_project(keyon, f"a: {{file: '{name}'}}")
    keyon.write("Makefile", """
        build/ps1/sounds.h:
        \tkeyon build --depfile keyon.d
        -include keyon.d
        """)
    keyon.run_beside("make")
    keyon.run_beside("make", "--question")
    later = (keyon / "keyon.d").stat().st_mtime + 2
    os.utime(keyon / name, (later, later))
    keyon.run_beside("make", "--question", status=1)
    (keyon / name).unlink()
    write_project(keyon, "a: {synth: {length: 5ms}}")
    keyon.run_beside("make")


@pytest.mark.parametrize("target", ["ps1", "vcs"])
def test_whatever_adds_to_the_cache_keeps_it_within_its_limit(keyon, target):
    old = [keyon.write(f".cache/keyon/{i:064x}.sample", "") for i in range(3)]
    for age, (path, mebibytes) in enumerate(zip(old, [2000, 600, 600])):
        os.truncate(path, mebibytes << 20)
        os.utime(path, (1000 - age, 1000 - age))
    write_project(keyon, "a: {synth: {length: 20ms}}", target)
    keyon.run_beside("sleep", "0.05")  # a build is recorded only if its inputs were at rest
    keyon.run("build")
    assert [path.exists() for path in old] == [False, True, False]


@pytest.mark.parametrize("sound, command, message", [
    ("{synth: {length: 9ms}, dreamcast: {colour: red}}", ["build"], "colour"),
    ("{synth: {length: 9ms}, vcs: {priority: high}}", ["build"], "high"),
    ("{file: damaged.wav, targets: [dreamcast]}", ["build"], "damaged.wav"),
    ("{file: a.wav, targets: [dreamcast], loop: {start: 99s}}", ["build"], "loop"),
    ("{file: a.wav, targets: [dreamcast], loop: false, loop-count: 2}", ["build"], "loop"),
    ("{file: a.wav, targets: [dreamcast], format: pcm16, pitch: 13st}", ["build"], "would play at"),
    ("{file: a.wav, targets: [dreamcast], format: pcm16, channels: 2}", ["build"], "too large"),
    ("{synth: {length: 9ms}}", ["build", "-o", "a.wav/out"], "cannot write"),
    ("{synth: {length: 9ms}}", ["render", "--target", "ps1", "--sound", "c", "-o", "x.wav"], "'c'"),
    ("{synth: {length: 9ms}}", ["soundtest", "--scene", "a.wav", "-o", "x.exe"], "a.wav"),
])
def test_an_error_that_needs_no_encoding_comes_before_any(keyon, sound, command, message):
    audio.write_wav(keyon / "a.wav", audio.sine(441, 12))
    keyon.write("damaged.wav", "RIFF")
    write_project(keyon, "a: {file: a.wav, targets: [ps1]}, b: " + sound, "ps1, dreamcast, vcs")
    assert message in keyon.errors(*command)
    assert not list((keyon / ".cache").glob("keyon/*.sample"))
