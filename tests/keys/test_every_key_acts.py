"""For every key: a changed value changes the output, or the build says that it cannot."""
import copy
import functools
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
import yaml
from support import audio, songs, sony, tiatracker, vgm
from support.tool import BUILD

TABLE = json.loads(subprocess.check_output([BUILD / "keyon", "keys"]))
ROWS = {row["name"]: row for row in TABLE["sound_keys"]}
MACHINES = ROWS["priority"]["machines"]
SAMPLED = ROWS["mode"]["machines"]

SOURCES = {
    "recording": {"file": "sound.wav"},
    "synth": {"synth": {"pitch": ["A4", "E5"], "volume": ["-12dB", "0dB", "-18dB"],
                        "length": "300ms"}},
    "midi": {"file": "tune.mid"},
    "module": {"file": "tune.mod"},
    "notes": {"notes": "tempo=240 C5/8 E5 G5 C6"},
    "vgm": {"file": "tune.vgm"},
    "basic": {"basic": "SOUND 1,-15,53,4"},
    "frames": {"frames": {"audc": 4, "audf": 10, "audv": 15, "hold": 20}},
    "data": {"data": "4 10 15 $93 $FF"},
    "routine": {"routine": "random"},
    "tiatracker": {"file": "tune.ttt"},
}
PLAYABLE = {"ps1": "recording synth midi module notes",
            "dreamcast": "recording synth midi module notes",
            "vcs": "synth notes midi module frames data routine tiatracker recording",
            "bbc": "synth notes midi module basic vgm recording"}
MODES = {"ps1": ROWS["mode"]["words"], "dreamcast": ["resident", "stream"]}
CASES = [(machine, source, mode) for machine in MACHINES for source in PLAYABLE[machine].split()
         for mode in (MODES[machine] if machine in SAMPLED and source in ("recording", "synth")
                      else ["resident"])]

# Examples that are files, which the table cannot give.
EXAMPLES = {"file": "other.wav", "soundfont": "other.sf2", "vab": "tones.vab",
            "interleave-data": "data.bin"}
# Messages about a value, where the key itself applies.
OTHER_REASONS = {"rate": "CD audio plays at 44100", "duty": "pulse", "subsong": "has only 1"}
# What stands for a name of the user's choice.
NAMES = {"buses": "sfx", "ducks": "music", "tags": "holiday", "banks": "level",
         "instruments": "mine", "map": "1"}
# What a key needs beside it, in its own map, to make any difference.
BESIDE = {"duty": {"wave": "pulse"}, "envelope.decay": {"sustain": "-12dB"},
          "lfo.rate": {"vibrato": "50ct"}, "lfo.wave": {"vibrato": "50ct"},
          "lfo.vibrato": {"tremolo": "6dB"}, "lfo.tremolo": {"vibrato": "50ct"},
          "loop.crossfade": {"length": "100ms"}, "arpeggio.every": {"steps": [0, "12st"]},
          "*.every": {"pitch": [0, "12st"]}, "*.repeat": {"pitch": [0, "12st"]},
          "*.vibrato.rate": {"depth": "200ct"}, "*.vibrato.delay": {"depth": "200ct"},
          "*.drum": {"drum": "C3"}}


def leaves(group, path=(), rows=()):
    """Each key that is not a group: its path of names, and the rows along it."""
    for row in TABLE[group]:
        here = (*path, row["name"]) if row["name"] else path
        here += ("*",) * (row["shape"] == "by-name")
        if row["type"] in TABLE:
            yield from leaves(row["type"], here, (*rows, row))
        else:
            yield here, (*rows, row)


def has_other_meaning(group, row, machine):
    return machine not in row["machines"] and any(
        each["name"] == row["name"] and machine in each["machines"] for each in TABLE[group])


def example(row):
    return EXAMPLES.get(row["name"]) or yaml.safe_load(row["example"])


def another(row):
    """A second value, for a key that cannot be left out."""
    if row["type"] == "choice_key":
        return row["words"][-1]
    step = (lambda n: n + 1) if row["type"] == "sound_pitch_key" else (lambda n: 2 * n)
    text = re.sub(r"[1-9]\d*", lambda found: str(step(int(found[0]))), row["example"], count=1)
    return yaml.safe_load(text) if text != row["example"] else ["beep", "a"]


def with_key(start, path, rows, is_changed):
    """`start` with the maps that lead to a key, and then the key's example or else its default."""
    result = place = copy.deepcopy(start)
    groups, row = iter(row for row in rows if row["name"]), None
    for step in path[:-1]:
        row = row if step == "*" else next(groups)
        place = place.setdefault(NAMES[row["name"]] if step == "*" else step, {})
        if step == "*" or row["shape"] != "by-name":
            for member in TABLE[row["type"]]:
                if member["required"]:
                    place.setdefault(member["name"], example(member))
    for ending, keys in BESIDE.items():
        if ".".join(path).endswith(ending):
            place.update(keys)
    last = NAMES[rows[-1]["name"]] if path[-1] == "*" else path[-1]
    if is_changed:
        is_same = place.get(last) == example(rows[-1])
        place[last] = another(rows[-1]) if is_same else example(rows[-1])
    return result


class Builder:
    def __init__(self, keyon, machine):
        self.keyon, self.machine = keyon, machine
        self.idle_keys = set()
        self.beep = {"synth": {"pitch": "A5", "length": "40ms"}, "priority": 3}
        ramp = np.linspace(0, 1, int(0.3 * audio.RATE))
        sides = [audio.sine(hertz, 0.3) * ramp + audio.noise(0.3, level=0.02)
                 for hertz in (440, 660)]
        if machine not in SAMPLED:  # quiet, and with something for each of a fit's parts
            buzz = sum(audio.sine(260 * harmonic, 0.3) for harmonic in range(1, 6)) / 2
            sides = [(audio.sine(3140, 0.3) + buzz) * ramp / 40] * 2
        audio.write_wav(keyon / "sound.wav", np.stack(sides, axis=1))
        audio.write_wav(keyon / "other.wav", audio.sine(220, 0.3))
        (keyon / "data.bin").write_bytes(bytes(range(256)) * 16)
        songs.write_sine_font(keyon / "sine.sf2")
        font = (keyon / "sine.sf2").read_bytes()
        at = font.index(b"smpl") + 16
        (keyon / "other.sf2").write_bytes(font[:at] + bytes(32) + font[at + 32:])
        sony.write_vab(keyon / "tones.vab", {0: sony.Program()})
        write_music(keyon)

    @functools.cache
    def build_text(self, text):
        self.keyon.write("keyon.yaml", text)
        shutil.rmtree(self.keyon / "build", ignore_errors=True)
        done = self.keyon.run("build", status=None)
        assert done.returncode in (0, 1), done.stderr
        files = {path.name: path.read_bytes() for path in self.keyon.directory.glob("build/*/*")}
        if files:
            files["budget"] = done.stdout
        if files and "region" in text:  # which may change only the preview
            files["preview"] = self.keyon.trace("--sound", "beep")
        return files, done.stderr

    def build(self, project):
        return self.build_text(json.dumps(project, indent=1))

    def project(self, sound):
        project = {"keyon": 1, "targets": [self.machine],
                   "sounds": {"a": sound, "beep": dict(self.beep)},
                   "buses": {"speech": {"volume": "-6dB"}}}
        if self.machine in SAMPLED:
            project["soundfont"] = "sine.sf2"
        return project

    def verdict(self, path, before, after):
        """None if the change acts, or draws the message."""
        files, messages = self.build(after)
        if f"'{path[0]}' has no effect on" in messages:
            self.idle_keys.add(path[0])
        if any(f"'{name}' has no effect on" in messages for name in path):
            return None
        if path[-1] in OTHER_REASONS and OTHER_REASONS[path[-1]] in messages:
            return None
        old_files, old_messages = self.build(before)
        if files and old_files != files and (old_files or f"'{path[-1]}: " in old_messages):
            return None
        return messages or old_messages or "the same output, and no message"


def write_music(keyon):
    events = b"".join(bytes([0, 0x90 + channel, key, 100, 48, 0x80 + channel, key, 0])
                      for channel in (0, 1) for key in (72, 76, 79, 84))
    track = events + b"\0\xff\x2f\0"
    header = b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk" + len(track).to_bytes(4, "big")
    (keyon / "tune.mid").write_bytes(header + track)
    (keyon / "tune.seq").write_bytes(sony.seq([], end=1)[:15] + track)
    sony.write_vab(keyon / "tune.vab", {0: sony.Program([sony.Tone(centre=80)])})
    wave = 0.7 * np.sin(np.arange(640) * np.pi / 8) + audio.noise(1, 640, level=0.05)
    songs.write_mod(keyon / "tune.mod", {(0, 0, 0): (214, 0), (0, 2, 0): (170, 0),
                                         (0, 4, 0): (143, 0, 2), (0, 7, 0): (0, 0xD00)},
                    wave, 0, others=[(-wave, 0)])
    tiatracker.write(keyon / "tune.ttt", tiatracker.small_song())
    frames = [vgm.tone(1, 200 + 10 * i) + vgm.level(1, 15 - i // 2) for i in range(20)]
    (keyon / "tune.vgm").write_bytes(vgm.make_vgm(frames))


def test_the_cases_have_every_source_of_the_table():
    assert set(SOURCES) == set(ROWS["priority"]["sources"]) == {source for _, source, _ in CASES}


@pytest.mark.parametrize("machine, source, mode", CASES)
def test_a_sounds_keys(keyon, machine, source, mode):
    builder = Builder(keyon, machine)
    sound = SOURCES[source] | ({"mode": mode} if mode != "resident" else {})
    if mode == "xa":
        builder.beep |= {"mode": "xa", "interleave": ROWS["interleave"]["example"]}
    if mode != "resident":  # or a stereo source would already give what the example asks for
        sound["channels"] = "mono"
    assert builder.build(builder.project(sound))[0]
    failures = {}
    for path, rows in leaves("sound_keys"):
        is_other_source = rows[0]["is-source"] and (path[0] not in sound or path[0] == "file")
        is_other_meaning = has_other_meaning("sound_keys", rows[0], machine)
        if is_other_source or is_other_meaning or path == ("mode",) and "mode" in sound:
            continue
        if path[0] in builder.idle_keys:  # the message is about the whole group
            failures[".".join(path)] = None
            continue
        before, after = (builder.project(with_key(sound, path, rows, is_changed))
                         for is_changed in (False, True))
        failures[".".join(path)] = builder.verdict(path, before, after)
    assert len(failures) > 50
    assert not [f"{path}: {why}" for path, why in failures.items() if why]


# These would choose the 2600's driver, and leave its settings nothing to do.
VCS_OPTIONAL = ("routine", "tiatracker", "midi", "module")


def whole_game(builder):
    """A project with sounds enough for every setting to matter."""
    names = PLAYABLE[builder.machine].split()
    project = builder.project(SOURCES[names[0]])
    project["sounds"] |= {name: SOURCES[name] for name in names
                          if name not in (VCS_OPTIONAL if builder.machine == "vcs" else ())}
    if builder.machine in SAMPLED:
        project["sounds"]["stream"] = {"file": "other.wav", "mode": "stream"}
    return project


# Changes to that project, without which a key has nothing to do.
NEEDS = {
    "vab": lambda project: project["sounds"].update(a={"file": "tune.seq"}),
    "fit": lambda project: project.update(ps1={"reserve": "430KiB"},
                                          dreamcast={"reserve": "1795KiB"}),
    "banks": lambda project: project.update(banks={"other": ["a"], "level": {"sounds": ["beep"]}}),
    "allow-interrupts": lambda project: project["bbc"].update(update="polled"),
    "bank-files": lambda project: project.update(banks={"level": ["beep"]}),
    "auto-channel": lambda project: project["sounds"]["beep"].pop("priority"),
    "music-player": lambda project: project["sounds"].update(a={"notes": "loop C5 E5"}),
    "envelopes": lambda project: project["sounds"].update(a={"basic": "SOUND 1,1,53,4"})
    or project["bbc"].update(envelopes="ENVELOPE 1" + ",1" * 13),
    "volume-keys": lambda project: project["bbc"].update({"volume-keys": {"ping": "a"}}),
    "driver": lambda project: [project["sounds"].pop(name) for name in ("vgm", "synth", "a")],
}


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("group", ["project_keys", "machine_keys"])
def test_the_keys_of_a_project_and_a_machine(keyon, group, machine):
    builder = Builder(keyon, machine)
    failures = {}
    for path, rows in leaves(group):
        if path[0] in ("keyon", "targets") or has_other_meaning(group, rows[0], machine):
            continue
        project = whole_game(builder) | {machine: {}}
        if path[0] == "instruments":
            tune = "mine" if path[-1] == "drum" else "instrument=mine C5/2 G5 r"
            project = builder.project({"notes": tune})
        if machine in rows[0]["machines"] and path[0] in NEEDS:
            NEEDS[path[0]](project)
        before, after = (with_key(project, path, rows, is_changed) if group == "project_keys" else
                         project | {machine: with_key(project[machine], path, rows, is_changed)}
                         for is_changed in (False, True))
        failures[".".join(path)] = builder.verdict(path, before, after)
    assert len(failures) > 5
    assert not [f"{path}: {why}" for path, why in failures.items() if why]
