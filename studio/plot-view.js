// The large plot: waveform and spectrogram, or a chip's pitch and volume, with zoom and a cursor.
import { colour, gridLine, label, painter, within, xOf } from "./canvas.js";
import { byId, find, setText } from "./dom.js";
import * as format from "./format.js";
import { FULL_SCALE, RATE } from "./machine.js";
import { drawSpectrogram, hertzAt } from "./spectrogram.js";
import { describeFrame, drawPitches, drawVolumes } from "./tones.js";
import { drawBoth, peaksOf } from "./waveform.js";

/** @import { Box, Pen } from "./canvas.js" */
/** @import { Comparison } from "./comparison.js" */
/** @import { Studied } from "./study.js" */

const MARGIN = 40, RULER_HEIGHT = 20, LANE_GAP = 6, LEAST_TICK_SPACING = 70;
const LEAST_SPAN_FRAMES = 128, CURSOR_STEPS = 40, WHEEL_PER_DOUBLING = 200;
const SAMPLE_LANES = [0.42, 0.58], TONE_LANES = [0.24, 0.5, 0.26];
const TICK_SECONDS = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15,
    30, 60, 120, 300];

/**
 * @param {Box} box
 * @param {number[]} shares
 * @returns {Box[]}
 */
function stack(box, shares, gap = LANE_GAP) {
    let y = box.y;
    return shares.map((share) => {
        const height = Math.floor((box.height - gap * (shares.length - 1)) * share);
        y += height + gap;
        return { ...box, y: y - height - gap, height: Math.max(height, 1) };
    });
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 */
function drawRuler(pen, box, span) {
    const pixelsPerSecond = box.width * RATE / (span.to - span.from);
    const step = TICK_SECONDS.find((each) => each * pixelsPerSecond > LEAST_TICK_SPACING) ?? 600;
    const places = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    for (let tick = Math.ceil(span.from / RATE / step); tick * step * RATE < span.to; tick++) {
        const x = Math.round(xOf(box, span, tick * step * RATE)), seconds = tick * step;
        const text = span.to > 60 * RATE ? format.clock(seconds, places)
            : `${seconds.toFixed(places)} s`;
        pen.fillStyle = colour("line");
        pen.fillRect(x, box.y - RULER_HEIGHT + 4, 1, RULER_HEIGHT - 4);
        if (x + pen.measureText(text).width + 4 < box.x + box.width)
            label(pen, text, x + 4, box.y - RULER_HEIGHT / 2);
    }
}

export class PlotView {
    span = { from: 0, to: 1 };
    cursor = 0;
    /** @type {Box[]} */
    #lanes = [];
    #name = "";
    #isZoomed = false;

    /** @param {Comparison} comparison */
    constructor(comparison) {
        this.comparison = comparison;
        this.study = comparison.study;
        this.canvas = find("plot", HTMLCanvasElement);
        this.repaint = painter(this.canvas, (pen, box) => this.#draw(pen, box));
        this.study.changed.listen(() => this.#showStudy());
        let drawnSide = comparison.side;
        comparison.changed.listen(() => {
            if (comparison.side !== drawnSide)
                this.repaint();
            drawnSide = comparison.side;
        });
        comparison.desk.reported.listen(() => this.#placeMarks());

        this.canvas.onpointerdown = (event) => this.#seek(this.#frameAt(event.offsetX));
        this.canvas.onpointermove = ({ offsetX: x, offsetY: y }) => this.#read(this.#frameAt(x), y);
        this.canvas.onpointerleave = () => setText(byId("readout"), "");
        this.canvas.onkeydown = (event) => this.#moveCursor(event);
        this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
        byId("zoom-in").onclick = () => this.zoom(2);
        byId("zoom-out").onclick = () => this.zoom(0.5);
        byId("zoom-fit").onclick = () => this.zoom(0);
    }

    // The zoom and the cursor outlast a rebuild or a change of machine.
    #showStudy() {
        const { result, model } = this.study;
        if (model.name !== this.#name)
            [this.#name, this.#isZoomed, this.cursor] = [model.name, false, 0];
        if (result)
            this.#show(this.span.from, this.#isZoomed ? this.span.to - this.span.from : Infinity);
        this.canvas.ariaBusy = String(Boolean(model.sound) && !result?.isWhole);
        this.repaint();
    }

    /**
     * @param {number} from
     * @param {number} wantedLength
     */
    #show(from, wantedLength) {
        const frames = Math.max(this.study.result?.frames ?? 0, LEAST_SPAN_FRAMES);
        const length = Math.min(Math.max(wantedLength, LEAST_SPAN_FRAMES), frames);
        const start = Math.min(Math.max(from, 0), frames - length);
        this.span = { from: start, to: start + length };
        this.#isZoomed = length < frames;
        this.repaint();
    }

    /** @param {number} factor 0 shows the whole sound */
    zoom(factor, around = Math.min(Math.max(this.cursor, this.span.from), this.span.to)) {
        const { from, to } = this.span;
        const length = Math.max((to - from) / factor, LEAST_SPAN_FRAMES);
        this.#show(factor ? around - (around - from) * length / (to - from) : 0, length);
    }

    /** What the comparison plays: from the cursor, if that is in view, to the right edge. */
    get selection() {
        const { from, to } = this.span;
        return { from: this.cursor > from && this.cursor < to ? this.cursor : from, to };
    }

    /** @param {number} x */
    #frameAt(x) {
        const share = Math.max(0, x - MARGIN) / (this.canvas.clientWidth - MARGIN);
        return this.span.from + share * (this.span.to - this.span.from);
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        event.preventDefault();
        const { from, to } = this.span;
        const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
        if (Math.abs(sideways) >= Math.abs(event.deltaY))
            this.#show(from + sideways * (to - from) / this.canvas.clientWidth, to - from);
        else
            this.zoom(2 ** (-event.deltaY / WHEEL_PER_DOUBLING), this.#frameAt(event.offsetX));
    }

    /** @param {KeyboardEvent} event */
    #moveCursor(event) {
        const { toneFrameRate } = this.study.model.target, length = this.span.to - this.span.from;
        const step = toneFrameRate ? RATE / toneFrameRate : length / CURSOR_STEPS;
        const frames = this.study.result?.frames ?? 0;
        const wanted = { ArrowLeft: this.cursor - step, ArrowRight: this.cursor + step, Home: 0,
            End: frames }[event.key];
        if (wanted === undefined)
            return;
        event.preventDefault();
        this.#seek(Math.min(Math.max(wanted, 0), frames - 1));
        if (this.cursor < this.span.from || this.cursor > this.span.to)
            this.#show(this.cursor - length / 2, length);
        this.#read(this.cursor, 0);
    }

    /** @param {number} frame */
    #seek(frame) {
        this.cursor = frame;
        if (this.comparison.isPlaying)
            this.comparison.play(this.selection);
        this.#placeMarks();
    }

    /**
     * @param {number} frame
     * @param {number} y
     */
    #read(frame, y) {
        const { result, model: { target } } = this.study;
        const lane = this.#lanes[1];
        const parts = [format.clock(frame / RATE, 3)];
        if (result?.tones.length) // a hair later, so that a frame's first instant falls inside it
            parts.push(describeFrame({ tones: result.tones, target }, frame + 1));
        else if (lane && y > lane.y && y < lane.y + lane.height)
            parts.push(`${format.whole(hertzAt(1 - (y - lane.y) / lane.height))} Hz`);
        setText(byId("readout"), result ? parts.join(" · ") : "");
    }

    /** Where the sound's latest play has got to, while its pitch has not been moved. */
    #livePosition() {
        const { desk } = this.comparison, { result, model } = this.study;
        const play = desk.playsOf(model.name).at(-1);
        if (!play || play.isBent || !result)
            return NaN;
        const speed = 2 ** (desk.knobsOf(model.name).pitch / 1200);
        const frame = ((desk.nowMs - play.startMs) * RATE / 1000 - result.delay) * speed;
        const { loop } = result;
        return loop && model.sound?.endless && frame > loop.to
            ? loop.from + (frame - loop.from) % (loop.to - loop.from) : frame;
    }

    #placeMarks() {
        const { comparison } = this, lane = this.#lanes[0];
        const playhead = comparison.isPlaying ? comparison.position : this.#livePosition();
        for (const [id, frame] of Object.entries({ cursor: this.cursor || NaN, playhead })) {
            const mark = byId(id);
            mark.hidden = !(lane && frame >= this.span.from && frame <= this.span.to);
            if (!mark.hidden)
                mark.style.translate = `${Math.round(xOf(lane, this.span, frame))}px`;
        }
    }

    /**
     * @param {Pen} pen
     * @param {Box} lane
     * @param {Studied} sound
     * @param {number[]} peaks
     */
    #drawWaveforms(pen, lane, sound, peaks) {
        const peak = Math.max(...peaks, 1);
        const sides = sound.isStereo ? [0, 1] : [peaks[0] >= peaks[1] ? 0 : 1];
        const heard = sound.source ? this.comparison.side : "console";
        stack(lane, sides.map(() => 1 / sides.length), 0).forEach((box, i) => {
            gridLine(pen, box, box.y + box.height / 2, sound.isStereo ? "LR"[i] : "0");
            drawBoth(pen, box, this.span, sound, { heard, side: sides[i], peak: 1.12 * peak });
        });
        const db = 20 * Math.log10(peak / FULL_SCALE);
        setText(byId("peak"), peak > 1 ? `${format.signed(db, 1)} dBFS` : "silent");
    }

    /**
     * @param {Pen} pen
     * @param {Box} area
     * @param {Span} loop
     */
    #drawLoop(pen, area, loop) {
        const [left, right] = [loop.from, loop.to].map((frame) => xOf(area, this.span, frame));
        within(pen, area, () => {
            pen.fillStyle = colour("loop");
            pen.fillRect(left, area.y, right - left, 3);
            for (const x of [left, right])
                pen.fillRect(Math.round(x), area.y, 1, area.height);
            label(pen, "loop", Math.max(left, area.x) + 6, area.y + 12);
        });
    }

    /**
     * @param {Pen} pen
     * @param {Box} box
     */
    #draw(pen, box) {
        const { result, model: { target, sound } } = this.study;
        const area = { x: MARGIN, y: RULER_HEIGHT, width: Math.max(box.width - MARGIN, 1),
            height: box.height - RULER_HEIGHT };
        const lanes = this.#lanes = stack(area, target.toneFrameRate ? TONE_LANES : SAMPLE_LANES);
        pen.fillStyle = colour("well");
        for (const { x, y, width, height } of sound ? lanes : [])
            pen.fillRect(x, y, width, height);
        this.#placeMarks();
        if (!result)
            return;
        const peaks = peaksOf(result.console);
        drawRuler(pen, area, this.span);
        this.#drawWaveforms(pen, lanes[0], result, peaks);
        if (target.toneFrameRate) {
            drawPitches(pen, lanes[1], this.span, { tones: result.tones, target });
            drawVolumes(pen, lanes[2], this.span, { tones: result.tones, target });
        } else {
            const heard = result[this.comparison.side] ?? result.console;
            drawSpectrogram(pen, lanes[1], this.span, heard, Math.max(...peaks, 1));
        }
        if (result.loop)
            this.#drawLoop(pen, area, result.loop);
    }
}
