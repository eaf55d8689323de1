#!/usr/bin/env python3
"""Usage: check_armv3.py FILE.elf [OBJDUMP]

Fails unless the Dreamcast's ARM7DI can run every instruction. GCC can aim no lower than ARMv4, and
MAME runs ARMv4 happily, so only this check protects the console. The file must keep its symbols,
which tell literal pools from code.
"""
import re
import subprocess
import sys
from typing import Iterator, NamedTuple

# (mask, value) of the encodings that ARMv3 has where later versions added others.
MULTIPLY_AND_SWAP = [(0x0FC000F0, 0x00000090), (0x0FB00FF0, 0x01000090)]
STATUS_TRANSFERS = [(0x0FBF0FFF, 0x010F0000), (0x0FB0FFF0, 0x0120F000)]


class Instruction(NamedTuple):
    function: str
    address: str
    encoding: str
    text: str


def matches(word: int, patterns: list[tuple[int, int]]) -> bool:
    return any(word & mask == value for mask, value in patterns)


def is_armv3(word: int) -> bool:
    """Accepts by encoding, so that whatever is not listed here is rejected."""
    condition, group = word >> 28, word >> 25 & 7
    if condition == 15:
        return False
    if group == 0 and word & 0x90 == 0x90:  # also long multiplies, halfwords and signed bytes
        return matches(word, MULTIPLY_AND_SWAP)
    if group <= 1 and word & 0x01900000 == 0x01000000:  # a comparison that sets no flags: BX, CLZ
        is_msr_immediate = word & 0x0FB0F000 == 0x0320F000 and word & 0xF0000 != 0
        return is_msr_immediate or matches(word, STATUS_TRANSFERS)
    if group == 3:  # loads and stores with a register offset, or media instructions
        return not word & 0x10
    is_swi = word >> 24 & 15 == 15
    return group <= 5 or is_swi  # there is no coprocessor


def instructions(listing: str) -> Iterator[Instruction]:
    function = "?"
    for line in listing.splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            function = label[1]
        row = re.match(r" *([0-9a-f]+):\t([0-9a-f ]+?) *\t(.*)", line)
        if row and not row[3].startswith((".word", ".short", ".byte")):
            yield Instruction(function, row[1], row[2], row[3].expandtabs(1))


def main(path: str, objdump: str = "arm-none-eabi-objdump") -> int:
    listing = subprocess.run([objdump, "-d", path], check=True, capture_output=True, text=True)
    found = list(instructions(listing.stdout))
    rejected = [each for each in found if not re.fullmatch("[0-9a-f]{8}", each.encoding)
                or not is_armv3(int(each.encoding, 16))]
    for each in rejected:
        print(f"{path}: error: not ARMv3: {each.text}, at 0x{each.address} in {each.function}",
              file=sys.stderr)
    if rejected:
        print("Use only 32-bit words and unsigned bytes, with no 64-bit product and no division "
              "by a constant; see docs/dreamcast.md.", file=sys.stderr)
    if not found:
        print(f"{path}: error: no instructions to check", file=sys.stderr)
    return 1 if rejected or not found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
