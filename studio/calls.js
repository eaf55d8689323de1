// Turns what the user does into a machine's scene events, and into a scene file that says the same.
import { EVENT, EVENT_WORDS, RATE } from "./machine.js";

/** @import { Model } from "./model.js" */

export const SILENT_DB = -60;
const QUIETEST_SCENE_DB = -120;

/**
 * What each field's key means: its number as the driver scales it, and as a scene file writes it.
 * @type {Record<string, {amount: (value: number) => number, text: (value: number) => string}>}
 */
const UNITS = {
    volume: {
        amount: (db) => (db > SILENT_DB ? 10 ** (db / 20) : 0),
        text: (db) => `${db > SILENT_DB ? db : QUIETEST_SCENE_DB}dB`,
    },
    pan: { amount: (percent) => percent / 100, text: (percent) => `${percent}%` },
    pitch: { amount: Number, text: (cents) => `${cents}ct` },
    over: { amount: Number, text: (ms) => `${ms}ms` },
    "drive-busy": { amount: Number, text: (ms) => `${ms}ms` },
    steps: { amount: Number, text: String },
};

/** As C's lround(). @param {number} value */
function round(value) {
    return Math.sign(value) * Math.round(Math.abs(value));
}

/**
 * @param {Model} model
 * @param {Call} call
 * @param {Action} action
 */
function subjectOf(model, call, action) {
    const { target, build } = model;
    if (call.sound !== undefined)
        return model.soundNamed(call.sound) && build.sounds.indexOf(call.sound);
    if (call.bus !== undefined)
        return target.buses.find(({ name }) => name === call.bus)?.subject;
    if (call.bank !== undefined)
        return target.banks.find(({ name }) => name === call.bank)?.subject;
    return action.subject;
}

/**
 * Undefined if the machine lacks the action or what it acts on.
 * @param {Model} model
 * @param {Call} call
 */
export function eventOf(model, call) {
    const action = model.target.actions[call.action];
    const subject = action && subjectOf(model, call, action);
    if (!action || subject === undefined)
        return undefined;
    const event = Int32Array.of(call.atMs ?? 0, action.op, subject, call.slot ?? 0,
        ...action.values);
    for (const { key, index, scale, offset } of action.fields) {
        const amount = UNITS[key].amount(call.numbers?.[key] ?? 0);
        event[EVENT.values + index] = round(amount * scale) + offset;
    }
    return event;
}

/** @param {number} ms */
export function framesIn(ms) {
    return Math.round(ms / 1000 * RATE);
}

/**
 * @param {Model} model
 * @param {Take} take
 * @returns {Timeline}
 */
export function timelineOf(model, { calls, lengthMs }) {
    const list = calls.flatMap((call) => eventOf(model, call) ?? []);
    const events = new Int32Array(list.length * EVENT_WORDS);
    list.forEach((event, i) => events.set(event, i * EVENT_WORDS));
    return { name: "take", events, frames: framesIn(lengthMs) };
}

/** @param {string} text */
function yamlText(text) {
    return /^[a-z][\w-]*$/i.test(text) && !/^null$/i.test(text) ? text : JSON.stringify(text);
}

/**
 * @param {Call} call
 * @param {Action} action
 * @param {string | undefined} label of the play that the call makes or acts on
 */
function sceneLine(call, action, label) {
    const isPlay = call.action === "play";
    const subject = (isPlay ? call.sound : label) ?? call.bus ?? call.bank ?? action.word;
    const fields = action.fields.map(({ key }) => ({ key, value: call.numbers?.[key] ?? 0 }));
    const own = subject === undefined ? fields.shift() : undefined;
    const parts = [
        `at: ${call.atMs}ms`,
        `${action.verb}: ${own ? UNITS[own.key].text(own.value) : yamlText(subject ?? "")}`,
        ...(isPlay && label ? [`as: ${label}`] : []),
        ...fields.filter(({ key, value }) => value !== 0 || !(isPlay || key === "over"))
            .map(({ key, value }) => `${key}: ${UNITS[key].text(value)}`),
    ];
    return `  - {${parts.join(", ")}}\n`;
}

/**
 * @param {Model} model
 * @param {Take} take
 */
export function sceneFileOf(model, take) {
    const calls = take.calls.filter((call) => eventOf(model, call));
    const usedSlots = new Set(calls.map(({ action, slot }) => action !== "play" && slot));
    /** @type {Map<number | undefined, string>} */
    const labels = new Map();
    const lines = calls.map((call) => {
        if (call.slot && usedSlots.has(call.slot) && !labels.has(call.slot))
            labels.set(call.slot, `play-${labels.size + 1}`);
        const action = /** @type {Action} */ (model.target.actions[call.action]);
        return sceneLine(call, action, labels.get(call.slot));
    });
    return `# Recorded in the studio, on ${take.target}.\nlength: ${take.lengthMs}ms\n` +
        `events:${lines.length ? "\n" : " []\n"}${lines.join("")}`;
}
