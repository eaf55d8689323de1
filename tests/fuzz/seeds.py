"""Fills a directory with what the harnesses need: small projects and their files, and in
seeds/NAME the inputs that each harness starts from. Every seed is accepted, and is made here, by
the tests' generators or by Keyon."""
import gzip
import json
import struct
import subprocess
from pathlib import Path

import numpy as np

from support import audio, audio_files as wav, basic_files, modules, songs, sony, tiatracker, tiuna
from support.songs import files as music
from support.vgm import SEGA_CLOCK, level, make_vgm, stereo, tone, wait

TEXTS = Path(__file__).with_name("seeds.txt")
SIGNAL = audio.sine(441, 0.005)


def texts():
    """Each section of seeds.txt, as its heading and its text."""
    for section in TEXTS.read_text().split("\n=== ")[1:]:
        heading, _, text = section.partition("\n")
        yield heading, text


def write_song(path):
    lead = music.Track("Lead", 0, 0)
    lead.tempo(0, 900)
    lead.time_signature(0, 3, 4)
    lead.marker(1, "loopStart")
    lead.marker(2, "chorus")
    lead.marker(5, "loopEnd")
    for number, value in [(101, 0), (100, 0), (6, 12), (7, 90), (10, 20), (1, 60), (64, 127)]:
        lead.control(0, number, value)
    for beat in range(6):
        lead.note(beat, 60 + beat % 2, 1.5)
    lead.bend(2, 0.5)
    lead.control(3, 64, 0)
    lead.message(3, 0xD0, 40)
    lead.events.append((0, bytes.fromhex("f00a4110421240007f0041f7")))
    drums = music.Track("Drums", music.DRUM_CHANNEL)
    drums.meta(0, 0x21, b"\1")
    for number, value in [(0, 120), (110, 0), (66, 127), (99, 120), (98, 8), (6, 60)]:
        drums.control(0, number, value)
    for beat in range(4):
        drums.note(beat, 40, 0.25)
    music.write_midi(path, [lead, drums], 24)


def write_font(path):
    shaped = {music.CUTOFF: 9000, music.ATTACK: -7000, music.DECAY: -2000, music.SUSTAIN: 100,
              music.RELEASE: -4000, music.VIBRATO_CENTS: 20, music.PITCH_SWEEP: 100,
              music.SWEEP_DECAY: -3000, music.PAN: 100, music.REVERB: 200, music.FINE_TUNE: 5}
    drum = songs.sine_zone(880, loop_start=None, generators={music.EXCLUSIVE_CLASS: 1})
    music.write_soundfont(path, [music.Preset("Lead", 0, [songs.sine_zone(880, generators=shaped)]),
                                 music.Preset("Drums", 0, [drum], music.DRUM_BANK)])


def fonts(keyon):
    """The second has a filter that moves, tremolo, a hold, modulators and audio after its loop."""
    moving = {music.CUTOFF: 7000, 9: 100, 10: 600, 11: 2400, 13: 40, 5: 400, 3: -10, music.LOOPS: 3,
              music.SWEEP_DECAY: -3000, music.HOLD: -5000, music.DECAY: -4000, music.SUSTAIN: 200}
    zone = songs.sine_zone(generators=moving, modulators=[(0x20E, 8, 1200, 0), (2, 0, 64, 0)])
    music.write_soundfont(keyon / "moving.sf2", [music.Preset("Lead", 0, [zone]),
                                                 music.Preset("Drums", 0, [zone], music.DRUM_BANK)])
    return [(keyon / "font.sf2").read_bytes(), (keyon / "moving.sf2").read_bytes(),
            songs.compress_font(keyon / "font.sf2")]


def tracker_modules():
    sample = modules.Sample(modules.wave(8), (8, 64), (0, 16), True, 16, (9, 9, 9), 214)
    shape = modules.Envelope([(0, 10), (4, 64), (9, 0)], 1, (0, 1))
    played = [modules.Instrument(sample, shape, shape, shape, True, 50, 2, 1, 60, 9)]
    lettered = ["C-5 i1 A02|E-5 i1 O01;G-5 G08|v20 H48;S9F|Q42;cut|J37;C-6 SD1|SB1;Z20|B00"]
    numbered = ["C-5 i1 F02|E-5 i1 901;G-5 308|vB4 T11;off|R42;E61|037;C-6 ED1|L02"]
    return [modules.it(lettered, played), modules.s3m(lettered, played),
            modules.xm(numbered, played)]


def write_module(path):
    effects = [0xF02, 0x037, 0x104, 0x308, 0x448, 0x901, 0xA04, 0xC20, 0xE61, 0xE92, 0xED1, 0xB00]
    cells = {(0, row, row % 4): (428 - 20 * row, effect) for row, effect in enumerate(effects)}
    songs.write_mod(path, cells, SIGNAL[:100], 0)


def sequence():
    lead = music.Track(program=1)
    sony.start_loop(lead, 0, 2)
    lead.note(0, 60, 0.5)
    sony.end_loop(lead, 1)
    sony.start_loop(lead, 1, 127, 98)
    lead.tempo(1, 900)
    for number, value in [(101, 0), (100, 0), (6, 12), (7, 90), (10, 20), (64, 127), (99, 40),
                          (6, 1)]:
        lead.control(1, number, value)
    sony.edit_tone(lead, 1, 16, 10, 5)
    lead.note(1, 72, 1)
    lead.bend(1.5, 0.5)
    sony.end_loop(lead, 3)
    return [lead]


def vab(version=7):
    tones = [sony.Tone(notes=(0, 64), adsr=0xCFAB9BE8), sony.Tone(2, shift=30, pan=20, mode=4)]
    return b"".join(sony.vab({1: sony.Program(tones)}, [sony.sine(), sony.sine(2, loops=False)],
                             version=version))


def write_fixtures(keyon):
    (keyon / "song.seq").write_bytes(sony.seq(sequence(), 600))
    (keyon / "tones.vab").write_bytes(vab())
    audio.write_wav(keyon / "tone.wav", SIGNAL)
    audio.write_wav(keyon / "pair.wav", np.column_stack([SIGNAL, SIGNAL / 2]))
    audio.write_wav(keyon / "long.wav", audio.sine(200, 0.4, 8000), 8000)
    wav.write_looped(keyon / "looped.wav", SIGNAL, 20, 120)
    write_song(keyon / "song.mid")
    write_font(keyon / "font.sf2")
    write_module(keyon / "song.mod")
    (keyon / "song.vgm").write_bytes(make_vgm(VGM_FRAMES, loop=1))


VGM_FRAMES = [tone(1, 300 + 9 * i) + level(1, 15 - i) + [0xE3, 0xF4] for i in range(6)]


def wavs():
    head, body = wav.fmt(), wav.data(SIGNAL[:64])
    yield wav.riff(head, body, wav.smpl(8, 40))
    yield wav.riff(head, body, wav.smpl(8, 40, kind=1))
    yield wav.riff(wav.fmt(24, 2, extensible=True), wav.data(SIGNAL[:64], 24))
    yield wav.riff(wav.fmt(32, tag=wav.FLOAT), wav.data(SIGNAL[:32], 32, wav.FLOAT))
    yield wav.riff(wav.fmt(8), wav.data(SIGNAL[:64], 8), wav.id3(LOOPSTART=8, LOOPLENGTH=32))
    yield wav.riff(head, body, wav.cue(8, 40), wav.cue_notes(b"loop start", b"loop end"))


def marks(keyon):
    head = wav.fmt() + wav.data(SIGNAL[:4])
    yield wav.riff(head, wav.smpl(8, 40))
    yield wav.riff(head, wav.cue(8), wav.cue_notes(b"loop", region=32))
    yield wav.riff(head, wav.id3(LOOP_START="0:00.1", LOOP_END="0:00.5"))
    yield from (wav.aiff(SIGNAL[:4], 8, 40, with_instrument) for with_instrument in (True, False))
    yield wav.adx(8, 40)
    subprocess.run("ffmpeg -v error -y -i tone.wav -metadata_header_padding 0 -bitexact a.flac "
                   "-bitexact a.ogg".split(), cwd=keyon.directory, check=True)
    yield from ((keyon / name).read_bytes() * 2 for name in ("a.flac", "a.ogg"))


def codes(keyon):
    """See run_codes() for the first byte."""
    for first, options in [(0, "looped.wav --format vag"), (1, "looped.wav --format spu"),
                           (0, "pair.wav --format vagi --interleave 32"),
                           (2, "pair.wav --format xa"),
                           (2, "tone.wav --format xa --sector-size 2352"),
                           (3, "tone.wav --format aica"), (0, "looped.wav --format aica-wav")]:
        keyon.run("encode", *options.split(), "-o", "codes", "--effort", "fast")
        yield bytes([first]) + (keyon / "codes").read_bytes()
    yield from (b"\0" + bank for bank in built(keyon, "samples/dreamcast/*.[oO][sS][bB]"))


def basic_programs():
    """See run_basic_file()."""
    text = "10 FOR I=1 TO 2:PROCa:NEXT\n20 END\n30 DEF PROCa:SOUND 17,-9,A%,1:ENDPROC\n"
    saved = basic_files.tokenised(text)
    yield from (text.encode(), text.encode() + b"\r", saved, saved + b"\0")
    yield from (basic_files.disc({"$.GAME": saved}, title) for title in (b"SINGLE", b"DOUBLE"))


def built(keyon, pattern):
    return [path.read_bytes() for path in sorted((keyon / "built").glob(pattern))]


def cards():
    """See card.c."""
    name = 0x811C9DC5
    for byte in b"game":
        name = (name ^ byte) * 0x01000193 % 2 ** 32
    entries = [(0x51, 1, b"BESLES-00000OTHER"), (0x53, 0xFFFF, b""), (0xA1, 0xFFFF, b"GONE"),
               (0x51, 0xFFFF, b"BAKEYN-00001%08X" % name), *[(0xA0, 0xFFFF, b"")] * 11]
    yield (b"MC".ljust(32, b"\0")
           + b"".join(struct.pack("<IIH22s", state, 8192, *rest) for state, *rest in entries)
           + b"\xFF\xFF\xFF\xFF".ljust(32, b"\0")
           + b"".join(struct.pack("<4xII20s", sequence, 8, b"settings") for sequence in (1, 2)))


def directories(keyon):
    keyon.run("soundtest", "everything.yaml", "--target", "ps1", "-o", "disc.cue")
    image = (keyon / "disc.bin").read_bytes()
    sectors = b"".join(image[2352 * sector + 24:][:2048] for sector in range(16, 24))
    yield sectors
    yield sectors[:-2] + b"\x22\0"  # a last record that runs off the end


def write_seeds(keyon):
    """`keyon` is a Workspace."""
    write_fixtures(keyon)
    seeds = {}
    for heading, text in texts():
        if heading.endswith(".yaml"):
            keyon.write(heading, text)
            keyon.run("build", heading, "-o", f"built/{Path(heading).stem}")
        elif heading in ("quantity", "names"):
            seeds[heading] = [line.encode() for line in text.splitlines()]
        else:
            seeds.setdefault(heading, []).append(text.encode())
    seeds["project"] += [(keyon / name).read_bytes() for name in ("samples.yaml", "songs.yaml")]
    seeds["basic-file"] = basic_programs()
    vgm = (keyon / "song.vgm").read_bytes()
    seeds |= dict(
        wav=wavs(), marks=marks(keyon), codes=codes(keyon),
        vgm=[vgm, gzip.compress(vgm, mtime=0), make_vgm(VGM_FRAMES, SEGA_CLOCK),
             make_vgm([[0xE1, 0xF0, 0xD0, stereo(0x7C), wait(100)], *VGM_FRAMES], SEGA_CLOCK)],
        midi=[(keyon / "song.mid").read_bytes()], soundfont=fonts(keyon),
        tiuna=[tiuna.EXPORT.encode()],
        ttt=[json.dumps(song, separators=",:").encode()
             for song in (tiatracker.small_song(), tiatracker.looping_song())]
        + [bytes(range(251))],
        mod=[(keyon / "song.mod").read_bytes(), *tracker_modules()],
        seq=[sony.seq(sequence(), 600), sony.sep(sequence(), sequence())], vab=[vab(), vab(4)],
        bank=built(keyon, "everything/*/*.KYB"), sequence=built(keyon, "songs/*/*.KYB"),
        stream=[bytes([index]) + built(keyon, f"everything/{machine}/THEME.KST")[0]
                for index, machine in enumerate(["ps1", "dreamcast"])],
        settings=[bytes(128)], card=cards(), directory=directories(keyon))
    for name, inputs in seeds.items():
        (keyon / "seeds" / name).mkdir(parents=True, exist_ok=True)
        for index, data in enumerate(inputs):
            (keyon / "seeds" / name / str(index)).write_bytes(data)
