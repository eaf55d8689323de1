"""`delay` and buses' volumes, for each kind of recording, in the preview and in Mednafen."""
import numpy as np
import pytest

from support import audio, ps1

FRAME = 1 / 60


def test_a_preview_outlasts_the_delay_of_an_endless_sound(keyon):
    keyon.write("keyon.yaml", "keyon: 1\ntargets: [ps1]\n"
                              "sounds: {hum: {synth: {length: 100ms}, loop: true, delay: 6s}}")
    heard = keyon.render("--sound", "hum")[:, 0]
    assert np.flatnonzero(heard)[0] / audio.RATE == pytest.approx(6, abs=FRAME)


def test_a_delay_longer_than_the_drivers_is_an_error(keyon):
    keyon.write("keyon.yaml", "keyon: 1\ntargets: [ps1]\n"
                              "sounds: {hum: {synth: {length: 100ms}, delay: 601s}}")
    assert "601s is out of range; 'delay' can be 0s to 600s" in keyon.errors("build")


@pytest.mark.parametrize("mode, latest", [("resident", FRAME), ("stream", FRAME), ("xa", 0.4),
                                          ("cdda", 0.6)])
@pytest.mark.parametrize("judge", ["preview", "mednafen"])
def test_a_sound_starts_after_its_delay_at_the_volume_of_its_bus(keyon, judge, mode, latest):
    """The first sound, on the left, marks the time of the play. Disc audio must still be sought."""
    audio.write_wav(keyon / "tone.wav", audio.sine(1000, 0.4))
    keyon.write("keyon.yaml", f"""
        keyon: 1
        targets: [ps1]
        effort: fast
        buses: {{speech: {{volume: -12dB}}}}
        sounds:
          now: {{file: tone.wav, pan: left}}
          late: {{file: tone.wav, pan: right, bus: speech, mode: {mode}, delay: 1s}}
        """)
    keyon.write("scene.yaml", "length: 2.2s\nevents: [{at: 0s, play: now}, {at: 0s, play: late}]")
    heard = (keyon.render("--scene", "scene.yaml") if judge == "preview"
             else ps1.boot(keyon, "scene.yaml", disc=True).frames)
    now, late = (np.flatnonzero(abs(side) > 100)[0] for side in heard.T)
    assert -FRAME <= (late - now) / audio.RATE - 1 <= latest
    levels = [audio.rms(side[at + 2000:at + 12000]) for side, at in zip(heard.T, (now, late))]
    # The drive's resampler takes 0.8 dB off XA.
    wanted = -12.8 if mode == "xa" else -12
    assert audio.decibels(levels[1] / levels[0]) == pytest.approx(wanted, abs=0.2)
