import { RATE } from "./machine.js";

const HEADER_BYTES = 44, FRAME_BYTES = 4;

/**
 * The file that `keyon render` would write.
 * @param {Int16Array} samples
 */
export function wavOf(samples) {
    const header = new TextEncoder().encode(
        "RIFF....WAVEfmt \x10\0\0\0\x01\0\x02\0........\x04\0\x10\0data....");
    const fields = new DataView(header.buffer);
    fields.setUint32(4, HEADER_BYTES - 8 + samples.byteLength, true);
    fields.setUint32(24, RATE, true);
    fields.setUint32(28, RATE * FRAME_BYTES, true);
    fields.setUint32(40, samples.byteLength, true);
    return new Blob([header, samples], { type: "audio/wav" });
}
