// Runs a machine as fast as it will go: a scene for a WAV, or one sound alone for the plots.
import { Machine, MOST_RENDER_FRAMES, RATE } from "./machine.js";

const MOST_SOLO_FRAMES = 15 * 60 * RATE;
const FIRST_PART_FRAMES = 15 * RATE; // of a long sound, shown while the rest is rendered
const PAST_SEAM_FRAMES = 2 * RATE, ONSET_STEP_FRAMES = 64, LONGEST_WAIT_FRAMES = 3 * RATE;
const MOST_VARIANT_TRIES = 500, SETTLING_STEPS = 6, TURN_MS = 30;

/** @type {Machine} */
let machine;
let currentJob = 0;

/**
 * Fills `samples`, pausing for messages. False if one of them ended this job.
 * @param {Int16Array} samples
 * @param {number} job
 */
async function fill(samples, job) {
    let turnEnd = performance.now() + TURN_MS;
    for (let at = 0; at < samples.length && job === currentJob; at += 2 * MOST_RENDER_FRAMES) {
        samples.set(machine.render(Math.min(MOST_RENDER_FRAMES, (samples.length - at) / 2)), at);
        if (performance.now() > turnEnd) {
            await new Promise((resume) => setTimeout(resume));
            turnEnd = performance.now() + TURN_MS;
        }
    }
    return job === currentJob;
}

/**
 * Starts the sound and renders until it is heard, which is when its voice shows what it plays.
 * @param {SoloRequest} request
 */
function playUntilHeard({ start, sound, seconds }) {
    start.forEach((event) => machine.perform(event));
    const mostFrames = Math.min(seconds * RATE, FIRST_PART_FRAMES) + LONGEST_WAIT_FRAMES;
    /** @type {number[]} */
    const lead = [];
    let isHeard = false;
    while (!isHeard && lead.length < 2 * mostFrames) {
        const step = machine.render(ONSET_STEP_FRAMES);
        lead.push(...step);
        isHeard = step.some((sample) => sample !== 0);
    }
    return { lead, voice: machine.inspect().voices.find((voice) => voice.sound === sound) };
}

/**
 * The driver picks among a sound's recordings at random, so this plays until it picks that one.
 * @param {SoloRequest} request
 */
function playVariant(request) {
    for (let tries = 1; ; tries++) {
        const heard = playUntilHeard(request);
        if (!heard.voice || heard.voice.variant === request.variant || tries === MOST_VARIANT_TRIES)
            return heard;
        machine.perform(request.stopAll);
        for (let i = 0; i < SETTLING_STEPS; i++)
            machine.render(MOST_RENDER_FRAMES);
    }
}

/**
 * @param {number} job
 * @param {Solo} solo
 */
function answer(job, solo) {
    postMessage({ job, result: solo }, { transfer: [solo.samples.buffer] });
}

/**
 * @param {SoloRequest} request
 * @param {number} job
 */
async function renderSampled(request, job) {
    const { lead, voice } = playVariant(request);
    const { recording } = request;
    const playRate = (voice?.millihertz ?? 0) / 1000 || (recording?.rate ?? RATE);
    let frames = recording ? recording.frames * RATE / playRate : request.seconds * RATE;
    if (recording?.loopEnd)
        frames += Math.min(PAST_SEAM_FRAMES, Math.max(frames, RATE / 2));
    frames = Math.min(Math.ceil(frames), MOST_SOLO_FRAMES);

    const samples = new Int16Array(lead.length + 2 * frames);
    samples.set(lead);
    const split = lead.length + 2 * Math.min(frames, FIRST_PART_FRAMES);
    const solo = { samples, frames, playRate, isWhole: true, tones: [] };
    if (await fill(samples.subarray(lead.length, split), job) && split < samples.length)
        answer(job, { ...solo, samples: samples.slice(0, split), isWhole: false });
    if (await fill(samples.subarray(split), job))
        answer(job, solo);
}

/**
 * Looks at the voices in the middle of each frame, when the driver has finished its writes.
 * @param {SoloRequest} request
 * @param {number} job
 */
function renderTones({ start, seconds, toneFrameRate }, job) {
    const count = Math.ceil(Math.min(seconds, MOST_SOLO_FRAMES / RATE) * toneFrameRate) + 2;
    const startOf = (/** @type {number} */ frame) => Math.round(frame * RATE / toneFrameRate);
    const samples = new Int16Array(2 * startOf(count));
    const renderHalf = (/** @type {number} */ from) =>
        samples.set(machine.render(startOf(from + 0.5) - startOf(from)), 2 * startOf(from));
    start.forEach((event) => machine.perform(event));
    const tones = Array.from({ length: count }, (_, frame) => {
        renderHalf(frame);
        const { voices } = machine.inspect();
        renderHalf(frame + 0.5);
        return voices;
    });
    answer(job, { samples, frames: startOf(count), playRate: RATE, isWhole: true, tones });
}

/** @param {RenderRequest} request */
async function receive(request) {
    currentJob = request.kind === "load" ? 0 : request.job;
    if (request.kind === "load") {
        machine = new Machine(request.image);
    } else if (request.kind === "solo") {
        machine.boot();
        await (request.solo.toneFrameRate ? renderTones : renderSampled)(request.solo, request.job);
    } else {
        machine.boot(request.timeline.events);
        const samples = new Int16Array(2 * request.timeline.frames);
        if (await fill(samples, request.job))
            postMessage({ job: request.job, result: samples }, { transfer: [samples.buffer] });
    }
}

onmessage = ({ data }) => receive(data).catch(reportError);
