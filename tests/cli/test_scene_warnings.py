"""Each of a scene's warnings names the sound, the time and the cause."""
import re

import pytest
from support.dreamcast_scenes import write_scene

PROJECT = """
    keyon: 1
    targets: [%s]
    effort: fast
    headroom: 0dB
    %s: {voices: 0-3, streams: {count: 1, buffer: 64KiB, main-ram: 16KiB}}
    ambience: [wind]
    banks: {common: {sounds: [siren, jump, bell, theme, wide], always: true}, a: [gull], b: [wind]}
    sounds:
      siren: {synth: {length: 100ms}, loop: true, priority: 9, volume: -18dB}
      jump: {synth: {length: 100ms}}
      bell: {synth: {length: 1s}, limit: 1, steal: false}
      theme: {synth: {length: 2s}, mode: stream, loop: true, volume: -6dB}
      wide: {synth: {length: 1s}, mode: stream, channels: 2}
      gull: {synth: {length: 100ms}}
      wind: {synth: {length: 100ms}}
    """


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("events, words", [
    ([(0, "play: siren")] * 4 + [(1, "play: jump"), (1.5, "play: jump")],
     ["scene.yaml:7:", "at 1.00 s 'jump' was refused: no voice", "'siren' (4 voices)",
      "2 times, the last at 1.50 s"]),
    ([(0, "play: siren")] * 4 + [(1, "play: bell")], ["at 1.00 s 'bell'", "'steal: false'"]),
    ([(0, "play: siren, priority: protected")] * 3
     + [(0, "play: theme"), (0.5, "queue: wide, after: theme")], ["'wide' was refused: no voice"]),
    ([(0, "play: bell"), (0.25, "play: bell")], ["at 0.25 s 'bell'", "'limit'"]),
    ([(0, "play: theme"), (0.5, "play: theme")], ["at 0.50 s 'theme'", "raise 'count'"]),
    ([(0.5, "ambience: wind")], ["at 0.50 s 'wind'", "no loaded bank"]),
    ([(0.5, "play: wind")], ["at 0.50 s no loaded bank has 'wind'", "'load: b'"]),
    ([(0, "play: theme"), (1, "drive-busy: 9s")], ["'theme' ran dry", "the game kept the drive"]),
    ([(0, "play: theme"), (1, "drive-fault: fail, count: 400")], ["'theme' ran dry", "sectors"]),
    ([(2, "unload: b")], ["at 2.00 s 'unload: b' failed: bank not loaded"]),
    ([(1, "play: jump")] * 3, ["at 1.00 s the mix clips", "'jump' (3 voices)"])])
def test_a_warning_says_what_when_and_why(keyon, target, events, words):
    keyon.write("keyon.yaml", PROJECT % (target, target))
    warnings = keyon.run("render", *write_scene(keyon, 7, *events), "-o", "out.wav").stderr
    assert len(warnings.splitlines()) == 1
    assert all(each in warnings for each in words), warnings


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("at", [1.96, 1.98, 1.99])
def test_a_track_that_is_queued_too_late_is_named_with_its_event(keyon, target, at):
    keyon.write("keyon.yaml", PROJECT % (target, target))
    scene = write_scene(keyon, 4, (0, "play: wide, paused: true"), (1, "resume: wide"),
                        (at, "queue: theme, after: wide"))
    warnings = keyon.run("render", *scene, "-o", "out.wav").stderr
    assert len(warnings.splitlines()) == 1
    assert re.search(r"scene.yaml:5:.* at 2.0. s 'theme' ran dry: it was queued too late", warnings)


def test_the_bbc_micro_names_a_refused_sound_too(keyon):
    keyon.write("keyon.yaml", """
        keyon: 1
        targets: [bbc]
        sounds:
          crash: {synth: {wave: noise, length: 1s}, priority: 9}
          hiss: {synth: {wave: noise, length: 1s}}
        """)
    scene = write_scene(keyon, 1, (0, "play: crash"), (0.5, "play: hiss"))
    warning = keyon.run("render", *scene, "-o", "out.wav").stderr
    assert "at 0.50 s 'hiss' was refused" in warning and "from 'crash'" in warning
