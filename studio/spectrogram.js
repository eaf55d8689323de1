// Draws loudness against time and frequency, on the mel scale.
import { label } from "./canvas.js";
import { RATE } from "./machine.js";

/** @import { Box, Pen } from "./canvas.js" */

const RANGE_DB = 84, SHADES = 256, MEL_KNEE_HERTZ = 700;
const MARKED_HERTZ = [250, 1000, 2000, 4000, 8000, 16000];
const STOPS = [[8, 9, 20], [38, 24, 92], [122, 34, 128], [206, 66, 96], [250, 146, 62],
    [253, 246, 190]];

const PALETTE = Array.from({ length: SHADES }, (_, index) => {
    const place = index / SHADES * (STOPS.length - 1), below = Math.floor(place);
    return [...STOPS[below].map((low, i) => low + (STOPS[below + 1][i] - low) * (place - below)),
        255];
});

/** From 0 at the bottom to 1 at the top. @param {number} hertz */
function heightOf(hertz) {
    return Math.log1p(hertz / MEL_KNEE_HERTZ) / Math.log1p(RATE / 2 / MEL_KNEE_HERTZ);
}

/** @param {number} height */
export function hertzAt(height) {
    return MEL_KNEE_HERTZ * Math.expm1(height * Math.log1p(RATE / 2 / MEL_KNEE_HERTZ));
}

class Spectrum {
    /** @param {number} size a power of two */
    constructor(size) {
        const table = (/** @type {(angle: number) => number} */ of) =>
            Float32Array.from({ length: size }, (_, i) => of(2 * Math.PI * i / size));
        this.size = size;
        this.cosines = table(Math.cos);
        this.sines = table(Math.sin);
        // Blackman's window leaks little enough to show a codec's noise beside a tone.
        this.window = table((angle) => 0.42 - 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle));
        this.reversed = new Uint16Array(size);
        for (let i = 1; i < size; i++)
            this.reversed[i] = this.reversed[i >> 1] >> 1 | (i & 1) * size >> 1;
        this.real = new Float32Array(size);
        this.imaginary = new Float32Array(size);
        this.powers = new Float32Array(size / 2 + 1);
    }

    #transform() {
        const { size, real, imaginary, cosines, sines } = this;
        for (let half = 1; half < size; half *= 2) {
            for (let k = 0; k < half; k++) {
                const cosine = cosines[k * size / (2 * half)], sine = sines[k * size / (2 * half)];
                for (let a = k, b = k + half; a < size; a += 2 * half, b += 2 * half) {
                    const re = real[b] * cosine + imaginary[b] * sine;
                    const im = imaginary[b] * cosine - real[b] * sine;
                    real[b] = real[a] - re;
                    imaginary[b] = imaginary[a] - im;
                    real[a] += re;
                    imaginary[a] += im;
                }
            }
        }
    }

    /**
     * The power of both sides together, which go in as the real and the imaginary part.
     * @param {Samples} samples
     * @param {number} centre
     */
    powersAround(samples, centre) {
        const { size, real, imaginary, window, reversed, powers } = this;
        for (let i = 0, at = 2 * (centre - size / 2); i < size; i++, at += 2) {
            const isInside = at >= 0 && at < samples.length;
            real[reversed[i]] = isInside ? samples[at] * window[i] : 0;
            imaginary[reversed[i]] = isInside ? samples[at + 1] * window[i] : 0;
        }
        this.#transform();
        for (let bin = 0; bin < powers.length; bin++) {
            const mirror = (size - bin) % size;
            powers[bin] = real[bin] ** 2 + imaginary[bin] ** 2 + real[mirror] ** 2 +
                imaginary[mirror] ** 2;
        }
        return powers;
    }
}

/**
 * The strongest bin in a row, or a blend of the two nearest where a row is narrower than a bin.
 * @param {Float32Array} powers
 * @param {number} low
 * @param {number} high
 */
function powerBetween(powers, low, high) {
    const below = Math.floor(low);
    let power = powers[below] + (powers[below + 1] - powers[below]) * (low - below);
    for (let bin = below + 1; bin < high; bin++)
        power = Math.max(power, powers[bin]);
    return power;
}

/**
 * @param {Samples} samples
 * @param {Span} span
 * @param {ImageData} image
 * @param {number} peak a tone of which is the brightest shade
 */
function shade(samples, span, { data, width, height }, peak) {
    const step = (span.to - span.from) / width;
    const spectrum = new Spectrum(step < 40 ? 512 : 1024);
    const edges = Float32Array.from({ length: height + 1 },
        (_, row) => hertzAt(row / height) * spectrum.size / RATE);
    const loudest = (0.42 * peak * spectrum.size) ** 2;
    for (let x = 0; x < width; x++) {
        const powers = spectrum.powersAround(samples, Math.round(span.from + (x + 0.5) * step));
        for (let row = 0; row < height; row++) {
            const db = 10 * Math.log10(powerBetween(powers, edges[row], edges[row + 1]) / loudest);
            const index = Math.max(0, Math.min(SHADES - 1, SHADES * (1 + db / RANGE_DB)));
            const rgba = PALETTE[index | 0], at = 4 * ((height - 1 - row) * width + x);
            for (let i = 0; i < 4; i++)
                data[at + i] = rgba[i];
        }
    }
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {Span} span
 * @param {Samples} samples
 * @param {number} peak
 */
export function drawSpectrogram(pen, box, span, samples, peak) {
    const image = new ImageData(Math.ceil(box.width), Math.ceil(box.height));
    shade(samples, span, image, peak);
    const sheet = new OffscreenCanvas(image.width, image.height);
    sheet.getContext("2d")?.putImageData(image, 0, 0);
    pen.drawImage(sheet, box.x, box.y, box.width, box.height);
    for (const hertz of MARKED_HERTZ) {
        const y = box.y + box.height * (1 - heightOf(hertz));
        label(pen, hertz < 1000 ? `${hertz}` : `${hertz / 1000}k`, box.x - 6, y, "right");
    }
}
