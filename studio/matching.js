// Lines a recording's source up with what the console made of it, in pitch, time and loudness.
import { readBlob } from "./blobs.js";
import { FULL_SCALE, RATE } from "./machine.js";

const ONSET_SHARE = 0.25, ONSET_FRAMES = 5 * RATE;
const LEAST_CONTEXT_RATE = 3000, MOST_CONTEXT_RATE = 768000;
const SEARCH_FRAMES = 1500, COMPARED_FRAMES = 4096, LOUDNESS_FRAMES = 10 * RATE;

// ITU-R BS.1770's two filters at 44,100 Hz, each as b0, b1, b2, a1, a2.
const K_WEIGHTING = [
    [1.5308412, -2.6509800, 1.1690791, -1.6636551, 0.7125954],
    [1, -2, 1, -1.9891697, 0.9891990],
];

/**
 * The source at the pitch at which the console plays it. Decoding for a context of another rate
 * uses the browser's best resampler, where a playback rate would use its cheapest. Only a
 * pitch some four octaves out is beyond a context's rates, and leaves a rest to interpolate.
 * @param {Recording} recording
 * @param {number} playRate
 */
export async function decodeSource({ source, rate }, playRate) {
    const trueRate = source.rate * playRate / rate;
    const wanted = RATE * source.statedRate / trueRate;
    const allowed = Math.min(Math.max(wanted, LEAST_CONTEXT_RATE), MOST_CONTEXT_RATE);
    const context = new OfflineAudioContext(1, 1, allowed), step = allowed / wanted;
    const bytes = /** @type {ArrayBuffer} */ (readBlob(source.blob).buffer);
    const decoded = await context.decodeAudioData(bytes);
    const samples = new Float32Array(2 * Math.floor(decoded.length / step));
    for (let side = 0; side < 2; side++) {
        const channel = decoded.getChannelData(Math.min(side, decoded.numberOfChannels - 1));
        for (let i = 0; 2 * i < samples.length; i++) {
            const at = Math.floor(i * step), rise = (channel[at + 1] ?? 0) - channel[at];
            samples[2 * i + side] = (channel[at] + rise * (i * step - at)) * FULL_SCALE;
        }
    }
    return samples;
}

/**
 * The first frame that is loud, for this sound.
 * @param {Samples} samples
 */
function onsetOf(samples) {
    const first = Math.max(0, samples.findIndex((sample) => Math.abs(sample) >= 1));
    const opening = samples.subarray(first, first + 2 * ONSET_FRAMES);
    let peak = 0;
    for (const sample of opening)
        peak = Math.max(peak, Math.abs(sample));
    return (first + opening.findIndex((sample) => Math.abs(sample) >= ONSET_SHARE * peak)) >> 1;
}

/**
 * @param {Samples} samples
 * @param {number} from
 * @param {number} length
 */
function monoExcerpt(samples, from, length) {
    return Float32Array.from({ length },
        (_, i) => (samples[2 * (from + i)] ?? 0) + (samples[2 * (from + i) + 1] ?? 0));
}

/**
 * How many frames later the console's sound starts than the source's. The onsets give a first
 * guess, around which this finds the best correlation.
 * @param {Samples} source
 * @param {Samples} played
 */
export function delayOf(source, played) {
    const onset = onsetOf(source), from = onset - COMPARED_FRAMES / 4;
    const earliest = Math.max(0, onsetOf(played) - onset - SEARCH_FRAMES);
    const wanted = monoExcerpt(source, from, COMPARED_FRAMES);
    const heard = monoExcerpt(played, from + earliest, COMPARED_FRAMES + 2 * SEARCH_FRAMES);
    let best = 0, bestScore = 0;
    for (let shift = 0; shift <= 2 * SEARCH_FRAMES; shift++) {
        let product = 0, energy = 1;
        for (let i = 0; i < COMPARED_FRAMES; i++) {
            product += wanted[i] * heard[shift + i];
            energy += heard[shift + i] * heard[shift + i];
        }
        if (product / Math.sqrt(energy) > bestScore)
            [best, bestScore] = [shift, product / Math.sqrt(energy)];
    }
    return earliest + best;
}

/**
 * @param {Samples} samples
 * @param {number} side
 * @param {Span} span
 */
function loudnessOf(samples, side, { from, to }) {
    const weighted = new Float32Array(to - from);
    for (let i = 0; i < weighted.length; i++)
        weighted[i] = samples[2 * (from + i) + side];
    for (const [b0, b1, b2, a1, a2] of K_WEIGHTING) {
        for (let i = 0, z1 = 0, z2 = 0; i < weighted.length; i++) {
            const input = weighted[i], output = b0 * input + z1;
            z1 = b1 * input - a1 * output + z2;
            z2 = b2 * input - a2 * output;
            weighted[i] = output;
        }
    }
    return Math.sqrt(weighted.reduce((sum, sample) => sum + sample * sample, 0));
}

/**
 * The source at the console's loudness. Each side is matched apart, which follows its pan too.
 * @param {Float32Array} source
 * @param {Samples} played already lined up with it
 */
export function matchLevel(source, played) {
    const from = Math.min(onsetOf(source), played.length / 2);
    const to = Math.min(from + LOUDNESS_FRAMES, source.length / 2, played.length / 2);
    const gains = [0, 1].map((side) =>
        loudnessOf(played, side, { from, to }) / (loudnessOf(source, side, { from, to }) || 1));
    const matched = new Float32Array(source.length);
    for (let i = 0; i < matched.length; i++)
        matched[i] = source[i] * gains[i & 1];
    return matched;
}
