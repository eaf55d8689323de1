"""Usage, exit statuses, and what the commands do to files."""
import os
import resource
import signal
import subprocess

import pytest

from support import audio
from support.tool import BUILD

PROJECT = """
keyon: 1
name: game
targets: [ps1]
sounds:
  tone: {file: tone.wav}
  hum: {file: tone.wav, loop: true}
"""


@pytest.fixture
def project(keyon):
    audio.write_wav(keyon / "tone.wav", audio.sine(441, 0.5))
    keyon.write("keyon.yaml", PROJECT)
    return keyon


def files_in(directory):
    return {path.relative_to(directory): path.read_bytes()
            for path in directory.rglob("*") if path.is_file()}


def test_a_new_project_builds_and_plays_on_every_target(keyon):
    keyon.run("init", "My Game")
    targets = keyon.build("My Game")
    assert (keyon / "My Game/build/ps1/my_game.h").exists() and "vcs" in targets
    for target in targets:
        frames = keyon.render("My Game", "--target", target, "--scene", "My Game/scene.yaml")
        assert audio.rms(audio.between(frames, 1.05, 1.2)) > 300, target
    assert "already there" in keyon.errors("init", "My Game")
    keyon.run("init", "keyon", "--target", "ps1")
    assert "sounds.h" in keyon.build("keyon")["ps1"]["files"]


@pytest.mark.parametrize("arguments, message", [
    ((), "usage: keyon COMMAND"),
    (("biuld",), "did you mean 'build'?"),
    (("build", "--jsno"), "did you mean '--json'?"),
    (("build", "--target", "ps2"), "did you mean 'ps1'?"),
    (("build", "--target"), "needs a value"),
    (("build", "--js"), "write '--js' in full, as --json"),
    (("build", ".", "--tar", "ps1"), "in full, as --target"),
    (("build", "--out=x"), "in full, as --output"),
    (("build", "--target=ps1", "-t", "vcs"), "as both 'ps1' and 'vcs'"),
    (("build", "a", "b"), "unexpected argument 'b'"),
    (("render", "--sound", "tone"), "needs --output FILE"),
    (("render", "-o", "x.wav"), "either --sound NAME or --scene FILE"),
    (("render", "-o", "x.wav", "--sound", "tone", "--length", "3"), "add the unit"),
    (("render", "--sound", "tone", "-o", "x.flac"), "ends in .wav"),
    (("soundtest", "-o", "x.iso"), "must end in .exe or .cue for ps1"),
])
def test_bad_usage_exits_with_2(project, arguments, message):
    assert message in project.run(*arguments, status=2).stderr


def test_false_stands_for_off_as_the_schema_allows(project):
    plain = project.build()
    project.write("keyon.yaml", PROJECT + "fit: false\nps1: {reverb: false}\n")
    assert project.build() == plain


def test_bad_input_exits_with_1(project):
    assert "did you mean 'tone'?" in project.errors("render", "--sound", "tnoe", "-o", "x.wav")
    assert "not for vcs; add it to 'targets'" in project.errors("build", "--target", "vcs")
    assert "cannot read 'none.yaml'" in project.errors("build", "none.yaml")


def test_a_sound_renders_to_its_end_or_for_as_long_as_asked(project):
    assert 0.5 < len(project.render("--sound", "tone")) / audio.RATE < 0.7
    assert len(project.render("--sound", "hum")) == 4 * audio.RATE
    assert len(project.render("--sound", "hum", "--length", "250 ms")) == audio.RATE // 4


def test_play_sends_the_speakers_what_render_writes(project):
    project.run("play", "--sound", "hum", "--length", "300ms", SDL_AUDIODRIVER="disk",
                SDL_DISKAUDIOFILE=str(project / "out.raw"))
    rendered = project.render("--sound", "hum", "--length", "300ms").astype("<i2").tobytes()
    # A busy machine may leave gaps between the buffers, but not within the first.
    assert rendered[:8192] in (project / "out.raw").read_bytes()
    assert "cannot open a sound device" in project.run(
        "play", "--sound", "hum", status=1, SDL_AUDIODRIVER="none").stderr


def test_builds_are_the_same_from_anywhere_with_or_without_the_cache(project):
    project.run("build", "-o", "first")
    project.run("build", project / "keyon.yaml", "-o", "cached")
    project.run("build", "-o", "fresh", XDG_CACHE_HOME=str(project / "empty"))
    first = files_in(project / "first")
    assert first and first == files_in(project / "cached") == files_in(project / "fresh")


def test_an_output_never_replaces_an_input(project):
    before = (project / "tone.wav").read_bytes()
    (project / "link.wav").symlink_to("tone.wav")
    render = "render", "--sound", "tone", "-o"
    for name in "tone.wav", "./link.wav":
        assert "is an input" in project.errors(*render, name)
    assert "is an input" in project.errors(*render, "a.wav", "--trace", "keyon.yaml")
    assert "both named" in project.errors(*render, "a.wav", "--trace", "a.wav")
    assert (project / "tone.wav").read_bytes() == before


def build_with_little_room(project, when_full):
    """No file can pass 4 KiB. With SIG_IGN the write fails, and with SIG_DFL it kills the tool."""
    def limit():
        signal.signal(signal.SIGXFSZ, when_full)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    return subprocess.run([BUILD / "keyon", "build"], cwd=project.directory, text=True,
                          capture_output=True, preexec_fn=limit,
                          env=os.environ | {"XDG_CACHE_HOME": str(project / ".cache")})


def change_a_built_project(project):
    """Returns the old outputs. What the new ones need is already in the cache."""
    project.run("build")
    project.write("keyon.yaml", PROJECT + "  more: {file: tone.wav, rate: 8000}\n")
    project.run("build", "-o", "new")
    return files_in(project / "build")


def test_a_full_disk_leaves_the_last_build_whole(project):
    before = change_a_built_project(project)
    done = build_with_little_room(project, signal.SIG_IGN)
    assert done.returncode == 1 and "cannot write" in done.stderr
    assert files_in(project / "build") == before


def test_a_kill_in_mid_write_leaves_the_last_build_whole_and_nothing_piles_up(project):
    before = change_a_built_project(project)
    leftovers = []
    for _ in range(2):
        assert build_with_little_room(project, signal.SIG_DFL).returncode == -signal.SIGXFSZ
        after = files_in(project / "build")
        assert before.items() <= after.items()
        leftovers.append(len(after) - len(before))
    assert leftovers[0] == leftovers[1] > 0
    project.run("build")
    assert files_in(project / "build") == files_in(project / "new")


def test_a_build_leaves_alone_what_another_is_still_writing(project):
    busy = project.write(f"build/ps1/OTHER.KYB.keyon-part-{os.getpid()}", "half")
    project.run("build")
    assert busy.exists()
