"""What the project and scene readers accept, and what they say of the rest."""
import subprocess
import unicodedata

import pytest

from support import audio
from support.tool import ROOT

HEAD = "keyon: 1\nname: game\ntargets: [ps1]\n"
CLEAN = HEAD + """sounds:
  tone:
    file: sons d'été/tone 1.wav
    rate: 22050
    volume: -6dB
    loop: true
"""


@pytest.fixture
def project(keyon):
    (keyon / "sons d'été").mkdir()
    audio.write_wav(keyon / "sons d'été/tone 1.wav", audio.sine(441, 0.2))
    audio.write_wav(keyon / "tone.wav", audio.sine(441, 0.2))
    return keyon


def bank_of(project, data):
    (project / "keyon.yaml").write_bytes(data)
    project.run("build")
    return (project / "build/ps1/GAME.KYB").read_bytes()


@pytest.mark.parametrize("saved", [
    CLEAN.encode("utf-8-sig"),
    CLEAN.replace("\n", "\r\n").encode(),
    CLEAN.encode("utf-16"),
    CLEAN.rstrip().encode(),
    ("---\n" + CLEAN + "...\n").encode(),
    CLEAN.replace("22050", "22.05 kHz").replace("-6dB", "\u22126 db").encode(),
    CLEAN.replace("true", "Yes").replace("[ps1]", "PS1").replace("/", "\\").encode(),
    unicodedata.normalize("NFD", CLEAN).encode(),
    CLEAN.replace("\n", "\r").encode(),
], ids=["bom", "crlf", "utf-16", "unended", "markers", "units", "windows", "nfd", "cr"])
def test_files_as_people_save_them_give_the_same_bank(project, saved):
    assert bank_of(project, saved) == bank_of(project, CLEAN.encode())


def test_accents_from_a_mac_find_the_same_file_and_give_the_same_id(project):
    (project / "tone.wav").rename(project / unicodedata.normalize("NFD", "marée.wav"))
    name = unicodedata.normalize("NFD", "été")
    project.write("keyon.yaml", HEAD + f"sounds: {{{name}: {{file: marée.wav}}}}")
    project.run("build")
    assert "SND_ETE " in (project / "build/ps1/game.h").read_text()


def test_one_run_reports_every_error_in_order(project):
    project.write("broken.wav", "not audio")
    project.write("keyon.yaml", HEAD + """ps1: {reverb: hal, voices: 0-24}
sounds:
  a: {file: tnoe.wav, prority: 3}
  b: {file: tone.wav, rate: fast, bus: musik}
  b: {file: tone.wav}
  c: {file: broken.wav}
  d: {file: tone.wav, synth: {wave: square}}
  e: {rate: 8000}
  f: {file: tone.wav, volume: 9dB, loop: {length: 20}}
""")
    lines = project.errors("build").splitlines()
    expected = [
        ("4:15", "unknown reverb 'hal'; did you mean 'hall'?"),
        ("4:28", "a range within 0-23, not '0-24'"),
        ("6:13", "there is no file 'tnoe.wav'; did you mean 'tone.wav'?"),
        ("6:23", "unknown key 'prority'; did you mean 'priority'?"),
        ("7:29", "not 'fast'"),
        ("7:40", "did you mean 'music'?"),
        ("8:3", "'b' is already given on line 7"),
        ("9:13", "broken.wav"),
        ("10:23", "has both 'file' and 'synth'"),
        ("11:3", "nothing that ps1 can play"),
        ("12:31", "raise 'headroom'"),
        ("12:51", "add the unit"),
    ]
    assert len(lines) == len(expected), "\n".join(lines)
    for line, (place, message) in zip(lines, expected):
        assert line.startswith(f"keyon.yaml:{place}: error: ") and message in line
    assert not (project / "build").exists()


@pytest.mark.parametrize("text, message", [
    ("", "a project starts with 'keyon: 1'"),
    ("keyon: 2\nwhatever: 1\n", "upgrade Keyon"),
    ("keyon: 1\nsounds: {}\n", "name the machines"),
    (HEAD.replace("game", "../up") + "sounds: {}\n", "cannot name the output files"),
    (HEAD.replace("game", "Keyon") + "sounds: {}\n", "would clash with the runtime's own names"),
    (HEAD + "sounds: {a-b: {file: tone.wav}, A B: {file: tone.wav}}", "would share the ID A_B"),
    (HEAD + "sounds: {a: {file:tone.wav}}", "needs a space after its colon"),
    (HEAD + "sounds: {a: {file: tone.wav, rate: 22,050}}", "without commas"),
    (HEAD + 'sounds: {a: {file: "sfx\\door.wav"}}', "a backslash starts an escape"),
    (HEAD + 'sounds: {a: {file: "C:\\Users"}}', "a backslash starts an escape"),
    (HEAD + 'sounds: {a: {file: "sfx\\tone.wav"}}', "between single quotes"),
    (HEAD + "sounds: {a: {file: \u201ctone.wav\u201d}}", "from 'tone.wav' by curly quotes"),
    (HEAD + "sounds: {a: {file: tone.wav, \u200brate: 8000}}", "an unseen character"),
    (HEAD + "sounds: {a: {file: Sons d'été/a.wav}}", "did you mean 'sons d'été'?"),
    (HEAD + "sounds: {a: tone.wav}", "to play this file, write {file: tone.wav}"),
    (HEAD + "sounds: {a: {file: []}}", "takes a path"),
    (HEAD + "sounds: {a: {file: tone.wav, mode: straem}}", "did you mean 'stream'?"),
    (HEAD + "sounds: {a: {file: tone.wav, envelope: {decay: 1s}}}", "needs a 'sustain'"),
    (HEAD + "ambience: [b]\nsounds: {a: {file: tone.wav}}", "unknown sound 'b'"),
    (HEAD + "ambience: [a]\nsounds: {a: {file: tone.wav, loop: false}}", "must loop"),
    (HEAD + "buses: {sfx: {ducks: {sfx: -3dB}}}\nsounds: {}", "only another bus"),
    (HEAD + "banks: {x: {sounds: [], with: y}}\nsounds: {}", "unknown bank 'y'"),
    (HEAD + "sounds:\n" + "".join(f"  s{i}: {{}}\n" for i in range(4097)), "the limit is 4,096"),
    (HEAD + "#" * (16 << 20), "larger than the limit of 16"),
], ids=lambda value: value[-30:])
def test_a_mistake_is_named(project, text, message):
    (project / "keyon.yaml").write_text(text)
    assert message in project.errors("build")


def test_a_target_block_overrides_keys_and_ids_are_alike_everywhere(project):
    project.write("keyon.yaml", """
        keyon: 1
        name: game
        targets: [ps1, dreamcast]
        sounds:
          only-dc: {file: tone.wav, targets: dreamcast}
          both:
            file: tone.wav
            rate: 8000
            ps1: {rate: 11025, synth: {wave: square, pitch: A4, length: 1s}}
        """)
    ps1, dreamcast = (report["sounds"] for report in project.build().values())
    assert list(ps1) == ["both"] and ps1["both"]["id"] == dreamcast["both"]["id"] == 2
    assert (ps1["both"]["rate"], dreamcast["both"]["rate"]) == (11025, 8000)
    assert ps1["both"]["seconds"] > 0.99 and dreamcast["both"]["seconds"] < 0.21


@pytest.mark.parametrize("compiler", ["gcc -std=c99 -x c", "g++ -std=c++11 -x c++"])
def test_any_name_gives_headers_that_compile(project, compiler):
    project.write("keyon.yaml", """
        keyon: 1
        name: 2 Fast
        targets: [ps1]
        buses: {"*/ voix": {}}
        ambience: {list: ['</script><b>'], tags: {"Noël\\n#error": '</script><b>'}}
        banks: {"level one \\\\": ["été??/"], level one b: []}
        sounds:
          "</script><b>": {file: tone.wav}
          "été??/": {file: tone.wav}
        """)
    assert list(project.build()["ps1"]["sounds"]) == ["</script><b>", "été??/"]
    public = "".join(f"#include <keyon/{path.name}>\n" for path in ROOT.glob("include/keyon/*.h"))
    source = project.write("use.c", public + '#include "2 Fast.h"\n'
                           "keyon_play_options options = KEYON_PLAY_DEFAULTS;\n"
                           "unsigned ids[] = {SND_SCRIPT_B, SND_ETE, BUS_VOIX, TAG_NOEL_ERROR,\n"
                           "    BANK_LEVEL_ONE, AMBIENCE_SCRIPT_B, PROJECT_2_FAST_TABLE_WORDS};\n")
    subprocess.run([*compiler.split(), "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
                    f"-I{ROOT}/include", "-I", project / "build/ps1", source], check=True)


def test_a_scene_reports_every_error(project):
    project.write("keyon.yaml", HEAD + "sounds: {tone: {file: tone.wav}}")
    project.write("scene.yaml", """
        length: 2s
        events:
          - {at: 1s, stop: later}
          - {at: 1.5s, play: tone, as: later, volme: -3dB}
          - {at: 3s, paly: tone}
          - {play: tone}
          - {at: 2s, fade: later}
          - {at: 2s, fade: music, pan: left}
          - {at: 2s, play: tone, port: 8}
          - {at: 2s, stop-all: music}
          - {at: 2s, stop-all: false}
          - {at: 2s, set: tone, direct: -3dB}
          - {at: 2s, stop: tone, over: 11min}
          - {at: 2s, play: tone, port: 1, stream-port: 1}
        """)
    errors = project.errors("render", "--scene", "scene.yaml", "-o", "x.wav")
    for message in ("3:20: error: unknown playing sound 'later'", "did you mean 'volume'?",
                    "5:10: error: 3s is after the scene's end", "did you mean 'play'?",
                    "6:5: error: 'events' needs the key 'at'", "needs something to change",
                    "a bus has only a 'volume'", "must be from 0 to 7",
                    "10:24: error: 'stop-all' takes only", "11:24: error: 'stop-all' takes only",
                    "ps1 cannot set 'direct'", "13:32: error: 'over'", "'stream-port', not both"):
        assert message in errors


def test_a_bare_path_is_shown_its_key(project):
    project.write("keyon.yaml", HEAD + "sounds: {tone: tone.wav}")
    assert "write {file: tone.wav}" in project.errors("build")
