"""The songs of OpenMSX, arranged with no settings for the 2600 and the BBC Micro.

Everything is measured from the preview's register writes and audio. Only the transposition is taken
from the build's report. Piano rolls and spectrograms are left in build/arranging.
"""
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import figures
import listening
import numpy as np
from support import audio, chip_notes, songs
from support.tool import BUILD, Workspace

OUTPUT = BUILD / "arranging"
DRAWN = ("keep_on_rolling", "city_blues_redfarn", "flying_scotsman", "harp_harmony", "tttheme2")
# Keyon's pure tones, and those with the buzz that its search may also choose.
PURE = listening.nearest_errors([4, 12, 6, 14])
ALL_TONES = listening.nearest_errors([4, 12, 6, 14, 1])
COLUMNS = "bytes simplify seconds melody bass harmony".split()


class Song(NamedTuple):
    path: Path
    notes: list[listening.Written]
    lines: dict[str, list[listening.Written]]
    chroma: np.ndarray


def reference_of(path: Path, keyon: Workspace) -> np.ndarray:
    """FluidSynth's pitch classes. They are kept, with its sound for the songs that are drawn."""
    kept = OUTPUT / f"{path.stem}.npy"
    if not kept.exists():
        frames = songs.fluidsynth(path, songs.GENERAL_MIDI, keyon.directory)
        if path.stem in DRAWN:
            audio.write_wav(OUTPUT / f"{path.stem}.wav", frames[:60 * audio.RATE] / 32768)
        np.save(kept, listening.chroma(frames))
    return np.asarray(np.load(kept))


def read_songs(keyon: Workspace) -> list[Song]:
    found = []
    for row in Path(__file__).with_name("openmsx_lines.txt").read_text().splitlines():
        if not row.startswith("#"):
            name, melody, bass = row.split()
            path = songs.OPENMSX / f"{name}.mid"
            notes = listening.read_midi(path)
            lines = {role: listening.line_of(notes, list(map(int, channels.split(","))), outer)
                     for role, channels, outer in (("melody", melody, max), ("bass", bass, min))
                     if channels != "-"}
            found.append(Song(path, notes, lines, reference_of(path, keyon)))
    return found


def build(keyon: Workspace, song: Song, target: str, **keys: object) -> Any:
    """The report. Where the whole song is refused, it takes as much as the error offers."""
    sound = dict(file=str(song.path), loop=False) | keys
    keyon.write("keyon.yaml", json.dumps(dict(keyon=1, targets=[target], sounds=dict(song=sound))))
    done = keyon.run("build", "--json", status=None)
    offer = re.search(r"length: (\d+s)", done.stderr)
    if offer and "arrange" not in keys:
        return build(keyon, song, target, arrange=dict(length=offer[1]), **keys)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["targets"][target]


def draw(keyon: Workspace, name: str, target: str) -> None:
    spectrum = "apad,atrim=end=60,showspectrumpic=s=2048x384:fscale=log:drange=70:legend=0"
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", OUTPUT / f"{name}.wav", "-i",
                    keyon / "render.wav", "-filter_complex",
                    f"[0]{spectrum}[a];[1]{spectrum}[b];[a][b]vstack",
                    OUTPUT / f"{name}-{target}-spectrogram.png"], check=True)


def measure_tuning(song: Song, channels: list[chip_notes.Channel],
                   shift: float) -> dict[str, float]:
    """Of the notes that hold one pitch for three frames, which arpeggios and drums do not."""
    played = [[note for note in chip_notes.notes_of(channel, 0.045) if note.key > 0]
              for channel in channels]
    upper, lower = (listening.match_notes(notes, song.notes, shift, side)
                    for notes, side in zip(played, (1, -1)))
    pairs = listening.intervals_of(upper, lower)
    return dict(error=listening.mean_error(pairs, lambda note: note.error),
                nearest=listening.mean_error(pairs, lambda note: PURE[note.written]),
                any=listening.mean_error(pairs, lambda note: ALL_TONES[note.written]),
                matched=100 * (len(upper) + len(lower)) / sum(map(len, played)))


def measure(keyon: Workspace, song: Song, target: str) -> dict[str, float]:
    report = build(keyon, song, target)
    arrangement, tuning = (report["sounds"]["song"].get(key) for key in ("arrangement", "tuning"))
    shift = tuning["transpose"] + 12 * np.log2(tuning["reference"] / 440) if tuning else 0
    seconds = arrangement["seconds"]
    trace = keyon.trace("--sound", "song", "--length", f"{seconds:.2f}s")
    channels = chip_notes.channels_of(trace, target)
    pace = listening.measure_pace(song.notes, channels)
    channels = [chip_notes.Channel(*(listening.at_pace(values, pace) for values in each))
                for each in channels]
    ours = listening.chroma(audio.read_wav(keyon / "render.wav"), shift, pace)
    result = dict(bytes=report["memory"]["used"], simplify=arrangement["simplify"], seconds=seconds,
                  whole=seconds == arrangement["song-seconds"], pace=100 * abs(pace - 1),
                  harmony=listening.chroma_likeness(ours, song.chroma),
                  astray=listening.chroma_likeness(np.roll(ours, len(ours) // 3, 0), song.chroma))
    for role, line in song.lines.items():
        taken = [note for note in line if note.start < seconds]
        result[role] = 100 * listening.survival(taken, channels, shift)
        result[f"{role} by chance"] = 100 * listening.survival(taken, channels, shift + 2)
    listening.draw_roll(OUTPUT / f"{song.path.stem}-{target}-roll.png", song.notes, channels, shift)
    if song.path.stem in DRAWN:
        draw(keyon, song.path.stem, target)
    return result | (measure_tuning(song, channels, shift) if target == "vcs" else {})


def summarise(target: str, results: list[dict[str, float]]) -> None:
    def mean(name: str) -> float:
        return float(np.mean([each[name] for each in results if name in each]))

    whole = sum(int(each["whole"]) for each in results)
    if target == "vcs":
        fitting = sum(int(each["whole"] or each["seconds"] >= 60) for each in results)
        figures.at_least("Fit a 4K bank whole or for their first minute", fitting, 25, "songs")
        figures.show("  whole", whole, "songs")
    else:
        figures.at_least("Fit the BBC Micro whole", whole, len(results), "songs")
    figures.show("  whole and not simplified",
                 sum(int(each["whole"] and not each["simplify"]) for each in results), "songs")
    figures.show("  worst error of tempo", max(each["pace"] for each in results), "%")
    for role in "melody", "bass":
        figures.show(f"  notes of the {role} that are struck", mean(role), "%",
                     f"a tone away, by chance: {mean(f'{role} by chance'):.0f}")
    figures.show("  pitch classes against FluidSynth's", mean("harmony"), "correlation",
                 f"against another place in the song: {mean('astray'):.2f}")
    if target == "vcs":
        figures.show("  mean error of interval", mean("error"), "cents",
                     f"{mean('matched'):.1f}% of notes are matched with the file's")
        for name, column in ("pure tone", "nearest"), ("pure tone or buzz", "any"):
            figures.show(f"  with the nearest {name} in the written key", mean(column), "cents")
            figures.at_most("    as a share of that", 100 * mean("error") / mean(column), 50, "%")


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        keyon = Workspace(directory)
        all_songs = read_songs(keyon)
        for target, columns in ("vcs", [*COLUMNS, "error", "nearest"]), ("bbc", COLUMNS):
            print(f"{target:<24}" + "".join(f"{name:>9}" for name in columns))
            results = []
            for song in all_songs:
                results.append(measure(keyon, song, target))
                print(f"{song.path.stem:<24}" + "".join(
                    f"{results[-1].get(name, np.nan):9.{2 * (name == 'harmony')}f}"
                    for name in columns), flush=True)
            summarise(target, results)
