// Plays the source and the console together, with one of them muted, so that a switch is instant.
import { FULL_SCALE, RATE } from "./machine.js";
import { Signal } from "./model.js";

/** @import { Desk } from "./desk.js" */
/** @import { Study } from "./study.js" */

const MOST_FRAMES = 60 * RATE, PAUSE_FRAMES = RATE / 4, EDGE_FRAMES = 128;
const SWITCH_SECONDS = 0.002, AROUND_SEAM_FRAMES = 1.5 * RATE;

/**
 * The span and then a pause, faded where it cuts into the sound.
 * @param {Samples} samples
 * @param {Span} span
 */
function bufferOf(samples, { from, to }) {
    const length = to - from;
    const buffer = new AudioBuffer(
        { length: length + PAUSE_FRAMES, numberOfChannels: 2, sampleRate: RATE });
    const frames = Math.min(to, samples.length / 2) - from;
    for (let side = 0; side < 2; side++) {
        const channel = buffer.getChannelData(side);
        for (let i = 0; i < frames; i++) {
            const edge = Math.min(from ? i : EDGE_FRAMES, length - i, EDGE_FRAMES) / EDGE_FRAMES;
            channel[i] = samples[2 * (from + i) + side] * edge / FULL_SCALE;
        }
    }
    return buffer;
}

export class Comparison {
    changed = new Signal();
    /** @type {Side} */
    side = "console";
    /** @type {{side: Side, player: AudioBufferSourceNode, gain: AudioParam}[]} */
    #parts = [];
    #span = { from: 0, to: 0 };
    #startTime = 0;

    /**
     * @param {Study} study
     * @param {Desk} desk
     */
    constructor(study, desk) {
        this.study = study;
        this.desk = desk;
        study.changed.listen(() => study.result || this.stop());
    }

    get isPlaying() {
        return this.#parts.length > 0;
    }

    /** The frame being heard, while it plays. */
    get position() {
        const { from, to } = this.#span;
        const elapsed = Math.max(0, this.desk.output.context.currentTime - this.#startTime) * RATE;
        return Math.min(from + elapsed % (to - from + PAUSE_FRAMES), to);
    }

    /** @param {Side} side */
    #gainOf(side) {
        return Number(side === this.side || this.#parts.length === 1);
    }

    /**
     * Repeats the span, as far as the page holds the source.
     * @param {Span} wanted
     */
    play(wanted) {
        const { result } = this.study;
        this.stop();
        if (!result)
            return;
        const from = Math.max(0, Math.floor(wanted.from));
        const source = result.source && from < result.source.length / 2 ? result.source : undefined;
        const to = Math.ceil(Math.min(wanted.to, from + MOST_FRAMES,
            (source ?? result.console).length / 2, result.console.length / 2));
        if (to <= from)
            return;
        this.desk.wake();
        const { context, mix } = this.desk.output;
        /** @type {[Side, Samples | undefined][]} */
        const sides = [["console", result.console], ["source", source]];
        this.#parts = sides.flatMap(([side, samples]) => {
            if (!samples)
                return [];
            const buffer = bufferOf(samples, { from, to });
            const player = new AudioBufferSourceNode(context, { buffer, loop: true });
            const fader = player.connect(new GainNode(context));
            fader.connect(mix);
            return { side, player, gain: /** @type {GainNode} */ (fader).gain };
        });
        this.#span = { from, to };
        // A little ahead, so that both start on one sample.
        this.#startTime = Math.ceil((context.currentTime + 0.03) * RATE) / RATE;
        for (const { side, player, gain } of this.#parts) {
            gain.value = this.#gainOf(side);
            player.start(this.#startTime);
        }
        this.select(source ? this.side : "console");
    }

    playSeam() {
        const seam = this.study.result?.loop?.to;
        if (seam !== undefined)
            this.play({ from: seam - AROUND_SEAM_FRAMES, to: seam + AROUND_SEAM_FRAMES });
    }

    stop() {
        for (const { player, gain } of this.#parts.splice(0)) {
            gain.setTargetAtTime(0, player.context.currentTime, SWITCH_SECONDS);
            player.stop(player.context.currentTime + 10 * SWITCH_SECONDS);
        }
        this.changed.send();
    }

    /** @param {Side} chosen */
    select(chosen) {
        this.side = this.#parts.length === 1 ? "console" : chosen;
        for (const { side, player, gain } of this.#parts)
            gain.setTargetAtTime(this.#gainOf(side), player.context.currentTime, SWITCH_SECONDS);
        this.changed.send();
    }
}
