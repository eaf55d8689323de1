"""The schema, the manual's reference and the cache follow the key table."""
import json
import subprocess
import sys

import pytest
from support import audio
from support.tool import BUILD, ROOT

TABLE = json.loads(subprocess.check_output([BUILD / "keyon", "keys"]))


@pytest.mark.parametrize("script, page", [("write_schema.py", "packaging/keyon.schema.json"),
                                          ("write_key_reference.py", "docs/keys.md")])
def test_make_keys_has_been_run(keyon, script, page):
    written = keyon.run_beside(sys.executable, ROOT / "packaging" / script, BUILD / "keyon").stdout
    assert written == (ROOT / page).read_text()


def test_a_warm_cache_gives_what_a_cold_one_does_after_any_key_is_added(keyon):
    audio.write_wav(keyon / "a.wav", audio.noise(0.1) * audio.sine(5, 0.1))

    def bank(line, cache):
        keyon.write("keyon.yaml",
                    f"keyon: 1\ntargets: [ps1]\nsounds: {{a: {{file: a.wav, {line}}}}}")
        done = keyon.run("build", status=None, XDG_CACHE_HOME=str(keyon / cache))
        return done.returncode or (keyon / "build/ps1/SOUNDS.KYB").read_bytes()

    plain = bank("", "warm")
    lines = [f"{row['name']}: {row['example']}" for row in TABLE["sound_keys"]
             if row["example"] and "ps1" in row["machines"] and not row["is-source"]]
    lines += ["loop: {start: 20ms}", "loop: {start: 30ms}", "channels: left", "normalize: -20dB"]
    cold = [bank(line, f"cold{index}") for index, line in enumerate(lines)]
    assert [bank(line, "warm") for line in lines] == cold
    assert sum(each not in (1, plain) for each in cold) > 15
