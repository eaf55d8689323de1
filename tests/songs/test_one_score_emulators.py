"""Each format of score on the machines that it is new to, as real code, against the preview."""
import json

import numpy as np
import pytest
from support import audio, band, dreamcast, ps1, songs, vcs
from support.beeb import Beeb, preview_writes
from support.songs import files


def write_project(keyon, machine, source):
    track = files.Track()
    for beat, key in enumerate([72, 76, 79, 84]):
        track.note(beat / 2, key, 0.4)
    songs.project(keyon, dict(tune=[track]))
    cells = {(0, 0, 0): (214, 0), (0, 2, 0): (170, 0), (0, 4, 0): (143, 0), (0, 7, 0): (0, 0xD00)}
    songs.write_mod(keyon / "tune.mod", cells, 0.7 * np.sin(np.arange(640) * np.pi / 16), 0)
    keyon.write("keyon.yaml", json.dumps({"keyon": 1, "targets": [machine],
                                          "sounds": {"tune": source}}))
    keyon.write("scene.yaml", "{length: 1.5s, events: [{at: 0s, play: tune}]}")


@pytest.mark.parametrize("name", ["tune.mid", "tune.mod"])
def test_a_file_on_the_2600_in_mame(keyon, name):
    write_project(keyon, "vcs", {"file": name})
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
    previewed = vcs.heard(vcs.preview_writes(keyon, "--scene", "scene.yaml"), 0, 80)
    assert len({frame[:2] for frame in previewed if frame[2]}) >= 3
    assert vcs.heard(vcs.run_in_mame(keyon, "test.a26", seconds=3).writes, 0, 80) == previewed


@pytest.mark.parametrize("name", ["tune.mid", "tune.mod"])
def test_a_file_on_the_bbc_micro_in_jsbeeb(keyon, name):
    write_project(keyon, "bbc", {"file": name})
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.ssd")
    previewed = [write.byte for write in preview_writes(keyon, "--scene", "scene.yaml")][-16:]
    with Beeb(disc=keyon / "test.ssd") as beeb:
        beeb.wait(1.6)
        written = [write.byte for write in beeb.writes()]
    assert len(set(previewed)) > 4 and written[-16:] == previewed


def write_band(keyon, machine):
    write_project(keyon, machine, {"file": "band.mid"})
    files.write_midi(keyon / "band.mid", band.band())


def test_an_arrangement_on_the_2600_in_mame(keyon):
    write_band(keyon, "vcs")
    events = [(0, dict(play="tune"))]
    previewed = vcs.play_audibly(keyon, events, 150)
    assert 8 in {frame[0] for frame in previewed[1] if frame} and len(set(previewed[0])) > 8
    assert vcs.play_in_mame(keyon, events, 150) == previewed


def test_an_arrangement_on_the_bbc_micro_in_jsbeeb(keyon):
    write_band(keyon, "bbc")
    keyon.write("scene.yaml", "{length: 2s, events: [{at: 0s, play: tune}]}")
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.ssd")
    previewed = bytes(write.byte for write in preview_writes(keyon, "--scene", "scene.yaml"))[30:]
    with Beeb(disc=keyon / "test.ssd") as beeb:
        beeb.wait(2.5)
        written = bytes(write.byte for write in beeb.writes())
    assert len(previewed) > 150 and previewed in written


@pytest.mark.parametrize("machine", ["ps1", "dreamcast"])
def test_notes_on_a_console(keyon, machine):
    write_project(keyon, machine, {"notes": "tempo=150 A4/4 E5 A5"})
    frames = (ps1.boot(keyon, "scene.yaml").frames if machine == "ps1" else
              dreamcast.boot(keyon, "--scene", "scene.yaml", seconds=4).mixer)
    start = songs.onsets(frames)[0]
    for step, hertz in enumerate([440, 659.26, 880]):
        note = audio.between(frames, start + 0.4 * step + 0.05, start + 0.4 * step + 0.35)[:, 0]
        assert abs(audio.cents(audio.peak_hertz(note), hertz)) < 5
