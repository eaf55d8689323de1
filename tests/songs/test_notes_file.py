"""A tune that is kept in a .notes file."""
import pytest

from support import songs

TUNE = "| tempo=200 gate=80% B4/8 E5 # the rise\n| loop B5+E5/4 r\n"


def write(keyon, keys, target="bbc"):
    songs.project(keyon, dict(tune=keys), targets=f"[{target}]")


@pytest.mark.parametrize("target", ["ps1", "dreamcast", "vcs", "bbc"])
def test_it_sounds_as_it_would_in_the_project(keyon, target):
    write(keyon, 'notes: "' + TUNE.replace("\n", r"\n") + '"', target)
    expected = songs.play(keyon, target, 1.5)
    write(keyon, "file: tune.notes", target)
    for saved in TUNE, "\ufeff" + TUNE.replace("\n", "\r\n"):
        (keyon / "tune.notes").write_bytes(saved.encode())
        assert expected.any() and (songs.play(keyon, target, 1.5) == expected).all()


@pytest.mark.parametrize("content, message", [
    (b"| C4 H4", "tune.notes:1:6: error: 'H4' is not a note"),
    (b"C4\n\n  C4+E4+G4 H5", "tune.notes:3:12: error: 'H5' is not a note"),
    (b"", "tune.notes:1:1: error: this tune has no notes"),
    (b"C4 # caf\xe9\n", "tune.notes: error: this is not UTF-8 text, from byte 8"),
    ("C4".encode("utf-16-le"), "tune.notes: error: this is not UTF-8 text, from byte 1"),
    (b" " * (1 << 20) + b"C4", "is larger than the limit of 1.0"),
], ids=range(6))
def test_a_mistake_is_reported_at_its_place_in_the_file(keyon, content, message):
    write(keyon, "file: tune.notes")
    (keyon / "tune.notes").write_bytes(content)
    assert message in keyon.errors("build")
