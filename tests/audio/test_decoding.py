"""What ffmpeg decodes gives the same audio, whole; what Keyon does not read is named."""
import os
import subprocess

import numpy as np
import pytest
from support import adpcm, audio
from support.audio_files import adx, data, fmt, info, riff

RATE = 44100
# Noise and then silence, so that a guess of the length from the first frames' size falls short.
BURST = np.concatenate([audio.noise(0.3) / 2, np.zeros(RATE // 2), audio.sine(441, 0.2)])

PIPED = {
    "vbr.mp3": "-q:a 2 -f mp3", "mp3.wav": "-c:a mp3 -f wav", "a.flac": "-f flac",
    "flac.oga": "-f oga", "a.aac": "-f adts", "a.adx": "-f adx", "a.mka": "-f matroska",
    "a.aiff": "-f aiff"}
SAVED = {
    "a.m4a": "", "alac.m4a": "-c:a alac", "a.opus": "", "a.wma": "", "a.mp3": "", "a.ogg": "",
    "24.flac": "-sample_fmt s32", "six.flac": "-ac 6", "short.ogg": "-t 0.1",
    "short.flac": "-t 0.1", "low.ogg": "-ar 22050 -ac 2", "video.mp4": "-map 0 -map 1:v",
    "cover.mp3": "-map 0 -map 1:v -c:v png"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """All are made by one run of ffmpeg, which is slow to start."""
    directory = tmp_path_factory.mktemp("recordings")
    audio.write_wav(directory / "source.wav", BURST)
    pipes = {name: os.open(directory / name, os.O_WRONLY | os.O_CREAT) for name in PIPED}
    outputs = [f"{PIPED[name]} pipe:{pipe}" for name, pipe in pipes.items()]
    outputs += [f"{options} {name}" for name, options in SAVED.items()]
    outputs = [each if "-map" in each else "-map 0 " + each for each in outputs]
    subprocess.run("ffmpeg -v error -i source.wav -f lavfi -i color=s=16x16:d=0.04".split()
                   + " ".join(outputs).split(), cwd=directory, pass_fds=pipes.values(), check=True)
    for pipe in pipes.values():
        os.close(pipe)
    return directory


def decoded(keyon, path):
    assert keyon.run("decode", path, "-o", "decoded.wav").stderr == ""
    return audio.read_wav(keyon / "decoded.wav").astype(int)


def joined(keyon, files, *names):
    path = keyon / ("joined-" + names[0])
    path.write_bytes(b"".join((files / name).read_bytes() for name in names))
    return path


@pytest.mark.parametrize("name", sorted({*PIPED, *SAVED} - {"a.aiff", "short.ogg", "low.ogg"}))
def test_the_audio_is_ffmpegs(keyon, files, name):
    ours = decoded(keyon, files / name)
    theirs = adpcm.ffmpeg_frames(files / name, channels=ours.shape[1])
    assert ours.shape == theirs.shape and np.abs(ours - theirs).max() <= 1


def test_an_aiff_from_a_pipe(keyon, files):
    source = audio.read_wav(files / "source.wav")
    contents = bytearray((files / "a.aiff").read_bytes())
    assert np.array_equal(decoded(keyon, files / "a.aiff"), source)
    size_at = contents.index(b"SSND") + 4
    contents[size_at:size_at + 4] = b"\x7f\0\0\x08"  # as sox leaves it
    (keyon / "sox.aiff").write_bytes(contents)
    assert np.array_equal(decoded(keyon, "sox.aiff"), source)


@pytest.mark.parametrize("names", [("a.ogg", "short.ogg", "short.ogg"), ("a.flac", "short.flac"),
                                   ("a.ogg", "flac.oga")], ids="+".join)
def test_joined_files_are_their_parts_end_to_end(keyon, files, names):
    parts = [decoded(keyon, files / name) for name in names]
    assert [len(part) for part in parts] == [RATE // (10 if "short" in n else 1) for n in names]
    assert np.array_equal(decoded(keyon, joined(keyon, files, *names)), np.concatenate(parts))


def test_a_later_part_takes_the_first_ones_rate_and_channels(keyon, files):
    frames = decoded(keyon, joined(keyon, files, "a.ogg", "low.ogg"))
    assert frames.shape == (2 * RATE, 1)
    assert adpcm.snr(frames[RATE - 6000:RATE - 1000, 0], frames[-6000:-1000, 0]) > 9


def test_joined_mp3s_have_tags_among_their_frames(keyon, files):
    assert 2 * RATE <= len(decoded(keyon, joined(keyon, files, "a.mp3", "cover.mp3"))) < 2.1 * RATE


def test_headers_and_tails_that_do_not_match_the_audio(keyon, files):
    (keyon / "tagged.flac").write_bytes((files / "24.flac").read_bytes() + b"TAG" + bytes(125))
    assert len(decoded(keyon, "tagged.flac")) == RATE

    ogg = (files / "a.opus").read_bytes()
    (keyon / "no-end.opus").write_bytes(ogg[:ogg.rindex(b"OggS")])
    assert 47000 < len(decoded(keyon, "no-end.opus")) < 48000

    adpcm.ffmpeg("-i", files / "24.flac", "-t", 0.5, "-c", "copy", keyon / "copy.flac")
    assert "it holds 0.52 s of the 1.00 s" in keyon.run("info", "copy.flac").stderr


@pytest.mark.parametrize("name", ["a.flac", "a.opus", "a.mp3", "a.m4a"])
def test_a_file_with_a_hole_is_refused(keyon, files, name):
    contents = bytearray((files / name).read_bytes())
    middle = len(contents) // 2
    contents[middle:middle + 2000] = bytes(2000)
    (keyon / name).write_bytes(contents)
    assert f"{name}: error: the file is truncated or damaged" in keyon.errors("info", name)


def test_other_data_is_not_taken_for_mp3_by_its_name(keyon):
    frames = (b"\xff\xfb\x90\xc0" + bytes(413)) * 2
    (keyon / "a.mp3").write_bytes(b"abcd" + frames + b"abcd" * 50_000)
    assert "little of it is MP3" in keyon.errors("info", "a.mp3")


@pytest.mark.parametrize("version", [3, 4])
def test_an_adx_has_its_loop(keyon, version):
    (keyon / "a.adx").write_bytes(adx(32, 100, version))
    about = info(keyon, "a.adx")
    assert (about["samples"], about["loop"]) == (128, {"start": 32, "end": 100})


def test_what_is_left_out_gets_a_warning(keyon, files):
    adpcm.ffmpeg("-i", files / "short.flac", "-map", 0, "-map", 0, "-c", "copy", keyon / "two.mka")
    assert "it has 2 audio tracks" in keyon.run("info", "two.mka").stderr
    (keyon / "two.wav").write_bytes(riff(fmt(), data(BURST[:100])) * 2)
    assert "another WAV file is joined" in keyon.run("info", "two.wav").stderr
    (keyon / "cut.adx").write_bytes(adx(0, 32, blocks=1000)[:9000])
    assert "of the 1.45 s that its header gives" in keyon.run("info", "cut.adx").stderr


def test_a_file_cannot_bring_in_another(keyon, files):
    """The ID3 tag hides the list from Keyon's table of formats, but not from FFmpeg."""
    (keyon / "a.flac").write_bytes((files / "a.flac").read_bytes())
    (keyon / "list").write_bytes(b"ID3\3\0\0\0\0\0\0ffconcat version 1.0\nfile a.flac\n")
    assert adpcm.ffmpeg_frames(keyon / "list", channels=1).size == RATE
    assert "list: error: " in keyon.errors("info", "list")


def test_ffmpeg_is_loaded_only_for_a_file_that_needs_it(keyon, files):
    def loads_ffmpeg(name):
        return "libavformat" in keyon.run("info", files / name, LD_DEBUG="files").stderr

    assert loads_ffmpeg("a.flac") and not loads_ffmpeg("source.wav")


@pytest.mark.parametrize("name, contents, words", [
    ("music.bin", b"NESM\x1a\1\1\1", ["NSF", "ffmpeg -i"]),
    ("tune.sid", b"PSID\0\2", ["SID", "sidplayfp"]),
    ("tune.fur", b"\x78\x9c", ["Furnace", "export"]),
    ("song.als", b"\x1f\x8b\x08", ["Ableton", "export WAV"]),
    ("Master.bank", b"RIFF\0\0\0\0FEV ", ["FMOD", "vgmstream"]),
    ("sounds.ogg", b"PK\3\4", ["archive", "unpack"]),
    ("noise.sw", b"", ["no header", "-ar RATE"]),
    ("list.m3u8", b"#EXTM3U\n", ["playlist"])], ids=lambda value: str(value)[:12])
def test_a_format_that_is_not_read_is_named_with_a_cure(keyon, name, contents, words):
    (keyon / name).write_bytes(contents + bytes(500))
    message = keyon.errors("info", name)
    assert message.startswith(f"{name}: error: this is ") and all(w in message for w in words)


@pytest.mark.parametrize("machine, keys, name", [
    ("ps1", "file: a.nsf", "NSF"), ("bbc", "file: a.nsf", "NSF"), ("vcs", "file: a.nsf", "NSF"),
    ("ps1", "file: a.mid, soundfont: a.sfz", "SFZ")])
def test_it_is_named_wherever_a_project_gives_it(keyon, machine, keys, name):
    (keyon / "a.nsf").write_bytes(b"NESM\x1a" + bytes(200))
    keyon.write("a.sfz", "<region> sample=a.wav")
    keyon.write("a.mid", "MThd")
    keyon.write("keyon.yaml", f"{{keyon: 1, targets: [{machine}], sounds: {{a: {{{keys}}}}}}}")
    assert f"this is an {name}" in keyon.errors("build")
