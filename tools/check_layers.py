"""check_layers.py [ROOT]: fails if an #include goes against the order of docs/architecture.md."""
import functools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MACHINES = "targets/ps1 targets/dreamcast targets/vcs targets/bbc"

# What each part may include, and so whatever that may. A part names only parts above it, so there
# can be no cycle. Those outside src/ start with a slash.
USES = {
    "/include": "",
    "/runtime/common": "/include",
    "/runtime/engine": "/runtime/common",
    "/runtime/client": "/runtime/engine",
    "/runtime": "/runtime/client",
    "base": "",
    "chips": "base /runtime",
    "desktop": "chips",
    "player": "/runtime",
    "disc": "base",
    "preview": "desktop player disc",
    "/soundtest": "preview",
    "codecs": "",
    "audio": "codecs disc /runtime",
    "yaml": "base",
    "music": "audio yaml",
    "asm6502": "chips",
    "basic": "base",
    "project": "music",
    "scene": "yaml preview",
    "targets": "project scene asm6502 /soundtest",
    "targets/sampled": "targets",
    "targets/tonal": "targets",
    "targets/ps1": "targets/sampled",
    "targets/dreamcast": "targets/sampled",
    "targets/vcs": "targets/tonal",
    "targets/bbc": "targets/tonal basic",
    "targets/table.c": MACHINES,
    "check": "targets",
    "init": "targets",
    "listen": "targets",
    "studio": "targets",
    "/studio": "preview",
    "cli": "check init listen studio",
}

# What a part may not see even through another's headers.
HIDDEN = {"targets": "yaml", "music": "/runtime", "project": "/runtime"}

YAML = Path("src/yaml/document.h")
INCLUDE_ROOTS = "include", "runtime", "src", "."


def part_of(path: Path) -> str | None:
    name = "/" + path.as_posix() if path.parts[0] != "src" else Path(*path.parts[1:]).as_posix()
    holders = [part for part in USES if (name + "/").startswith(part + "/")]
    return max(holders, key=len) if holders else None


def allowed_parts() -> dict[str, set[str]]:
    allowed: dict[str, set[str]] = {}
    for part, uses in USES.items():
        allowed[part] = {part}.union(*(allowed[used] for used in uses.split()))
    return allowed


@functools.cache
def includes(root: Path, path: Path) -> list[Path]:
    if not (root / path).is_file():
        return []
    names = re.findall(r'^\s*#\s*include\s+["<](.+?)[">]', (root / path).read_text(), re.M)
    places = ([Path(base, name) for base in (str(path.parent), *INCLUDE_ROOTS)] for name in names)
    found = (next((place for place in each if (root / place).is_file()), None) for each in places)
    # The library stands for the directory that wraps it.
    libraries = [YAML] * ("yaml.h" in names)
    return [Path(os.path.normpath(place)) for place in found if place] + libraries


def seen_from(root: Path, path: Path) -> set[Path]:
    seen: set[Path] = set()
    waiting = [path]
    while waiting:
        new = set(includes(root, waiting.pop())) - seen
        seen |= new
        waiting += new
    return seen


def faults(root: Path) -> Iterator[str]:
    allowed = allowed_parts()
    for top in "include", "runtime", "src", "soundtest", "studio":
        for path in sorted(found.relative_to(root) for found in (root / top).rglob("*")
                           if found.suffix in (".c", ".h", ".def")):
            part = part_of(path)
            if not part:
                yield f"{path}: its directory has no place in tools/check_layers.py"
                continue
            for header in includes(root, path):
                if part_of(header) not in allowed[part]:
                    yield f"{path}: {part} may not include {header}"
            hidden = HIDDEN.get(part.split("/")[0])
            if hidden:
                yield from (f"{path}: {part} may not see {header}"
                            for header in sorted(seen_from(root, path))
                            if (part_of(header) or "").startswith(hidden))


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    sys.exit("\n".join(found) or None)
