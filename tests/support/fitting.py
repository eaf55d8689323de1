"""Renders 2600 effects, fits the recordings again, and compares the frames."""
import json

import numpy as np
from support import audio, vcs

TWINS = {5: 4, 9: 7, 10: 6, 13: 12}  # AUDCs that sound the same
NOISE = 8


def project(sounds, target, **settings):
    return json.dumps({"keyon": 1, "name": "game", "targets": [target], target: settings,
                       "sounds": sounds})


def record(keyon, effects, region="ntsc"):
    """Each effect's preview, as mono floats."""
    keyon.write("keyon.yaml", vcs.project({name: vcs.rows(frames)
                                           for name, frames in effects.items()}, region=region))
    return {name: keyon.render("--sound", name).mean(axis=1) / 32768 for name in effects}


def resaved(signal, rate, gain=1.0, lead_seconds=0.0):
    """At another rate and level, after some silence."""
    padded = np.pad(signal, (round(lead_seconds * audio.RATE), 0))
    padded = np.pad(padded, (0, 882 - len(padded) % 882))
    count = len(padded) * rate // audio.RATE
    return np.fft.irfft(np.fft.rfft(padded), count) * gain * count / len(padded)


def fit(keyon, signals, target, rate=audio.RATE, keys=None, **settings):
    """The report of each recording's fit."""
    for name, signal in signals.items():
        audio.write_wav(keyon / f"{name}.wav", signal, rate)
    sounds = {name: {"file": f"{name}.wav"} | (keys or {}) for name in signals}
    keyon.write("keyon.yaml", project(sounds, target, **settings))
    return {name: sound["fit"] for name, sound in keyon.build()[target]["sounds"].items()}


def frames_of(report):
    """A fit's rows, once for each frame."""
    return [row for row in report["frames"] for _ in range(row.get("hold", 1))]


def tone_of(audc, audf):
    audc = TWINS.get(audc, audc)
    return (4, 3 * (audf + 1)) if audc == 12 else (audc, audf + 1)


def count_recovered(written, report, noise_ratio=1.0):
    """The audible frames that have their waveform and divider back, counted from the onset.
    Noise counts if its rate is within `noise_ratio`."""
    fitted = frames_of(report)
    lead = next(i for i, row in enumerate(fitted) if row["audv"])
    written = written[next(i for i, frame in enumerate(written) if frame[2]):]

    def is_back(frame, row):
        (wave, steps), (other, found) = tone_of(*frame[:2]), tone_of(row["audc"], row["audf"])
        ratio = max(steps, found) / min(steps, found)
        return row["audv"] and wave == other and ratio <= (noise_ratio if wave == NOISE else 1)

    return sum(bool(frame[2] and is_back(frame, row)) for frame, row in zip(written, fitted[lead:]))


def share_recovered(effects, reports, noise_ratio=1.0):
    return sum(count_recovered(frames, reports[name], noise_ratio)
               for name, frames in effects.items()) / sum(
        frame[2] > 0 for frames in effects.values() for frame in frames)
