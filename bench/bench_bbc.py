"""The BBC Micro's driver beside MOS 1.20, both in jsbeeb, and its VGM packing."""
import json
import shutil
import tempfile
from statistics import mean

import figures
from support.beeb import OSBYTE, TICK, Beeb, Driver, sound_block
from support.tool import ROOT, SHARED_AUDIO, Workspace

VIBRATO = [2, 1, 1, -1, 0, 4, 4, 0, 126, -1, -1, -1, 126, 0]
TICKS = 100
EVNTV = 0x220
# In MOS 1.20. Its sound step runs with interrupts on, and steps that were interrupted are left out.
MOS_IRQ, MOS_STEP, MOS_STEP_DONE, MOS_EVENT_DONE = 0xDC1C, 0xDE13, 0xDE16, 0xE4A4

STARTS = {"queued": "queued", "flushed": "flushing", "free": "flushing, on any channel"}

# Every feature of SOUND and the processor is in use.
SOUNDS = {
    "four": {"basic": ":".join(f"SOUND &1{channel},2,100,255" for channel in range(4))},
    "queued": {"basic": "SOUND 1,2,100,1"},
    "flushed": {"basic": "SOUND &11,2,100,1"},
    "free": {"basic": "SOUND &11,2,100,1", "channel": "any"},
    "pair": {"basic": "SOUND &11,0,100,1:SOUND &10,2,7,1"},
    "chord": {"basic": "SOUND &101,2,53,1:SOUND &102,2,69,1", "priority": 1},
    "synth": {"synth": {"wave": "square", "pitch": "A4", "length": "100ms"}},
    "fall": {"basic": "SOUND &11,2,100,1", "sweep": {"to": 50}},
    "tune": {"notes": "C4 E4 G4"},
}

PARTS = {
    "one on another channel": "SOUND 2,-15,53,5",
    "one with an envelope": "ENVELOPE 1,1,0,0,0,0,0,0,126,-4,0,-4,126,0:SOUND 2,1,53,5",
    "one whose envelope slides": "ENVELOPE 1,1,1,0,0,9,0,0,126,-4,0,-4,126,0:SOUND 2,1,53,5",
}


def project_with(update: str) -> dict:
    settings = {"update": update, "envelopes": f"ENVELOPE {','.join(map(str, VIBRATO))}",
                "volume-keys": {"ping": "flushed"}}
    return {"keyon": 1, "name": "bench", "targets": ["bbc"], "bbc": settings, "sounds": SOUNDS}


def after_tick(beeb: Beeb) -> None:
    beeb.runTo(MOS_STEP_DONE)
    beeb.idle()


def measure_mos() -> tuple[float, int]:
    with Beeb(video=True) as beeb:
        beeb.osword(8, [byte & 255 for byte in VIBRATO])
        silent = beeb.load(TICKS * TICK)
        after_tick(beeb)
        for channel in range(4):
            beeb.osword(7, sound_block(0x10 + channel, 2, 100, 255))
        after_tick(beeb)
        steps = beeb.profile(TICKS * TICK, MOS_STEP, MOS_STEP_DONE, MOS_IRQ)
        figures.show("MOS, four envelopes: mean", round(mean(steps)), "cycles/cs")
        figures.show("MOS, four envelopes: worst", max(steps), "cycles/cs")

        for channel in range(4):
            beeb.osword(7, sound_block(0x10 + channel, 2, 100, 255))
        figures.show("MOS, four envelopes: CPU lost, interrupt entry included",
                     100 * (beeb.load(TICKS * TICK) - silent), "%")
        calls = []
        for _ in range(5):
            beeb.call(OSBYTE, 21, 5, 0)
            after_tick(beeb)
            calls.append(beeb.osword(7, sound_block(1, 2, 100, 0))["cycles"])
        figures.show("MOS, OSWORD 7", min(calls), "cycles")
        return silent, min(calls)


def start_cycles(driver: Driver, sound: str) -> int:
    """With each channel in turn the only free one, and with none free: the worst."""
    worst = 0
    for busy in range(4):
        calls = []
        for _ in range(3):  # the least leaves out any interrupt
            driver("stop_all")
            for _ in range(busy):
                driver("play", "free")
            calls.append(driver("play", sound)["cycles"])
        worst = max(worst, min(calls))
    return worst


def measure_envelopes(keyon: Workspace, silent: float) -> None:
    build(keyon, project_with("timer"))
    with Beeb(video=True) as beeb:
        driver = Driver(beeb, keyon / "build/bbc", "bench")
        driver("install")
        driver("play", "four")
        after_tick(beeb)
        steps = beeb.profile(TICKS * TICK, beeb.word(EVNTV), MOS_EVENT_DONE, MOS_IRQ)
        figures.at_most("Keyon, four envelopes: mean of the whole event handler",
                        round(mean(steps)), 850, "cycles/cs")
        figures.show("Keyon, four envelopes: worst", max(steps), "cycles/cs")
        driver("stop_all")
        driver("play", "four")
        figures.show("Keyon, four envelopes: CPU lost, interrupt entry included",
                     100 * (beeb.load(TICKS * TICK) - silent), "%")


def measure_starts(keyon: Workspace, update: str, osword: int) -> None:
    build(keyon, project_with(update))
    with Beeb() as beeb:
        driver = Driver(beeb, keyon / "build/bbc", "bench")
        driver("install")
        for sound, description in STARTS.items():
            figures.at_most(f"Keyon, {update}, start a sound: {description}",
                            start_cycles(driver, sound), osword / 3, "cycles")
        figures.at_most(f"Keyon, {update}, start a two-part sound (two OSWORD 7s)",
                        start_cycles(driver, "pair"), 2 * osword / 3, "cycles")


def build(keyon: Workspace, project: dict) -> dict:
    keyon.write("keyon.yaml", json.dumps(project))
    return keyon.build()["bbc"]


def measure_sizes(keyon: Workspace) -> None:
    for update in ("timer", "vsync", "polled", "manual"):
        sizes = build(keyon, project_with(update))["bytes"]
        figures.at_most(f"Code with every effect and the processor, {update}", sizes["code"], 2048,
                        "bytes")
    figures.at_most("Zero page", sizes["zero-page"], 16, "bytes")


def measure_parts(keyon: Workspace) -> None:
    def used(sounds: dict, **more: object) -> int:
        project = {"keyon": 1, "targets": ["bbc"], "sounds": sounds, **more}
        return int(build(keyon, project)["memory"]["used"])

    beep = {"beep": {"basic": "SOUND 1,-15,53,5"}}
    figures.at_most("One plain SOUND, in all", used(beep), 700, "bytes")
    for name, statements in PARTS.items():
        figures.show(f"  and {name}", used(beep | {"other": {"basic": statements}}), "bytes")
    whole = project_with("timer")
    plain = used(SOUNDS, bbc=whole["bbc"])
    for controls in ["volume"], ["bus-volume"], ["fade"], ["volume", "bus-volume", "fade"]:
        figures.show(f"controls: {', '.join(controls)}",
                     used(SOUNDS, bbc=whole["bbc"] | {"controls": controls}) - plain, "bytes")
    banked = build(keyon, whole | {"banks": {"level": "tune"}})["bytes"]["code"]
    figures.show("Code for banks", banked - build(keyon, whole)["bytes"]["code"], "bytes")


def measure_sequences(keyon: Workspace) -> None:
    def size(notes: str) -> int:
        sizes = build(keyon, {"keyon": 1, "targets": ["bbc"], "sounds": {
            "ping": {"basic": PARTS["one whose envelope slides"]},
            **({"tune": {"notes": notes}} if notes else {})}})["bytes"]
        return sizes["code"] + sizes["variables"]

    figures.show("Player of SOUND statements, with its variables", size("C4") - size(""), "bytes")
    figures.show("Player of sequences, the same", size("C4@lead") - size(""), "bytes")
    figures.show("  more for bass on the noise", size("C2@lead") - size("C4@lead"), "bytes")
    example = Workspace(keyon / "lanterns")
    shutil.copytree(ROOT / "examples/lanterns", example.directory, dirs_exist_ok=True)
    tune = example.build("--target", "bbc")["bbc"]["sounds"]["lanterns"]
    figures.show("examples/lanterns", tune["bytes"], "bytes")
    for name, cycles in tune["cycles"].items():
        figures.show(f"  {name}", cycles, "cycles")
    project = (example / "keyon.yaml").read_text()
    for block in "{update: timer}", "{update: polled}", "{update: polled, allow-interrupts: true}":
        example.write("keyon.yaml", f"{project}\nbbc: {block}\n")
        example.build("--target", "bbc")
        with Beeb() as beeb:
            driver = Driver(beeb, example / "build/bbc", "lanterns")
            driver("install")
            play, update, song = map(driver.symbols.get,
                                     ["keyon_play", "keyon_update", "SND_LANTERNS"])
            figures.show(f"  interrupts off as it starts, {block}",
                         beeb.longestMasked(play, song, 0, 0), "cycles")
            if "allow" in block:
                beeb.wait(2)
                figures.show("  and in 200 ticks", beeb.longestMasked(update, 0, 0, 0), "cycles")


def measure_vgm(keyon: Workspace) -> None:
    paths = sorted(SHARED_AUDIO.glob("wild/*.vgm"))
    if not paths:
        figures.skipped("VGM packing", "../shared/audio is absent")
    for path in paths:
        report = build(keyon, {"keyon": 1, "targets": ["bbc"],
                               "sounds": {"music": {"file": str(path)}}})
        music = report["sounds"]["music"]
        figures.at_most(f"{path.name}, packed", music["bytes"], 6.5 * 1024, "bytes")
        figures.at_most("  buffer", report["bytes"]["vgm-buffer"], 2048, "bytes")
        figures.at_most("  zero page", report["bytes"]["zero-page"], 16, "bytes")
        figures.at_most("  all besides the music and the buffer",
                        report["memory"]["used"] - music["bytes"] - 2048, 1100, "bytes")
        figures.show("  player's code", report["bytes"]["vgm-code"], "bytes")
        figures.show("  mean", music["cycles"]["mean"], "cycles/cs")
        figures.show("  worst", music["cycles"]["worst"], "cycles/cs")


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        keyon = Workspace(directory)
        silent, osword = measure_mos()
        measure_envelopes(keyon, silent)
        for update in ("timer", "polled"):
            measure_starts(keyon, update, osword)
        measure_sizes(keyon)
        measure_parts(keyon)
        measure_sequences(keyon)
        measure_vgm(keyon)
