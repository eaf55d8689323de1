"""Compares what a chip plays with the MIDI file that it was arranged from."""
import csv
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np
from support import audio, chip_notes
from support.chip_notes import Channel, Note, class_distance

DRUM_CHANNEL = 10
WINDOW = 16384


class Written(NamedTuple):
    start: float
    end: float
    key: int
    channel: int
    bar: int


def read_midi(path: Path) -> list[Written]:
    """The notes that have a pitch, by midicsv. Bars are of four beats."""
    listing = subprocess.check_output(["midicsv", path], encoding="latin-1").splitlines()
    rows = [row for row in csv.reader(listing, skipinitialspace=True) if len(row) > 3]
    beat = int(rows[0][5])
    tempos = sorted((int(row[1]), int(row[3])) for row in rows if row[2] == "Tempo")
    ticks, beat_us = np.array([(0, 500000), *tempos, (1 << 31, 0)]).T
    seconds = np.cumsum([0, *(np.diff(ticks) * beat_us[:-1] / 1e6 / beat)])
    notes, down = [], dict[tuple[str, int, int], int]()
    for row in rows:
        if row[2] in ("Note_on_c", "Note_off_c") and int(row[3]) + 1 != DRUM_CHANNEL:
            tick, channel, key = int(row[1]), int(row[3]) + 1, int(row[4])
            if (struck := down.pop((row[0], channel, key), None)) is not None:
                start, end = np.interp([struck, tick], ticks, seconds)
                notes.append(Written(start, end, key, channel, (struck + beat // 8) // (4 * beat)))
            if row[2] == "Note_on_c" and int(row[5]):
                down[row[0], channel, key] = tick
    return sorted(notes)


def line_of(notes: list[Written], channels: list[int],
            outer: Callable[..., Written]) -> list[Written]:
    """In each bar, the first of `channels` that plays; of a chord, its `outer` note: max or min."""
    bars = defaultdict(list)
    for note in notes:
        bars[note.bar, note.channel].append(note)
    chords: list[list[Written]] = []
    for bar in range(notes[-1].bar + 1):
        for note in next((bars[bar, each] for each in channels if bars[bar, each]), []):
            if chords and note.start - chords[-1][0].start < 0.03:
                chords[-1].append(note)
            else:
                chords.append([note])
    return [outer(chord, key=lambda note: note.key) for chord in chords]


def measure_pace(notes: list[Written], channels: list[Channel]) -> float:
    """How many of the chip's seconds make one of the file's. A player's tempo has steps of 0.4%."""
    played = np.sort([note.start for each in channels for note in chip_notes.notes_of(each, 0.04)])
    starts = np.unique([note.start for note in notes])

    def distance(pace: float) -> float:
        after = np.clip(np.searchsorted(starts * pace, played), 1, len(starts) - 1)
        gaps = np.abs(starts[[after - 1, after]] * pace - played).min(axis=0)
        return float(np.minimum(gaps, 0.06).mean())

    return float(min(np.linspace(0.997, 1.003, 121), key=distance))


def at_pace(values: np.ndarray, pace: float) -> np.ndarray:
    """A chip's values, one a step, in the file's time."""
    return np.asarray(values[(np.arange(int(len(values) / pace)) * pace).astype(int)])


def survival(line: list[Written], channels: list[Channel], shift: float) -> float:
    wanted = [Note(each.start, each.end, each.key + shift) for each in line]
    return float(np.mean([chip_notes.is_struck(channels, note) for note in wanted]))


class Match(NamedTuple):
    start: float
    end: float
    written: int
    error: float  # in cents


def match_notes(played: list[Note], notes: list[Written], shift: float, side: int) -> list[Match]:
    """Pairs each played note with the nearest in pitch of those written there, if one is within a
    semitone and a half. Of octaves, `side` 1 takes the highest and -1 the lowest."""
    starts, ends, keys = np.array([note[:3] for note in notes]).T
    matches = []
    for note in played:
        near = keys[(starts < note.start + 0.06) & (np.maximum(ends, starts + 0.15) > note.start)]
        errors = class_distance(note.key - shift, near)
        if len(near) and np.abs(errors).min() < 1.5:
            best = np.argmin(np.abs(errors) - side * near * 1e-6)
            matches.append(Match(note.start, note.end, int(near[best]), 100 * errors[best]))
    return matches


def intervals_of(upper: list[Match], lower: list[Match]) -> list[tuple[Match, Match, float]]:
    """Notes that follow each other or sound together, with the seconds for which they are heard."""
    pairs = [(a, b, min(a.end - a.start, b.end - b.start)) for part in (upper, lower)
             for a, b in zip(part, part[1:]) if b.start - a.end < 1 and a.written != b.written]
    starts, ends = np.array([(-1, -1), *(each[:2] for each in lower)]).T
    for note in upper:
        overlaps = np.minimum(ends, note.end) - np.maximum(starts, note.start)
        pairs += [(note, lower[i - 1], overlaps[i]) for i in np.flatnonzero(overlaps > 0)]
    return pairs


def nearest_errors(waveforms: list[int]) -> np.ndarray:
    """For each MIDI key, how many cents out the nearest divider is."""
    hertz = chip_notes.TIA_CLOCK / np.outer(chip_notes.TIA_PERIODS[waveforms], np.arange(1, 33))
    errors = chip_notes.key_of(hertz.ravel()) - np.arange(128)[:, None]
    return np.asarray(100 * errors[np.arange(128), np.abs(errors).argmin(axis=1)])


def mean_error(pairs: list[tuple[Match, Match, float]], error: Callable[[Match], float]) -> float:
    return float(np.average([abs(error(a) - error(b)) for a, b, _ in pairs],
                            weights=[seconds for *_, seconds in pairs]))


def chroma(frames: np.ndarray, shift: float = 0, pace: float = 1) -> np.ndarray:
    """The strength of each pitch class from 55 Hz to 2 kHz, in windows of 0.37 s."""
    mono = frames.mean(axis=1)
    starts = np.arange(0, len(mono) - WINDOW, WINDOW * pace).astype(int)
    windows = np.array([mono[start:start + WINDOW] for start in starts]) * np.hanning(WINDOW)
    hertz = np.fft.rfftfreq(WINDOW, 1 / audio.RATE)
    heard = (hertz > 55) & (hertz < 2000)
    classes = np.round(chip_notes.key_of(hertz[heard]) - shift).astype(int) % 12
    return np.asarray(np.sqrt(np.abs(np.fft.rfft(windows))[:, heard] ** 2 @ np.eye(12)[classes]))


def chroma_likeness(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The mean correlation of the windows in which the reference sounds. Silence counts as 0."""
    count = min(len(ours), len(theirs))
    sounds = theirs[:count].sum(axis=1) > 0.03 * theirs.sum(axis=1).mean()
    a, b = (each[:count] - each[:count].mean(axis=1, keepdims=True) for each in (ours, theirs))
    sizes = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return float(((a * b).sum(axis=1) / (sizes + 1e-9))[sounds].mean())


def draw_roll(path: Path, notes: list[Written], channels: list[Channel], shift: float) -> None:
    """The first minute: the file in grey, and each channel in a colour, with noise at the foot."""
    width, seconds, keys, thickness = 3000, 60, 110, 6
    colours = [(220, 0, 0), (0, 70, 230), (0, 150, 0), (170, 0, 200)]
    picture = np.full((keys * thickness, width, 3), 255, np.uint8)

    def draw(start: float, end: float, key: float, colour: tuple[int, ...], edge: int) -> None:
        top = round((keys - 1 - np.clip(key, 1, keys - 1)) * thickness)
        left, right = (round(time * width / seconds) for time in (start, end))
        picture[top + edge:top + thickness - edge, left:max(left + 1, right - 1)] = colour

    for each in notes:
        draw(each.start, each.end, each.key, (200, 200, 200), 0)
    for channel, colour in zip(channels, colours):
        for note in chip_notes.notes_of(channel):
            draw(note.start, note.end, note.key - shift if note.key > 0 else 0, colour, 1)
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s",
                    f"{width}x{len(picture)}", "-i", "-", path],
                   input=picture.tobytes(), check=True)
