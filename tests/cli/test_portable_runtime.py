"""The client and the engine stay within what every one of their CPUs offers."""
import subprocess
import sys

from support.tool import ROOT

INCLUDES = [f"-I{ROOT}/include", f"-I{ROOT}/runtime"]
STRICT = ["-O2", "-ffreestanding", "-nostdlib", "-Wall", "-Wextra", "-Werror", *INCLUDES]


def sources(*directories):
    return [path for name in directories for path in sorted(ROOT.glob(f"runtime/{name}/*.c"))]


def undefined_symbols(program):
    listing = subprocess.run(["nm", "-u", program], check=True, capture_output=True, text=True)
    return set(listing.stdout.split()) - {"U"}


def test_the_engine_is_armv3_and_needs_only_division(tmp_path):
    program = tmp_path / "engine.o"
    subprocess.run(["arm-none-eabi-gcc", "-march=armv4", "-marm", "-mno-thumb-interwork",
                    "-fno-store-merging", "-fno-tree-vectorize", "-fno-expensive-optimizations",
                    *STRICT, "-r", *sources("common", "engine"), "-o", program], check=True)
    subprocess.run([sys.executable, ROOT / "tools/check_armv3.py", program], check=True)
    assert undefined_symbols(program) <= {"__aeabi_idiv", "__aeabi_idivmod", "__aeabi_uidiv",
                                          "__aeabi_uidivmod", "memcpy", "memset"}


def test_the_engine_links_as_webassembly_with_nothing_else(tmp_path):
    program = tmp_path / "engine.wasm"
    subprocess.run(["clang", "--target=wasm32", "-mbulk-memory", *STRICT, "-Wl,--no-entry",
                    "-Wl,--export-all", *sources("common", "engine"), "-o", program], check=True)
    assert b"keyon_engine_tick" in program.read_bytes()


def test_the_playstation_driver_compiles_for_a_debugger(tmp_path):
    """PSn00bSDK's template builds at -Og, where GCC inlines less."""
    subprocess.run(["mipsel-linux-gnu-gcc", "-march=r3000", "-mfp32", *STRICT, "-Og", "-S",
                    *sources("ps1/console")], cwd=tmp_path, check=True)
    assert "keyon_enable_songs:" in (tmp_path / "keyon_ps1_songs.s").read_text()
