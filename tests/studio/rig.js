// A scratch project, the built keyon, and Chromium with a tap on what the page plays.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const RATE = 44100;
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const KEYON = path.resolve(ROOT, process.env.KEYON_BUILD ?? "build", "keyon");
const WAV_HEADER_BYTES = 44, PATIENCE_MS = 60000, LEVEL_SAMPLES = RATE / 5;

export class Project {
    constructor(directory = fs.mkdtempSync(path.join(os.tmpdir(), "keyon-studio-"))) {
        this.directory = directory;
        this.options = {
            cwd: directory,
            env: { ...process.env, XDG_CACHE_HOME: this.path(".cache"), G_SLICE: "always-malloc" },
        };
    }

    path(name) {
        return path.join(this.directory, name);
    }

    write(name, contents) {
        fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
        fs.writeFileSync(this.path(name), contents);
    }

    /** A mono WAV of `wave`, a function from seconds to -1..1. */
    record(name, seconds, wave) {
        const samples = new Int16Array(Math.round(seconds * RATE));
        for (let i = 0; i < samples.length; i++)
            samples[i] = Math.round(32767 * wave(i / RATE));
        const header = Buffer.from(
            "RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....");
        header.writeUInt32LE(WAV_HEADER_BYTES - 8 + samples.byteLength, 4);
        header.writeUInt32LE(RATE, 24);
        header.writeUInt32LE(2 * RATE, 28);
        header.writeUInt32LE(samples.byteLength, 40);
        this.write(name, Buffer.concat([header, Buffer.from(samples.buffer)]));
    }

    run(...words) {
        return execFileSync(KEYON, words, { ...this.options, encoding: "utf8", stdio: "pipe" });
    }

    start(...words) {
        return spawn(KEYON, words, this.options);
    }

    /** The WAV file that `keyon render` writes. */
    render(target, scene) {
        this.run("render", "--target", target, "--scene", scene, "-o", "render.wav");
        return fs.readFileSync(this.path("render.wav"));
    }

    remove() {
        fs.rmSync(this.directory, { recursive: true });
    }
}

export function samplesOf(wav) {
    return new Int16Array(Uint8Array.from(wav.subarray(WAV_HEADER_BYTES)).buffer);
}

/** The RMS of the left and of the right. */
export function levelsOf(samples) {
    return [0, 1].map((side) => Math.sqrt(2 / samples.length *
        samples.reduce((sum, sample, i) => sum + (i % 2 === side) * sample * sample, 0)));
}

/** The strength of one frequency on the left. */
export function amplitudeAt(samples, hertz) {
    let [real, imaginary] = [0, 0];
    for (let i = 0; i < samples.length; i += 2) {
        real += samples[i] * Math.cos(Math.PI * hertz * i / RATE);
        imaginary += samples[i] * Math.sin(Math.PI * hertz * i / RATE);
    }
    return 4 * Math.hypot(real, imaginary) / samples.length;
}

export function sine(hertz, gain = 0.5) {
    return (time) => gain * Math.sin(2 * Math.PI * hertz * time);
}

export function launch() {
    const executablePath = process.env.CHROMIUM ??
        execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

// Runs in the page. Whatever is connected to the speakers also goes to a processor that passes
// every sample to `window.heard`.
function installTap() {
    const processor = `registerProcessor("tap", class extends AudioWorkletProcessor {
        batch = [];
        process([[left, right]]) {
            right?.forEach((sample, i) => this.batch.push(32768 * left[i], 32768 * sample));
            if (this.batch.length >= 4096)
                this.port.postMessage(this.batch.splice(0).join());
            return true;
        }
    });`;
    const { connect } = AudioNode.prototype;
    window.heard = [];
    AudioNode.prototype.connect = function (destination, ...rest) {
        if (destination instanceof AudioDestinationNode) {
            const address = `data:text/javascript,${encodeURIComponent(processor)}`;
            this.context.audioWorklet.addModule(address).then(() => {
                const tap = new AudioWorkletNode(this.context, "tap", { numberOfOutputs: 0 });
                tap.port.onmessage = ({ data }) => window.heard.push(data);
                connect.call(this, tap);
            });
        }
        return connect.call(this, destination, ...rest);
    };
}

export class Studio {
    /** Console errors and warnings, and uncaught exceptions. */
    complaints = [];
    /** The addresses of all that it loaded, apart from the data inside it. */
    requests = [];
    heard = [];

    static async open(browser, file, { hasTap = true, ...options } = {}) {
        const studio = new Studio();
        const page = await browser.newPage({ viewport: { width: 1366, height: 680 }, ...options });
        studio.page = page;
        studio.address = pathToFileURL(file).href;
        page.setDefaultTimeout(PATIENCE_MS);
        page.on("pageerror", (error) => studio.complaints.push(error.stack));
        page.on("console", (message) => {
            if (["error", "warning"].includes(message.type()))
                studio.complaints.push(message.text());
        });
        page.context().on("request", (request) => {
            if (!/^(blob|data):/.test(request.url()))
                studio.requests.push(request.url());
        });
        if (hasTap)
            await page.addInitScript(installTap);
        await page.goto(studio.address);
        return studio;
    }

    async chooseMachine(title) {
        await this.page.locator("#machines").getByLabel(title).check();
    }

    async chooseSound(name) {
        await this.page.getByRole("option").getByText(name, { exact: true }).click();
        await this.plotted();
    }

    async plotted() {
        await this.page.locator("#plot[aria-busy=false]").waitFor();
    }

    async download(label) {
        const [download] = await Promise.all(
            [this.page.waitForEvent("download"), this.page.getByLabel(label).click()]);
        return fs.readFileSync(await download.path());
    }

    /** Waits until the element's text matches. */
    async shows(selector, hasText) {
        await this.page.locator(selector).filter({ hasText }).first().waitFor();
    }

    /** Moves what the tap has gathered to `this.heard`. */
    async #listen() {
        const text = await this.page.evaluate(() => window.heard.splice(0).join());
        if (text)
            this.heard = this.heard.concat(text.split(",").map(Number));
    }

    /** Listens until `result` gives one. */
    async #listenFor(result, what) {
        for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
            await this.#listen();
            const found = result();
            if (found)
                return found;
        }
        throw new Error(`Never heard ${what}; the last levels were ${this.#levels()}`);
    }

    #levels() {
        return levelsOf(this.heard.slice(-LEVEL_SAMPLES));
    }

    async forgetHeard() {
        await this.#listen();
        this.heard = [];
    }

    /** `seconds` from the first sample that is not silent, as interleaved 16-bit values. */
    hear(seconds) {
        const count = 2 * Math.round(seconds * RATE);
        return this.#listenFor(() => {
            const first = this.heard.findIndex((sample) => sample !== 0) & ~1;
            return first >= 0 && this.heard.length >= first + count &&
                this.heard.slice(first, first + count);
        }, "a sound");
    }

    /** Waits until `test` holds for the RMS of the left and right, and forgets what it heard. */
    async levelsBecome(test) {
        await this.forgetHeard();
        await this.#listenFor(() => this.heard.length >= LEVEL_SAMPLES && test(...this.#levels()),
            test);
        this.heard = [];
    }
}
