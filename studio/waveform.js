// Draws samples against time.
import { colour, within, xOf } from "./canvas.js";

/** @import { Box, Pen } from "./canvas.js" */

const BLOCK_FRAMES = 256, MOST_FRAMES_AS_LINE = 3; // for each pixel

/** @type {WeakMap<Samples, Float32Array>} */
const summaries = new WeakMap();

/**
 * Each block's lowest pair of samples and then its highest, which is itself stereo audio with the
 * same outline, 128 times shorter.
 * @param {Samples} samples
 */
function summaryOf(samples) {
    let summary = summaries.get(samples);
    if (summary)
        return summary;
    summary = new Float32Array(4 * Math.ceil(samples.length / 2 / BLOCK_FRAMES));
    for (let block = 0; 4 * block < summary.length; block++) {
        for (let side = 0; side < 2; side++) {
            const from = block * BLOCK_FRAMES;
            const { low, high } = extremes(samples, side, from, from + BLOCK_FRAMES);
            summary[4 * block + side] = low;
            summary[4 * block + 2 + side] = high;
        }
    }
    summaries.set(samples, summary);
    return summary;
}

/**
 * @param {Samples} samples
 * @param {number} side
 * @param {number} from
 * @param {number} to
 */
function extremes(samples, side, from, to) {
    let low = Infinity, high = -Infinity;
    for (let at = 2 * from + side, end = Math.min(2 * to, samples.length); at < end; at += 2) {
        if (samples[at] < low)
            low = samples[at];
        if (samples[at] > high)
            high = samples[at];
    }
    return { low, high };
}

/**
 * The largest magnitude on each side.
 * @param {Samples} samples
 */
export function peaksOf(samples) {
    return [0, 1].map((side) => {
        const { low, high } = extremes(summaryOf(samples), side, 0, Infinity);
        return Math.max(high, -low, 0);
    });
}

/**
 * @typedef {object} Trace
 * @property {Samples} samples
 * @property {number} side
 * @property {number} peak the magnitude that fills the box
 * @property {string} colourName
 */

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {Trace} trace
 */
function drawLine(pen, box, span, { samples, side, peak }) {
    const end = Math.min(Math.ceil(span.to) + 1, samples.length / 2);
    pen.beginPath();
    for (let frame = Math.max(0, Math.floor(span.from)); frame < end; frame++) {
        const y = box.y + box.height / 2 * (1 - samples[2 * frame + side] / peak);
        pen.lineTo(xOf(box, span, frame), y);
    }
    pen.lineWidth = 1.25;
    pen.lineJoin = "round";
    pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {Trace} trace
 */
function drawOutline(pen, box, span, { samples, side, peak }) {
    const columns = Math.round(box.width * devicePixelRatio), thinnest = 1 / devicePixelRatio;
    const step = (span.to - span.from) / columns;
    const isSummary = step > 2 * BLOCK_FRAMES, shrink = isSummary ? 2 / BLOCK_FRAMES : 1;
    const drawn = isSummary ? summaryOf(samples) : samples;
    const middle = box.y + box.height / 2, scale = box.height / 2 / peak;
    for (let column = 0; column < columns; column++) {
        const from = (span.from + column * step) * shrink;
        const { low, high } =
            extremes(drawn, side, Math.floor(from), Math.ceil(from + step * shrink) + 1);
        if (low <= high) {
            pen.fillRect(box.x + column * thinnest, middle - high * scale, thinnest,
                Math.max((high - low) * scale, thinnest));
        }
    }
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {Trace} trace
 */
export function drawWaveform(pen, box, span, trace) {
    const isClose = span.to - span.from <= MOST_FRAMES_AS_LINE * box.width;
    within(pen, box, () => {
        pen.fillStyle = pen.strokeStyle = colour(trace.colourName);
        (isClose ? drawLine : drawOutline)(pen, box, span, trace);
    });
}

/**
 * Draws the side that is heard over the other.
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {{console: Samples, source?: Samples}} sound
 * @param {{heard: Side, side: number, peak: number}} how
 */
export function drawBoth(pen, box, span, sound, { heard, side, peak }) {
    /** @type {Side[]} */
    const order = heard === "source" ? ["console", "source"] : ["source", "console"];
    for (const colourName of order) {
        const samples = sound[colourName];
        pen.globalAlpha = colourName === heard ? 1 : 0.5;
        if (samples)
            drawWaveform(pen, box, span, { samples, side, peak, colourName });
    }
    pen.globalAlpha = 1;
}
