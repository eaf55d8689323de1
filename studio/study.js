// The selected sound as the machine plays it alone, beside its source: what the plots draw and the
// comparison plays.
import { eventOf } from "./calls.js";
import { RATE } from "./machine.js";
import { decodeSource, delayOf, matchLevel } from "./matching.js";
import { Signal } from "./model.js";
import { Renderer } from "./renderer.js";

/** @import { Model } from "./model.js" */
/**
 * @typedef {object} Studied
 * @property {string} name
 * @property {Samples} console
 * @property {Samples} [source] lined up with the console's, at its loudness
 * @property {number} frames
 * @property {number} delay frames from the call to the sound's start
 * @property {boolean} isWhole
 * @property {boolean} isStereo
 * @property {Span} [loop]
 * @property {number} playRate
 * @property {Voice[][]} tones
 */

// Holding an arrow key passes over many sounds, and none of those need be rendered.
const SETTLE_MS = 50;
const SHORTEST_ENDLESS_SECONDS = 2, SONG_TAIL_SECONDS = 0.5;

export class Study {
    changed = new Signal();
    variant = 0;
    /** @type {Studied | undefined} */
    result;
    #isLoaded = false;
    #timer = 0;
    #turn = 0;
    #name = "";

    /**
     * @param {Model} model
     * @param {string} threadAddress
     */
    constructor(model, threadAddress) {
        this.model = model;
        this.renderer = new Renderer(threadAddress);
        model.targetChanged.listen(() => (this.#isLoaded = false));
        model.soundChanged.listen(() => {
            const isKept = model.name === this.#name && model.sound?.recordings[this.variant];
            this.#name = model.name;
            this.selectVariant(isKept ? this.variant : 0);
        });
    }

    get recording() {
        return this.model.sound?.recordings.at(this.variant);
    }

    /** @param {number} variant */
    selectVariant(variant) {
        this.variant = variant;
        this.result = undefined;
        this.#turn++;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#render(), SETTLE_MS);
        this.changed.send();
    }

    /** @param {Sound} sound */
    #request({ seconds, endless }) {
        const { model, recording, variant } = this;
        const { toneFrameRate } = model.target;
        const eventsOf = (/** @type {Call[]} */ ...calls) => calls.flatMap(
            (call) => eventOf(model, { ...call, sound: model.name, slot: 1 }) ?? []);
        const play = { verb: "play" }, dry = { verb: "set", numbers: { reverb: -Infinity } };
        const tail = toneFrameRate ? 0 : SONG_TAIL_SECONDS;
        return {
            sound: model.index, recording, variant, toneFrameRate,
            start: recording ? eventsOf(play, dry) : eventsOf(play),
            stopAll: eventsOf({ verb: "stop" })[0],
            seconds: endless ? Math.max(seconds, SHORTEST_ENDLESS_SECONDS) : seconds + tail,
        };
    }

    #render() {
        const { model, recording } = this, turn = this.#turn;
        if (!model.sound)
            return;
        model.rememberPlace();
        if (!this.#isLoaded)
            this.renderer.load(model.image);
        this.#isLoaded = true;
        /** @type {Promise<Float32Array> | undefined} */
        let decoding;
        this.renderer.renderSolo(this.#request(model.sound), async (solo) => {
            decoding ??= recording && decodeSource(recording, solo.playRate);
            const source = await decoding;
            if (turn === this.#turn)
                this.#accept(solo, source);
        });
    }

    /**
     * @param {Solo} solo
     * @param {Float32Array} [source]
     */
    #accept({ samples, frames, isWhole, playRate, tones }, source) {
        const { recording } = this;
        const delay = this.result?.delay ?? (source ? delayOf(source, samples) : 0);
        const played = samples.subarray(2 * delay, 2 * (delay + frames));
        const step = RATE / playRate;
        this.result = {
            name: this.model.name, console: played, frames, delay, isWhole, playRate, tones,
            source: this.result?.source ?? (source && matchLevel(source, played)),
            isStereo: recording ? recording.channels > 1 : tones.length === 0,
            loop: recording?.loopEnd
                ? { from: recording.loopStart * step, to: recording.loopEnd * step } : undefined,
        };
        this.changed.send();
    }
}
