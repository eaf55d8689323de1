"""XA and CD audio, in the preview and in Mednafen."""
import random

import numpy as np
import pytest

from support import audio, ps1

HEAD = "keyon: 1\nname: disc\ntargets: [ps1]\neffort: fast\nheadroom: 0dB\nsounds:\n"
ROUND_SECONDS = 8 / 150
BLOCK = 2048


@pytest.fixture(params=["preview", "mednafen"])
def play(request, keyon):
    """Plays sounds and a scene, and gives the output at the SPU's own level."""
    def run(sounds, seconds, *events):
        keyon.write("keyon.yaml", HEAD + "".join(f"  {sound}\n" for sound in sounds))
        keyon.write("scene.yaml", f"length: {seconds}s\nevents:\n"
                    + "".join(f"  - {{{event}}}\n" for event in events))
        if request.param == "preview":
            return keyon.render("--scene", "scene.yaml")
        return ps1.boot(keyon, "scene.yaml", disc=True).frames * 4 / 3
    return run


def stretches(signal, level=50):
    """The parts that are louder than `level`, split at silences of 10 ms, as (start, end)."""
    loud = np.flatnonzero(abs(signal) > level)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 441) + 1)
    return [(run[0], run[-1] + 1) for run in runs]


def strength(signal, hertz):
    """The tone's amplitude around each sample."""
    turned = signal * np.exp(-2j * np.pi * hertz * np.arange(len(signal)) / audio.RATE)
    return abs(np.convolve(turned, np.full(88, 2 / 88), "same"))


def glide(seconds):
    """A tone whose pitch tells the time: 500 Hz, and 1,000 more each second."""
    time = np.arange(round(seconds * audio.RATE)) / audio.RATE
    return 0.5 * np.sin(2 * np.pi * (500 + 500 * time) * time)


def time_in_glide(signal, at):
    return (audio.peak_hertz(signal[at - 220:at + 220]) - 500) / 1000


def test_cd_audio_plays_every_sample_and_loops_as_often_as_asked(keyon, play):
    noise = np.c_[audio.noise(0.4), audio.noise(0.4, seed=2)][:-201]  # it ends in mid-sector
    audio.write_wav(keyon / "noise.wav", noise)
    heard = play(["a: {file: noise.wav, mode: cdda, loop-count: 2}"], 3, "at: 0s, play: a")
    passes = stretches(heard[:, 0])
    assert len(passes) == 2
    for start, _ in passes:
        assert abs(heard[start:start + len(noise)] - noise * 32767).max() < 4


@pytest.mark.parametrize("rate, channels", [(37800, 2), (18900, 1)])
def test_xa_plays_its_own_channel_to_the_end_and_loops(keyon, play, rate, channels):
    audio.write_wav(keyon / "a.wav", np.c_[audio.sine(1000, 0.64), audio.sine(1000, 0.64)])
    audio.write_wav(keyon / "b.wav", audio.sine(3000, 2))
    keys = f"rate: {rate}, channels: {channels}, loop-count: 2"
    heard = play([f"a: {{file: a.wav, mode: xa, {keys}}}",
                  "b: {file: b.wav, mode: xa}"], 3, "at: 0s, play: a")[:, 0]
    (start, end), (again, last) = stretches(heard)
    assert (end - start) / audio.RATE == pytest.approx(0.64, abs=0.003)
    assert last - again == pytest.approx(end - start, abs=20)
    assert (again - end) / audio.RATE < 0.25
    assert audio.peak_hertz(heard[start:end]) == pytest.approx(1000, abs=0.5)
    assert abs(audio.decibels(audio.rms(heard[start:end]) / (16384 / 2 ** 0.5))) < 1


def test_xa_switches_channel_within_one_round(keyon, play):
    for name, hertz in ("a", 1000), ("b", 3000), ("mark", 500):
        tone = audio.sine(hertz, 0.02 if name == "mark" else 3)
        audio.write_wav(keyon / f"{name}.wav", np.c_[tone, tone])
    switches = [(1000 + 217 * turn, "ba"[turn % 2]) for turn in range(6)]
    heard = play(["a: {file: a.wav, mode: xa, interleave: match}",
                  "b: {file: b.wav, mode: xa, interleave: match}",
                  "mark: {file: mark.wav, pan: right}"], 2.5, "at: 0s, play: a, pan: left",
                 *(f"at: {ms}ms, {call}" for ms, to in switches
                   for call in (f"switch-track: a, to: {to}", "play: mark")))
    tones = {"a": strength(heard[:, 0], 1000), "b": strength(heard[:, 0], 3000)}
    marks = [start for start, _ in stretches(heard[:, 1])]
    assert len(marks) == len(switches)
    for mark, (_, to) in zip(marks, switches):
        old_ends = np.argmax(tones["b" if to == "a" else "a"][mark:] < 7000) / audio.RATE
        new_starts = np.argmax(tones[to][mark:] > 7000) / audio.RATE
        assert old_ends <= ROUND_SECONDS + 0.002
        # The decoder drops a sector of the new channel that comes while the old one's is playing.
        assert 0 < new_starts <= 2 * ROUND_SECONDS


def test_a_switch_takes_the_volume_of_the_new_sounds_bus(keyon, play):
    audio.write_wav(keyon / "a.wav", audio.sine(1000, 2))
    audio.write_wav(keyon / "b.wav", audio.sine(1001, 2))
    heard = play(["a: {file: a.wav, mode: xa, interleave: match}",
                  "b: {file: b.wav, mode: xa, interleave: match, bus: speech}\n"
                  "buses: {speech: {volume: -12dB}}"], 2,
                 "at: 0s, play: a", "at: 1s, switch-track: a, to: b")[:, 0]
    start = stretches(heard)[0][0]
    before, after = (audio.rms(audio.between(heard[start:], at, at + 0.2)) for at in (0.1, 1.3))
    assert audio.decibels(after / before) == pytest.approx(-12, abs=0.1)


def test_a_switch_between_interleaves_keeps_the_time(keyon, play):
    audio.write_wav(keyon / "glide.wav", glide(2))
    heard = play(["a: {file: glide.wav, mode: xa}", "b: {file: glide.wav, mode: cdda}"], 2.5,
                 "at: 0s, play: a", "at: 1s, switch-track: a, to: b")[:, 0]
    (_, left), (resumed, _) = stretches(heard, 7000)
    assert time_in_glide(heard, resumed + 300) == pytest.approx(time_in_glide(heard, left - 300),
                                                                abs=0.1)


@pytest.mark.parametrize("mode", ["xa", "cdda"])
def test_it_stops_for_the_game_or_a_pause_and_resumes_in_place(keyon, play, mode):
    audio.write_wav(keyon / "glide.wav", np.c_[glide(2.5), glide(2.5)])
    heard = play([f"a: {{file: glide.wav, mode: {mode}}}"], 5, "at: 0s, play: a",
                 "at: 1s, drive-busy: 500ms", "at: 2500ms, pause: a", "at: 2800ms, resume: a")[:, 0]
    parts = stretches(heard, 1000)
    assert len(parts) == 3
    assert (parts[1][0] - parts[0][1]) / audio.RATE > 0.4
    for (_, left), (resumed, _) in zip(parts, parts[1:]):
        went_back = time_in_glide(heard, left - 300) - time_in_glide(heard, resumed + 300)
        assert -0.03 < went_back < 0.12
        for edge in heard[left - 100:left], heard[resumed:resumed + 100]:
            assert abs(edge).max() < 5000, "it leaves and returns by steps"
    assert time_in_glide(heard, parts[-1][1] - 300) == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("mode", ["xa", "cdda"])
def test_it_obeys_fades_and_buses(keyon, play, mode):
    audio.write_wav(keyon / "a.wav", audio.sine(1000, 4))
    heard = play([f"a: {{file: a.wav, mode: {mode}, bus: music}}"], 2.5, "at: 0s, play: a",
                 "at: 1s, fade: a, volume: -6dB, over: 100ms",
                 "at: 1400ms, bus-volume: music, volume: -6dB", "at: 1800ms, mute: music")[:, 0]
    heard = heard[:stretches(heard)[0][1]]  # which ends at about 1.85 s
    first, faded, lowered = (audio.rms(heard[-round(before * audio.RATE):][:4410])
                             for before in (1, 0.6, 0.2))
    assert audio.decibels(faded / first) == pytest.approx(-6, abs=0.1)
    assert audio.decibels(lowered / first) == pytest.approx(-12, abs=0.1)


@pytest.mark.parametrize("mode", ["xa", "cdda"])
def test_a_fade_in_waits_for_the_seek(keyon, play, mode):
    audio.write_wav(keyon / "a.wav", audio.sine(1000, 2))
    heard = play([f"a: {{file: a.wav, mode: {mode}}}"], 1.8, "at: 0s, play: a, over: 500ms")[:, 0]
    heard = heard[np.flatnonzero(heard)[0]:]
    share = audio.rms(audio.between(heard, 0.2, 0.27)) / audio.rms(audio.between(heard, 0.6, 0.9))
    assert share == pytest.approx(0.47, abs=0.1)


def test_a_switch_chooses_among_variants(keyon):
    for name, hertz in ("a", 1000), ("b", 2000), ("c", 3000):
        audio.write_wav(keyon / f"{name}.wav", audio.sine(hertz, 3))
    keyon.write("keyon.yaml", HEAD + "  a: {file: a.wav, mode: xa, interleave: match}\n"
                "  cheer: {file: [b.wav, c.wav], mode: xa, interleave: match}")
    keyon.write("scene.yaml", "length: 3s\nevents: [{at: 0s, play: a}, "
                "{at: 1s, switch-track: a, to: cheer}, {at: 1.2s, switch-track: a, to: cheer}, "
                "{at: 1.95s, switch-track: a, to: a}, {at: 2s, switch-track: a, to: cheer}]")
    heard = keyon.render("--scene", "scene.yaml")[:, 0]
    assert {round(audio.peak_hertz(audio.between(heard, at, at + 0.5)))
            for at in (1.4, 2.4)} == {2000, 3000}


def test_the_games_data_arrives_while_xa_plays(keyon):
    audio.write_wav(keyon / "a.wav", np.c_[audio.sine(1000, 1), audio.sine(1000, 1)])
    data = random.Random(1).randbytes(100 * BLOCK)
    (keyon / "level.bin").write_bytes(data)
    keyon.write("keyon.yaml", HEAD + "  a: {file: a.wav, mode: xa, interleave-data: level.bin}")
    keyon.write("scene.yaml", "length: 1500ms\nevents: [{at: 0s, play: a}]")
    run = ps1.boot(keyon, "scene.yaml", disc=True)
    total = 0
    for word in np.frombuffer(data, "<u4").tolist():
        total = (total * 31 + word) % 2**32
    assert (run.reports["xa_blocks"], run.reports["xa_sum"]) == (100, total)
    (start, end), = stretches(run.frames[:, 0])
    assert end - start == pytest.approx(audio.RATE, abs=100)


def test_without_a_disc_the_rest_still_plays(keyon):
    audio.write_wav(keyon / "a.wav", audio.sine(1000, 0.2))
    keyon.write("keyon.yaml", HEAD + "  a: {file: a.wav, mode: xa}\n  b: {file: a.wav}")
    keyon.write("scene.yaml", "length: 300ms\nevents: [{at: 0s, play: a}, {at: 0s, play: b}]")
    run = ps1.boot(keyon, "scene.yaml")
    assert run.reports["refusals"] == 1 and len(stretches(run.frames[:, 0])) == 1
