"""Keyon as it is installed: moved from its prefix, and far from the checkout."""
import re
import subprocess
from xml.etree import ElementTree

import pytest
from support import audio
from support.install import HOST_FLAGS, install
from support.tool import BUILD, Workspace

SOUNDTESTS = {"ps1": "t.cue", "dreamcast": "t.elf", "vcs": "t.a26", "bbc": "t.ssd"}
PROJECT = """
    keyon: 1
    name: game
    targets: [ps1, dreamcast, bbc]
    sounds:
      tone: {file: "my audio/a tone.wav", targets: [ps1, dreamcast]}
      beep: {synth: {pitch: 440Hz, length: 100ms}}
    """
GAME = """
    #include <keyon/keyon.h>
    #include <stdio.h>
    #include "game.h"

    static keyon audio;
    static uint32_t tables[GAME_TABLE_WORDS], bank[BANKBYTES_GAME / 4 + 1];
    static int16_t samples[2 * 4410];
    int spu_chip_write; /* a name that Keyon's chip model has too */

    int main(int argc, char **argv)
    {
        keyon_config config = {.tables = tables, .table_words = GAME_TABLE_WORDS};
        size_t size = fread(bank, 1, sizeof bank, fopen(argv[argc - 1], "rb"));
        if (keyon_init(&audio, &config) || keyon_load_bank(&audio, bank, size))
            return 1;
        keyon_play(&audio, SND_TONE, NULL);
        keyon_tick(&audio, 16667);
        keyon_render(&audio, samples, 4410);
        int peak = 0;
        for (int i = 0; i < 2 * 4410; i++)
            peak = samples[i] > peak ? samples[i] : peak;
        printf("%d", peak);
    }
    """
CONSOLE_GAME = """
    #include <keyon/keyon.h>
    #include "game.h"
    keyon audio;
    void play(void) { keyon_play(&audio, SND_TONE, 0); }
    """
COMPILERS = {"ps1": ("mipsel-linux-gnu-gcc", "-march=r3000 -mabi=32 -mfp32 -ffreestanding"),
             "dreamcast": ("sh4-linux-gnu-gcc", "-m4-nofpu -ffreestanding")}
TONE = "my audio/a tone.wav"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed")
    return install(directory / "first").rename(directory / "moved")


@pytest.fixture
def user(tmp_path, prefix):
    user = Workspace(tmp_path, prefix / "bin")
    user.write("keyon.yaml", PROJECT)
    (user / TONE).parent.mkdir()
    record(user, 0.4)
    return user


def record(user, level):
    audio.write_wav(user / TONE, audio.sine(440, 0.2, level=level))


def use_every_command(user):
    """With an empty PATH, and so with no compiler or assembler."""
    user.run("init", "new", PATH="")
    user.run("build", "new", PATH="")
    for target, program in SOUNDTESTS.items():
        user.run("render", "new", "-t", target, "--sound", "jump", "-o", "t.wav", PATH="")
        assert audio.rms(audio.read_wav(user / "t.wav")) > 300
        user.run("soundtest", "new", "-o", program, PATH="")
    user.run("studio", "new", "-o", "studio.html", PATH="")
    assert (user / "studio.html").stat().st_size > 100_000


def test_the_installed_tool_needs_no_other_program(user):
    use_every_command(user)


def test_the_debian_package_holds_the_same_and_names_its_libraries(tmp_path, prefix):
    subprocess.run(["cpack", "-B", tmp_path, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"], cwd=BUILD,
                   check=True, capture_output=True)
    package, = tmp_path.glob("keyon_*.deb")
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path / "root"], check=True)
    usr = tmp_path / "root/usr"
    assert {path.relative_to(usr) for path in usr.rglob("*")} == {
        path.relative_to(prefix) for path in prefix.rglob("*")}
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert "libsndfile1" in depends and "libavformat" in depends and "mips" not in depends
    Workspace(tmp_path, usr / "bin").run("init", "new")


def test_pkg_config_links_a_desktop_game(user, prefix):
    user.write("game.c", GAME)
    user.run("build")
    flags = user.run_beside("pkg-config", "--cflags", "--libs", "keyon",
                            PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).stdout.split()
    user.run_beside("cc", *HOST_FLAGS, "game.c", "-Ibuild/ps1", *flags, "-o", "game")
    assert int(user.run_beside("./game", "build/ps1/GAME.KYB").stdout) > 2000


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_rebuilds_a_bank_when_a_recording_changes_and_only_then(user, prefix, generator):
    user.write("game.c", GAME)
    user.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(game C)
        find_package(Keyon 0.1 REQUIRED)
        keyon_add_bank(sounds MACHINE ps1)
        add_executable(game game.c)
        target_link_libraries(game PRIVATE sounds Keyon::desktop)
        """)
    user.write("keyon.yaml", PROJECT.replace(TONE, "first take.wav"))
    first_take = (user / TONE).rename(user / "first take.wav")
    user.run_beside("cmake", "-B", "out", "-G", generator, CMAKE_PREFIX_PATH=str(prefix),
                    CFLAGS=" ".join(HOST_FLAGS))

    def build():
        return user.run_beside("cmake", "--build", "out").stdout

    def peak():
        return int(user.run_beside("out/game", "out/sounds/ps1/GAME.KYB").stdout)

    build()
    loud = peak()
    assert "Building" not in build()
    first_take.rename(user / TONE)
    user.write("keyon.yaml", PROJECT)
    build()
    record(user, 0.1)
    build()
    assert peak() == pytest.approx(loud / 4, rel=0.1)
    assert "Building" not in build()


def test_cmake_gives_a_disc_every_file_and_track(user, prefix):
    user.write("keyon.yaml", PROJECT + """
      title: {synth: {length: 100ms}, mode: cdda, targets: [ps1]}
      theme: {synth: {length: 100ms}, mode: stream, targets: [ps1]}
    """)
    user.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(game NONE)
        find_package(Keyon REQUIRED)
        keyon_add_bank(sounds MACHINE ps1)
        file(CONFIGURE OUTPUT iso.xml CONTENT "<a>@sounds_XML_DIR@@sounds_XML_TRACKS@</a>")
        """)
    user.run_beside("cmake", "-B", "R&D out", "-G", "Ninja", CMAKE_PREFIX_PATH=str(prefix))
    disc = ElementTree.parse(user / "R&D out/iso.xml")
    assert {file.get("name") for file in disc.iterfind("dir/file")} == {
        "GAME.KYB", "THEME.KST", "TITLE.DA"}
    assert {element.get("source") for element in disc.iterfind(".//*[@source]")} == {
        str(user / "R&D out/sounds/ps1" / name) for name in ("GAME.KYB", "THEME.KST", "TITLE.WAV")}


@pytest.mark.parametrize("machine", COMPILERS)
def test_cmake_and_make_give_a_console_game_all_of_the_runtime(user, prefix, machine):
    compiler, flags = COMPILERS[machine]
    user.write("game.c", CONSOLE_GAME)
    user.write("CMakeLists.txt", f"""
        cmake_minimum_required(VERSION 3.21)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        project(game C)
        find_package(Keyon REQUIRED)
        keyon_add_bank(sounds MACHINE {machine})
        add_library(game STATIC game.c)
        target_link_libraries(game PRIVATE sounds Keyon::{machine})
        """)
    user.run_beside("cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Generic",
                    CMAKE_PREFIX_PATH=str(prefix), CC=compiler, CFLAGS=flags)
    user.run_beside("cmake", "--build", "out")
    user.write("Makefile", f"""
        include $(shell pkg-config --variable=makefile keyon)
        SOUNDS := out/sounds/{machine}
        game.o: game.c $(KEYON_{machine.upper()}_SOURCES) $(wildcard $(SOUNDS)/*.c)
        \t{compiler} {flags} $(KEYON_CFLAGS) -I$(SOUNDS) -r -nostdlib $^ -o $@
        """)
    user.run_beside("make", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))

    def symbols(path, kind):
        listed = user.run_beside(compiler.replace("gcc", "nm"), "-j", "-g", kind, path).stdout
        return {name for name in listed.split() if name.lower().startswith("keyon_")}

    defined = symbols("game.o", "--defined-only")
    # The places for other projects' keys are weak, and stay empty in a game with one project.
    empty_places = {f"keyon_header_keys_{place}" for place in range(16)} - defined
    assert "keyon_play" in defined and len(empty_places) == 12
    assert symbols("game.o", "--undefined-only") == empty_places
    assert symbols("out/libgame.a", "--defined-only") == defined


def test_make_follows_the_dependency_file_through_odd_names_and_a_removed_recording(user):
    user.write("Makefile", """
        build/ps1/game.h build/keyon.d: keyon.yaml
        \tkeyon build --depfile build/keyon.d
        include build/keyon.d
        """)
    user.run_beside("make")
    odd = (user / TONE).rename(user / "take #2: $5.wav")
    user.write("keyon.yaml", PROJECT.replace(TONE, odd.name))
    user.run("build")  # by hand, which writes no dependency file
    user.run_beside("make")
    user.run_beside("make", "--question")
    odd.touch()
    user.run_beside("make", "--question", status=1)


@pytest.mark.parametrize("line, offered", [
    ("keyon s", {"soundtest", "studio"}),
    ("keyon build --", {"--target", "--output", "--json", "--depfile", "--help"}),
    ("keyon render -t ", {"ps1", "dreamcast", "vcs", "bbc"}),
    ("keyon encode --effort ", {"fast", "normal", "best"}),
    ("keyon encode --format va", {"vag", "vagi"}),
    ("keyon decode --format ", {"spu", "aica"}),
    ("keyon build --target = d", {"dreamcast"}),
    ("keyon init --toolchain b", {"beebasm"}),
    ("keyon build -o ", set()),
])
def test_bash_completes_commands_options_and_choices(user, prefix, line, offered):
    script = f"""
        source {prefix}/share/bash-completion/completions/keyon
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _keyon keyon "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
        """
    done = user.run_beside("bash", "-c", script, "bash", *line.split(" "))
    assert set(done.stdout.split()) == offered


def test_every_link_in_the_installed_manual_resolves(prefix):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    links = [(page, *link) for page in (prefix / "share/doc/keyon").rglob("*.md")
             for link in re.findall(r"\]\((?!http)([^#)]*)#?(.*?)\)", page.read_text())]
    assert len(links) > 100
    for page, file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page, file, anchor)


def test_the_man_page_formats_cleanly_and_has_every_option(user, prefix):
    done = user.run_beside("man", "--warnings", "-l", prefix / "share/man/man1/keyon.1.gz",
                           MANWIDTH="200", LC_ALL="C")
    assert done.stderr == ""
    for command in "build", "encode", "studio":
        for line in user.run(command, "--help").stdout.splitlines()[4:]:
            assert " ".join(line.split()) in " ".join(done.stdout.split())
