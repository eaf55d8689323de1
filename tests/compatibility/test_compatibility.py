"""What users made with each release. A numbered directory is never changed once it is released."""
import re

import pytest
from support.every_key import FIXTURES, use_every_key
from support.install import HOST_FLAGS
from support.tool import BUILD, ROOT, Workspace

RELEASES = sorted(path.name for path in FIXTURES.glob("[0-9]*"))
LIBRARIES = {
    "ps1": [BUILD / "libkeyon.a"],
    "dreamcast": ["-std=gnu11", f"-I{ROOT}/src", f"-I{ROOT}/runtime", f"-I{ROOT}",
                  "-Wl,--wrap=keyon_init,--wrap=keyon_enable_streams,--wrap=keyon_render",
                  FIXTURES / "on_dreamcast.c", BUILD / "libkeyon_host.a",
                  BUILD / "libkeyon_runtime.a"],
}


@pytest.mark.parametrize("release", RELEASES)
def test_a_project_with_every_key_builds_without_an_error(keyon, release):
    use_every_key(keyon, release)
    sounds = {target: len(report["sounds"]) for target, report in keyon.build().items()}
    assert sounds == {"ps1": 9, "dreamcast": 7, "vcs": 4, "bbc": 4}


@pytest.mark.parametrize("machine", LIBRARIES)
@pytest.mark.parametrize("release", RELEASES)
def test_an_old_game_plays_its_old_banks_and_settings(keyon, release, machine):
    stored = FIXTURES / release
    keyon.run_beside("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", *HOST_FLAGS, "-o", "game",
                     f"-I{ROOT}/include", f"-I{stored / machine}", stored / "every_function.c",
                     *LIBRARIES[machine])
    Workspace(stored / machine).run_beside(keyon / "game", machine, stored / "settings.bin")


@pytest.mark.parametrize("release", RELEASES)
def test_an_old_game_compiles_with_the_glue(keyon, release):
    keyon.run_beside("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
                     f"-I{ROOT}/include", FIXTURES / release / "every_glue_function.c")


def test_the_functions_added_since_the_last_release(keyon):
    keyon.run_beside("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", *HOST_FLAGS, "-o", "game",
                     f"-I{ROOT}/include", FIXTURES / "next/new_functions.c", *LIBRARIES["ps1"])
    keyon.run_beside("./game")


def test_every_public_function_is_called_by_some_release_or_the_next():
    def functions(paths):
        code = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in paths), flags=re.S)
        return set(re.findall(r"\b(keyon_\w+)\((?!\*)", code))

    declared = functions(ROOT.glob("include/keyon/*.h"))
    assert len(declared) > 50 and not declared - functions(FIXTURES.glob("*/*.c"))
