// Numbers as the page shows them.
import { SILENT_DB } from "./calls.js";

const HIGHEST_PRIORITY = 255;
const NOTE_NAMES = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];
const thousands = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export function whole(value) {
    return thousands.format(value);
}

/**
 * @param {number} value
 * @param {number} places
 */
export function signed(value, places = 0) {
    const digits = Math.abs(value).toFixed(places);
    return Number(digits) === 0 ? digits : `${value < 0 ? "−" : "+"}${digits}`;
}

/** @param {number} count */
export function bytes(count) {
    if (count < 10000)
        return `${whole(count)} B`;
    return count < 2 ** 20 ? `${(count / 2 ** 10).toFixed(1)} KiB`
        : `${(count / 2 ** 20).toFixed(2)} MiB`;
}

/**
 * @param {number} seconds
 * @param {number} places
 */
export function clock(seconds, places = 0) {
    const rounded = Number(seconds.toFixed(places));
    const rest = (rounded % 60).toFixed(places).padStart(places ? places + 3 : 2, "0");
    return `${Math.floor(rounded / 60)}:${rest}`;
}

/** @param {number} seconds */
export function duration(seconds) {
    if (seconds < 0.9995)
        return `${Math.round(seconds * 1000)} ms`;
    return seconds < 60 ? `${seconds.toFixed(seconds < 10 ? 2 : 1)} s` : clock(seconds);
}

/** @param {number} db */
export function decibels(db) {
    return db > SILENT_DB ? `${signed(db, 1)} dB` : "off";
}

/** @param {number} percent */
export function pan(percent) {
    return percent ? `${Math.abs(percent)} ${percent < 0 ? "L" : "R"}` : "centre";
}

/** @param {number} level */
export function priority(level) {
    return level > HIGHEST_PRIORITY ? "protected" : `${level}`;
}

/** @param {number} hertz */
export function midiPitch(hertz) {
    return 69 + 12 * Math.log2(hertz / 440);
}

/** @param {number} pitch a whole MIDI pitch */
export function noteName(pitch) {
    return `${NOTE_NAMES[(pitch % 12 + 12) % 12]}${Math.floor(pitch / 12) - 1}`;
}

/** @param {number} hertz */
export function note(hertz) {
    const pitch = midiPitch(hertz), nearest = Math.round(pitch);
    return `${noteName(nearest)} ${signed(100 * (pitch - nearest))} ct`;
}

/**
 * "0–3, 7" of 0, 1, 2, 3 and 7.
 * @param {number[]} numbers in order
 */
export function ranges(numbers) {
    const firsts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
    const lasts = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
    return firsts.map((first, i) => (first === lasts[i] ? first : `${first}–${lasts[i]}`))
        .join(", ");
}

/**
 * A word for a sound that is more than a one-shot in memory.
 * @param {Sound} sound
 * @param {Target} target
 */
export function tagOf(sound, target) {
    if (sound["disc-bytes"])
        return "disc";
    if (!target.toneFrameRate && !sound.recordings.length)
        return "song";
    return sound.endless ? "loop" : "";
}
