"""The disc image and the XA file, read with other people's tools."""
import random
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from support import audio, mednafen, ps1

HEAD = "keyon: 1\nname: disc\ntargets: [ps1]\neffort: fast\nsounds:\n"
BODY = 2336


def write_tracks(keyon, *keys, seconds=0.5):
    """Track N is a tone of 500 + 100 N Hz on the left."""
    for index in range(len(keys)):
        tone = audio.sine(500 + 100 * index, seconds)
        audio.write_wav(keyon / f"{index}.wav", np.c_[tone, tone / 2])
    keyon.write("keyon.yaml", HEAD + "".join(f"  t{index}: {{file: {index}.wav, {text}}}\n"
                                             for index, text in enumerate(keys)))


def tool(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def image(keyon):
    write_tracks(keyon, "mode: xa", "mode: cdda", "mode: cdda", "mode: resident")
    keyon.run("build", "-o", "out")
    keyon.run("soundtest", "-o", "my disc.cue")
    return keyon / "my disc.bin"


def test_isoinfo_finds_every_file_whole(keyon, image):
    iso = ps1.write_iso(image)
    assert "System id: PLAYSTATION" in tool("isoinfo", "-d", "-i", iso)
    assert ps1.boot_file(keyon / "my disc.cue").startswith(b"PS-X EXE")
    bank, = (path for path in (keyon / "out/ps1").iterdir() if path.read_bytes()[:4] == b"KYBK")
    assert ps1.extract(iso, f"/SOUND/{bank.name};1") == bank.read_bytes()
    assert not ps1.sectors(image)[:16, ps1.FORM_1_DATA].any(), "no licence data"


def test_libcdio_finds_the_tracks_where_the_directory_says(keyon, image):
    said = tool("cd-info", "--no-device-info", "--iso9660", "--cue-file", keyon / "my disc.cue")
    tracks = re.findall(r"^ +(\d): \S+ +(\d+) (\w+)", said, re.M)
    assert [kind for _, _, kind in tracks] == ["XA", "audio", "audio"]
    for name, (_, sector, _) in zip(["T1", "T2"], tracks[1:]):
        assert re.search(rf"\[LSN +{int(sector)}\].* {name}.DA", said, re.I)
        wav = audio.read_wav(keyon / f"out/ps1/{name}.WAV").astype("<i2").tobytes()
        assert ps1.sectors(image)[int(sector):].tobytes().startswith(wav)
        assert len(wav) >= 4 * 4 * audio.RATE, "the Red Book's shortest track"


def test_a_directory_may_take_many_sectors(keyon):
    write_tracks(keyon, *["mode: cdda"] * 40, seconds=0.01)
    keyon.run("soundtest", "-o", "many.cue")
    iso = ps1.write_iso(keyon / "many.bin")
    assert len(re.findall(r"/SOUND/T\d+\.DA;1", tool("isoinfo", "-f", "-i", iso))) == 40


def test_mednafen_mends_damaged_sectors_from_their_codes(keyon):
    write_tracks(keyon, "mode: xa")
    keyon.write("scene.yaml", "length: 1s\nevents: [{at: 0s, play: t0}]")
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.cue")
    (keyon / "test.exe").write_bytes(ps1.boot_file(keyon / "test.cue"))
    whole = (keyon / "test.bin").read_bytes()
    (keyon / "test.bin").write_bytes(whole.replace(b"DISC.XA;1", b"scratched"))
    assert b"DISC.XA;1" in whole
    run = mednafen.run(keyon / "test.exe", keyon / "test.cue")
    assert "ncorrectable" not in run.log and run.reports["refusals"] == 0
    assert run.frames.any()


def test_the_mkpsxiso_project_names_every_file_by_its_type(keyon, image):
    project = ElementTree.parse(keyon / "out/ps1/disc.xml").getroot()
    files = {file.get("name"): file for file in project.findall("track/directory_tree/dir/file")}
    tracks = {track.get("trackid"): track for track in project.findall("track[@type='audio']")}
    assert sorted(file.get("type") for file in files.values()) == ["da", "da", "data", "xa"]
    for file in files.values():
        source = tracks[file.get("trackid")] if file.get("type") == "da" else file
        assert (keyon / "out/ps1" / source.get("source")).is_file()
    assert (keyon / "out/ps1" / files["DISC.XA"].get("source")).stat().st_size % BODY == 0


def test_ffmpeg_decodes_each_channel_of_a_mixed_interleave(keyon):
    formats = [(37800, 2), (37800, 1), (18900, 2), (18900, 1), (37800, 2)]
    write_tracks(keyon, *(f"mode: xa, interleave: all, rate: {rate}, channels: {channels}"
                          for rate, channels in formats), seconds=2)
    sounds = keyon.build("-o", "out")["ps1"]["sounds"]
    bodies = np.fromfile(keyon / "out/ps1/DISC.XA", np.uint8).reshape(-1, BODY)
    assert np.array_equal(bodies[:, :4], bodies[:, 4:8])
    header = np.frombuffer(b"\0" + b"\xff" * 10 + b"\0\0\2\0\2", np.uint8)
    for index, (rate, channels) in enumerate(formats):
        place = sounds[f"t{index}"]["xa"]
        own = np.flatnonzero((bodies[:, 0] == place["file"]) & (bodies[:, 1] == place["channel"]))
        assert set(np.diff(own)) == {8 * 37800 * 2 // (rate * channels)}
        assert list(bodies[own, 2]) == [0x64] * (len(own) - 1) + [0xE4]
        np.c_[np.tile(header, (len(own), 1)), bodies[own]].tofile(keyon / "one.str")
        tool("ffmpeg", "-y", "-f", "psxstr", "-i", keyon / "one.str", "-ar", "44100",
             keyon / "one.wav")
        decoded = audio.read_wav(keyon / "one.wav")
        assert decoded.shape[1] == channels
        assert audio.peak_hertz(decoded[:, 0]) == pytest.approx(500 + 100 * index, abs=0.5)


def test_the_padding_is_not_listed_as_sounds(keyon):
    write_tracks(keyon, "mode: xa", "mode: xa, channels: 1")
    keyon.run("build", "-o", "out")
    assert "holds 2 sounds" in keyon.run("info", "out/ps1/DISC.XA").stdout


def test_more_tracks_than_fit_side_by_side_follow_one_another(keyon):
    write_tracks(keyon, *["mode: xa"] * 9, seconds=0.1)
    places = [sound["xa"] for sound in keyon.build()["ps1"]["sounds"].values()]
    assert len({(place["file"], place["channel"]) for place in places}) == 9
    assert len({place["file"] for place in places}) == 2


@pytest.mark.parametrize("keys, message", [
    (["mode: xa, rate: 22050"], "keyon.yaml:6:37: error: XA has no rate of 22050; choose 37800"),
    (["mode: cdda, rate: 22050"], "CD audio plays at 44100, not 22050"),
    (["mode: xa, pitch: 100ct"], "'pitch' has no effect on XA audio"),
    (["mode: cdda, vary: {pitch: 10ct}"], "'pitch' has no effect on CD audio"),
    (["mode: cdda, interleave: a"], "'interleave' has no effect on CD audio"),
    (["mode: xa, loop-count: 2, loop: false"], "has a 'loop-count' but does not loop"),
    (["mode: xa, interleave: a"] * 9, "keyon.yaml:14:43: error: the interleave 'a' is full"),
    (["mode: xa, interleave-data: absent.bin"], "absent.bin"),
    (["mode: xa, interleave-data: big.bin"], "the data has 1,000,000 bytes, but only"),
    (["mode: xa, interleave: a, interleave-data: keyon.yaml"] * 2, "already has data"),
])
def test_what_the_drive_cannot_do_is_refused(keyon, keys, message):
    write_tracks(keyon, *keys)
    (keyon / "big.bin").write_bytes(random.Random(1).randbytes(1_000_000))
    assert message in keyon.errors("build")


def test_a_rate_that_xa_lacks_is_reported_once(keyon):
    write_tracks(keyon, "mode: xa, rate: 22050")
    assert keyon.errors("build").count("error:") == 1


def test_an_exe_warns_that_it_has_no_disc(keyon):
    write_tracks(keyon, "mode: xa")
    assert "'t0' plays from the disc" in keyon.run("soundtest", "-o", "test.exe").stderr
