"""Furnace's songs, by way of its TIunA export."""
import zlib

import pytest

from support import tiuna, vcs


def use(keyon, text, **keys):
    (keyon / "song.asm").write_bytes(text.encode())
    keyon.write("keyon.yaml", vcs.project(dict(song=dict(file="song.asm", **keys))))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_export_plays_frame_for_frame_and_loops(keyon, line_end):
    use(keyon, tiuna.EXPORT.replace("\n", line_end), loop=True)
    assert keyon.run("build").stderr == ""
    heard = vcs.play_audibly(keyon, [(0, dict(play="song"))], 2 * len(tiuna.FIRST))
    assert heard == [2 * tiuna.FIRST, 2 * tiuna.SECOND]


def test_software_pitch_goes_to_the_nearest_divider_with_a_warning(keyon):
    use(keyon, tiuna.EXPORT.replace("7300ff14", "727f40ff14"))
    assert "song.asm: warning: this song uses software pitch" in keyon.run("build").stderr
    assert vcs.play_audibly(keyon, [(0, dict(play="song"))], 2)[0] == tiuna.FIRST[:2]


@pytest.mark.parametrize("text, message", [
    ("start lda #0\n", "song.asm: error: the only assembler that Keyon plays is a whole TIunA"),
    ("", "song.asm: error: the only assembler"),
    (tiuna.EXPORT.replace("6f00dd02", "6f0"), "song.asm:17:1: error: this is not a row of bytes"),
    (tiuna.EXPORT.replace('"0000"', '"0001"'), "song.asm:24:1: error: this calls a passage"),
    (tiuna.EXPORT.replace("6f00dd02", "0000"), "song.asm:17:1: error: this calls a passage"),
    (tiuna.EXPORT[:tiuna.EXPORT.rindex('.text x"e0')],
     "song.asm:30:1: error: the song is cut short"),
], ids=range(6))
def test_a_damaged_export_is_refused_with_the_line(keyon, text, message):
    use(keyon, text)
    assert message in keyon.errors("build")


@pytest.mark.parametrize("target", ["vcs", "bbc", "ps1"])
def test_a_fur_file_says_what_to_export(keyon, target):
    (keyon / "song.fur").write_bytes(zlib.compress(b"-Furnace module-" + bytes(500)))
    keyon.write("keyon.yaml",
                f"keyon: 1\ntargets: [{target}]\nsounds: {{song: {{file: song.fur}}}}")
    errors = keyon.errors("build")
    assert "ROM (TIunA) for the 2600" in errors and "VGM for the BBC Micro" in errors
