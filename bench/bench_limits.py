"""Inputs past each stated limit: how long the refusal takes, and how much memory."""
import gzip
import os
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

import figures
from support import audio_files as wav, songs, vgm
from support.tool import BUILD

MOST_SECONDS, MOST_MIB = 1, 256
TOO_LONG_SECONDS = 2 * 60 * 60 + 60
HEAD = "keyon: 1\ntargets: [ps1]\n"

# A title, the project's text, and what the message must say.
Case = tuple[str, str, str]


def one_sound(keys: str, machine: str = "ps1") -> str:
    return f"keyon: 1\ntargets: [{machine}]\nsounds: {{a: {{{keys}}}}}\n"


def projects() -> Iterator[Case]:
    yield "a project of 17 MiB", HEAD + "#" * (17 << 20), "limit of 16"
    yield "5,000,000 values", HEAD + "sounds: [" + "a, " * 5_000_000 + "]", "500,000 values"
    entries = "".join(f"  k{i}: {{a: b}}\n" for i in range(900_000))
    yield "900,000 maps", HEAD + "sounds:\n" + entries, "500,000 values"
    yield "8,000,000 levels", HEAD + "sounds: " + "[" * 8_000_000, "64 levels"
    aliases = "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(50))
    yield "aliases that double 50 times", HEAD + "a0: &a0 x\n" + aliases, "aliases expanded"
    sounds = "".join(f"  s{i}: {{file: a.wav}}\n" for i in range(100_000))
    yield "100,000 sounds", HEAD + "sounds:\n" + sounds, "4,096"
    repeats = "(" * 8 + "C5/64" + ")x99" * 8
    yield "repeats of 10^16 notes", one_sound(f"notes: {repeats}", "bbc"), "200,000"


def write_padded(path: Path, head: bytes, more: int) -> None:
    """The rest is zeros, which take no room on the disk."""
    path.write_bytes(head)
    os.truncate(path, len(head) + more)


def recordings(directory: Path) -> Iterator[Case]:
    frames = TOO_LONG_SECONDS * 44100
    head = b"WAVE" + wav.fmt(channels=2) + b"data" + struct.pack("<I", 4 * frames)
    write_padded(directory / "a.wav", b"RIFF" + struct.pack("<I", len(head) + 4 * frames) + head,
                 4 * frames)
    blocks = frames // 28 * 16
    head = struct.pack(">4sI4xII28x", b"VAGp", 32, blocks, 44100)
    write_padded(directory / "a.vag", head, blocks)
    subprocess.run("ffmpeg -v error -f lavfi -i anullsrc=d=10 -write_xing 0 -id3v2_version 0 a.mp3"
                   .split(), cwd=directory, check=True)
    (directory / "a.mp3").write_bytes((directory / "a.mp3").read_bytes() * (TOO_LONG_SECONDS // 10))
    subprocess.run(f"ffmpeg -v error -f lavfi -i anullsrc=r=8000:cl=mono:d={TOO_LONG_SECONDS} "
                   "a.flac".split(), cwd=directory, check=True)
    for name, title in [("a.wav", "WAV"), ("a.flac", "FLAC"), ("a.vag", "VAG"),
                        ("a.mp3", "MP3 that states no length")]:
        yield f"121 minutes of {title}", one_sound(f"file: {name}"), "2 hours"
    write_padded(directory / "a.spu", b"", blocks)
    write_padded(directory / "a.aica", b"", frames // 2)
    for name, title in [("a.spu", "bare SPU"), ("a.aica", "bare AICA")]:
        yield f"121 minutes of {title}", one_sound(f"file: {name}, rate: 44100"), "2 hours"


def music(directory: Path) -> Iterator[Case]:
    songs.write_sine_font(directory / "a.sf2")
    track = songs.files.Track()
    track.note(0, 60, 500_000)
    songs.files.write_midi(directory / "long.mid", [track])
    yield "three days of MIDI", one_sound("file: long.mid, soundfont: a.sf2"), "hours"
    events = b"\0\x90\x3C\x40" + b"\1\x3C\0\0\x3C\x40" * 1_100_000 + b"\0\xFF\x2F\0"
    (directory / "dense.mid").write_bytes(
        struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 480, b"MTrk", len(events)) + events)
    yield "1,100,000 notes of MIDI", one_sound("file: dense.mid, soundfont: a.sf2"), "notes"
    head = b"pQES\0\0\0\1\1\xE0\7\xA1\x20\4\2"
    write_padded(directory / "large.seq", head, 3 << 20)
    yield "a SEQ of 3 MiB", one_sound("file: large.seq", "bbc"), "MiB"
    (directory / "a.seq").write_bytes(head + b"\0\xB0\x63\x14\0\6\x7E\0\x90\x3C\x40"
                                      + b"\0\x3C\x40" * 600_000 + b"\0\xB0\x63\x1E\0\xFF\x2F\0")
    yield "a SEQ that loops to 75,000,000 notes", one_sound("file: a.seq", "bbc"), "events"
    write_padded(directory / "a.vab", b"pBAV", 500 << 20)
    yield "a VAB of 500 MiB", one_sound("file: a.vab"), "MiB"
    head = vgm.make_vgm([vgm.level(1, 15)])[:-1]
    (directory / "a.vgm").write_bytes(head + b"\x61\xFF\xFF" * 1_000_000 + b"\x66")
    yield "17 days of VGM", one_sound("file: a.vgm", "bbc"), "minutes"
    (directory / "a.vgz").write_bytes(gzip.compress(head + bytes(400 << 20), 1))
    yield "a VGZ that unpacks to 400 MiB", one_sound("file: a.vgz", "bbc"), "MiB"


def measure(directory: Path, title: str, project: str, message: str) -> None:
    (directory / "keyon.yaml").write_text(project)
    # Through `time`, since a child of this process would start with its memory.
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", BUILD / "keyon", "build"],
                          cwd=directory, env=os.environ | {"XDG_CACHE_HOME": str(directory)},
                          capture_output=True, text=True)
    if done.returncode != 1 or message not in done.stderr:
        raise RuntimeError(f"{title} was not refused for its size:\n{done.stderr[:2000]}")
    user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    figures.at_most(title, user + system, MOST_SECONDS, "CPU s")
    figures.at_most("  its peak memory", round(kibibytes / 1024), MOST_MIB, "MiB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for cases in projects(), recordings(directory), music(directory):
            for case in cases:
                measure(directory, *case)
