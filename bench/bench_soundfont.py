"""General MIDI's programs, and S. Christian Collins's SoundFont Spec Test, against FluidSynth.

KEYON_SOUNDFONT_SPEC_TEST names a copy of github.com/mrbumpy409/SoundFont-Spec-Test, version 3.1.
Each of its tests is cut out as a song, without the voice that announces it. Its reverb and chorus
tests are left out, since those effects are the synthesiser's own.
"""
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

import figures
import numpy as np
from support import audio, likeness, songs
from support.songs import files
from support.tool import Workspace

TARGETS = ("ps1", "dreamcast")
FONTS = (songs.GENERAL_MIDI, Path("/usr/share/sounds/sf3/MuseScore_General_Lite.sf3"))
VARIABLE = "KEYON_SOUNDFONT_SPEC_TEST"
TICKS_A_BEAT, BEATS_A_SECOND = 960, 2
FIRST_NUMBER_KEY, LAST_SPOKEN_KEY, TEST_COUNT = 21, 57, 22
NOTE_OFF, NOTE_ON, BEND = 0x80, 0x90, 0xE0
KINDS = dict(Note_off_c=NOTE_OFF, Note_on_c=NOTE_ON, Control_c=0xB0, Program_c=0xC0,
             Pitch_bend_c=BEND)


class Event(NamedTuple):
    beat: float
    kind: int
    channel: int
    values: list[int]

    def is_note(self) -> bool:
        return self.kind in (NOTE_OFF, NOTE_ON)

    def is_strike(self) -> bool:
        return self.kind == NOTE_ON and self.values[1] > 0

    def is_spoken(self) -> bool:
        return (self.is_note() and self.channel == 0
                and FIRST_NUMBER_KEY <= self.values[0] <= LAST_SPOKEN_KEY)


class Heard(NamedTuple):
    ours: np.ndarray
    theirs: np.ndarray
    strikes: list[float]


def level(heard: Heard) -> tuple[float, float, str]:
    return likeness.level_error(heard.ours, heard.theirs), 2, "dB of level"


def pitch(heard: Heard) -> tuple[float, float, str]:
    return likeness.pitch_error(heard.ours, heard.theirs), 10, "cents"


def spectrum(heard: Heard, count: int = 1) -> tuple[float, float, str]:
    """Over `count` quarters of a second from each note's start."""
    spans = [(at + 0.05 + step / 4, at + 0.3 + step / 4)
             for at in heard.strikes for step in range(count)]
    return likeness.spectrum_error(heard.ours, heard.theirs, spans), 2, "dB of spectrum"


def tremolo(heard: Heard) -> tuple[float, float, str]:
    """Against the test's own words: 4 Hz, 6 dB each way. FluidSynth 2.3 cuts off the upper half,
    which its later versions do not."""
    frames = np.zeros_like(heard.theirs, dtype=float)
    sounding = np.repeat(likeness.levels(heard.theirs), likeness.HOP)
    for at in heard.strikes:
        first = round(at * audio.RATE)
        plain = sounding[first + audio.RATE // 40]
        count = np.argmax(sounding[first:] < plain - 12) + 2 * likeness.HOP
        time = np.arange(count) / audio.RATE
        decibels = plain + 6 * (1 - 4 * np.abs((4 * time + 0.25) % 1 - 0.5))
        frames[first:first + count, 0] = 10 ** (decibels / 20)
    return likeness.level_error(heard.ours, frames), 2, "dB of level"


def choking(heard: Heard) -> tuple[float, float, str]:
    """FluidSynth's versions fade the first note at different rates; all have ended it by then."""
    after = heard.strikes[-1] + 0.5
    ours, theirs = (songs.level_between(each, after, after + 0.3) / np.abs(each).max()
                    for each in (heard.ours, heard.theirs))
    return 100 * abs(ours - theirs), 1, "% left"


Measure = Callable[[Heard], tuple[float, float, str]]
TESTS: dict[int, tuple[str, list[Measure]]] = {
    1: ("volume envelope", [level]),
    2: ("modulation envelope", [pitch]),
    3: ("key to decay", [level]),
    4: ("key to hold", [level]),
    5: ("modulation LFO", [tremolo]),
    6: ("vibrato LFO", [pitch]),
    7: ("wheel to LFO", [pitch]),
    8: ("scale tuning and root key", [pitch]),
    9: ("cutoff", [spectrum]),
    10: ("resonance", [spectrum]),
    11: ("attenuation", [level]),
    12: ("negative attenuation", [level]),
    13: ("velocity to attenuation", [level]),
    14: ("velocity to cutoff", [spectrum]),
    15: ("wheel to cutoff", [lambda heard: spectrum(heard, 15)]),
    16: ("sample offset", [level, spectrum]),
    19: ("interpolation", [lambda heard: spectrum(heard, 3)]),
    20: ("pitch bend", [pitch]),
    21: ("exclusive class", [choking]),
    22: ("panning", [spectrum]),
}


def read_events(path: Path) -> list[Event]:
    text = subprocess.run(["midicsv", path], check=True, capture_output=True, text=True).stdout
    events = []
    for _, tick, name, *fields in (line.split(", ") for line in text.splitlines()):
        if name in KINDS:
            channel, *values = map(int, fields)
            if KINDS[name] == BEND:
                values = [values[0] & 0x7F, values[0] >> 7]
            events.append(Event(int(tick) / TICKS_A_BEAT, KINDS[name], channel, values))
    return sorted(events, key=lambda event: event.beat)


def write_test(path: Path, events: list[Event], number: int) -> list[float]:
    """Returns when its notes start, in seconds."""
    starts = {event.values[0] - FIRST_NUMBER_KEY + 1: event.beat
              for event in events if event.is_spoken() and event.is_strike()}
    start, end = starts[number], starts[number + 1] if number < TEST_COUNT else events[-1].beat + 1
    track, strikes = files.Track(), []
    for event in events:
        if event.beat >= end or event.is_spoken() or (event.is_note() and event.beat < start):
            continue
        track.channel = event.channel
        track.message(max(0, event.beat - start), event.kind, *event.values)
        if event.is_strike():
            strikes.append((event.beat - start) / BEATS_A_SECOND)
    track.marker(end - start, "end")
    files.write_midi(path, [track], TICKS_A_BEAT)
    return strikes


def run_test(keyon: Workspace, folder: Path, events: list[Event], number: int) -> dict[str, bool]:
    name, measures = TESTS[number]
    font = folder / "sf_spec_test.sf2"
    strikes = write_test(keyon / "test.mid", events, number)
    songs.project(keyon, dict(tune="file: test.mid"), f"soundfont: {font}\nfit: auto")
    theirs = songs.fluidsynth(keyon / "test.mid", font, keyon.directory)
    passes = {}
    for target in TARGETS:
        heard = Heard(keyon.render("--target", target, "--sound", "tune"), theirs, strikes)
        error, limit, unit = max((measure(heard) for measure in measures),
                                 key=lambda result: result[0] / result[1])
        passes[target] = error <= limit
        figures.show(f"  {number}, {name}, on {target}", float(error), unit,
                     "" if passes[target] else f"FAILS: over {limit}")
    return passes


def measure_spec_test(keyon: Workspace) -> None:
    if not os.environ.get(VARIABLE):
        figures.skipped("SoundFont Spec Test", f"{VARIABLE} is not set")
        return
    folder = Path(os.environ[VARIABLE]).resolve()
    events = read_events(folder / "sf_spec_test.mid")
    results = [run_test(keyon, folder, events, number) for number in TESTS]
    for target in TARGETS:
        figures.at_least(f"SoundFont Spec Test on {target}",
                         sum(bool(each[target]) for each in results), 18, f"of {len(TESTS)}")


def play_programs(programs: range) -> files.Track:
    """Middle C for a second and a half on each, three seconds apart."""
    track = files.Track()
    for place, program in enumerate(programs):
        track.program(6 * place, program)
        track.note(6 * place, 60, 3)
        track.control(6 * place + 5.5, 120, 0)
    return track


def measure_programs(keyon: Workspace, font: Path) -> None:
    """Eight programs to a project."""
    files.write_midi(keyon / "all.mid", [play_programs(range(128))])
    theirs = songs.fluidsynth(keyon / "all.mid", font, keyon.directory)
    for target in TARGETS:
        results = []
        for first in range(0, 128, 8):
            songs.project(keyon, dict(tune=[play_programs(range(first, first + 8))]), "fit: auto",
                          font=font)
            ours = songs.play(keyon, target, 24)
            results += [songs.likeness(audio.between(ours, at, at + 2.7),
                                       audio.between(theirs[3 * first * audio.RATE:], at, at + 2.7))
                        for at in range(0, 24, 3)]
        correlation, decibels = np.mean(results, axis=0)
        figures.show(f"128 programs of {font.name} on {target}", correlation, "correlation",
                     f"{decibels:.1f} dB apart")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        measure_spec_test(Workspace(directory))
        for font in FONTS:
            measure_programs(Workspace(directory), font)
