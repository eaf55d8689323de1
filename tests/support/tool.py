"""Runs the built keyon in a scratch directory."""
import json
import os
import subprocess
import textwrap
from pathlib import Path

from support import audio

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("KEYON_BUILD", "build")
SHARED_AUDIO = ROOT.parent / "shared" / "audio"

# Sanitizers exit with 1 by default, which is also how Keyon reports bad input.
SANITIZER_EXIT = 99


class Workspace:
    """A directory with a project in it, and the commands a user would run there."""

    def __init__(self, directory, tool_directory=BUILD):
        self.directory = Path(directory)
        self.tool_directory = tool_directory

    def __truediv__(self, name):
        return self.directory / name

    def write(self, name, text):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def run(self, *arguments, status=0, **environment):
        """Returns the finished process, having checked its exit status unless that is None."""
        return self.run_beside(self.tool_directory / "keyon", *arguments, status=status,
                               **environment)

    def run_beside(self, *command, status=0, **environment):
        """The same for another program, which finds keyon on its PATH."""
        options = f"exitcode={SANITIZER_EXIT}"
        defaults = dict(ASAN_OPTIONS=options, UBSAN_OPTIONS=options, G_SLICE="always-malloc",
                        XDG_CACHE_HOME=str(self / ".cache"), MAKEFLAGS="", MAKELEVEL="",
                        PATH=f"{self.tool_directory}:{os.environ['PATH']}")
        done = subprocess.run(list(map(str, command)), cwd=self.directory,
                              env=os.environ | defaults | environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=600)
        assert status in (None, done.returncode), \
            f"exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def errors(self, *arguments):
        """What a command that must fail on bad input says."""
        return self.run(*arguments, status=1).stderr

    def build(self, *arguments):
        """The report of each target, by name."""
        return json.loads(self.run("build", "--json", *arguments).stdout)["targets"]

    def render(self, *arguments, **environment):
        """The preview's frames, as an array of [left, right]."""
        self.run("render", "-o", "render.wav", *arguments, **environment)
        return audio.read_wav(self / "render.wav")

    def trace(self, *arguments, **environment):
        """The preview's register writes, as (sample, cycle, address, value)."""
        self.render("--trace", "trace.tsv", *arguments, **environment)
        rows = (line.split("\t") for line in (self / "trace.tsv").read_text().splitlines()[1:])
        return [(int(row[0]), int(row[1]), int(row[2], 16), int(row[3], 16)) for row in rows]
