"""Writes the example's two tunes and the SoundFont that they share, into the given directory."""
import math
import random
import sys
from pathlib import Path
from typing import Sequence

import music_files as files
from music_files import Preset, Track, Zone, timecents

RATE = 22000
A3, A3_PERIOD = 57, 100
WHISTLE, SQUEEZEBOX, BASS, HARP = 78, 21, 32, 46
KICK, SNARE, SHAKER = 36, 38, 70
MODULATION, VOLUME, PAN, REVERB = 1, 7, 10, 91
BAR = 3  # beats of a quarter note, in six-eight

# A word is a bar and a letter an eighth note (see KEYS); "-" holds the note.
VERSE = "d-def- a-afd- c-cde- g-gec- d-def- a-ahi- hageg- d-----"
CHORUS = "j-jiha i-ihag a-agfe f-ga-- j-jiha i-ihag agfecA d-----"
VERSE_CHORDS = "Dm Dm C C Dm F G Dm"
CHORUS_CHORDS = "Dm C F Dm Dm C Am Dm"
KEYS = dict(zip("Acdefgahij", (69, 72, 74, 76, 77, 79, 81, 83, 84, 86)))
CHORDS = dict(Dm=(50, 53, 57), C=(48, 52, 55), F=(53, 57, 60), G=(55, 59, 62), Am=(45, 48, 52))


def tone(partials: Sequence[float], mellowing_periods: int = 0) -> tuple[list[float], int]:
    """A3 that loses its upper partials for a while, and the start of its one-cycle loop."""
    loop_start = mellowing_periods * A3_PERIOD
    frames = []
    for i in range(loop_start + A3_PERIOD):
        brightness = 1 - 0.6 * math.sqrt(min(i / loop_start, 1)) if loop_start else 1
        frames.append(sum(level * brightness ** n * math.sin(2 * math.pi * (n + 1) * i / A3_PERIOD)
                          for n, level in enumerate(partials)))
    peak = max(abs(frame) for frame in frames)
    return [0.8 * frame / peak for frame in frames], loop_start


def instrument(name: str, program: int, shape: tuple[list[float], int],
               generators: dict[int, int]) -> Preset:
    return Preset(name, program, [Zone(shape[0], RATE, A3, shape[1], generators=generators)])


def drum(key: int, seconds: float, hertz: float, noise: float) -> Zone:
    chance, frames, phase = random.Random(key), [], 0.0
    for i in range(round(seconds * RATE)):
        left = 1 - i / (seconds * RATE)
        phase += 2 * math.pi * hertz * (1 + left ** 8) / RATE
        frames.append(0.9 * left ** 3 * ((1 - noise) * math.sin(phase)
                                         + noise * (2 * chance.random() - 1)))
    return Zone(frames, RATE, key, keys=(key, key), generators={files.RELEASE: timecents(2)})


def instruments() -> list[Preset]:
    blown = {files.ATTACK: timecents(0.03), files.RELEASE: timecents(0.3),
             files.VIBRATO_RATE: -650, files.VIBRATO_DELAY: timecents(0.2)}
    plucked = {files.DECAY: timecents(5), files.SUSTAIN: 1000, files.RELEASE: timecents(0.6)}
    reed = [1 / n if n % 2 else 0.6 / n for n in range(1, 14)]
    return [
        instrument("Whistle", WHISTLE, tone([1, 0.12, 0.2, 0.03]), blown),
        instrument("Squeezebox", SQUEEZEBOX, tone(reed), blown),
        instrument("Bass", BASS, tone([1, 0.8, 0.5, 0.4, 0.3, 0.2], 12), plucked),
        instrument("Harp", HARP, tone([1 / n for n in range(1, 10)], 40),
                   plucked | {files.RELEASE: timecents(3)}),
        Preset("Drums", 0, [drum(KICK, 0.22, 55, 0.03), drum(SNARE, 0.18, 170, 0.6),
                            drum(SHAKER, 0.06, 0, 1)], files.DRUM_BANK),
    ]


def player(name: str, channel: int, program: int, volume: int, pan: int) -> Track:
    track = Track(name, channel, program)
    for number, value in ((VOLUME, volume), (PAN, pan), (REVERB, 70)):
        track.control(0, number, value)
    return track


def melody(track: Track, start: float, bars: str) -> None:
    eighths = bars.replace(" ", "")
    for i, letter in enumerate(eighths):
        if letter != "-":
            length = len(eighths) - i - len(eighths[i + 1:].lstrip("-"))
            track.note(start + i / 2, KEYS[letter], length / 2 - 0.06, 88 if i % 3 else 104)


def conductor(beats_a_minute: int, loop_start: int, loop_end: int) -> Track:
    track = Track()
    track.tempo(0, beats_a_minute)
    track.time_signature(0, 6, 8)
    track.marker(loop_start * BAR, "loopStart")
    track.marker(loop_end * BAR, "loopEnd")
    return track


def haul() -> list[Track]:
    """Two bars of drums, then a verse and a chorus that loop."""
    marks = conductor(156, 2, 18)
    whistle = player("Whistle", 0, WHISTLE, 92, 56)
    box = player("Squeezebox", 1, SQUEEZEBOX, 72, 88)
    bass, drums = player("Bass", 2, BASS, 112, 64), player("Drums", files.DRUM_CHANNEL, 0, 108, 60)
    whistle.control(0, MODULATION, 45)
    for name, bar, tune in (("verse", 2, VERSE), ("chorus", 10, CHORUS)):
        marks.marker(bar * BAR, name)
        melody(whistle, bar * BAR, tune)
    for bar, chord in enumerate(f"{VERSE_CHORDS} {CHORUS_CHORDS}".split(), 2):
        for half, step in enumerate((0, 2)):
            bass.note(bar * BAR + half * 1.5, CHORDS[chord][step] - 12, 1.2, 108)
            for key in CHORDS[chord]:
                box.note(bar * BAR + half * 1.5 + 1, key + 12, 0.4, 84)
    for eighth in range(18 * 6):
        drums.note(eighth / 2, SHAKER, 0.2, 44 if eighth % 3 else 66)
        if eighth % 3 == 0:
            drums.note(eighth / 2, SNARE if eighth % 6 else KICK, 0.2, 110)
    return [marks, whistle, box, bass, drums]


def becalmed() -> list[Track]:
    """The verse, slowly, over a harp."""
    whistle, harp = player("Whistle", 0, WHISTLE, 78, 72), player("Harp", 1, HARP, 100, 48)
    whistle.control(0, MODULATION, 30)
    melody(whistle, 0, VERSE)
    for bar, chord in enumerate(VERSE_CHORDS.split()):
        root, third, fifth = CHORDS[chord]
        for i, key in enumerate((root, fifth, root + 12, third + 12, root + 12, fifth)):
            harp.note(bar * BAR + i / 2, key, min(1, BAR - i / 2), 76 if i else 96)
    return [conductor(84, 0, 8), whistle, harp]


def main(directory: Path) -> None:
    files.write_soundfont(directory / "band.sf2", instruments())
    files.write_midi(directory / "haul.mid", haul())
    files.write_midi(directory / "becalmed.mid", becalmed())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
