"""The desktop example, recorded by SDL's disk driver."""
from pathlib import Path

import numpy as np
import pytest
from support import adpcm, audio, sdks, streams
from support.install import HOST_FLAGS


@pytest.fixture(scope="module")
def game(new_game):
    game = new_game("sdl2")
    with open(game / "CMakeLists.txt", "a") as file:
        file.write(f"""
            target_sources(game PRIVATE {Path(__file__).with_name("scripted_keys.c")})
            target_link_options(game PRIVATE -Wl,--wrap=SDL_WaitEvent)
            """)
    game.run_beside("cmake", "-B", "out", CFLAGS=" ".join(["-Wall -Wextra -Werror", *HOST_FLAGS]))
    game.run_beside("cmake", "--build", "out")
    return game


def run(game, home, status=0):
    return game.run_beside("out/game", status=status, XDG_DATA_HOME=str(home),
                           SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="disk", SDL_DISKAUDIODELAY="2",
                           SDL_DISKAUDIOFILE=str(game / "sound.raw"))


def play(game, home):
    """The recording's left channel, and the music alone at the same times."""
    run(game, home)
    left = np.fromfile(game / "sound.raw", "<i2")[::2].astype(int)
    music = sdks.looping(game, "theme", len(left), adpcm.console)
    return left, sdks.in_step_with(left, music)


def test_the_example_streams_plays_an_effect_and_keeps_its_settings(game, tmp_path):
    heard, music = play(game, tmp_path)
    began = streams.first_sound(heard) / audio.RATE
    gain, error = sdks.gain_of(heard, music, began + 0.01, 6)
    assert began < 3 and gain > 0.1 and error <= streams.TOLERANCE
    sdks.assert_is_jump(audio.between(heard - gain * music, 6, 8))
    lowered, error = sdks.gain_of(heard, music, 9.5, 10)
    assert lowered / gain == pytest.approx(0.75, abs=0.01) and error <= streams.TOLERANCE

    restored, _ = sdks.gain_of(*play(game, tmp_path), 4, 6)
    assert restored == pytest.approx(lowered, abs=0.001)


def test_the_example_says_when_its_bank_is_missing(game, tmp_path):
    bank = game / "out/sounds/ps1/SOUNDS.KYB"
    away = bank.rename(game / "away")
    said = run(game, tmp_path, status=1).stderr
    away.rename(bank)
    assert "Sound: no such file" in said
