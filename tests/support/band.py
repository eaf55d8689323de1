"""A small MIDI song with too many notes for a chip."""
from support.songs import files

TUNE = [72, 74, 76, 79, 77, 76, 74, 71, 72, 76, 81, 79, 77, 74, 71, 72]
ROOTS = [36, 41, 43, 36]
FLUTE, TRUMPET, STRINGS, FINGER_BASS, GUNSHOT = 73, 56, 48, 33, 127


def track_of(name, channel, program, notes, velocity=100):
    """`notes` are (beat, key, beats), at two beats a second."""
    track = files.Track(name, channel, program)
    for note in notes:
        track.note(*note, velocity)
    return track


def line(keys, first=0, step=1):
    return [(first + step * i, key, 0.9 * step) for i, key in enumerate(keys)]


MELODY, BASS = line(TUNE), line([root + 7 * half for root in ROOTS for half in (0, 1)], step=2)
CHORDS = [(4 * bar, root + 24 + step, 3.9) for bar, root in enumerate(ROOTS) for step in (0, 4, 7)]
BEAT = [(beat + 0.5, 38 if beat % 2 else 36, 0.1) for beat in range(16)]


def band():
    """The tune passes from the flute to the trumpet, under a higher ostinato."""
    return [track_of("Ticking", 4, 11, line([91, 84] * 16, step=0.5), velocity=70),
            track_of("Strings", 1, STRINGS, CHORDS, velocity=80),
            track_of("Flute", 0, FLUTE, MELODY[:8]), track_of("Trumpet", 3, TRUMPET, MELODY[8:]),
            track_of("Low", 2, FINGER_BASS, BASS), track_of("Kit", 9, None, BEAT)]
