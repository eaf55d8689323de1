"""The project that uses every key, with inputs to build it from."""
import shutil

from support import audio
from support.tool import ROOT

FIXTURES = ROOT / "tests/compatibility"


def use_every_key(keyon, version=1):
    audio.write_wav(keyon / "tone.wav", audio.sine(440, 0.6))
    audio.write_wav(keyon / "noise.wav", audio.noise(1.3))
    (keyon / "data.bin").write_bytes(bytes(range(256)) * 16)
    for name in "band.sf2", "haul.mid":
        shutil.copy(ROOT / "examples/shanty" / name, keyon / name)
    return shutil.copy(FIXTURES / f"{version}/every-key.yaml", keyon / "keyon.yaml")
