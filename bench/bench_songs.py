"""Songs against FluidSynth, and their cost in Mednafen.

Spectrograms of whole songs, ours below the reference's, are left in build/spectrograms.
"""
import subprocess
import tempfile
from pathlib import Path

import figures
import numpy as np
from busy_game import BUSIEST, GENERAL_MIDI, note_times
from support import audio, mednafen, ps1, songs
from support.songs import files
from support.tool import BUILD, Workspace

TARGETS = ("ps1", "dreamcast")
COMPARED = ("keep_on_rolling", "city_blues_redfarn", "flying_scotsman", "harp_harmony", "tttheme2")


def compare(keyon: Workspace, name: str, reference: Path, frames: np.ndarray) -> None:
    """`frames` are those of the workspace's last render."""
    correlation, decibels = songs.likeness(frames, audio.read_wav(reference))
    figures.show(f"  {name}", correlation, "correlation", f"{decibels:.1f} dB apart")
    draw_spectrograms(keyon, name.replace(", ", "-"), reference, len(frames))


def draw_spectrograms(keyon: Workspace, name: str, reference: Path, length: int) -> None:
    picture = BUILD / "spectrograms" / f"{name}.png"
    picture.parent.mkdir(exist_ok=True)
    draw = (f"apad=whole_len={length},atrim=end_sample={length},"
            "showspectrumpic=s=2048x384:fscale=log:drange=80:legend=0")
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", reference, "-i", keyon / "render.wav",
                    "-filter_complex", f"[0]{draw}[a];[1]{draw}[b];[a][b]vstack", picture],
                   check=True)


def measure_soundtrack(keyon: Workspace) -> None:
    tunes = sorted(songs.OPENMSX.glob("*.mid"))
    songs.project(keyon, {path.stem: f"file: {path}" for path in tunes}, GENERAL_MIDI)
    for target, report in keyon.build().items():
        figures.at_most(f"{len(tunes)} songs on {target}, sound RAM", report["memory"]["used"],
                        report["memory"]["total"], "bytes")
        figures.show("  their tables", report["table-bytes"], "bytes")
        whole = clipped = 0
        for path in tunes:
            frames = keyon.render("--target", target, "--sound", path.stem)
            last_note, expected = note_times(path)[-1], report["sounds"][path.stem]["seconds"]
            heard_until = np.flatnonzero(frames[:, 0])[-1] / audio.RATE
            whole += heard_until > last_note and abs(len(frames) / audio.RATE - expected) < 0.3
            clipped += np.abs(frames).max() >= 32760
            if path.stem in COMPARED:
                songs.fluidsynth(path, songs.GENERAL_MIDI, keyon.directory)
                compare(keyon, f"{path.stem}, {target}", keyon / "fluidsynth.wav", frames)
        figures.at_least("  played to the end", int(whole), len(tunes), "songs")
        figures.at_most("  clipped", int(clipped), 0, "songs")


def measure_ten_minutes(keyon: Workspace) -> None:
    """A note every five beats, over six octaves, at a tempo that fits no tick."""
    track, count, tempo = files.Track(), 276, 137.3
    track.tempo(0, tempo)
    for i in range(count):
        track.note(5 * i, 33 + 7 * i % 73, 1)
    for target, region, tick in (("ps1", "ntsc", 1 / 60), ("ps1", "pal", 1 / 50),
                                 ("dreamcast", "ntsc", 0.004), ("dreamcast", "pal", 0.004)):
        songs.project(keyon, dict(tune=[track]), f"{target}: {{region: {region}}}")
        ours = keyon.render("--target", target, "--sound", "tune")
        theirs = songs.fluidsynth(keyon / "tune.mid", keyon / "sine.sf2", keyon.directory)
        starts = songs.onsets(theirs)
        cents = max(songs.tuning_error(ours, theirs, at + 0.04, at + 0.4) for at in starts)
        figures.at_most(f"Ten minutes on {target}, {region}, against FluidSynth", cents, 5, "cents")
        error = songs.timing_error(ours, theirs, count)
        figures.at_most("  timing", 1000 * error, 1000 * tick, "ms")
        show_drift(starts, songs.onsets(ours) - starts, tick)


def show_drift(times: np.ndarray, errors: np.ndarray, tick: float) -> None:
    drift = abs(np.polyfit(times, errors, 1)[0]) * np.ptp(times)
    figures.at_most("  drift from start to end", 1000 * drift, 1000 * tick / 4, "ms")


def ps1_tick_ms(keyon: Workspace, scene: Path) -> np.ndarray:
    program = ps1.variant(keyon / "timed.exe", "timed_tick.c", wrap=["keyon_tick"],
                          options=["-DWHOLE_TICKS"])
    mednafen.LIMIT_SECONDS = max(mednafen.LIMIT_SECONDS, 900)
    cycles = ps1.boot(keyon, scene, program=program).all_reports["cold"]
    return 1000 * np.array(cycles) / mednafen.CPU_HERTZ


def measure_ps1(keyon: Workspace) -> None:
    songs.project(keyon, dict(tune=f"file: {BUSIEST}"), GENERAL_MIDI + "ps1: {reverb: hall}")
    scene = songs.write_scene(keyon, round(note_times(BUSIEST)[-1] + 1), ["at: 0s, play: tune"])
    ms = ps1_tick_ms(keyon, scene)
    figures.at_most(f"{BUSIEST.name} in Mednafen, cold cache, mean tick", ms.mean(), 0.3, "ms")
    figures.at_most("  worst tick", ms.max(), 1, "ms")


def main() -> None:
    for measure in (measure_soundtrack, measure_ten_minutes, measure_ps1):
        with tempfile.TemporaryDirectory() as directory:
            measure(Workspace(directory))
