"""Runs every benchmark, or those named: `make bench ONLY=ps1`.

Each bench_NAME.py has a main() that prints its figures through `figures`.
"""
import importlib
import sys
from pathlib import Path

import figures

HERE = Path(__file__).resolve().parent


def main(names: list[str]) -> int:
    # The benchmarks drive the tool and the emulators as the tests do.
    sys.path.append(str(HERE.parent / "tests"))
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    for name in names or known:
        if name not in known:
            sys.exit(f"no benchmark '{name}'; choose from {', '.join(known)}")
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"bench_{name}").main()
    print(f"\nTargets missed: {len(figures.missed)}", *figures.missed, sep="\n  ")
    return 1 if figures.missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
