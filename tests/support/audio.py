"""Making and measuring test signals."""
import wave

import numpy as np

RATE = 44100


def sine(hertz, seconds, rate=RATE, level=0.5):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def noise(seconds, rate=RATE, level=0.25, seed=1):
    return np.random.default_rng(seed).uniform(-level, level, round(seconds * rate))


def write_wav(path, signal, rate=RATE):
    """Writes 16 bits from floats of -1 to 1, with a column for each channel if there are two."""
    signal = np.asarray(signal)
    with wave.open(str(path), "wb") as file:
        file.setparams((1 if signal.ndim == 1 else signal.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(signal * 32767).astype("<i2").tobytes())


def read_wav(path):
    """A 16-bit WAV as integers, a row for each frame."""
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        return samples.reshape(-1, file.getnchannels()).astype(np.int64)


def between(frames, start_seconds, end_seconds):
    return frames[round(start_seconds * RATE):round(end_seconds * RATE)]


def rms(signal):
    return float(np.sqrt(np.mean(np.square(signal, dtype=float))))


def decibels(ratio):
    return 20 * np.log10(max(ratio, 1e-12))


def peak_hertz(signal, rate=RATE):
    """The strongest frequency, to a small fraction of a hertz."""
    size = max(1 << 20, len(signal))
    spectrum = np.abs(np.fft.rfft((signal - np.mean(signal)) * np.hanning(len(signal)), size))
    return np.argmax(spectrum) * rate / size


def cents(hertz, reference):
    return 1200 * np.log2(hertz / reference)
