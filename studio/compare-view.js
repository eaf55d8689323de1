// The A/B switch, and a loop's seam magnified.
import { colour, label, painter } from "./canvas.js";
import { byId, find, setText } from "./dom.js";
import * as format from "./format.js";
import { RATE } from "./machine.js";
import { drawBoth, peaksOf } from "./waveform.js";

/** @import { Box, Pen } from "./canvas.js" */
/** @import { Comparison } from "./comparison.js" */
/** @import { PlotView } from "./plot-view.js" */

// Fitting a loop to blocks moves the chip's jump up to a block past the source's, so show both.
const SEAM_SAMPLES = 64, LEAST_SEAM_FRAMES = 128;

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Comparison} comparison
 */
function drawSeam(pen, box, { study: { result }, side: heard }) {
    if (!result?.loop)
        return;
    const reach = Math.round(Math.max(SEAM_SAMPLES * RATE / result.playRate, LEAST_SEAM_FRAMES));
    const seam = Math.round(result.loop.to);
    const span = { from: Math.max(0, seam - reach), to: seam + reach };
    const middle = box.width * (seam - span.from) / (span.to - span.from);
    if (2 * span.to > result.console.length) {
        const text = result.isWhole ? "The seam is beyond what the page renders" : "Rendering…";
        label(pen, text, box.width / 2, box.height / 2, "center");
        return;
    }
    pen.fillStyle = colour("grid");
    pen.fillRect(0, Math.round(box.height / 2), box.width, 1);
    pen.fillStyle = colour("loop");
    pen.fillRect(Math.round(middle), 0, 1, box.height);
    const peaks = peaksOf(result.console.subarray(2 * span.from, 2 * span.to));
    const side = peaks[0] >= peaks[1] ? 0 : 1;
    drawBoth(pen, box, span, result, { heard, side, peak: 1.35 * Math.max(peaks[side], 1) });
    const msOf = (/** @type {number} */ frame) => format.signed((frame - seam) * 1000 / RATE, 1);
    label(pen, `${msOf(span.from)} ms`, 5, box.height - 8);
    label(pen, `${msOf(span.to)} ms`, box.width - 5, box.height - 8, "right");
}

/** @param {Comparison} comparison */
function showState(comparison) {
    const { result, recording, model } = comparison.study;
    byId("compare").hidden = !recording;
    byId("seam-panel").hidden = !recording?.loopEnd;
    setText(byId("console-name"), model.target.title);
    find(`hear-${comparison.side}`, HTMLInputElement).checked = true;
    byId("compare-play").ariaPressed = String(comparison.isPlaying);
    const sourceFrames = (result?.source?.length ?? Infinity) / 2;
    const isCut = sourceFrames < (result?.frames ?? 0) - RATE / 10;
    setText(byId("compare-note"), isCut
        ? `Source: first ${format.duration(sourceFrames / RATE)}` : "Level-matched");
}

/**
 * @param {Comparison} comparison
 * @param {PlotView} plot
 */
export function showComparison(comparison, plot) {
    const repaint =
        painter(find("seam", HTMLCanvasElement), (pen, box) => drawSeam(pen, box, comparison));
    for (const signal of [comparison.changed, comparison.study.changed]) {
        signal.listen(() => showState(comparison));
        signal.listen(repaint);
    }
    byId("hear-source").onchange = () => comparison.select("source");
    byId("hear-console").onchange = () => comparison.select("console");
    byId("compare-play").onclick =
        () => (comparison.isPlaying ? comparison.stop() : comparison.play(plot.selection));
    byId("seam-play").onclick = () => comparison.playSeam();
}
