"""A list of recordings, which the BBC Micro plays in turn."""
import pytest
from support import audio
from support.beeb import Beeb, onsets, states

STEPS = {"file": ["low.wav", "hiss.wav", "high.wav"]}


@pytest.fixture(autouse=True)
def recordings(keyon):
    audio.write_wav(keyon / "low.wav", audio.sine(500, 0.1))
    audio.write_wav(keyon / "hiss.wav", audio.noise(0.1))
    audio.write_wav(keyon / "high.wav", audio.sine(1000, 0.2))


def turns(changes):
    """The pitch of each tone to the nearest 50 Hz, or "noise"."""
    tones = [(tick, 50 * round(2500 / divider)) for tick, divider in onsets(changes, 3)]
    noises = [(tick, "noise") for tick, _ in onsets(changes, 0)]
    return list({tick // 30: what for tick, what in sorted(tones + noises)}.values())


@pytest.mark.parametrize("banks", [None, {"level": ["step", "other"]}])
def test_variants_play_in_turn_in_the_preview_and_from_disc(bbc, banks):
    report = bbc.build({"ping": {"basic": "SOUND 2,-9,99,1"}, "step": STEPS,
                        "other": {"file": ["high.wav", "low.wav"]}}, banks=banks)["sounds"]["step"]
    assert len(report["later-fits"]) == 2
    assert report["seconds"] == pytest.approx(0.2, abs=0.04)

    names = ["step", "other", "step", "step", "other", "step", "other"]
    expected = [500, 1000, "noise", 1000, 500, 500, 1000]
    plays = [(100 + 300 * i, f"play: {name}") for i, name in enumerate(names)]
    preview = bbc.preview(2.3, *plays)
    assert turns(preview) == expected
    with Beeb(disc=bbc.disc("--scene", "scene.yaml")) as beeb:
        beeb.wait(5 if banks else 2.5)
        played = states(beeb.writes())
    assert [note[1] for note in onsets(played, 3)] == [note[1] for note in onsets(preview, 3)]


def test_each_repeat_takes_the_next_variant(bbc):
    bbc.define({"walk": STEPS | {"repeat": "300ms"}})
    assert turns(bbc.preview(1.2, (0, "play: walk"))) == [500, "noise", 1000, 500]
    assert "the first of its 3 variants" in bbc.keyon.run("fit", "--sound", "walk").stdout


def test_a_missing_variant_is_an_error_and_the_mos_plays_only_the_first(bbc):
    bbc.define({"step": {"file": ["low.wav", "lost.wav", "high.wav"]}})
    assert "lost.wav" in bbc.keyon.errors("build")
    bbc.define({"step": STEPS}, driver="mos")
    assert "always its first file" in bbc.keyon.run("build").stderr
