"""Making songs to test with, playing them on other people's players, and comparing the results."""
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np

from support import audio
from support.tool import ROOT, SHARED_AUDIO

EXAMPLE = ROOT / "examples" / "shanty"
sys.path.append(str(EXAMPLE))
import music_files as files  # noqa: E402

GENERAL_MIDI = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
OPENMSX = Path("/usr/share/games/openttd/baseset/openmsx")
HIGH_SCORE = SHARED_AUDIO / "wild" / "tecnoballz-high-score.mod"
TICK_SECONDS = dict(ps1=1 / 60, dreamcast=0.004)

SINE_KEY, SINE_HERTZ, SINE_RATE = 69, 440, 22000


def sine_zone(hertz=SINE_HERTZ, periods=1, **settings):
    """A loop of whole periods, which plays `hertz` on A4."""
    frames = audio.sine(hertz, periods / hertz, SINE_RATE, 0.8)
    settings = dict(loop_start=0) | settings
    return files.Zone(np.tile(frames, 2), SINE_RATE, SINE_KEY, **settings)


def write_sine_font(path):
    """Program 0 is a sine, and bank 1 has it an octave up. The drums are a fifth up."""
    files.write_soundfont(path, [
        files.Preset("Sine", 0, [sine_zone()]),
        files.Preset("Ringing", 1, [sine_zone(generators={files.RELEASE: files.timecents(6)})]),
        files.Preset("High sine", 0, [sine_zone(2 * SINE_HERTZ)], bank=1),
        files.Preset("Drums", 0, [sine_zone(1.5 * SINE_HERTZ, 3, keys=(35, 81))], files.DRUM_BANK),
    ])


def compress_font(path):
    """The bytes of a SoundFont as SF3, as MuseScore writes it: each sample is an Ogg Vorbis file,
    and chunks are not padded."""
    data = Path(path).read_bytes()
    audio_at, tables_at = data.index(b"smpl") + 8, data.rindex(b"LIST")
    tables, packed = bytearray(data[tables_at:]), b""
    for at in range(tables.index(b"shdr") + 8, len(tables) - 46, 46):
        start, end, loop_start, loop_end, rate = struct.unpack_from("<5I", tables, at + 20)
        ogg = subprocess.run(
            ["ffmpeg", "-f", "s16le", "-ar", str(rate), "-i", "-", "-q:a", "8", "-bitexact",
             "-f", "ogg", "-"], input=data[audio_at + 2 * start:audio_at + 2 * end],
            check=True, capture_output=True).stdout
        struct.pack_into("<4I", tables, at + 20, len(packed), len(packed) + len(ogg),
                         loop_start - start, loop_end - start)
        tables[at + 44] |= 0x10
        packed += ogg
    head = data[8:audio_at - 20].replace(b"ifil\4\0\0\0\2", b"ifil\4\0\0\0\3")
    body = head + struct.pack("<4sI8sI", b"LIST", len(packed) + 12, b"sdtasmpl", len(packed))
    return b"RIFF" + struct.pack("<I", len(body + packed + tables)) + body + packed + tables


def key_hertz(key):
    return SINE_HERTZ * 2 ** ((key - SINE_KEY) / 12)


def write_mod(path, cells, sample, loop_start=None, orders=(0,), signature=b"M.K.", channels=4,
              others=()):
    """`cells` maps (pattern, row, channel) to (period, effect); period 0 is no note. A third item
    picks, from 2, one of `others`, which are (sample, loop_start)."""
    header, data = bytes(20), b""
    for frames, start in [(sample, loop_start), *others]:
        own = np.round(np.asarray(frames) * 127).astype(np.int8).tobytes()
        loop = (0, 1) if start is None else (start // 2, (len(own) - start) // 2)
        header += struct.pack(">22xHBBHH", len(own) // 2, 0, 64, *loop)
        data += own
    header += struct.pack(">22xHBBHH", 0, 0, 0, 0, 1) * (30 - len(others))
    header += bytes([len(orders), 127, *orders]).ljust(130, b"\0") + signature
    patterns = np.zeros((max(orders) + 1, 64, channels), ">u4")
    for place, (period, effect, *picked) in cells.items():
        patterns[place] = period << 16 | (picked[0] if picked else bool(period)) << 12 | effect
    path.write_bytes(header + patterns.tobytes() + data)


def fluidsynth(midi, font, directory):
    """FluidSynth's rendering, with no reverb or chorus."""
    out = Path(directory) / "fluidsynth.wav"
    subprocess.run(["fluidsynth", "-niq", "-R0", "-C0", "-g0.25", "-r44100", "-Os16", "-F", out,
                    font, midi], check=True, capture_output=True)
    return audio.read_wav(out)


def onsets(frames, gap_seconds=0.04):
    """When each sound that follows a silence starts, in seconds."""
    size = np.abs(frames).max(axis=1)
    loud = np.flatnonzero(size > size.max() / 16)
    return loud[np.diff(loud, prepend=-audio.RATE) > gap_seconds * audio.RATE] / audio.RATE


def hertz_between(frames, start, end, near=None):
    """The strongest frequency, or the strongest within a semitone of `near`."""
    signal = audio.between(frames, start, end).sum(axis=1)
    size = 1 << (4 * len(signal)).bit_length()
    spectrum = np.log(np.abs(np.fft.rfft(signal * np.hanning(len(signal)), size)) + 1e-9)
    low, high = (np.array([0.94, 1.06]) * near * size / audio.RATE).astype(int) if near else (1, -1)
    peak = np.argmax(spectrum[low:high]) + low
    below, at, above = spectrum[peak - 1:peak + 2]
    return (peak + (below - above) / (below - 2 * at + above) / 2) * audio.RATE / size


def level_between(frames, start, end):
    return audio.rms(audio.between(frames, start, end))


def spectrogram(frames):
    """Power in sixths of an octave from 110 Hz to 7 kHz, a row for every 46 ms."""
    window, hop = 4096, 2048
    signal = frames.sum(axis=1).astype(np.float32)
    pieces = np.lib.stride_tricks.sliding_window_view(signal, window)[::hop]
    power = np.abs(np.fft.rfft(pieces * np.hanning(window))) ** 2
    edges = np.round(110 * 2 ** (np.arange(37) / 6) * window / audio.RATE).astype(int)
    return np.add.reduceat(power, edges, axis=1)[:, :-1]


def likeness(frames, reference, analyse=spectrogram):
    """The correlation of two spectrograms and their mean difference in dB, at equal loudness, over
    the cells that are within 50 dB of the reference's loudest in either."""
    length = min(len(frames), len(reference))
    ours, theirs = analyse(frames[:length]), analyse(reference[:length])
    floor = theirs.max() / 1e5
    ours = ours * theirs.sum() / ours.sum()
    heard = (ours > floor) | (theirs > floor)
    ours, theirs = (10 * np.log10(np.maximum(each[heard], floor)) for each in (ours, theirs))
    return float(np.corrcoef(ours, theirs)[0, 1]), float(np.mean(np.abs(ours - theirs)))


def project(keyon, sounds, settings="", font="sine.sf2", targets="[ps1, dreamcast]"):
    """Writes keyon.yaml. `sounds` maps each name to its keys, to a list of a MIDI file's tracks,
    or to a tuple of tracks and more keys."""
    write_sine_font(keyon / "sine.sf2")
    lines = []
    for name, keys in sounds.items():
        tracks, keys = (keys, "") if isinstance(keys, list) else (
            keys if isinstance(keys, tuple) else (None, keys))
        if tracks:
            files.write_midi(keyon / f"{name}.mid", tracks)
            keys = f"file: {name}.mid, soundfont: {font}, {keys}"
        lines.append(f"  {name}: {{{keys}}}\n")
    keyon.write("keyon.yaml",
                f"keyon: 1\nname: songs\ntargets: {targets}\n{settings}\nsounds:\n{''.join(lines)}")


def write_scene(keyon, seconds, events, settings=""):
    listed = "".join(f"  - {{{event}}}\n" for event in events)
    return keyon.write("scene.yaml", f"length: {seconds}s\n{settings}\nevents:\n{listed}")


def play(keyon, target, seconds, *events, settings=""):
    """The preview of a scene; by default, of the sound `tune` from the start."""
    scene = write_scene(keyon, seconds, events or ["at: 0s, play: tune"], settings)
    return keyon.render("--target", target, "--scene", scene)


def tone_level(frames, hertz, start, end):
    """The amplitude of one frequency, in the mean of the two sides."""
    signal = audio.between(frames, start, end).mean(axis=1)
    window = np.hanning(len(signal))
    turns = np.exp(2j * np.pi * hertz * np.arange(len(signal)) / audio.RATE)
    return 2 * abs(np.sum(signal * window * turns)) / window.sum()


def tuning_error(ours, theirs, start, end, near=None):
    """In cents."""
    return abs(audio.cents(*(hertz_between(each, start, end, near) for each in (ours, theirs))))


def timing_error(ours, theirs, count):
    """The furthest that any of `count` notes is out, in seconds, counting from the first."""
    errors = onsets(ours) - onsets(theirs)
    assert len(errors) == count
    return float(np.abs(errors - errors[0]).max())


def best_shift(ours, theirs, most):
    """By how many places, within `most`, ours lies after theirs."""
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    fit = np.correlate(ours, theirs[most:-most])
    return int(np.argmax(fit)) - most


def differences_by_window(ours, theirs, seconds=3):
    """For real music: how many cents sharp and seconds late each stretch is, by lining up its
    spectrum and its rises in treble."""
    size, step = seconds * audio.RATE, 44
    hertz = 200 * 2 ** (np.arange(0, 4800, 0.5) / 1200)
    cents, lags = [], []
    for start in range(0, min(len(ours), len(theirs)) - size, size):
        pair = [each[start:start + size].sum(axis=1) for each in (ours, theirs)]
        spectra = [np.interp(hertz * seconds, np.arange(size // 2 + 1),
                             np.abs(np.fft.rfft(each * np.hanning(size)))) for each in pair]
        cents.append(best_shift(*spectra, 100) / 2)
        levels = [np.abs(np.diff(each))[:(size - 1) // step * step].reshape(-1, step).mean(axis=1)
                  for each in pair]
        lags.append(best_shift(*levels, 60) * step / audio.RATE)
    return np.array(cents), np.array(lags)


def aica_strikes(trace, channels):
    """When each key-on of the first channels takes effect, in seconds."""
    stride, key_on, commit = 0x80, 0x4000, 0x8000
    is_on, waiting, times = {}, 0, []
    for sample, _, address, value in trace:
        channel, register = divmod(address % 0x10000, stride)
        if register or channel >= 64:
            continue
        waiting += channel < channels and bool(value & key_on) and not is_on.get(channel)
        is_on[channel] = value & key_on
        if value & commit:
            times += [sample / audio.RATE] * waiting
            waiting = 0
    return np.array(times)
