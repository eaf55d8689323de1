"""Projects for the Atari 2600, and what MAME and the preview make of them."""
import json
import random
import subprocess
from collections import namedtuple

import numpy as np

from support import mame
from support.tool import ROOT

VSYNC, AUDC0, AUDF0, AUDV0, PROBE = 0x00, 0x15, 0x17, 0x19, 0xC0
LINE = 76
VSYNC_CYCLES = 198
SILENCE = (0, 0, 0)

Region = namedtuple("Region", "machine lines mame_hertz hertz")
REGIONS = {"ntsc": Region("a2600", 262, 1193191, 1193182),
           "pal": Region("a2600p", 312, 1182298, 1182298),
           "pal60": Region("a2600p", 262, 1182298, 1182298)}

# A write to the TIA, `cycle` cycles into a frame. Frames count from 0.
Write = namedtuple("Write", "frame cycle address value")
Recording = namedtuple("Recording", "writes probes frame_lines vsync_cycles pictures")


def project(sounds, **settings):
    """The text of a project. JSON is YAML too."""
    settings = {key.replace("_", "-"): value for key, value in settings.items()}
    return json.dumps(dict(keyon=1, name="game", targets=["vcs"], vcs=settings, sounds=sounds),
                      indent=1)


def rows(frames, **keys):
    """A sound made of (AUDC, AUDF, AUDV) for each frame."""
    return dict(frames=[dict(audc=c, audf=f, audv=v) for c, f, v in frames], **keys)


def typical_effects():
    """The frames of twenty effects, by name."""
    effects = {}
    for line in (ROOT / "tests/vcs/effects.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, *written = line.split()
            effects[name] = [tuple(map(int, row.split("*")[0].split("/"))) for row in written
                             for _ in range(int((row + "*1").split("*")[1]))]
    return effects


def random_frames(count, seed):
    """Frames that call for every kind of message."""
    pick = random.Random(seed)
    frames = [(pick.randrange(16), pick.randrange(32), 15)]
    while len(frames) < count:
        c, f, v = frames[-1]
        frames += pick.choice([
            [(pick.randrange(16), pick.randrange(32), pick.randrange(16))],
            [(c, pick.randrange(32), max(0, v - pick.randrange(3)))],
            [(c, f, pick.randrange(16))],
            [(c, f, v)] * pick.randrange(1, 4)])
    return frames[:count]


def article_sounds(count):
    """Four pages of three-byte updates and sustains, and the game's routine."""
    sounds = {f"s{i}": rows(random_frames(380 // count, seed=i)) for i in range(count)}
    return sounds | {"own": {"routine": "game"}}


def long_tune(count):
    """A looping tune in which nothing repeats."""
    pick = random.Random(count)
    notes = (pick.choice("CDEGAB") + pick.choice(["4/16", "5/16", "5/8"]) for _ in range(count))
    return dict(notes="tempo=225 loop " + " ".join(notes))


def scene(events, frames, region="ntsc"):
    """The text of a scene from (frame, event) pairs."""
    def at(frame):
        return f"{frame * REGIONS[region].lines * LINE * 1000 // REGIONS[region].hertz}ms"
    return json.dumps(dict(length=at(frames), events=[dict(at=at(f), **e) for f, e in events]))


def preview_writes(keyon, *arguments, region="ntsc"):
    return [Write(*divmod(cycle, REGIONS[region].lines * LINE), address, value)
            for _, cycle, address, value in keyon.trace(*arguments)]


def heard(writes, channel, frames):
    """(AUDC, AUDF, AUDV) of a channel at the end of each frame."""
    state, states = {}, []
    pending = list(reversed(writes))
    for frame in range(frames):
        while pending and pending[-1].frame <= frame:
            write = pending.pop()
            state[write.address] = write.value
        states.append(tuple(state.get(register + channel, 0) & mask
                            for register, mask in ((AUDC0, 15), (AUDF0, 31), (AUDV0, 15))))
    return states


def audible(frames):
    """None in place of each silent frame, whose tone does not matter."""
    return [frame if frame[2] else None for frame in frames]


def read_trace(path):
    """Each channel's audible frames, from a table of the six registers."""
    table = np.loadtxt(path, int, skiprows=1).tolist()
    return [audible([tuple(row[at:at + 3]) for row in table]) for at in (0, 3)]


def play_audibly(keyon, events, frames, region="ntsc"):
    """Each channel's audible frames in the preview."""
    keyon.write("scene.yaml", scene(events, frames, region))
    writes = preview_writes(keyon, "--scene", "scene.yaml", region=region)
    return [audible(heard(writes, channel, frames)) for channel in (0, 1)]


def play_in_mame(keyon, events, frames, region="ntsc"):
    """The same from the sound test in MAME, whose frames must all be whole."""
    keyon.write("scene.yaml", scene(events, frames, region))
    keyon.run("soundtest", "--scene", "scene.yaml", "-o", "test.a26")
    seconds = frames * REGIONS[region].lines * LINE // REGIONS[region].hertz + 2
    recording = run_in_mame(keyon, "test.a26", seconds, region)
    assert set(recording.frame_lines) == {REGIONS[region].lines}
    return [audible(heard(recording.writes, channel, frames)) for channel in (0, 1)]


def run_in_mame(keyon, cartridge, seconds, region="ntsc", presses=(), options=(), seed=1,
                restart=None, pictures=()):
    """`presses` holds (frame, control) pairs; each is held for two frames.

    The console starts full of garbage from `seed`, unless that is None. In frame `restart` the
    cartridge starts again. In each frame of `pictures`, the 48 pixels of the text are kept.
    """
    moves = " ".join(f"{frame}:P1 {control}:1; {frame + 2}:P1 {control}:0;"
                     for frame, control in presses)
    mame.run(REGIONS[region].machine, keyon.directory, (ROOT / "tests/vcs/tap.lua").read_text(),
             "-cart", cartridge, *options, seconds=seconds, TAP_MOVES=moves,
             TAP_CPU_HZ=REGIONS[region].mame_hertz, TAP_SEED=seed or "", TAP_RESTART=restart or "",
             TAP_PICTURES=" ".join(map(str, pictures)))
    starts, pulses, writes, probes = [], [], [], []
    for line in (keyon / "tia.log").read_text().splitlines():
        cycle, address, value = map(int, line.split())
        if address == VSYNC and value:
            starts.append(cycle)
        elif not starts:
            continue  # the wipe at power-on
        elif address == VSYNC:
            pulses.append(cycle - starts[-1])
        else:
            write = Write(len(starts) - 1, cycle - starts[-1], address, value)
            (probes if address == PROBE else writes).append(write)
    lines = [(later - earlier) / LINE for earlier, later in zip(starts, starts[1:])]
    return Recording(writes, probes, lines, pulses,
                     [read_picture(keyon / f"{frame}.pixels") for frame in pictures])


def read_picture(path):
    """Whether each pixel is lit, from the first column that has one."""
    width, *pixels = np.fromfile(path, "<u4")
    is_lit = np.reshape(pixels, (-1, width)) & 0xFFFFFF != 0
    return is_lit[:, np.argmax(is_lit.any(axis=0)):][:, :48]


def tool(keyon, *command):
    done = subprocess.run(command, cwd=keyon.directory, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def dasm(keyon, source):
    (keyon / "main.asm").write_text(" processor 6502\n" + source)
    tool(keyon, "dasm", "main.asm", "-f3", "-omain.a26")
    return (keyon / "main.a26").read_bytes()


def measure_ticks(keyon, ids, origin, frames_each=12):
    """Cycles of each call in MAME, JSR included, as both channels play each ID in turn."""
    dasm(keyon, f"""
        org $F000
reset   cld
        ldx #0
        txa
wipe    dex
        txs
        pha
        bne wipe
        lda #2
        sta {VSYNC}
next    ldx $C1
        lda ids,x
        sta keyon_sound
        sta keyon_sound+1
        lda #{frames_each}
        sta $C2
tick    sta {PROBE}
        jsr keyon_tick
        sta {PROBE}
        dec $C2
        bne tick
        inc $C1
        lda $C1
        cmp #{len(ids)}
        bne next
done    jmp done
keyon_routine
        rts
ids     .byte {", ".join(map(str, ids))}
        org {origin}
        include "build/vcs/game.asm"
        org $FFFC
        .word reset, reset
""")
    probes = run_in_mame(keyon, "main.a26", seconds=1).probes
    assert len(probes) == 2 * len(ids) * frames_each
    store_cycles = 3
    return [after.cycle - before.cycle - store_cycles
            for before, after in zip(probes[::2], probes[1::2])]
