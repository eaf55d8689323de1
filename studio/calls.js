// Turns what the user does into a machine's scene events, and into a scene file that says the same.
// Both follow the machine's rows of the table in src/player/call_table.h.
import { EVENT } from "./layout.js";
import { RATE } from "./machine.js";

/** @import { Model } from "./model.js" */

export const SILENT_DB = -60;

/**
 * For each unit of the table that a control sends: its number in the table's terms, and as a
 * scene file writes it.
 * @type {Record<string, {amount: (value: number) => number, text: (value: number) => string}>}
 */
const UNITS = {
    decibels: {
        amount: (db) => (db > SILENT_DB ? 10 ** (db / 20) : 0),
        text: (db) => (db > SILENT_DB ? `${db}dB` : "silent"),
    },
    pan: { amount: (percent) => percent / 100, text: (percent) => `${percent}%` },
    cents: { amount: Number, text: (cents) => `${cents}ct` },
    seconds: { amount: (ms) => ms / 1000, text: (ms) => `${ms}ms` },
    whole: { amount: Number, text: String },
};

/** As C's lround(). @param {number} value */
function round(value) {
    return Math.sign(value) * Math.round(Math.abs(value));
}

/**
 * A verb's own key, or one of its options. Undefined if the machine lacks it.
 * @param {Target} target
 * @param {string} verb
 */
export function keyOf(target, verb, name = verb) {
    return rowOf(target, verb, [name])?.keys.find((key) => key.name === name);
}

/**
 * The verb's row that has these keys, or else its first.
 * @param {Target} target
 * @param {string} verb
 * @param {string[]} names
 */
function rowOf(target, verb, names) {
    const rows = target.calls.filter(({ keys }) => keys[0].name === verb);
    return rows.find(({ keys }) => names.every((name) => keys.some((key) => key.name === name))) ??
        rows.at(0);
}

/**
 * The call's row, with the keys that it gives. A number is left out if the row has no such key, or
 * has it in another unit, as the BBC Micro has `pitch`.
 * @param {Model} model
 * @param {Call} call
 */
function matchRow({ target }, { verb, numbers = {} }) {
    const row = rowOf(target, verb, Object.keys(numbers));
    const given = row?.keys.filter(({ name, unit }) => name in numbers && unit in UNITS) ?? [];
    return row && { row, verbKey: row.keys[0], given, numbers };
}

/**
 * Undefined if the machine lacks the verb or what it acts on.
 * @param {Model} model
 * @param {Call} call
 */
export function eventOf(model, call) {
    const match = matchRow(model, call);
    if (!match || (call.sound !== undefined && !model.soundNamed(call.sound)))
        return undefined;
    const { row, verbKey, given, numbers } = match, event = Int32Array.from(row.event);
    event[EVENT.at_ms] = call.atMs ?? 0;
    if (call.sound !== undefined) {
        event[EVENT.sound] = model.build.sounds.indexOf(call.sound);
        event[verbKey.unit === "handle" ? verbKey.field : EVENT.slot] = call.slot ?? 0;
    } else if (call.name !== undefined) {
        if (!verbKey.names.includes(call.name))
            return undefined;
        event[verbKey.field] = verbKey.names.indexOf(call.name) + verbKey.offset;
    }
    for (const { name, unit, field, scale, offset } of given)
        event[field] = round(UNITS[unit].amount(numbers[name]) * scale) + offset;
    for (const { selectorField, selector } of [verbKey, ...given]) {
        if (selectorField)
            event[selectorField] = selector;
    }
    return event;
}

/** @param {number} ms */
export function framesIn(ms) {
    return Math.round(ms / 1000 * RATE);
}

/**
 * @param {Model} model
 * @param {RecordedScene} recorded
 * @returns {Timeline}
 */
export function timelineOf(model, { calls, lengthMs }) {
    const list = calls.flatMap((call) => eventOf(model, call) ?? []);
    const events = new Int32Array(list.length * EVENT.words);
    list.forEach((event, i) => events.set(event, i * EVENT.words));
    return { name: "recorded", events, frames: framesIn(lengthMs) };
}

/** @param {string} text */
function yamlText(text) {
    return /^[a-z][\w-]*$/i.test(text) && !/^null$/i.test(text) ? text : JSON.stringify(text);
}

/**
 * @param {Call} call
 * @param {NonNullable<ReturnType<typeof matchRow>>} match
 * @param {string | undefined} label of the play that the call makes or acts on
 */
function sceneLine(call, { verbKey, given, numbers }, label) {
    const isPlay = verbKey.unit === "sound";
    const subject = (isPlay ? call.sound : label) ?? call.name ?? verbKey.word;
    const parts = [
        `at: ${call.atMs}ms`,
        ...(subject === undefined ? [] : [`${call.verb}: ${yamlText(subject)}`]),
        ...(isPlay && label ? [`as: ${label}`] : []),
        ...given.filter((key) => numbers[key.name] !== 0 || key === verbKey || !key.isOptional)
            .map(({ name, unit }) => `${name}: ${UNITS[unit].text(numbers[name])}`),
    ];
    return `  - {${parts.join(", ")}}\n`;
}

/**
 * @param {Model} model
 * @param {RecordedScene} recorded
 */
export function sceneFileOf(model, recorded) {
    const calls = recorded.calls.filter((call) => eventOf(model, call));
    const usedSlots = new Set(calls.map(({ verb, slot }) => verb !== "play" && slot));
    /** @type {Map<number | undefined, string>} */
    const labels = new Map();
    const lines = calls.flatMap((call) => {
        if (call.slot && usedSlots.has(call.slot) && !labels.has(call.slot))
            labels.set(call.slot, `play-${labels.size + 1}`);
        const match = matchRow(model, call);
        return match ? sceneLine(call, match, labels.get(call.slot)) : [];
    });
    return `# Recorded in the studio, on ${recorded.target}.\nlength: ${recorded.lengthMs}ms\n` +
        `events:${lines.length ? "\n" : " []\n"}${lines.join("")}`;
}
