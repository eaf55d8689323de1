"""What the build says of a key that has no effect."""
import pytest
from support import audio

BEEP = "synth: {length: 100ms}"


def build(keyon, targets, *sounds, top="", status=0):
    audio.write_wav(keyon / "a.wav", audio.sine(440, 0.1))
    entries = "".join(f"\n  s{index}: {{{sound}}}" for index, sound in enumerate(sounds))
    keyon.write("keyon.yaml", f"keyon: 1\ntargets: [{targets}]\nsounds:{entries}\n{top}")
    return keyon.run("build", status=status).stderr.splitlines()


def test_a_shared_key_is_reported_once_with_where_it_belongs(keyon):
    assert build(keyon, "ps1, dreamcast, vcs", *[f"{BEEP}, pan: left"] * 3) == [
        "keyon.yaml:4:32: warning: 'pan' has no effect on the Atari 2600; move it into the "
        "sound's block for ps1 and dreamcast (3 sounds have it)"]


def test_following_that_advice_ends_the_warning(keyon):
    assert not build(keyon, "ps1, dreamcast, vcs",
                     f"{BEEP}, ps1: &left {{pan: left}}, dreamcast: *left")


@pytest.mark.parametrize("targets", ["ps1, vcs, bbc", "vcs, bbc"])
def test_a_recordings_keys_are_no_mistake_where_a_chip_plays_something_else(keyon, targets):
    assert not build(keyon, targets,
                     "file: a.wav, rate: 8000, trim: true, envelope: {release: 1s}, "
                     f"loop: {{length: 50ms}}, vcs: {{{BEEP}}}, bbc: {{{BEEP}}}")


@pytest.mark.parametrize("sound, message", [
    (f"{BEEP}, vcs: {{rate: 8000}}", "'rate' has no effect on the Atari 2600"),
    (f"{BEEP}, ps1: {{voices: 2}}", "'voices' has no effect on 'synth' on the PlayStation"),
    (f"{BEEP}, ps1: {{basic: x}}", "'basic' has no effect on the PlayStation")])
def test_in_a_machines_own_block_it_is_an_error(keyon, sound, message):
    [line] = build(keyon, "ps1, vcs", sound, status=1)
    assert f"error: {message}; remove it" in line


def test_a_key_of_the_project_needs_only_one_machine_that_uses_it(keyon):
    assert not build(keyon, "ps1, vcs", BEEP, top="headroom: 9dB")
    assert build(keyon, "vcs", BEEP, top="headroom: 9dB") == [
        "keyon.yaml:5:1: warning: 'headroom' has no effect on the Atari 2600; remove it"]


def test_another_machines_own_source_does_not_excuse_a_key(keyon):
    [line] = build(keyon, "ps1, vcs", f"file: a.wav, mode: xa, pitch: 2st, vcs: {{{BEEP}}}")
    assert "'pitch' has no effect on XA audio on the PlayStation; move it" in line
    [line] = build(keyon, "ps1, bbc", "file: a.wav, repeat: 1s, bbc: {basic: 'SOUND 1,-9,1,1'}")
    assert "'repeat' has no effect on the PlayStation; move it" in line


def test_a_build_with_nothing_to_do_repeats_its_warnings_and_writes_nothing(keyon):
    build(keyon, "ps1, vcs", f"{BEEP}, pan: left")
    keyon.run_beside("sleep", "0.05")  # a build is recorded only if its inputs were at rest
    first = keyon.run("build")
    written = (keyon / "build/ps1/SOUNDS.KYB").stat()
    again = keyon.run("build")
    assert "'pan'" in again.stderr and (again.stdout, again.stderr) == (first.stdout, first.stderr)
    assert (keyon / "build/ps1/SOUNDS.KYB").stat().st_ctime_ns == written.st_ctime_ns
