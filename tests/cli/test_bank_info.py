"""`keyon info` on banks, and what version they are."""
import json
import struct

import pytest
from support.tool import ROOT

HEADER_WORDS = 16
VERSION, PROJECT_WORDS, TABLE_WORDS, TABLE_CHECKSUM, FEATURES, HEADER_CHECKSUM = 1, 5, 8, 9, 13, 15


def checksum(words):
    total = 0
    for word in words:
        total = (((total << 7 | total >> 25) & 0xFFFFFFFF) * 33 + word + 1) & 0xFFFFFFFF
    return total


def build(keyon, target, more=""):
    keyon.write("keyon.yaml", f"keyon: 1\nname: game\ntargets: [{target}]\n"
                              f"sounds: {{beep: {{synth: {{length: 50ms}}{more}}}}}\n")
    keyon.run("build", "-o", "out")
    return keyon / "out" / target / "GAME.KYB"


def rewrite(path, change):
    """Has `change` edit the bank as a list of words, and puts its checksums right."""
    words = list(struct.unpack(f"<{path.stat().st_size // 4}I", path.read_bytes()))
    change(words)
    start = HEADER_WORDS + words[PROJECT_WORDS]
    words[TABLE_CHECKSUM] = checksum(words[start:start + words[TABLE_WORDS]])
    words[HEADER_CHECKSUM] = checksum(words[:HEADER_CHECKSUM])
    path.write_bytes(struct.pack(f"<{len(words)}I", *words))


@pytest.mark.parametrize("target, machine", [("ps1", "PS1"), ("dreamcast", "DC")])
def test_it_gives_the_version_and_the_features(keyon, target, machine):
    released = keyon.run("info", ROOT / "tests/compatibility/1" / target / "LEVEL.KYB").stdout
    assert released.endswith(f"LEVEL.KYB: bank 0 for {machine}, version 1, 1 sound\n")
    # The first release's driver refuses any later version, and checks no features.
    assert json.loads(keyon.run("info", build(keyon, target), "--json").stdout) == dict(
        format="bank", version=2, machine=machine, bank=0, sounds=1, features=[])
    delayed = keyon.run("info", build(keyon, target, ", delay: 1s")).stdout
    assert delayed.endswith("version 2, 1 sound; needs delays\n")


@pytest.mark.parametrize("target", ["ps1", "dreamcast"])
def test_it_names_a_feature_that_this_release_lacks(keyon, target):
    def rename_feature(words):
        at = words.index(struct.unpack("<I", b"dela")[0])
        words[at - 1:at + 2] = struct.unpack("<3I", struct.pack("<I8s", 1 << 20, b"layers"))
        words[FEATURES] = 1 << 20

    bank = build(keyon, target, ", delay: 1s")
    rewrite(bank, rename_feature)
    assert "needs the feature 'layers', which this Keyon lacks" in keyon.errors("info", bank)


def test_it_tells_a_newer_bank_from_a_damaged_one(keyon):
    bank = build(keyon, "ps1")
    whole = bank.read_bytes()
    for damaged in b"", whole[:-64], whole[:200] * 9, whole[:20] + b"\xFF" * 4 + whole[24:]:
        bank.write_bytes(damaged)
        assert "damaged" in keyon.errors("info", bank)
    bank.write_bytes(whole)
    rewrite(bank, lambda words: words.__setitem__(VERSION, 3))
    assert "a newer Keyon" in keyon.errors("info", bank)
