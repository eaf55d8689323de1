// What has been started on the live machine since its reset, and the slots that name each play.
import { EVENT, SCENE } from "./layout.js";

/** @import { Model } from "./model.js" */
/**
 * @typedef {object} Play
 * @property {string} sound
 * @property {number} slot
 * @property {number} startMs
 * @property {number} endMs by when it is surely over
 * @property {boolean} isOwn the user started it, and not a scene
 * @property {boolean} isBent its pitch may have moved
 */

const SLOTS = Array.from({ length: SCENE.slot_count - 1 }, (_, i) => i + 1), LEAST_FREE_SLOTS = 64;
const SLOWEST_PLAY = 4, LONGEST_TAIL_MS = 2000;

export class Plays {
    /**
     * In the order of their starts.
     * @type {Play[]}
     */
    #started = [];
    /**
     * The scene's plays that are still to come, the next one last.
     * @type {{atMs: number, sound: string, slot: number}[]}
     */
    #coming = [];
    #freeSlots = SLOTS;

    /** @param {Model} model */
    constructor(model) {
        this.model = model;
    }

    /**
     * Forgets everything. A scene has slots only for the plays that it refers to, so this returns
     * it with one for each other sound too, by which the controls reach that sound's latest play.
     * @param {Timeline} [timeline]
     * @returns {Timeline | undefined}
     */
    reset(timeline) {
        const events = timeline?.events.slice() ?? new Int32Array();
        const plays = Array.from({ length: events.length / EVENT.words },
            (_, i) => events.subarray(i * EVENT.words, (i + 1) * EVENT.words))
            .filter((event) => event[EVENT.op] === SCENE.play_op);
        const named = new Set(plays.map((event) => event[EVENT.slot]));
        const free = SLOTS.filter((slot) => !named.has(slot));
        /** @type {number[]} */
        const slotOfSound = [];
        for (const event of plays.filter((each) => !each[EVENT.slot])) {
            event[EVENT.slot] = slotOfSound[event[EVENT.sound]] ??=
                free.length > LEAST_FREE_SLOTS ? free.pop() ?? 0 : 0;
        }
        this.#freeSlots = free;
        this.#started = [];
        this.#coming = plays.filter((event) => event[EVENT.slot]).reverse().map((event) => ({
            atMs: event[EVENT.at_ms], slot: event[EVENT.slot],
            sound: this.model.build.sounds[event[EVENT.sound]],
        }));
        return timeline && { ...timeline, events };
    }

    /**
     * Notes the plays that the scene has made by `sceneMs`.
     * @param {number} sceneMs
     * @param {number} nowMs
     */
    follow(sceneMs, nowMs) {
        for (let next; (next = this.#coming.at(-1)) && next.atMs < sceneMs; this.#coming.pop())
            this.#note(next.sound, next.slot, nowMs, false);
    }

    /**
     * Returns a slot for the user's play. With none to spare it takes that of the play that ends
     * first, so that a loop stays within reach however much is played over it.
     * @param {string} sound
     * @param {number} nowMs
     */
    add(sound, nowMs) {
        const ends = new Map(this.#started.filter(({ endMs }) => nowMs < endMs)
            .map(({ slot, endMs }) => [slot, endMs]));
        const slot = this.#freeSlots.reduce((best, each) =>
            (!best || (ends.get(each) ?? 0) < (ends.get(best) ?? 0) ? each : best), 0);
        if (slot)
            this.#note(sound, slot, nowMs, true);
        return slot;
    }

    /**
     * @param {string} sound
     * @param {number} slot
     * @param {number} startMs
     * @param {boolean} isOwn
     */
    #note(sound, slot, startMs, isOwn) {
        const { endless = false, seconds = 0 } = this.model.soundNamed(sound) ?? {};
        const longestMs = endless ? Infinity : seconds * 1000 * SLOWEST_PLAY + LONGEST_TAIL_MS;
        this.#started = this.#started.filter((play) => play.slot !== slot);
        this.#started.push(
            { sound, slot, startMs, endMs: startMs + longestMs, isOwn, isBent: !isOwn });
    }

    /**
     * Those that may still be sounding.
     * @param {string} sound
     * @param {number} nowMs
     */
    of(sound, nowMs) {
        return this.#started.filter((play) => play.sound === sound && nowMs < play.endMs);
    }

    /** The sounds of the user's endless plays. */
    get loops() {
        return this.#started.filter(({ isOwn, endMs }) => isOwn && endMs === Infinity)
            .map(({ sound }) => sound);
    }

    /** @param {string} sound */
    forget(sound) {
        this.#started = this.#started.filter((play) => play.sound !== sound);
    }
}
