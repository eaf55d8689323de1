// A driver and its chip model: src/preview/machine.h, through wasm/exports.c.
import { EVENT, MACHINE, OVERLOAD, STREAM, VIEW, VOICE } from "./layout.js";

export const RATE = MACHINE.rate;
export const FULL_SCALE = 32768;
export const MOST_RENDER_FRAMES = 4096;

const PAGE_BYTES = 65536, ALIGNMENT = 16;

export class Machine {
    /** @param {MachineImage} image */
    constructor({ wasm, name, files }) {
        const { exports } = new WebAssembly.Instance(new WebAssembly.Module(wasm));
        const globals = /** @type {Record<string, WebAssembly.Global>} */ (exports);
        this.calls = /** @type {Record<string, (...words: number[]) => number>} */ (exports);
        this.memory = /** @type {WebAssembly.Memory} */ (exports.memory);
        /** @type {number} */
        this.type = globals[`${name.toUpperCase()}_MACHINE`].value;
        /** @type {number} */
        this.top = globals.__heap_base.value;

        this.state = this.#reserve(this.calls.state_size(this.type));
        this.output = this.#reserve(4 * MOST_RENDER_FRAMES);
        this.view = this.#reserve(4 * VIEW.words);
        this.event = this.#reserve(4 * EVENT.words);
        this.fileCount = files.length;
        this.files = this.#reserve(this.calls.files_size(files.length));
        files.forEach((file, i) =>
            this.calls.set_file(this.files, i, this.#store(file), file.length));
        this.eventsStart = this.top;
    }

    /** @param {number} bytes */
    #reserve(bytes) {
        const address = Math.ceil(this.top / ALIGNMENT) * ALIGNMENT;
        this.top = address + bytes;
        const lacking = this.top - this.memory.buffer.byteLength;
        if (lacking > 0)
            this.memory.grow(Math.ceil(lacking / PAGE_BYTES));
        return address;
    }

    /** @param {Uint8Array | Int32Array} array */
    #store(array) {
        const address = this.#reserve(array.byteLength);
        const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
        new Uint8Array(this.memory.buffer).set(bytes, address);
        return address;
    }

    /** @param {Int32Array} events */
    boot(events = new Int32Array()) {
        this.top = this.eventsStart;
        if (!this.calls.boot(this.type, this.state, this.files, this.fileCount,
            this.#store(events), events.length / EVENT.words))
            throw new Error("The driver refused this build; please report it as a bug.");
    }

    /** @param {Int32Array} event */
    perform(event) {
        new Int32Array(this.memory.buffer, this.event, EVENT.words).set(event);
        this.calls.perform(this.type, this.state, this.event);
    }

    /**
     * The result lasts until the next call.
     * @param {number} frames up to MOST_RENDER_FRAMES
     */
    render(frames) {
        this.calls.render(this.type, this.state, this.output, frames);
        return new Int16Array(this.memory.buffer, this.output, 2 * frames);
    }

    /** @returns {MachineView} */
    inspect() {
        this.calls.inspect(this.type, this.state, this.view);
        const words = new Int32Array(this.memory.buffer, this.view, VIEW.words);
        const voices = Array.from({ length: words[VIEW.voice_count] }, (_, i) => {
            const at = VIEW.voices + i * VOICE.words;
            return {
                sound: words[at + VOICE.sound], priority: words[at + VOICE.priority],
                level: words[at + VOICE.level], millihertz: words[at + VOICE.millihertz],
                variant: words[at + VOICE.variant],
            };
        });
        const streams = Array.from({ length: words[VIEW.stream_count] }, (_, i) => {
            const at = VIEW.streams + i * STREAM.words;
            return {
                sound: words[at + STREAM.sound], bufferedMs: words[at + STREAM.buffered_ms],
                capacityMs: words[at + STREAM.capacity_ms],
            };
        });
        const overload = {
            number: words[VIEW.overload + OVERLOAD.number],
            atMs: words[VIEW.overload + OVERLOAD.at_ms], task: words[VIEW.overload + OVERLOAD.task],
        };
        return {
            isBusy: words[VIEW.is_busy] !== 0, hasHalted: words[VIEW.halted_at] !== 0,
            steals: words[VIEW.steals], refusals: words[VIEW.refusals],
            underruns: words[VIEW.underruns], discSound: words[VIEW.disc_sound] - 1,
            voices, streams, overload,
        };
    }
}
