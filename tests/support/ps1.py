"""A project's PlayStation sound test in Mednafen, as built or with parts replaced."""
import re
import subprocess

import numpy as np

from support import audio, mednafen

SECTOR, FORM_1_DATA = 2352, slice(24, 24 + 2048)


def variant(output, *sources, wrap=(), options=()):
    """The sound test with test programs linked in, which wrap the named functions."""
    return mednafen.compile_program(output, *options, *(mednafen.PROGRAMS / s for s in sources),
                                    *(f"-Wl,--wrap={name}" for name in wrap))


def timed_tick(output):
    return variant(output, "timed_tick.c", wrap=["keyon_tick"])


def sectors(image):
    return np.fromfile(image, np.uint8).reshape(-1, SECTOR)


def write_iso(image):
    """The image's data as 2,048-byte sectors, which tools for ISO 9660 expect."""
    iso = image.with_suffix(".iso")
    iso.write_bytes(sectors(image)[:, FORM_1_DATA].tobytes())
    return iso


def extract(iso, path):
    return subprocess.run(["isoinfo", "-i", iso, "-x", path], capture_output=True,
                          check=True).stdout


def boot_file(cue):
    """What a BIOS would start, found with isoinfo."""
    iso = write_iso(cue.with_suffix(".bin"))
    name = re.match(rb"BOOT = cdrom:\\(\S+)\r\n", extract(iso, "/SYSTEM.CNF;1"))[1]
    return extract(iso, "/" + name.decode())


def boot(keyon, scene=None, disc=False, program=None, **settings):
    """Makes the workspace's sound test and runs it; `program` is a variant() to run instead."""
    made = keyon / ("test.cue" if disc else "test.exe")
    keyon.run("soundtest", "--target", "ps1", "-o", made, *(["--scene", scene] if scene else []))
    exe = keyon / "booted.exe"
    built = boot_file(made) if disc else made.read_bytes()
    exe.write_bytes(program.read_bytes() if program else built)
    if program:
        mednafen.append_payload(exe, mednafen.payload_of(built))
    return mednafen.run(exe, made if disc else None, **settings)


def write_busy_project(keyon, seconds, rate=audio.RATE):
    """24 loops with reverb, and busy.yaml, in which all fade volume, pan, pitch and speed."""
    for voice in range(24):
        audio.write_wav(keyon / f"{voice}.wav", audio.noise(24000 / rate, rate, seed=voice), rate)
    keyon.write("keyon.yaml", "keyon: 1\nname: busy\ntargets: [ps1]\neffort: fast\n"
                "headroom: 20dB\nps1: {reverb: hall}\nsounds:\n" + "".join(
                    f"  s{voice}: {{file: {voice}.wav, loop: true, reverb: on}}\n"
                    for voice in range(24)))
    keyon.write("busy.yaml", f"length: {seconds}s\nevents:\n" + "".join(
        f"  - {{at: 0s, play: s{voice}, pan: left}}\n"
        f"  - {{at: {100 + voice * 20}ms, fade: s{voice}, volume: -20dB, pan: right,"
        f" pitch: {300 + voice}ct, speed: 80%, over: {seconds}s}}\n" for voice in range(24)))


def lag(frames, part):
    """Where in `frames` the left channel is most like that of `part`, within ten seconds."""
    whole = frames[:10 * audio.RATE + len(part), 0]
    size = 1 << (len(whole) + len(part)).bit_length()
    likeness = np.fft.irfft(np.fft.rfft(whole, size) * np.conj(np.fft.rfft(part[:, 0], size)))
    return int(np.argmax(likeness[:len(whole)]))
