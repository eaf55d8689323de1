"""The check that keeps later instructions out of the ARM program."""
import subprocess
import sys

import pytest

from support.tool import ROOT

ARMV3 = ["mul r0, r1, r2", "mla r0, r1, r2, r3", "swp r0, r1, [r2]", "swpb r0, r1, [r2]",
         "mrs r0, cpsr", "msr cpsr_fc, r0", "ldrb r0, [r1, r2, lsl #1]", "stmia r0!, {r1-r8}",
         "movs pc, lr", "tst r0, r1, lsl r2", "bl .", "svc 0"]
LATER = ["ldrh r0, [r1]", "strh r0, [r1]", "ldrsb r0, [r1]", "ldrsh r0, [r1, r2]",
         "umull r0, r1, r2, r3", "smlal r0, r1, r2, r3", "bx lr", "blx r0", "clz r0, r1",
         "ldrd r0, r1, [r2]", "smulbb r0, r1, r2", "pld [r0]", "uxth r0, r1", "movw r0, #1",
         "nop", "mcr p15, 0, r0, c1, c0, 0", ".thumb\nldr.w r0, [r1]"]


def check(directory, lines):
    source = ".syntax unified\nexample:\n" + "\n".join(lines) + "\n"
    subprocess.run(["arm-none-eabi-as", "-W", "-march=armv7-a", "-o", directory / "a.o"],
                   input=source, text=True, check=True)
    return subprocess.run([sys.executable, ROOT / "tools/check_armv3.py", directory / "a.o"],
                          capture_output=True, text=True)


def test_armv3_and_literal_pools_pass(tmp_path):
    assert check(tmp_path, ARMV3 + [".word 0xE12FFF1E"]).returncode == 0


@pytest.mark.parametrize("instruction", LATER)
def test_a_later_instruction_fails_by_name(tmp_path, instruction):
    done = check(tmp_path, ["mov r0, r0", instruction])
    assert done.returncode == 1
    assert done.stderr.count("not ARMv3") == 1 and "at 0x4 in example" in done.stderr
