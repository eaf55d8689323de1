"""A game, its banks and its ARM program must come from builds that agree."""
import re
import shutil

import pytest
from support.install import HOST_FLAGS
from support.tool import BUILD, ROOT

GAME = """
#include <keyon/keyon.h>
#include <stdio.h>
#include "game.h"

static keyon audio;
static uint32_t tables[4096], file[100000];

int main(int count, char **paths)
{
    keyon_config config = {0};
    config.tables = tables;
    config.table_words = 4096;
    keyon_init(&audio, &config);
    for (int i = 1; i < count; i++) {
        FILE *stream = fopen(paths[i], "rb");
        size_t size = fread(file, 1, sizeof file, stream);
        fclose(stream);
        puts(keyon_result_text(keyon_load_bank(&audio, file, size)));
    }
    return 0;
}
"""
SOUNDS = {"jump": 100, "roar": 200, "purr": 300, "drip": 400}
BANKS = "level: [roar, purr], cave: [drip, new*]"
OK, MISMATCH = "ok", "of another build"


def build(keyon, directory, sounds=SOUNDS, banks=BANKS, more="", name="game", target="ps1"):
    """Each sound has its length in milliseconds."""
    listed = "".join(f"  {sound}: {{synth: {{length: {ms}ms}}}}\n" for sound, ms in sounds.items())
    banks = banks if "new" in sounds else banks.replace(", new*", "")
    keyon.write("keyon.yaml", f"keyon: 1\nname: {name}\ntargets: [{target}]\nbanks: {{{banks}}}\n"
                f"{more}\nsounds:\n{listed}")
    keyon.run("build", "-o", directory)
    return {path.stem: path.read_bytes() for path in (keyon / directory / target).glob("*.KYB")}


def load(keyon, header, *banks, flags=()):
    """What a game with that build's header says of each bank, such as old/LEVEL."""
    keyon.write("game.c", GAME)
    keyon.write("other.c", '#include "game.h"\n')
    keyon.run_beside("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", *HOST_FLAGS, *flags,
                     f"-I{ROOT}/include", f"-I{header}/ps1", "game.c", "other.c",
                     BUILD / "libkeyon.a", "-o", "game")
    paths = [bank.replace("/", "/ps1/") + ".KYB" for bank in banks]
    return keyon.run_beside("./game", *paths).stdout.splitlines()


@pytest.mark.parametrize("change", [
    {"sounds": {"jump": 100, "purr": 300, "roar": 200, "drip": 400}},
    {"sounds": {"first": 50} | SOUNDS},
    {"banks": "cave: [drip], level: [roar, purr]"},
    {"banks": "level: [roar, purr, drip], cave: [drip]"},
    {"more": "buses: {speech: {}}"}])
def test_a_bank_whose_ids_are_not_the_headers_is_refused(keyon, change):
    build(keyon, "old")
    build(keyon, "new", **change)
    assert load(keyon, "new", "new/GAME", "old/LEVEL", "new/LEVEL") == [OK, MISMATCH, OK]
    assert load(keyon, "old", "new/LEVEL") == [MISMATCH]


def test_banks_that_disagree_are_refused_even_without_the_header(keyon):
    build(keyon, "old", {"roar": 200, "purr": 300, "jump": 100, "drip": 400})
    build(keyon, "new")
    flags = ["-DKEYON_NO_HEADER_KEYS"]
    assert load(keyon, "new", "old/LEVEL", flags=flags) == [OK]
    assert load(keyon, "new", "new/GAME", "old/LEVEL", flags=flags) == [OK, MISMATCH]


def test_the_header_has_no_say_over_another_project(keyon):
    build(keyon, "new")
    build(keyon, "other", dict(reversed(SOUNDS.items())), name="demo")
    assert load(keyon, "new", "other/DEMO", "other/LEVEL", "new/CAVE") == [
        OK, OK, "clashes with a loaded bank"]


@pytest.mark.parametrize("name", ["menu", "demo", "intro"])
@pytest.mark.parametrize("is_in_same_file", [False, True])
def test_each_of_two_projects_is_checked_against_its_own_header(keyon, name, is_in_same_file):
    for directory, sounds in ("old", SOUNDS), ("new", dict(reversed(SOUNDS.items()))):
        build(keyon, directory, sounds)
    keyon.write("keyon.yaml", f"keyon: 1\nname: {name}\ntargets: [ps1]\n"
                "sounds: {click: {synth: {length: 50ms}}}")
    keyon.run("build", "-o", "first")
    keyon.write("first.c", f'#include "first/ps1/{name}.h"\n')
    flags = ["-include"] * is_in_same_file + ["first.c"]
    assert load(keyon, "old", "new/GAME", "old/GAME", flags=flags) == [MISMATCH, OK]


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
@pytest.mark.parametrize("sound, bank", [("jump", "GAME"), ("roar", "LEVEL"), ("drip", "CAVE")])
def test_a_change_to_one_sound_leaves_the_other_banks_as_they_were(keyon, target, sound, bank):
    old = build(keyon, "old", target=target)
    new = build(keyon, "new", SOUNDS | {sound: 900}, target=target)
    assert [name for name in old if old[name] != new[name]] == [bank]


def test_a_game_takes_an_edited_sound_without_being_compiled_again(keyon):
    build(keyon, "old")
    build(keyon, "new", SOUNDS | {"roar": 900, "new": 100})
    assert load(keyon, "old", "old/GAME", "new/LEVEL", "new/CAVE") == [OK, OK, MISMATCH]


def test_a_bank_of_the_first_release_is_refused_beside_a_new_header(keyon):
    build(keyon, "new")
    shutil.copytree(ROOT / "tests/compatibility/1/ps1", keyon / "old/ps1")
    assert load(keyon, "new", "old/STORED") == [MISMATCH]
    assert load(keyon, "new", "old/STORED", flags=["-DKEYON_NO_HEADER_KEYS"]) == [OK]


@pytest.mark.parametrize("compiler", ["gcc", "gcc -O2 -flto", "g++", "mipsel-linux-gnu-gcc",
                                      "sh4-linux-gnu-gcc"])
def test_a_file_compiled_with_stale_ids_fails_the_link(keyon, compiler):
    def link(*headers, status=0):
        for index, header in enumerate(headers):
            keyon.write(f"{index}.c", f'#include "{header}"\n')
        return keyon.run_beside(*compiler.split(), "-ffreestanding", "-nostdlib", "-Wl,-e0",
                                f"-I{ROOT}/include", *(f"{i}.c" for i in range(len(headers))),
                                status=status).stderr

    build(keyon, "old")
    build(keyon, "edited", SOUNDS | {"roar": 900})
    build(keyon, "new", {"first": 50} | SOUNDS)
    build(keyon, "other", name="demo")
    link("old/ps1/game.h", "old/ps1/game.h", "edited/ps1/game.h", "other/ps1/demo.h")
    assert "stale_GAME_header" in link("new/ps1/game.h", "old/ps1/game.h", "new/ps1/game.h",
                                       status=1)


def test_the_arm_program_carries_this_releases_number(keyon):
    build(keyon, "new", target="dreamcast")
    words = re.findall(r"0x(\w{8})", (keyon / "new/dreamcast/keyon_arm.c").read_text())
    numbers = re.search(r"(\d+)\.(\d+)\.(\d+)", keyon.run("--version").stdout).groups()
    assert bytes.fromhex(words[-2]) == b"K" + bytes(map(int, numbers))


def test_the_dreamcast_runtime_refuses_another_releases_arm_program(keyon):
    build(keyon, "new", target="dreamcast")
    own = (keyon / "new/dreamcast/keyon_arm.c").read_text()
    keyon.write("start.c", """
        #include "preview/dreamcast_board.h"
        static keyon audio;
        static dreamcast_board board;
        int main(void)
        {
            dreamcast_board_reset(&board, AICA_AS_CONSOLE);
            return keyon_init(&audio, &(keyon_config){.link = &KEYON_DREAMCAST_LINK,
                                                      .link_context = &board})
                   == KEYON_ERROR_MISMATCH ? 7 : 0;
        }
        """)
    for program, status in (own, 0), (own.replace("0x4B00", "0x4B63"), 7):
        keyon.write("arm.c", program)
        keyon.run_beside("cc", *HOST_FLAGS, *(f"-I{ROOT / name}" for name in (
            "include", "runtime", "src", ".")), "start.c", "arm.c",
            BUILD / "libkeyon_host.a", BUILD / "libkeyon_runtime.a", "-o", "start")
        keyon.run_beside("./start", status=status)
