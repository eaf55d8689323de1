"""Any file that a user brings is read correctly, or refused with its name and the cause."""
import struct

import numpy as np
import pytest
from support import adpcm, audio
from support.audio_files import (FLOAT, PCM, aiff, chunk, cue, cue_notes, data, fmt, id3, info,
                                 riff, smpl)

TONE = audio.sine(441, 0.1)
FORMAT, DATA = fmt(), data(TONE)
LOOP = {"start": 1000, "end": 3000}


def decoded(keyon, path):
    keyon.run("decode", path, "-o", "decoded.wav")
    return audio.read_wav(keyon / "decoded.wav")


def converted(keyon, name, *options, signal=TONE):
    audio.write_wav(keyon / "source.wav", signal)
    adpcm.ffmpeg("-i", keyon / "source.wav", *options, keyon / name)
    return keyon / name


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("tag, bits", [(PCM, 8), (PCM, 16), (PCM, 24), (PCM, 32), (PCM, 64),
                                       (FLOAT, 32), (FLOAT, 64)])
def test_every_sample_format(keyon, tag, bits, extensible):
    signal = np.column_stack([TONE, -TONE / 2, TONE / 4])
    (keyon / "in.wav").write_bytes(riff(fmt(bits, 3, tag=tag, extensible=extensible),
                                        data(signal, bits, tag)))
    assert np.abs(decoded(keyon, "in.wav") - signal * 32768).max() <= (129 if bits == 8 else 1)


@pytest.mark.parametrize("contents", [
    riff(FORMAT, chunk(b"LIST", b"INFOISFT\3\0\0\0abc\0"), DATA),
    riff(DATA, FORMAT),
    riff(chunk(b"JUNK", bytes(28)), FORMAT, chunk(b"inst", bytes(7)), DATA),
    riff(FORMAT, chunk(b"inst", bytes(7), padded=False), DATA),
    riff(FORMAT, b"data\xff\xff\xff\xff" + DATA[8:]),
    riff(FORMAT, b"data\0\0\0\0" + DATA[8:]),
    riff(FORMAT, DATA) + b"TAG" + bytes(125),
], ids=["list", "data-first", "odd-chunk", "unpadded", "piped", "size-zero", "trailer"])
def test_chunks_in_any_order_and_shape(keyon, contents):
    (keyon / "in.wav").write_bytes(contents)
    assert np.array_equal(decoded(keyon, "in.wav")[:, 0], np.round(TONE * 32768))


@pytest.mark.parametrize("name, options, least_snr", [
    ("a.aiff", [], 80), ("a.flac", [], 80), ("a.ogg", [], 25), ("a.mp3", [], 18),
    ("mu-law.wav", ["-c:a", "pcm_mulaw"], 30), ("rf64.wav", ["-rf64", "always"], 80)])
def test_other_formats_keep_their_length_and_timing(keyon, name, options, least_snr):
    frames = decoded(keyon, converted(keyon, name, *options))[:, 0]
    assert len(frames) == len(TONE)
    assert adpcm.snr(TONE * 32767, frames) > least_snr


@pytest.mark.parametrize("contents, loop", [
    (riff(FORMAT, smpl(1000, 3000), DATA), LOOP),
    (riff(FORMAT, DATA, cue(5), smpl(1000, 3000)), LOOP),
    (riff(FORMAT, DATA, smpl(0, 4411)), {"start": 0, "end": 4410}),
    (riff(FORMAT, DATA, cue(9, 1000, 3000), cue_notes(b"hit", b"Loop start", b"Loop end")), LOOP),
    (riff(FORMAT, DATA, cue(3000, 1000), cue_notes(b"endloop", b"SustainLoop")), LOOP),
    (riff(FORMAT, DATA, cue(1000), cue_notes(b"LOOP", region=2000)), LOOP),
    (riff(FORMAT, DATA, cue(1000), cue_notes(b"loop")), {"start": 1000, "end": 4410}),
    (riff(FORMAT, DATA, cue(1000), cue_notes(b"Loop end")), {"start": 0, "end": 1000}),
    (riff(FORMAT, DATA, id3(LOOP_START=1000, LOOP_END=3000)), LOOP),
    (riff(FORMAT, DATA, chunk(b"LIST", b"INFOINAM\2\0\0\0a\0"),
          id3(LOOPSTART=1000, LOOPEND=3000)), LOOP),
    (aiff(TONE, 1000, 3000, with_instrument=True), LOOP),
], ids=["smpl", "smpl-over-cue", "end-too-high", "labels", "joined-words", "region", "start-alone",
        "end-alone", "id3", "id3-and-info", "aiff-instrument"])
def test_loops_as_editors_save_them(keyon, contents, loop):
    (keyon / "in").write_bytes(contents)
    assert info(keyon, "in")["loop"] == loop


@pytest.mark.parametrize("contents, looped_frames", [
    (riff(FORMAT, DATA, cue(3000, 1000)), 2000),
    (riff(FORMAT, DATA, cue(1000, 3000), cue_notes(b"Hit", b"Debris")), 2000),
    (riff(FORMAT, DATA, cue(1000, 3000), cue_notes(b"Bloop", b"no loop \xff")), 2000),
    (riff(FORMAT, DATA, cue(1000)), 3410),
    (riff(FORMAT, DATA, cue(1000), cue_notes(region=2000)), 2000),
    (riff(FORMAT, DATA, cue(0), cue_notes(b"Tempo: 120")), 4410),
    (riff(FORMAT, DATA, cue(10, 20, 30)), 4410),
    (aiff(TONE, 1000, 3000, with_instrument=False), 2000),
], ids=["two", "named", "bloop", "one", "region", "tempo", "slices", "aiff"])
def test_other_markers_make_a_loop_only_when_one_is_asked_for(keyon, contents, looped_frames):
    (keyon / "in").write_bytes(contents)
    assert info(keyon, "in")["loop"] is None
    keyon.write("keyon.yaml", """
        {keyon: 1, targets: [dreamcast], sounds: {once: {file: in}, asked: {file: in, loop: true}}}
        """)
    sounds = keyon.build()["dreamcast"]["sounds"]
    assert not sounds["once"]["endless"] and sounds["once"]["samples"] >= len(TONE)
    loop = sounds["asked"]["loop"]
    assert loop["end"] - loop["start"] == pytest.approx(looped_frames, rel=0.02)


@pytest.mark.parametrize("name, tags", [
    ("a.ogg", ["LOOPSTART=1000", "LOOPLENGTH=2000"]),
    ("a.flac", ["loop_start=1000", "loop_end=3000"]),
    ("a.mp3", ["LOOPSTART=1000", "LOOPEND=3000"]),
    ("a.opus", ["LOOPSTART=1000", "LOOPEND=3000"]),
    ("a.oga", ["LOOPSTART=1000", "LOOPEND=3000"]),
    ("times.flac", ["LOOP_START=0:00.022676", "LOOP_END=0.068027"])])
def test_loop_tags(keyon, name, tags):
    path = converted(keyon, name, *(word for tag in tags for word in ("-metadata", tag)))
    assert info(keyon, path)["loop"] == LOOP


@pytest.mark.parametrize("extra, words", [
    (smpl(3000, 1000), "is empty and was ignored"), (smpl(0, 9000), "after its 4410 samples"),
    (id3(LOOPSTART="1,000"), "'1,000', was ignored")])
def test_a_doubtful_loop_gets_a_warning(keyon, extra, words):
    (keyon / "in.wav").write_bytes(riff(FORMAT, DATA, extra))
    assert words in keyon.run("info", "in.wav").stderr


@pytest.mark.parametrize("contents, cause", [
    (b"", "empty"),
    (riff(FORMAT, data([])), "no samples"),
    (riff(FORMAT, DATA)[:1000], "truncated"),
    (riff(FORMAT, DATA)[:30], "truncated"),
    (aiff(TONE, 1, 2, False)[:1000], "truncated"),
    (b"VAGp" + struct.pack(">IIII28x", 32, 0, 1600, 22050) + bytes(800), "truncated"),
    (b"VAGi" + bytes(100), "truncated"),
    (b"Dear diary,\n" * 400, "not an audio file"),
    (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    (riff(fmt(32, tag=FLOAT), data([0, 0.5, np.nan], 32, FLOAT)), "sample 2 (at 0.000 s) is NaN"),
    (riff(fmt(64, tag=FLOAT), data([np.inf], 64, FLOAT)), "infinite"),
    (riff(fmt(32, tag=FLOAT), data([20000, -3], 32, FLOAT)), "full scale is 1"),
    (riff(fmt(rate=0), DATA), "rate of 0 Hz"),
    (riff(fmt(channels=0), DATA), "0 channels"),
    (riff(fmt(8, rate=100), data(np.zeros(720001), 8)), "limit is 2 hours"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_file_is_named_with_the_cause(keyon, contents, cause):
    (keyon / "bad.wav").write_bytes(contents)
    keyon.write("out.vag", "earlier")
    message = keyon.errors("encode", "bad.wav", "-o", "out.vag")
    assert message.startswith("bad.wav: error: ") and cause in message
    assert (keyon / "out.vag").read_text() == "earlier"


@pytest.mark.parametrize("name", ["a.flac", "a.ogg", "a.mp3", "a.m4a"])
def test_a_compressed_file_that_is_cut_short_is_refused(keyon, name):
    path = converted(keyon, name, signal=audio.noise(3))
    path.write_bytes(path.read_bytes()[:path.stat().st_size * 3 // 4])
    assert f"{name}: error: the file is truncated" in keyon.errors("info", name)


@pytest.mark.parametrize("name, rate, channels, samples, loop", [
    ("573in1-about-loop.vag", 22050, 1, 338688, (0, 338688)),
    ("573in1-enter.vag", 22050, 1, 4732, None),
    ("bwhorror-steps-loop.vag", 44100, 1, 121296, (28, 121296)),
    ("nolibgs-hello.vag", 44010, 1, 30128, None),
    ("psn00b-3dfx.vag", 44100, 1, 398776, None),
    ("psn00b-proyt.vag", 22050, 1, 331100, None),
    ("psn00b-stream-vagi.vag", 33075, 2, 992264, None),
    ("nolibgs-silence.xa", 37800, 2, 20160, None),
    ("kos-faucet-adpcm.wav", 48000, 2, 652288, None),
    ("573in1-enter-float.wav", 48000, 2, 10286, None),
    ("flac-24bit-odd.wav", 44100, 1, 441, None),
    ("flac-extensible-bwf.wav", 44100, 1, 22, None),
    ("sfizz-loop-past-end.wav", 48000, 1, 4096, (0, 4096)),
    ("sfizz-looped-flute.wav", 44100, 2, 186582, (77554, 186582))])
def test_files_from_other_projects(keyon, shared_audio, name, rate, channels, samples, loop):
    path = shared_audio / "wild" / name
    about = info(keyon, path)
    assert (about["rate"], about["channels"], about["samples"]) == (rate, channels, samples)
    assert about["loop"] == (loop and dict(start=loop[0], end=loop[1]))

    frames = decoded(keyon, path)
    assert frames.shape == (samples, channels)
    if about["format"] == "vag":
        blocks = adpcm.vag_blocks(path.read_bytes())[:2000]
        assert np.array_equal(frames[:56000, 0], adpcm.decode_spu(blocks))
    elif about["format"] == "vagi":
        right = path.read_bytes()[2048 + 4096:][:4096]
        blocks = [right[at:at + 16] for at in range(0, 4096, 16)]
        assert np.array_equal(frames[:256 * 28, 1], adpcm.decode_spu(blocks))
    elif about["format"] == "aica-wav":
        # The right channel has a move over the chip's limit, which ffmpeg lacks.
        theirs = adpcm.ffmpeg_frames(path, channels=2)
        assert np.array_equal(frames[:, 0], theirs[:, 0])
        assert np.mean(np.diff(frames[:, 1]) == np.diff(theirs[:, 1])) > 0.999
    elif about["format"] == "wav":
        assert np.abs(frames - adpcm.ffmpeg_frames(path, channels=channels)).max() <= 1


@pytest.mark.parametrize("speakers, channels, channel, sides", [
    (0x107, 4, 2, [True, True]), (0x33, 4, 2, [True, False]), (0, 4, 3, [False, True]),
    (0x70F, 7, 5, [True, False]), (0x603, 4, 3, [False, True]), (0x211, 3, 0, [True, False])],
    ids=["4.0-centre", "quad", "no-mask", "6.1-side", "quad-side", "all-left"])
def test_surround_is_mixed_by_its_speaker_mask(keyon, speakers, channels, channel, sides):
    signal = np.zeros((len(TONE), channels))
    signal[:, channel] = TONE
    (keyon / "in.wav").write_bytes(riff(fmt(16, channels, extensible=True, speakers=speakers),
                                        data(signal)))
    keyon.run("encode", "in.wav", "-o", "out.xa")
    assert list(np.abs(decoded(keyon, "out.xa")).max(axis=0) > 1000) == sides


@pytest.mark.parametrize("name, options", [("rf64.wav", ["-rf64", "always"]), ("a.w64", [])])
def test_a_truncated_file_with_64_bit_sizes(keyon, name, options):
    path = converted(keyon, name, *options)
    assert keyon.run("info", name).stderr == ""
    path.write_bytes(path.read_bytes()[:-1000])
    assert f"{name}: error: the file is truncated" in keyon.errors("info", name)


@pytest.mark.parametrize("size, after, loop", [(2 * len(TONE), smpl(1000, 3000), LOOP),
                                               (0, b"", None)], ids=["looped", "piped"])
def test_an_rf64_is_read_as_any_wav(keyon, size, after, loop):
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, size, size // 2, 0))
    open_data = b"data\xff\xff\xff\xff" + DATA[8:]
    (keyon / "in.wav").write_bytes(b"RF64" + riff(sizes, FORMAT, open_data, after)[4:])
    about = info(keyon, "in.wav")
    assert (about["samples"], about["loop"]) == (len(TONE), loop)


@pytest.mark.parametrize("rate, start, is_doubtful", [
    (48000, "2400", False), (16000, "2400", True), (16000, "0.05", False)])
def test_opus_tags_count_at_48_khz(keyon, rate, start, is_doubtful):
    converted(keyon, "a.opus", "-ar", rate, "-metadata", f"LOOPSTART={start}")
    about = info(keyon, "a.opus")
    assert about["loop"]["start"] == about["rate"] // 20
    assert ("write them as times" in keyon.run("info", "a.opus").stderr) == is_doubtful


@pytest.mark.parametrize("signal", [TONE, audio.noise(0.1)], ids=["tone", "noise"])
def test_pcm_in_a_raw_file_is_not_taken_for_adpcm_in_silence(keyon, signal):
    def complaints():
        return keyon.run("encode", "a.raw", "-o", "a.vag", "--rate", 44100).stderr

    for pcm in "s16le", "u8":
        converted(keyon, "a.raw", "-y", "-f", pcm, signal=signal)
        assert "if it is PCM, export it as WAV" in complaints()
    keyon.run("encode", "source.wav", "-o", "a.raw")
    assert complaints() == ""


def test_options_that_do_not_apply_to_a_file_are_not_passed_over(keyon):
    audio.write_wav(keyon / "a.wav", TONE)
    said = keyon.run("decode", "a.wav", "-o", "b.wav", "--rate", 8000, "--channels", 2).stderr
    assert "--rate was ignored" in said and "--channels was ignored" in said
    assert "no entry 3" in keyon.errors("info", "a.wav", "--entry", 3)
    assert "ends in .wav" in keyon.run("decode", "a.wav", "-o", "b.vag", status=2).stderr
    assert not (keyon / "b.vag").exists()
