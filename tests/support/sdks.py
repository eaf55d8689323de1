"""What the SDKs' examples should sound like."""
import numpy as np

from support import audio, streams


def looping(game, name, frames, rounding, channel=0):
    """A stream as the SPU plays it, but for its gain."""
    loop_block = game.build("-o", "built")["ps1"]["sounds"][name]["loop"]["start"] // 28
    blocks = streams.blocks_of(game, name, channel)
    return streams.heard_looping(blocks, loop_block, frames, rounding)


def from_start_of(heard, music):
    """The recording from the sample on which the music begins. One note would be ambiguous."""
    near = max(streams.first_sound(heard) - 64, 0)
    return heard[near + streams.locate(heard[near:near + 32000], music[:30000]):]


def in_step_with(heard, music):
    """The music, at the same times as in the recording."""
    return np.r_[np.zeros(len(heard) - len(from_start_of(heard, music))), music][:len(heard)]


def gain_of(heard, music, start, end):
    """The level of the music between two times, and the most that is left without it."""
    heard, music = audio.between(heard, start, end), audio.between(music, start, end)
    gain = heard @ music / (music @ music)
    return gain, np.abs(heard - gain * music).max()


def only_stretch(signal, level):
    """The part that is louder than `level`, which must have no gap of 20 ms."""
    loud = np.flatnonzero(np.abs(signal) > level)
    assert np.diff(loud).max() < 0.02 * audio.RATE
    return signal[loud[0]:loud[-1]]


def assert_is_jump(signal, level=20):
    jump = only_stretch(signal, level)
    assert 0.19 < len(jump) / audio.RATE < 0.22
    assert 330 < audio.peak_hertz(jump[:1500]) < 400 and 700 < audio.peak_hertz(jump[-1500:]) < 880
