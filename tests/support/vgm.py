"""Making VGM files for the SN76489."""
import struct

BBC_CLOCK, SEGA_CLOCK = 4_000_000, 3_579_545


def tone(channel, divider):
    return [0xE0 - 32 * channel | divider & 15, divider >> 4]


def level(channel, loudness):
    return [0xFF - 32 * channel - loudness]


def wait(samples):
    return b"\x61" + struct.pack("<H", samples)


def stereo(sides):
    return bytes([0x4F, sides])


def make_vgm(frames, clock=BBC_CLOCK, loop=None):
    """Each frame is a list of chip bytes, and of other commands as `bytes`. Sega's run at 60 Hz,
    and the BBC Micro's at 50."""
    is_sega = clock == SEGA_CLOCK
    parts = [b"".join(each if isinstance(each, bytes) else bytes([0x50, each]) for each in frame)
             + (b"\x62" if is_sega else b"\x63") for frame in frames]
    header = bytearray(b"Vgm " + bytes(60))
    struct.pack_into("<II", header, 8, 0x150, clock)
    struct.pack_into("<HB", header, 0x28, *((9, 16) if is_sega else (3, 15)))
    if loop is not None:
        struct.pack_into("<I", header, 0x1C, 0x40 - 0x1C + len(b"".join(parts[:loop])))
    return bytes(header) + b"".join(parts) + b"\x66"
