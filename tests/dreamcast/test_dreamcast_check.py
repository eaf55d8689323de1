"""The self-check as an owner boots it. unit/test_dreamcast_check.c injects its faults."""
import json
import re

from support import audio, dreamcast, dreamcast_disc, libretro

NO_DSP = ["key-ons", "levels", "bus-wrap", "loop-seam", "adpcm-rounding", "adpcm-loop",
          "adpcm-pitch"]


def make_program(keyon):
    assert keyon.run("soundtest", "--check", "-o", "check.bin").stderr == ""
    return (keyon / "check.bin").read_bytes()


def explained(keyon, printed):
    """What `keyon info` makes of the last code, which must agree with the printed results."""
    assert "@END\n" in printed
    code = re.findall(r"@code (\S+)", printed)[-1]
    checks = json.loads(keyon.run("info", *code.lower().split("-"), "--json").stdout)["checks"]
    results = {name: check["result"] for name, check in checks.items()}
    assert results == dict(re.findall(r"@check (\S+) (\S+)", printed))
    assert "Keyon assumes: The master register's" in keyon.run("info", code).stdout
    return checks


def those(checks, result):
    return [name for name, check in checks.items() if check["result"] == result]


def test_in_mame(keyon):
    recording = dreamcast.run(keyon.directory, make_program(keyon), 15,
                              presses=[(8, "a"), (14.6, "b")])
    checks = explained(keyon, recording.serial_text())
    # MAME differs from a console in the first four. The last was answered with "I did not".
    assert those(checks, "fail") == ["write-only", "interrupt", "envelope", "dsp", "effects"]
    assert those(checks, "not-run") == NO_DSP + ["seek"]
    assert checks["interrupt"]["measured"]["value"] == "lenient"
    # The check sees a tick only when it next looks, which can move the last digit.
    assert abs(checks["tick"]["measured"]["value"] - 4000) <= 1
    # MAME's ARM has every memory cycle: 64 a sample.
    assert abs(checks["arm-speed"]["measured"]["value"] - 64 * audio.RATE * 0.004) <= 25


@libretro.FLYCAST.needed
def test_in_flycast_with_a_disc(keyon):
    (keyon / "padding").write_bytes(bytes(4 << 20))
    cue = dreamcast_disc.make(keyon / "cd", make_program(keyon), {"PADDING": keyon / "padding"})
    run = libretro.FLYCAST.run(cue, 20, presses=[(second, "a") for second in range(5, 20)])
    checks = explained(keyon, run.log)
    assert those(checks, "fail") == ["write-only", "interrupt", "envelope", "levels", "bus-wrap",
                                     "loop-seam", "adpcm-rounding"]
    assert those(checks, "not-run") == []
    assert checks["adpcm-rounding"]["measured"]["value"] == "once"
