"""Audio files assembled byte by byte, as the many programs that write them do."""
import json
import struct

import numpy as np

PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, body, order="<", padded=True):
    return name + struct.pack(order + "I", len(body)) + body + bytes(len(body) % 2 * padded)


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def fmt(bits=16, channels=1, rate=44100, tag=PCM, extensible=False, speakers=0):
    align = bits // 8 * channels
    body = struct.pack("<HHIIHH", EXTENSIBLE if extensible else tag, channels, rate, rate * align,
                       align, bits)
    if extensible:
        body += struct.pack("<HHIH", 22, bits, speakers, tag) + GUID_TAIL
    return chunk(b"fmt ", body)


def data(signal, bits=16, tag=PCM):
    """From floats of -1 to 1."""
    signal = np.asarray(signal).ravel()
    if tag == FLOAT:
        return chunk(b"data", signal.astype(f"<f{bits // 8}").tobytes())
    values = np.round(signal * 2.0 ** (bits - 1)).astype("<i8") + (128 if bits == 8 else 0)
    return chunk(b"data", values.view(np.uint8).reshape(-1, 8)[:, :bits // 8].tobytes())


def smpl(start, end, kind=0):
    return chunk(b"smpl", struct.pack("<15I", *[0] * 7, 1, 0, 0, kind, start, end - 1, 0, 0))


def cue(*frames):
    points = (struct.pack("<II4sIII", i + 1, at, b"data", 0, 0, at) for i, at in enumerate(frames))
    return chunk(b"cue ", struct.pack("<I", len(frames)) + b"".join(points))


def cue_notes(*labels, region=0):
    notes = [chunk(b"labl", struct.pack("<I", i + 1) + text + b"\0")
             for i, text in enumerate(labels)]
    if region:
        notes.append(chunk(b"ltxt", struct.pack("<II4s8x", 1, region, b"rgn ")))
    return chunk(b"LIST", b"adtl" + b"".join(notes))


def id3(**texts):
    bodies = [b"\0" + name.encode() + b"\0" + str(text).encode() for name, text in texts.items()]
    frames = b"".join(b"TXXX" + struct.pack(">IH", len(body), 0) + body for body in bodies)
    return chunk(b"id3 ", b"ID3\3\0\0" + struct.pack(">I", len(frames)) + frames)


def aiff(signal, start, end, with_instrument):
    samples = np.round(np.asarray(signal) * 32767).astype(">i2").tobytes()
    rate_44100 = bytes.fromhex("400eac44000000000000")
    markers = struct.pack(">HHIB5sHIB3s", 2, 7, start, 5, b"start", 9, end, 3, b"end")
    chunks = [chunk(b"COMM", struct.pack(">HIH", 1, len(signal), 16) + rate_44100, ">"),
              chunk(b"MARK", markers, ">"), chunk(b"SSND", bytes(8) + samples, ">")]
    if with_instrument:
        chunks.append(chunk(b"INST", struct.pack(">8x6H", 1, 7, 9, 0, 0, 0), ">"))
    return chunk(b"FORM", b"AIFF" + b"".join(chunks), ">")


def write_looped(path, signal, start, end, rate=44100):
    path.write_bytes(riff(fmt(rate=rate), data(signal), smpl(start, end)))


def info(keyon, path, *options):
    return json.loads(keyon.run("info", path, "--json", *options).stdout)


def adx(start, end, version=3, blocks=4):
    """CRI's ADX, mono and silent, with a loop."""
    head = struct.pack(">4BIIHBB", 3, 18, 4, 1, 22050, 32 * blocks, 500, version, 0)
    head += bytes(12 if version == 4 else 0) + struct.pack(">HH5I", 0, 1, 1, start, 0, end, 0)
    return struct.pack(">HH", 0x8000, len(head) + 6) + head + b"(c)CRI" + bytes(18 * blocks)
