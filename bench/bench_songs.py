"""Songs against FluidSynth and libxmp, and their cost in Mednafen and MAME.

Spectrograms of whole songs, ours below the reference's, are left in build/spectrograms.
"""
import csv
import re
import subprocess
import tempfile
from pathlib import Path

import figures
import numpy as np
from support import audio, dreamcast, mednafen, ps1, songs
from support.songs import files
from support.tool import BUILD, Workspace

TARGETS = ("ps1", "dreamcast")
BUSIEST = songs.OPENMSX / "keep_on_rolling.mid"
COMPARED = ("keep_on_rolling", "city_blues_redfarn", "flying_scotsman", "harp_harmony", "tttheme2")
GENERAL_MIDI = f"soundfont: {songs.GENERAL_MIDI}\nfit: auto\n"
SONG_CHANNELS, EFFECTS = 48, 12


def note_times(midi: Path) -> np.ndarray:
    """When each note starts, in seconds, by midicsv."""
    listing = subprocess.check_output(["midicsv", midi], encoding="latin-1").splitlines()
    rows = [row for row in csv.reader(listing, skipinitialspace=True) if len(row) > 3]
    tempos = sorted((int(row[1]), int(row[3])) for row in rows if row[2] == "Tempo")
    ticks, beat_us = np.array([(0, 500000), *tempos, (1 << 31, 0)]).T
    seconds = np.cumsum([0, *(np.diff(ticks) * beat_us[:-1] / 1e6 / int(rows[0][5]))])
    starts = [int(row[1]) for row in rows if row[2] == "Note_on_c" and int(row[5])]
    return np.interp(np.sort(starts), ticks, seconds)


def voice_times(midi: Path, directory: Path) -> np.ndarray:
    """Each note's time, once for every layer that FluidSynth starts for it."""
    log = subprocess.run(["fluidsynth", "-niv", "-R0", "-C0", "-r8000", "-F", directory / "low.wav",
                          songs.GENERAL_MIDI, midi], check=True, capture_output=True, text=True)
    notes = re.findall(r"noteon(?:\t\d+){3}\t(\d+)\t", log.stdout + log.stderr)
    return note_times(midi)[np.array(notes, int)]


def compare(keyon: Workspace, name: str, reference: Path, frames: np.ndarray) -> None:
    """`frames` are those of the workspace's last render."""
    correlation, decibels = songs.likeness(frames, audio.read_wav(reference))
    figures.show(f"  {name}", correlation, "correlation", f"{decibels:.1f} dB apart")
    picture = BUILD / "spectrograms" / f"{name.replace(', ', '-')}.png"
    picture.parent.mkdir(exist_ok=True)
    draw = (f"apad,atrim=end_sample={len(frames)},"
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


def measure_module(keyon: Workspace) -> None:
    if not songs.HIGH_SCORE.exists():
        figures.skipped("A module against libxmp", "../shared/audio is absent")
        return
    theirs = songs.libxmp(songs.HIGH_SCORE)
    audio.write_wav(keyon / "libxmp.wav", theirs / 32768)
    songs.project(keyon, dict(tune=f"file: {songs.HIGH_SCORE}"))
    for target in TARGETS:
        ours = keyon.render("--target", target, "--sound", "tune")
        cents, lags = songs.differences_by_window(ours, theirs)
        figures.at_most(f"{songs.HIGH_SCORE.name} on {target}, tuning", np.abs(cents).max(), 5,
                        "cents")
        figures.at_most("  timing", 1000 * np.abs(lags).max(), 1000 * songs.TICK_SECONDS[target],
                        "ms")
        compare(keyon, f"module, {target}", keyon / "libxmp.wav", ours)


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


def measure_ps1(keyon: Workspace) -> None:
    songs.project(keyon, dict(tune=f"file: {BUSIEST}"), GENERAL_MIDI + "ps1: {reverb: hall}")
    scene = songs.write_scene(keyon, round(note_times(BUSIEST)[-1] + 1), ["at: 0s, play: tune"])
    program = ps1.variant(keyon / "timed.exe", "timed_tick.c", wrap=["keyon_tick"],
                          options=["-DWHOLE_TICKS"])
    mednafen.LIMIT_SECONDS = max(mednafen.LIMIT_SECONDS, 900)
    cycles = ps1.boot(keyon, scene, program=program).all_reports["cold"]
    ms = 1000 * np.array(cycles) / mednafen.CPU_HERTZ
    figures.at_most(f"{BUSIEST.name} in Mednafen, cold cache, mean tick", ms.mean(), 0.3, "ms")
    figures.at_most("  worst tick", ms.max(), 1, "ms")


def write_busy_game(keyon: Workspace, seconds: int) -> Path:
    """Each effect starts again every second, just before it would have ended."""
    audio.write_wav(keyon / "effect.wav", audio.noise(1.2, level=0.03))
    audio.write_wav(keyon / "bed.wav", audio.noise(5, level=0.03, seed=2))
    audio.write_wav(keyon / "stream.wav", np.column_stack([audio.sine(300, 4, level=0.05)] * 2))
    songs.project(keyon, dict(tune=f"file: {BUSIEST}", effect=f"file: effect.wav, limit: {EFFECTS}",
                              bed="file: bed.wav, loop: true, rate: 22050, bus: ambience",
                              stream="file: stream.wav, mode: stream, loop: true"),
                  GENERAL_MIDI + "dreamcast: {reverb: hall}", targets="[dreamcast]")
    events = ["at: 0s, play: bed", "at: 0s, play: stream", "at: 1s, play: tune"]
    events += [f"at: {i / EFFECTS:.3f}s, play: effect" for i in range(EFFECTS * seconds)]
    return songs.write_scene(keyon, seconds, events)


def measure_dreamcast(keyon: Workspace) -> None:
    written, tick = voice_times(BUSIEST, keyon.directory), songs.TICK_SECONDS["dreamcast"]
    seconds = round(written[-1] + 3)
    scene = write_busy_game(keyon, seconds)
    recording = dreamcast.boot(keyon, "--scene", scene, seconds=seconds + 3)
    struck = songs.aica_strikes(recording.trace(), SONG_CHANNELS)
    figures.at_most(f"{BUSIEST.name} in MAME, of {len(written):,} notes, lost or added",
                    abs(len(written) - len(struck)), 0, "notes")
    # MAME loses the time that it takes to reload the ARM's timer, so time is told by that timer.
    due = recording.of_kind("arm", dreamcast.TICKS_DUE)
    stretch = np.polyfit(due["value"] * tick, due["cycle"] / dreamcast.CYCLES_PER_SECOND, 1)[0]
    errors = struck / stretch - written
    errors -= np.median(errors)
    figures.at_most("  latest note, against the median", 1000 * errors.max(), 1000 * tick, "ms")
    figures.show("  earliest", -1000 * errors.min(), "ms")
    show_drift(struck, errors, tick)
    figures.show("  MAME's timer runs slow by", 1e6 * (stretch - 1), "ppm")
    counters = recording.counters()
    figures.at_most("  stream underruns", counters["underruns"], 0, "")
    figures.at_most("  sounds refused", counters["refusals"], 0, "")
    times, cycles = recording.tick_costs()
    figures.show("  ARM tick, mean", cycles[times > struck[0]].mean(), "cycles")
    figures.show("  ARM tick, worst", int(cycles[times > struck[0]].max()), "cycles")


def main() -> None:
    for measure in (measure_soundtrack, measure_module, measure_ten_minutes, measure_ps1,
                    measure_dreamcast):
        with tempfile.TemporaryDirectory() as directory:
            measure(Workspace(directory))
