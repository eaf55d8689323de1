"""The Atari 2600 driver's cycles and bytes, and the preview's speed."""
import tempfile
from typing import Any

import figures
from support import vcs
from support.tool import SHARED_AUDIO, Workspace

SFX_ASM_BYTES_A_FRAME = 2
DUET = "voice=1 loop C5/8 E5 G5/4 voice=2 E3/2"
# The region, the frames in the loop, and the bytes and worst cycles of TIATracker's own player.
TIATRACKER_SONGS = dict(miniblast=("ntsc", 2304, 938, 548), beside=("ntsc", 6912, 1586, 553),
                        speedtest=("pal", 2286, 1920, 489))


def build(keyon: Workspace, sounds: dict[str, Any], **settings: object) -> Any:
    keyon.write("keyon.yaml", vcs.project(sounds, **settings))
    return keyon.build()["vcs"]


def show_article(keyon: Workspace) -> None:
    report = build(keyon, vcs.article_sounds(12), short_messages=False)
    ids = [sound["id"] for sound in report["sounds"].values()]
    figures.at_most("Four pages and a routine: proved bound", report["cycles"]["worst"],
                    vcs.VSYNC_CYCLES, "cycles")
    figures.show("  worst seen in MAME", max(vcs.measure_ticks(keyon, ids, 0xF1B0)), "cycles")
    figures.show("  idle, in MAME", max(vcs.measure_ticks(keyon, [0], 0xF100)), "cycles")
    figures.at_most("  code", report["rom"]["code"], 160, "bytes")
    figures.at_most("  RAM", report["ram"]["bytes"], 6, "bytes")


def show_effects(keyon: Workspace) -> None:
    effects = vcs.typical_effects()
    report = build(keyon, {name: vcs.rows(frames) for name, frames in effects.items()})
    usual = SFX_ASM_BYTES_A_FRAME * sum(map(len, effects.values()))
    figures.show("Twenty effects at sfx.asm's two bytes a frame", usual, "bytes")
    figures.show("  with short messages", report["rom"]["data"], "bytes")
    figures.at_most("  as a share", 100 * report["rom"]["data"] / usual, 60, "%")
    figures.show("  start table", report["rom"]["tables"], "bytes")
    figures.show("  code", report["rom"]["code"], "bytes")
    figures.show("  proved bound", report["cycles"]["worst"], "cycles")


def show_features(keyon: Workspace) -> None:
    beep = vcs.rows([(4, 9, 15), (4, 10, 14)])
    cases: list[tuple[str, dict[str, Any], bool]] = [
        ("One page", dict(a=beep), False),
        ("One page, short messages", dict(a=beep), True),
        ("One page, a loop", dict(a=beep | dict(loop=True)), False),
        ("One page, priorities", dict(a=beep | dict(priority=1)), False),
        ("One page, a looping duet that lends", dict(a=beep, b=dict(notes=DUET)), False)]
    for name, sounds, short in cases:
        report = build(keyon, sounds, short_messages=short)
        figures.show(name, report["cycles"]["worst"], "cycles",
                     f"{report['rom']['code']} bytes of code, {report['ram']['bytes']} of RAM")


def show_controls(keyon: Workspace) -> None:
    def costs(sounds: dict[str, Any], controls: list[str]) -> list[int]:
        report = build(keyon, sounds, controls=controls, music_player=True)
        return [report["rom"]["code"], report["ram"]["bytes"], report["cycles"]["worst"]]

    effect, tune = dict(a=vcs.rows([(4, 9, 15), (4, 10, 14)])), dict(b=dict(notes=DUET))
    for name, sounds in (("Effects", effect), ("A duet", tune), ("Both", effect | tune)):
        plain = costs(sounds, [])
        words = ["pitch", "volume", "pause", "mute"] + ["fade"] * ("b" in sounds)
        for controls in [[word] for word in words] + [words]:
            code, ram, cycles = (new - old for new, old in zip(costs(sounds, controls), plain))
            figures.show(f"{name}, with {', '.join(controls)}", cycles, "more cycles",
                         f"{code} bytes of code, {ram} of RAM")


def show_tiatracker(keyon: Workspace) -> None:
    if not SHARED_AUDIO.exists():
        figures.skipped("TIATracker's songs", "../shared/audio is absent")
        return
    for name, (region, loop_frames, their_bytes, their_cycles) in TIATRACKER_SONGS.items():
        path = SHARED_AUDIO / "tiatracker" / name
        song = dict(song=dict(file=f"{path}.ttt"))
        report = build(keyon, song, region=region)
        figures.at_most(f"{name}.ttt, 15% under TIATracker's {their_bytes}",
                        report["memory"]["used"], int(0.85 * their_bytes), "bytes")
        figures.at_most("  proved bound", report["cycles"]["worst"], their_cycles - 1, "cycles")
        figures.at_most("  RAM", report["ram"]["bytes"], 12, "bytes")
        traced = [part + part[-loop_frames:][:600] for part in vcs.read_trace(f"{path}.tsv")]
        played = vcs.play_in_mame(keyon, [(0, dict(play="song"))], len(traced[0]), region)
        wrong = sum(ours != theirs for ours, theirs in zip(zip(*played), zip(*traced)))
        figures.at_most(f"  of {len(traced[0])} in MAME, unlike the trace", wrong, 0, "frames")
        report = build(keyon, song | dict(beep=vcs.rows([(4, 9, 15)])), region=region)
        figures.show("  with an effect", report["memory"]["used"], "bytes",
                     f"{report['cycles']['worst']} cycles, {report['ram']['bytes']} of RAM")


def show_minute(keyon: Workspace) -> None:
    case = SHARED_AUDIO.parent / "cases/minute-tune/keyon.yaml"
    if not case.exists():
        figures.skipped("A minute in two voices", "../shared/cases is absent")
        return
    keyon.write("keyon.yaml", case.read_text())
    report = keyon.build()["vcs"]
    figures.at_most("A minute in two voices", report["memory"]["used"], 504, "bytes")
    figures.show("  proved bound", report["cycles"]["worst"], "cycles",
                 f"{report['ram']['bytes']} bytes of RAM")


def show_preview(keyon: Workspace) -> None:
    seconds = 120
    build(keyon, dict(duet=dict(notes=DUET)))
    taken = figures.child_cpu_seconds(
        lambda: keyon.run("render", "--sound", "duet", "--length", f"{seconds}s", "-o", "out.wav"))
    figures.show("Preview of two voices", round(seconds / taken), "x real time")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for show in (show_article, show_effects, show_features, show_controls, show_tiatracker,
                     show_minute, show_preview):
            show(Workspace(directory))
