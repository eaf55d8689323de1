"""Builds PlayStation programs and runs them in Mednafen, headless, with our own boot ROM."""
import functools
import os
import re
import shutil
import struct
import subprocess
import tempfile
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
# What the machine holds when the program starts; see programs/left_over.c.
STARTS = ["reset", "bios", "mid-play", "garbage"]
ROM_START_FIELD = 0x7000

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


def _link(output, *arguments):
    elf = output.with_suffix(".elf")
    includes = [f"-I{ROOT / name}" for name in ("include", "runtime", "src", ".")]
    subprocess.run([TOOLS + "gcc", f"@{ROOT}/soundtest/ps1/compiler.flags", "-Werror", *includes,
                    *map(str, arguments), "-o", elf], check=True)
    subprocess.run([TOOLS + "objcopy", "-O", "binary", elf, output], check=True)
    return output


def compile_program(output, *arguments):
    """Links sources or objects with the sound test's platform and the driver into a PS-X EXE.

    Whatever they define replaces the libraries' own; without a main() it is the sound test.
    """
    return _link(Path(output), "-T", ROOT / "soundtest/ps1/exe.ld", *arguments,
                 "-Wl,--start-group", LIBRARIES / "libkeyon.a", LIBRARIES / "libsoundtest.a",
                 "-Wl,--end-group")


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
    frames: np.ndarray  # the recording from power-on, less the noise of a dirty start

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


@functools.cache
def _rom():
    with tempfile.TemporaryDirectory() as directory:
        return _link(Path(directory) / "boot.rom", "-T", PROGRAMS / "boot.ld", PROGRAMS / "boot.S",
                     PROGRAMS / "left_over.c").read_bytes()


def write_rom(path, start, seed):
    rom = bytearray(_rom())
    struct.pack_into("<II", rom, ROM_START_FIELD, STARTS.index(start), seed)
    path.write_bytes(rom)


def _without_left_over_noise(frames):
    """The last program's sound goes on until this one takes the chip, and must end then."""
    sounding = np.flatnonzero(frames.any(axis=1))
    assert len(sounding), "the dirty start made no sound"
    ends = sounding[np.diff(sounding, append=len(frames)) > 64]
    assert len(ends), "what ran before was never silenced"
    return np.concatenate([np.zeros_like(frames[:ends[0] + 1]), frames[ends[0] + 1:]])


def card_path(directory):
    """The memory card of the runs in a directory. Mednafen starts with an empty, formatted one."""
    return Path(directory) / "mednafen/sav/card.0.mcr"


def run(program, disc=None, start="garbage", seed=1, **settings):
    """Runs an EXE, with a cue sheet in the drive if one is given, until it prints @END.

    `start` is one of STARTS. In the names of further settings, two underscores stand for a dot.
    """
    directory = Path(program).parent
    rom, recording = directory / "boot.rom", directory / "mednafen.wav"
    write_rom(rom, start, seed)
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
    log = re.sub(r"\[TIMER\] .*\n", "", log)  # on a dirty start's timers, even in mid-line
    frames = audio.read_wav(recording)
    is_noisy = start in ("mid-play", "garbage") and "psx__bios_na" not in settings
    return Run(log, _without_left_over_noise(frames) if is_noisy else frames)
