// Canvases that follow their size, the screen's density and the theme.
import { byId } from "./dom.js";
import { Signal } from "./model.js";

export const themeChanged = new Signal();
export const SERIES_COUNT = 8;

/** @type {Map<string, string>} */
const colours = new Map();
themeChanged.listen(() => colours.clear());

/** @param {string} name of a colour in style/base.css */
export function colour(name) {
    if (!colours.has(name)) {
        const probe = byId("colour-probe");
        probe.style.color = `var(--${name})`;
        colours.set(name, getComputedStyle(probe).color);
    }
    return colours.get(name) ?? "";
}

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: Pen, box: Box) => void} draw in CSS pixels, on a clear canvas
 * @returns {() => void} asks for it to be drawn again
 */
export function painter(canvas, draw) {
    let isDue = false;
    const paint = () => {
        isDue = false;
        const { clientWidth: width, clientHeight: height } = canvas;
        const pen = canvas.getContext("2d");
        canvas.width = Math.round(width * devicePixelRatio);
        canvas.height = Math.round(height * devicePixelRatio);
        if (!pen || !width || !height)
            return;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `10.5px ${getComputedStyle(canvas).fontFamily}`;
        pen.textBaseline = "middle";
        draw(pen, { x: 0, y: 0, width, height });
    };
    const request = () => {
        if (!isDue)
            requestAnimationFrame(paint);
        isDue = true;
    };
    new ResizeObserver(request).observe(canvas);
    themeChanged.listen(request);
    return request;
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 */
export function label(pen, text, x, y, align = "left", colourName = "faint") {
    pen.fillStyle = colour(colourName);
    pen.textAlign = align;
    pen.fillText(text, x, y);
}

/**
 * A grid line across `box`, named in the margin to its left.
 * @param {Pen} pen
 * @param {Box} box
 * @param {number} y
 * @param {string} text
 */
export function gridLine(pen, box, y, text) {
    pen.fillStyle = colour("grid");
    pen.fillRect(box.x, Math.round(y), box.width, 1);
    label(pen, text, box.x - 6, y, "right");
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {() => void} draw
 */
export function within(pen, { x, y, width, height }, draw) {
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width, height);
    pen.clip();
    draw();
    pen.restore();
}

/**
 * @param {Box} box
 * @param {Span} span
 * @param {number} frame
 */
export function xOf(box, { from, to }, frame) {
    return box.x + (frame - from) / (to - from) * box.width;
}
