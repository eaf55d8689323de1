"""Runs MAME without a screen, under a Lua script, in a directory of the caller's."""
import os
import shutil
import subprocess
from pathlib import Path

# Debian keeps its emulators in /usr/games, which root's PATH leaves out.
SEARCH_PATH = os.environ["PATH"] + os.pathsep + "/usr/games"


def run(machine, directory, lua, *options, seconds, timeout=300, **environment):
    """Emulates `seconds`, or until the script exits, and returns what MAME printed.

    `lua` is the script's text. It runs as boot.lua of a plugins directory, since MAME 0.251
    usually crashes on exit after -autoboot_script.
    """
    directory = Path(directory)
    program = shutil.which("mame", path=SEARCH_PATH)
    assert program, "MAME is missing; install the package 'mame'"
    plugins = directory / "plugins"
    plugins.mkdir(exist_ok=True)
    (plugins / "boot.lua").write_text(lua)
    command = [program, machine, "-noreadconfig", "-video", "none", "-sound", "none",
               "-nothrottle", "-skip_gameinfo", "-seconds_to_run", seconds,
               "-pluginspath", plugins, *options]
    headless = dict(HOME=directory, XDG_RUNTIME_DIR=directory, SDL_VIDEODRIVER="dummy",
                    SDL_AUDIODRIVER="dummy")
    added = {name: str(value) for name, value in (headless | environment).items()}
    done = subprocess.run(list(map(str, command)), cwd=directory, env=os.environ | added,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace",
                          timeout=timeout + 10 * seconds)
    assert done.returncode == 0 and "LUA ERROR" not in done.stdout, done.stdout
    return done.stdout
