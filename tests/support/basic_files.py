"""BBC BASIC programs as SAVE writes them, and DFS discs. Only the keywords that tests need."""
import re
import struct

TOKENS = {"ENDPROC": 0xE1, "END": 0xE0, "ENVELOPE": 0xE2, "SOUND": 0xD4, "PROC": 0xF2, "DEF": 0xDD,
          "FOR": 0xE3, "TO": 0xB8, "NEXT": 0xED, "REM": 0xF4}
SECTOR, TRACK = 256, 2560


def tokenised(listing):
    saved = b""
    for number, text in re.findall(r"(\d+)(.*)", listing):
        code = re.sub("|".join(TOKENS), lambda word: chr(TOKENS[word[0]]), text).encode("latin-1")
        saved += struct.pack(">BHB", 13, int(number), len(code) + 4) + code
    return saved + b"\r\xFF"


def disc(files, title=b"DISC"):
    """`files` has names such as "$.GAME"."""
    names, extents, body = title.ljust(8), bytes([0, 0, 0, 0, 0, 8 * len(files), 1, 0x90]), b""
    for name, data in files.items():
        names += (name[2:].ljust(7) + name[0]).encode()
        extents += struct.pack("<3H2B", 0x1900, 0x8023, len(data), 0, 2 + len(body) // SECTOR)
        body += data + bytes(-len(data) % SECTOR)
    return names.ljust(SECTOR, b"\0") + extents.ljust(SECTOR, b"\0") + body


def two_sides(first, second):
    """Each of one track."""
    return first.ljust(TRACK, b"\0") + second
