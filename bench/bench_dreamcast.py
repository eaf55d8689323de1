"""The Dreamcast driver's costs in MAME, and the speed of its preview."""
import tempfile

import figures
import numpy as np
from support import audio, dreamcast
from support.dreamcast_scenes import SIXTEEN, SPLIT, key_ons, music, write_project, write_scene
from support.tool import BUILD, Workspace

TICK_CYCLES = 11200
PREVIEW_SECONDS = 30
EVERY_OPTION = ("volume: -1dB, pan: 10%, pitch: 5ct, speed: 1.1, priority: 9, port: 1, over: 1ms, "
                "steal: false, loop-count: 2")


def first_key_on(recording: dreamcast.Recording) -> float:
    return float(key_ons(recording.trace())[0][0] / audio.RATE)


def tick_costs(recording: dreamcast.Recording, start: float, end: float) -> np.ndarray:
    seconds, cycles = recording.tick_costs()
    seconds -= first_key_on(recording)
    return np.asarray(cycles[(start <= seconds) & (seconds < end)])


def measure_driver(keyon: Workspace) -> None:
    loops = {f"s{i}": {"signal": music(0.5 + i / 30, i) / 8, "loop": True} for i in range(16)}
    write_project(keyon, loops, SPLIT)
    # Each is told in a frame of its own, as the measure is of fading and not of commands.
    fades = [(0.5 + i / 50, f"fade: s{i}, volume: -30dB, pan: left, pitch: -700ct, speed: 1.5, "
                            "over: 2s") for i in range(16)]
    scene = write_scene(keyon, 3.6, *SIXTEEN, *fades, (3, "stop: all"),
                        (3.2, f"play: s0, {EVERY_OPTION}"), (3.4, "play: s1"))
    recording = dreamcast.boot(keyon, *scene, seconds=4, watches_ram=True)
    zero = first_key_on(recording)

    def worst(start: float, end: float) -> int:
        return int(tick_costs(recording, start, end).max())

    figures.at_most("ARM tick, 16 channels fading four properties", worst(0.9, 2.45),
                    TICK_CYCLES / 2, "cycles")
    figures.show("  while the fades begin and end", worst(0.45, 2.9), "cycles")
    figures.at_most("  ticks missed", recording.missed_ticks(zero + 0.1), 0, "ticks")
    figures.show("ARM tick, 16 channels playing", worst(0.1, 0.45), "cycles")
    figures.show("ARM tick, nothing playing", worst(3.1, 3.15), "cycles")
    figures.show("ARM tick that starts one sound", worst(3.35, 3.5), "cycles")
    figures.show("  with every option, and a ring to fill", worst(3.15, 3.3), "cycles")
    figures.show("ARM program", (BUILD / "dreamcast/arm.bin").stat().st_size, "bytes")
    figures.at_most("SH-4, a play with every option",
                    play_words(recording, zero + 3.15, zero + 3.3), 16, "bus words")


def measure_copying(keyon: Workspace) -> None:
    """Long sounds, and four streams, all of which the ARM copies into small rings."""
    pair = np.column_stack([music(3) / 8] * 2)
    write_project(keyon, {"long": {"signal": music(2) / 8},
                          "wide": {"signal": music(2) / 8, "format": "pcm16"},
                          "theme": {"signal": pair, "mode": "stream"}},
                  SPLIT | {"streams": {"count": 4}})
    scene = write_scene(keyon, 4, *((i / 50, "play: long") for i in range(16)), (1, "stop: all"),
                        *((1.1, "play: theme") for _ in range(4)), (3, "stop: all"),
                        *((3.1 + i / 50, "play: wide") for i in range(12)))
    recording = dreamcast.boot(keyon, *scene, seconds=5)
    for name, start, end in (("16 long ADPCM sounds", 0.4, 0.9),
                             ("12 long PCM16 sounds", 3.4, 3.9),
                             ("four stereo ADPCM streams", 2.5, 2.95)):
        cycles = tick_costs(recording, start, end)
        figures.show(f"ARM tick, {name}", int(cycles.mean()), "cycles",
                     f"at worst {cycles.max():,}")


def play_words(recording: dreamcast.Recording, start: float, end: float) -> int:
    """The sound test's own reading of its counters comes later in the frame, so it is left out."""
    events = recording.events[np.isin(recording.events["kind"], ["ram", "read"])]
    events = events[(start * audio.RATE < events["sample"]) & (events["sample"] < end * audio.RATE)]
    writes = events[events["kind"] == "ram"]
    return int(np.sum((events["cycle"] > writes["cycle"][0] - 2000)
                      & (events["cycle"] <= writes["cycle"][-1])))


def measure_preview(keyon: Workspace) -> None:
    cases: list[tuple[str, dict[str, str], dict[str, object]]]
    cases = [("64 ADPCM channels", {}, {}),
             ("  with reverb", {"reverb": "hall"}, {"reverb": True}),
             ("  and each filtered, with vibrato", {"reverb": "hall"},
              {"reverb": True, "filter": "2kHz", "lfo": {"rate": "6Hz", "vibrato": "30ct"}})]
    for index, (name, settings, keys) in enumerate(cases):
        write_project(keyon, {"a": {"signal": music(1) / 32, "loop": True} | keys}, settings)
        scene = write_scene(keyon, PREVIEW_SECONDS, *(
            (i // 16 / 20, f"play: a, pitch: {10 * i - 320}ct, pan: {3 * i - 96}%")
            for i in range(64)))
        speed = PREVIEW_SECONDS / figures.child_cpu_seconds(
            lambda: keyon.run("render", *scene, "-o", "out.wav"))
        if index == 0:
            figures.at_least(f"Preview, {name}", speed, 30, "x real time")
        else:
            figures.show(name, speed, "x real time")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        measure_driver(Workspace(directory))
        measure_copying(Workspace(directory))
        measure_preview(Workspace(directory))
