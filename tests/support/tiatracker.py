"""Songs in TIATracker's format."""
import json

HOLD, PAUSE = dict(type=0, number=0, value=0), dict(type=2, number=0, value=0)
BOTH_PURE_TONES = 16


def note(instrument, value):
    return dict(type=1, number=instrument, value=value)


def strike(drum):
    return dict(type=3, number=drum, value=0)


def slide(by):
    return dict(type=4, number=0, value=by)


def instrument(waveform, volumes, sustain=0, release=1, frequencies=None):
    return dict(version=1, name="---", waveform=waveform, envelopeLength=len(volumes),
                volumes=volumes, frequencies=frequencies or [0] * len(volumes),
                sustainStart=sustain, releaseStart=release)


def drum(frames, overlay=False):
    """`frames` holds (AUDC, AUDF, AUDV)."""
    waveforms, frequencies, volumes = map(list, zip(*frames))
    return dict(version=1, name="---", envelopeLength=len(frames), overlay=overlay,
                waveforms=waveforms, frequencies=frequencies, volumes=volumes)


def song(patterns, sequences, instruments, drums=(), speed=(2, 2), **keys):
    """A pattern is its rows, or (rows, even speed, odd speed). An entry of a sequence is a
    pattern's index, or (index, goto)."""
    def pattern(rows, even=3, odd=3):
        return dict(name="", notes=rows, evenspeed=even, oddspeed=odd)

    def entry(index, goto=-1):
        return dict(patternindex=index, gototarget=goto)

    def each(make, items):
        return [make(*item) if isinstance(item, tuple) else make(item) for item in items]
    return dict(version=1, tvmode="ntsc", evenspeed=speed[0], oddspeed=speed[1], rowsperbeat=4,
                instruments=[*instruments] + [instrument(16, [0, 0])] * (7 - len(instruments)),
                percussion=[*drums] + [drum([(8, 0, 0)])] * (15 - len(drums)),
                patterns=each(pattern, patterns),
                channels=[dict(sequence=each(entry, entries)) for entries in sequences]) | keys


def small_song():
    """It has every kind of row, and ends."""
    lead = [note(0, 20), HOLD, slide(-2), PAUSE, strike(0), note(0, 45), HOLD, PAUSE]
    return song([lead, [HOLD]], [[0, 0], [1] * 16],
                [instrument(BOTH_PURE_TONES, [12, 9, 4, 0], 1, 2)],
                [drum([(8, 3, 11)], overlay=True)])


def looping_song():
    """Its speed changes, and its channels' loops have different lengths."""
    lead = [note(0, 20), HOLD, note(0, 17), PAUSE]
    return song([(lead, 2, 3), (lead[::-1][1:], 4, 4), [strike(0), HOLD]],
                [[1, 0, (0, 1)], [(2, 0)]],
                [instrument(12, [12, 9, 4, 0], 1, 2, [0, 1, -1, 0])],
                [drum([(8, 3, 11), (15, 9, 6)])], globalspeed=False)


def write(path, written):
    path.write_text(json.dumps(written, indent=4))
