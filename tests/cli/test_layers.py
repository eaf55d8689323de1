"""The lint that holds dependencies to one direction."""
import sys

import pytest
from support.tool import ROOT


@pytest.mark.parametrize("files, fault", [
    ({"src/project/a.c": "audio/b.h", "src/audio/b.h": ""}, None),
    ({"src/audio/a.c": "project/b.h", "src/project/b.h": ""}, "audio may not include"),
    ({"runtime/ps1/a.c": "preview/b.h", "src/preview/b.h": ""}, "runtime may not include"),
    ({"src/targets/vcs/a.c": "targets/bbc/b.h", "src/targets/bbc/b.h": ""}, "vcs may not include"),
    ({"src/targets/vcs/a.c": "scene/b.h", "src/scene/b.h": "yaml/c.h", "src/yaml/c.h": ""},
     "vcs may not see src/yaml/c.h"),
    ({"src/music/a.def": "../project/b.h", "src/project/b.h": ""}, "music may not include"),
    ({"src/targets/a.c": "yaml.h"}, "targets may not see"),
    ({"runtime/engine/a.c": "ps1/b.h", "runtime/ps1/b.h": ""}, "engine may not include"),
    ({"src/new/a.c": ""}, "has no place")])
def test_an_include_against_the_order_is_named(keyon, files, fault):
    for name, header in files.items():
        keyon.write(name, f'#include "{header}"\n' if header else "")
    done = keyon.run_beside(sys.executable, ROOT / "tools/check_layers.py", status=int(bool(fault)))
    assert fault in done.stderr if fault else not done.stderr
