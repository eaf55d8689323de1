// Draws a chip sound's pitch and volume, frame by frame, in a colour for each channel.
import { colour, gridLine, label, SERIES_COUNT, within, xOf } from "./canvas.js";
import * as format from "./format.js";
import { RATE } from "./machine.js";

/** @import { Box, Pen } from "./canvas.js" */

const LEAST_SEMITONES = 12, LEAST_LINE_SPACING = 22, FULL_LEVEL = 255, LEGEND_HEIGHT = 16;

/** @param {number} channel */
function colourNameOf(channel) {
    return `series-${channel % SERIES_COUNT}`;
}

/**
 * Names a lane, and the channels that the sound uses, at its top right.
 * @param {Pen} pen
 * @param {Box} box
 * @param {string} title
 * @param {Voice[][]} tones
 */
function drawLegend(pen, box, title, tones) {
    const channels = [...(tones[0] ?? []).keys()]
        .filter((channel) => tones.some((voices) => voices[channel].level));
    const words = [[title, "faint"],
        ...channels.map((channel) => [`channel ${channel}`, colourNameOf(channel)])];
    let right = box.x + box.width - 6;
    for (const [text, ink] of words.reverse()) {
        label(pen, text, right, box.y + LEGEND_HEIGHT / 2, "right", ink);
        right -= pen.measureText(text).width + 10;
    }
}

/** @param {Voice} voice */
function pitchOf({ level, millihertz }) {
    return level && millihertz ? format.midiPitch(millihertz / 1000) : undefined;
}

/**
 * Calls `draw` with the left and width of each visible frame, for each voice that sounds in it.
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {{tones: Voice[][], target: Target}} sound
 * @param {(voice: Voice, x: number, width: number) => void} draw
 */
function drawFrames(pen, box, span, { tones, target }, draw) {
    const length = RATE / target.toneFrameRate;
    const edgeOf = (/** @type {number} */ frame) => Math.round(xOf(box, span, frame * length));
    const gap = edgeOf(1) - edgeOf(0) > 6 ? 1 : 0;
    const first = Math.floor(span.from / length);
    within(pen, box, () => tones.slice(first, Math.ceil(span.to / length)).forEach((voices, i) => {
        const left = edgeOf(first + i);
        voices.forEach((voice, channel) => {
            pen.fillStyle = colour(colourNameOf(channel));
            if (voice.level)
                draw(voice, left, Math.max(edgeOf(first + i + 1) - left - gap, 1));
        });
    }));
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {{tones: Voice[][], target: Target}} sound
 */
export function drawPitches(pen, box, span, sound) {
    const pitches = sound.tones.flat().flatMap((voice) => pitchOf(voice) ?? []);
    const highest = pitches.reduce((a, b) => Math.max(a, b), pitches[0] ?? 69);
    const lowest = pitches.reduce((a, b) => Math.min(a, b), highest);
    const range = Math.max(highest - lowest, LEAST_SEMITONES) * 1.15;
    const middle = (highest + lowest) / 2;
    const top = box.y + LEGEND_HEIGHT, height = box.height - LEGEND_HEIGHT;
    const yOf = (/** @type {number} */ pitch) => top + height * (0.5 - (pitch - middle) / range);
    const every = [1, 2, 3, 6, 12].find((step) => height * step / range > LEAST_LINE_SPACING) ?? 24;
    for (let pitch = Math.ceil((middle - range / 2) / every) * every; pitch < middle + range / 2;
        pitch += every)
        gridLine(pen, box, yOf(pitch), format.noteName(pitch));
    drawFrames(pen, box, span, sound, (voice, x, width) => {
        const pitch = pitchOf(voice);
        if (pitch !== undefined)
            pen.fillRect(x, yOf(pitch) - 2, width, 4);
    });
    drawLegend(pen, box, "Pitch", sound.tones);
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {{tones: Voice[][], target: Target}} sound
 */
export function drawVolumes(pen, box, span, sound) {
    const most = sound.target.toneMostVolume;
    const heightOf = (/** @type {number} */ share) => (box.height - LEGEND_HEIGHT) * share;
    for (const volume of [Math.round(most / 3), Math.round(2 * most / 3), most])
        gridLine(pen, box, box.y + box.height - heightOf(volume / most), `${volume}`);
    drawFrames(pen, box, span, sound, ({ level }, x, width) => {
        const height = heightOf(level / FULL_LEVEL), y = box.y + box.height - height;
        pen.fillRect(x, y, width, 2);
        pen.globalAlpha = 0.16;
        pen.fillRect(x, y, width, height);
        pen.globalAlpha = 1;
    });
    drawLegend(pen, box, "Volume", []);
}

/**
 * @param {{tones: Voice[][], target: Target}} sound
 * @param {number} position in samples
 */
export function describeFrame({ tones, target }, position) {
    const frame = Math.floor(position * target.toneFrameRate / RATE);
    const channels = (tones[frame] ?? []).flatMap(({ level, millihertz }, channel) => {
        const hertz = millihertz / 1000;
        const volume = Math.round(level / FULL_LEVEL * target.toneMostVolume);
        const pitch = hertz ? `${format.whole(hertz)} Hz (${format.note(hertz)}), ` : "";
        return level ? `channel ${channel}: ${pitch}volume ${volume}` : [];
    });
    return [`frame ${frame}`, ...channels].join(" · ");
}
