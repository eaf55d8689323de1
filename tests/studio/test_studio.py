"""`keyon studio`. The tests that need a browser are the *.test.js files beside this one."""
import subprocess
from pathlib import Path

import pytest

PROJECT = """
    keyon: 1
    name: harbour
    targets: [ps1, vcs]
    sounds:
      beep: {synth: {wave: square, pitch: 880Hz, length: 100ms}}
"""


@pytest.mark.parametrize("script", sorted(Path(__file__).parent.glob("*.test.js")),
                         ids=lambda script: script.name)
def test_in_chromium(script):
    done = subprocess.run(["node", script], capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_page_is_the_same_with_or_without_the_cache(keyon):
    keyon.write("keyon.yaml", PROJECT)
    keyon.run("studio")
    keyon.run("studio", "-o", "again.html")
    assert (keyon / "again.html").read_bytes() == (keyon / "build/studio.html").read_bytes()


def test_target_leaves_the_other_machines_out(keyon):
    keyon.write("keyon.yaml", PROJECT)
    keyon.run("studio", "--target", "vcs")
    page = (keyon / "build/studio.html").read_text()
    assert '"title":"Atari 2600"' in page and '"title":"PlayStation"' not in page
    assert "the project is not for bbc" in keyon.errors("studio", "--target", "bbc")


def test_an_error_leaves_the_earlier_page(keyon):
    keyon.write("keyon.yaml", PROJECT)
    keyon.run("studio")
    page = (keyon / "build/studio.html").read_bytes()
    keyon.write("keyon.yaml", PROJECT.replace("pitch", "pich"))
    assert "keyon.yaml:5:" in keyon.errors("studio")
    assert (keyon / "build/studio.html").read_bytes() == page


@pytest.mark.parametrize("watch", [[], ["--watch"]])
def test_the_page_never_replaces_an_input(keyon, watch):
    project = keyon.write("keyon.yaml", PROJECT)
    assert "is an input" in keyon.errors("studio", "-o", "keyon.yaml", *watch)
    assert project.read_text().startswith("keyon: 1")
    assert not (keyon / "keyon.yaml.watch").exists()


def test_a_bad_source_length_is_bad_usage(keyon):
    keyon.write("keyon.yaml", PROJECT)
    assert "--source-length" in keyon.run("studio", "--source-length", "long", status=2).stderr
