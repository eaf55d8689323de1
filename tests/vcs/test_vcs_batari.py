"""The manual's batari Basic programs, compiled by batari Basic and run in Stella."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import vcs
from support.tool import ROOT

BATARI = Path(os.environ.get("bB", "missing"))
pytestmark = pytest.mark.skipif(not (BATARI / "2600basic").exists() or not shutil.which("stella"),
                                reason="needs Stella, and bB to name a built batari Basic")

PROJECT, PROGRAM, FAR_TICK = re.findall(r"(?s)```\w*\n(.*?)```",
                                        (ROOT / "docs/vcs-batari.md").read_text())
FRAMES, LASER_FRAME = 70, 30
REGISTERS = [vcs.VSYNC, *range(vcs.AUDC0, vcs.AUDV0 + 2)]
# The laser needs both variables to have kept their values.
TRIGGER = f" a = a + 1\n if a = {LASER_FRAME + 1} && scorecolor = $1E then"


def compile_basic(keyon, program):
    def run(*command, given=None):
        return subprocess.run(command, cwd=keyon.directory, input=given, text=True, check=True,
                              capture_output=True).stdout
    tokens = run(BATARI / "preprocess", given=program)
    keyon.write("bB.asm", run(BATARI / "2600basic", "-i", BATARI, given=tokens))
    keyon.write("main.asm", run(BATARI / "postprocess", "-i", BATARI))
    vcs.tool(keyon, "dasm", "main.asm", f"-I{BATARI}/includes", "-f3", "-omain.bin")


def run_in_stella(keyon):
    """The writes from the first tick on, and the line on which each later VSYNC starts."""
    keyon.write("main.script", "".join(f"trapwrite {at:x}\n" for at in REGISTERS) + "run\n")
    stella = subprocess.Popen(
        ["timeout", "60", "stella", "-video", "software", "-audio.enabled", "0", "-debug",
         "-dbg.logbreaks", "1", "-loglevel", "2", "-logtoconsole", "1", "main.bin"],
        cwd=keyon.directory, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
        env=os.environ | dict(HOME=str(keyon.directory), SDL_VIDEODRIVER="dummy",
                              SDL_AUDIODRIVER="dummy"))
    writes, lines = [], []
    with stella:
        for line in stella.stdout:
            trap = re.match(r"WTrap\[(\w+)\]: +\d+ +(\d+) [^|]*\| \S+ (\w\w)", line)
            if not trap:
                continue
            address, value = REGISTERS[int(trap[1], 16)], int(trap[3], 16)
            if address == vcs.VSYNC and writes and value & 2:
                lines.append(int(trap[2]))
            elif address != vcs.VSYNC and (writes or value):
                writes.append(vcs.Write(len(lines), 0, address, value))
            if len(lines) == FRAMES:
                break
        stella.terminate()
    return writes, lines


def in_bank_2(program):
    return program.replace("\nstart\n", "\n goto start bank2\n bank 2\nstart\n")


def with_far_tick(program):
    call, routine = FAR_TICK.split(" ...\n")
    return re.sub(r"(?s) asm\n.*", lambda _: call + " goto main\n" + routine, program)


@pytest.mark.parametrize("settings, arrange", [
    ("", str), (" set romsize 8k\n", str), (" set kernel multisprite\n", str),
    (" includesfile multisprite_bankswitch.inc\n set kernel multisprite\n set romsize 16k\n",
     lambda text: with_far_tick(in_bank_2(text))),
    (" set kernel DPC+\n", in_bank_2),
    (" set kernel DPC+\n", lambda text: with_far_tick(in_bank_2(text)))],
    ids=["standard", "standard-8k", "multisprite", "multisprite-far", "dpc", "dpc-far"])
def test_every_kernel_plays_what_the_preview_does(keyon, settings, arrange):
    keyon.write("keyon.yaml", PROJECT)
    keyon.build()
    program = PROGRAM.replace(" if joy0fire then", TRIGGER)
    program = program.replace("start\n", "start\n scorecolor = $1E\n")
    compile_basic(keyon, settings + arrange(program))
    writes, lines = run_in_stella(keyon)
    assert len(lines) == FRAMES and set(lines[2:]) == {262 - 3}
    events = [(0, dict(play="theme")), (LASER_FRAME, dict(play="laser", channel=1))]
    assert [vcs.audible(vcs.heard(writes, channel, FRAMES))
            for channel in (0, 1)] == vcs.play_audibly(keyon, events, FRAMES)
