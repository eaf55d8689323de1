"""The Atari 2600 driver's cycles and bytes, and the preview's speed."""
import tempfile
from typing import Any

import figures
from support import vcs
from support.tool import Workspace

SFX_ASM_BYTES_A_FRAME = 2
DUET = "voice=1 loop C5/8 E5 G5/4 voice=2 E3/2"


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


def show_preview(keyon: Workspace) -> None:
    seconds = 120
    build(keyon, dict(duet=dict(notes=DUET)))
    taken = figures.child_cpu_seconds(
        lambda: keyon.run("render", "--sound", "duet", "--length", f"{seconds}s", "-o", "out.wav"))
    figures.show("Preview of two voices", round(seconds / taken), "x real time")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for show in (show_article, show_effects, show_features, show_preview):
            show(Workspace(directory))
