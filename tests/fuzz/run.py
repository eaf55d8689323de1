"""Runs libFuzzer on every harness, or those named: `make fuzz ONLY=midi SECONDS=600`.

It works in build/fuzz/work, where each harness's corpus grows from run to run. An input that fails
is left there as NAME-crash-..., and `../tests/fuzz --harness=NAME FILE` runs it again.
"""
import os
import subprocess
import sys

from fuzz.seeds import write_seeds
from support.tool import ROOT, Workspace

FUZZER = ROOT / "build/fuzz/tests/fuzz"
WORK = ROOT / "build/fuzz/work"


def fuzz(name: str, seconds: str) -> bool:
    print(f"\n== {name}", flush=True)
    (WORK / "corpus" / name).mkdir(parents=True, exist_ok=True)
    environment = dict(G_SLICE="always-malloc", XDG_CACHE_HOME=str(WORK / ".cache"))
    # Leaks are looked for once, at the end: after each input it would take most of the time.
    command = [str(FUZZER), f"--harness={name}", f"-max_total_time={seconds}", "-timeout=120",
               f"-artifact_prefix={name}-", "-detect_leaks=0", "-verbosity=0",
               "-print_final_stats=1",
               f"corpus/{name}", f"seeds/{name}"]
    return subprocess.run(command, cwd=WORK, env=os.environ | environment).returncode == 0


def main(seconds: str, *names: str) -> int:
    WORK.mkdir(exist_ok=True)
    write_seeds(Workspace(WORK))
    known = subprocess.check_output([FUZZER, "--list"], text=True).split()
    if unknown := set(names) - set(known):
        sys.exit(f"no harness '{unknown.pop()}'; choose from {', '.join(known)}")
    failed = [name for name in names or known if not fuzz(name, seconds)]
    print(f"\nHarnesses that failed: {len(failed)}", *failed, sep="\n  ")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
