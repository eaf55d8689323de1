"""Builds PlayStation programs and runs them in Mednafen, headless, with our own boot ROM."""
import os
import re
import shutil
import struct
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support import audio
from support.tool import BUILD, ROOT

PROGRAMS = ROOT / "tests/ps1/programs"
LIBRARIES = BUILD / "ps1"
TOOLS = "mipsel-linux-gnu-"
CYCLES_PER_SAMPLE = 768
CPU_HERTZ = CYCLES_PER_SAMPLE * audio.RATE
LIMIT_SECONDS = int(os.environ.get("KEYON_EMULATOR_SECONDS", 300))
EXE_HEADER, EXE_SIZE_FIELD = 0x800, 0x1C

SETTINGS = {
    "force_module": "psx", "psx.bios_sanity": 0, "psx.region_autodetect": 0,
    "psx.region_default": "na",
    "psx.dbg_level": 2,  # copies BIOS putchar to stdout
    "cd.image_memcache": 1, "filesys.fname_sav": "card.%x",
    "video.driver": "softfb", "video.blit_timesync": 0, "psx.xscale": 0.1, "psx.yscale": 0.1,
    "sound": 1, "sound.driver": "sdl", "sound.volume": 100,
    "sound.rate": audio.RATE,  # any other rate goes through a resampler
}
# A sound device that never blocks, so that nothing holds the emulator to real time.
ENVIRONMENT = dict(MEDNAFEN_NOPOPUPS="1", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="disk",
                   SDL_DISKAUDIOFILE=os.devnull, SDL_DISKAUDIODELAY="0")


def _link(output, *arguments, only=()):
    elf = output.with_suffix(".elf")
    includes = [f"-I{ROOT / name}" for name in ("include", "runtime", "src", "soundtest")]
    subprocess.run([TOOLS + "gcc", f"@{ROOT}/soundtest/ps1/compiler.flags", "-Werror", *includes,
                    *map(str, arguments), "-o", elf], check=True)
    subprocess.run([TOOLS + "objcopy", "-O", "binary", *only, elf, output], check=True)
    return output


def compile_program(output, *arguments):
    """Links sources or objects with the sound test's platform and the driver into a PS-X EXE.

    Whatever they define replaces the libraries' own; without a main() it is the sound test.
    """
    return _link(Path(output), "-T", ROOT / "soundtest/ps1/exe.ld", *arguments,
                 "-Wl,--start-group", *sorted(LIBRARIES.glob("*.a")), "-Wl,--end-group")


def append_payload(program, payload):
    """Puts bytes at the program's `payload_start`."""
    exe = bytearray(program.read_bytes() + payload + bytes(-len(payload) % EXE_HEADER))
    struct.pack_into("<I", exe, EXE_SIZE_FIELD, len(exe) - EXE_HEADER)
    program.write_bytes(exe)
    return program


def payload_of(sound_test):
    """What `keyon soundtest` appended to its program, given the EXE's bytes."""
    return sound_test[(LIBRARIES / "soundtest.exe").stat().st_size:]


def as_recorded(frames):
    """Mednafen records three quarters of the SPU's output."""
    return (frames * 3 + 2) >> 2


@dataclass
class Run:
    log: str
    frames: np.ndarray  # the recording, from power-on

    @property
    def reports(self):
        """The last value of each system_report()."""
        return {name: values[-1] for name, values in self.all_reports.items()}

    @property
    def all_reports(self):
        found = {}
        # What follows @END depends on when the signal came, and Mednafen's answer can split a line.
        steady = self.log.partition("\n@END")[0]
        for name, value in re.findall(r"^@(\w+) (0x[0-9a-f]+)$", steady, re.M):
            found.setdefault(name, []).append(int(value, 16))
        return found


def card_path(directory):
    """The memory card of the runs in a directory. Mednafen starts with an empty, formatted one."""
    return Path(directory) / "mednafen/sav/card.0.mcr"


def run(program, disc=None, **settings):
    """Runs an EXE, with a cue sheet in the drive if one is given, until it prints @END.

    In the names of further settings, two underscores stand for a dot.
    """
    directory = Path(program).parent
    rom, recording = directory / "boot.rom", directory / "mednafen.wav"
    if not rom.exists():
        _link(rom, "-Wl,-Ttext=0xBFC00000", PROGRAMS / "boot.S", only=("-j", ".text"))
    recording.unlink(missing_ok=True)  # Mednafen will not replace it
    options = SETTINGS | {"psx.bios_na": rom, "psx.bios_eu": rom, "soundrecord": recording,
                          "psx.dbg_exe_cdpath": disc or ""}
    options |= {name.replace("__", "."): value for name, value in settings.items()}
    command = [shutil.which("mednafen", path=os.environ["PATH"] + ":/usr/games") or "mednafen",
               *(word for name, value in options.items() for word in ("-" + name, str(value))),
               program]
    environment = os.environ | ENVIRONMENT | {"MEDNAFEN_HOME": str(directory / "mednafen")}
    log = ""
    with subprocess.Popen(command, env=environment, text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as emulator:
        watchdog = threading.Timer(LIMIT_SECONDS, emulator.kill)
        watchdog.start()
        for line in emulator.stdout:
            log += line
            if line.startswith("@END"):
                emulator.terminate()  # which closes the recording and saves the card
        watchdog.cancel()
    assert "\n@END" in log and "@crash" not in log and emulator.returncode == 0, log[-2000:]
    return Run(log, audio.read_wav(recording))
