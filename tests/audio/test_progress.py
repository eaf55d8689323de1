"""One long recording shows its progress on a terminal, and none in a pipe."""
import os
import pty
import re
import subprocess

import numpy as np
import pytest
from support import audio
from support.tool import BUILD


def shown_on_a_terminal(keyon, *arguments):
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as reader:
        subprocess.run([BUILD / "keyon", *arguments], cwd=keyon.directory, stderr=terminal,
                       stdout=subprocess.DEVNULL, check=True, timeout=120,
                       env=os.environ | dict(XDG_CACHE_HOME=str(keyon / ".cache")))
        os.write(terminal, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += reader.read(4096)
    os.close(terminal)
    return shown.decode()


@pytest.mark.parametrize("arguments", [
    "encode in.wav --effort fast -o out.vag --loop", "encode in.wav --effort fast -o out.xa",
    "encode in.wav --effort fast -o out.aica", "build"])
def test_progress_rises_and_is_erased(keyon, arguments):
    audio.write_wav(keyon / "in.wav", np.column_stack([audio.noise(4, 37800)] * 2), 37800)
    keyon.write("keyon.yaml",
                "{keyon: 1, targets: [ps1], effort: fast, sounds: {a: {file: in.wav}}}")
    shown = shown_on_a_terminal(keyon, *arguments.split())
    percents = [int(number) for number in re.findall(r"Encoding (\d+)%", shown)]
    assert len(percents) > 8 and percents == sorted(set(percents)) and percents[-1] > 90
    assert shown.endswith("\r\033[K$")
    assert keyon.run(*arguments.split()).stderr == ""
