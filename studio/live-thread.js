// Runs the machine on the audio thread, where drawing cannot make it stutter.
import { EVENT, SCENE } from "./layout.js";
import { FULL_SCALE, Machine, MOST_RENDER_FRAMES, RATE } from "./machine.js";

const INSPECT_FRAMES = 512, REPORT_FRAMES = 3 * INSPECT_FRAMES;

/**
 * The drivers only count their steals and refusals, so the names come from what else changed.
 * @param {MachineView} before
 * @param {MachineView} after
 * @param {number} frame
 * @param {number} lastPlayed
 */
function incidentsBetween(before, after, frame, lastPlayed) {
    /** @type {Incident[]} */
    const incidents = [];
    let steals = after.steals - before.steals;
    after.voices.forEach(({ sound }, voice) => {
        const victim = before.voices[voice].sound;
        if (steals > 0 && victim >= 0 && sound >= 0 && sound !== victim) {
            incidents.push({ kind: "steal", frame, count: 1, sound, victim, voice });
            steals--;
        }
    });
    /** @type {Incident[]} */
    const counted = [
        { kind: "steal", frame, count: steals, sound: lastPlayed },
        { kind: "refusal", frame, count: after.refusals - before.refusals, sound: lastPlayed },
        { kind: "underrun", frame, count: after.underruns - before.underruns, sound: -1 },
        { kind: "halt", frame, count: Number(after.hasHalted && !before.hasHalted), sound: -1 },
    ];
    const { overload } = after;
    if (overload.number > before.overload.number) {
        const began = overload.atMs * RATE / 1000;
        incidents.push({ kind: "overload", frame: began, count: 1, sound: -1, overload });
    }
    return [...incidents, ...counted.filter(({ count }) => count > 0)];
}

class Run {
    frame = 0;
    nextEvent = 0;
    lastPlayed = -1;
    /** @type {Incident[]} */
    incidents = [];

    /**
     * @param {Machine} machine
     * @param {Extract<LiveRequest, {kind: "boot"}>} request
     */
    constructor(machine, { run, timeline, skipFrames }) {
        this.machine = machine;
        this.number = run;
        this.events = timeline?.events ?? new Int32Array();
        this.end = timeline?.frames ?? Infinity;
        machine.boot(this.events);
        while (this.frame < Math.min(skipFrames, this.end))
            this.#render(MOST_RENDER_FRAMES);
        this.view = machine.inspect();
        this.inspected = this.reported = this.frame;
    }

    /** @param {number} most */
    #render(most) {
        const frames = Math.min(most, this.end - this.frame);
        this.frame += frames;
        return this.machine.render(frames);
    }

    /** @param {Int32Array} event */
    notePlay(event) {
        if (event[EVENT.op] === SCENE.play_op)
            this.lastPlayed = event[EVENT.sound];
    }

    #inspect() {
        const nowMs = this.frame * 1000 / RATE;
        for (; this.events[this.nextEvent + EVENT.at_ms] <= nowMs; this.nextEvent += EVENT.words)
            this.notePlay(this.events.subarray(this.nextEvent));
        const view = this.machine.inspect();
        this.incidents.push(...incidentsBetween(this.view, view, this.frame, this.lastPlayed));
        this.view = view;
        this.inspected = this.frame;
    }

    /**
     * @param {Float32Array[]} channels
     * @returns {LiveReport | undefined}
     */
    fill([left, right]) {
        if (this.frame === this.end)
            return undefined;
        const samples = this.#render(left.length);
        for (let i = 0; 2 * i < samples.length; i++) {
            left[i] = samples[2 * i] / FULL_SCALE;
            right[i] = samples[2 * i + 1] / FULL_SCALE;
        }
        if (this.frame - this.inspected >= INSPECT_FRAMES)
            this.#inspect();
        const hasEnded = this.frame === this.end;
        if (this.frame - this.reported < REPORT_FRAMES && !hasEnded)
            return undefined;
        this.reported = this.frame;
        const incidents = this.incidents.splice(0);
        return { run: this.number, frame: this.frame, hasEnded, view: this.view, incidents };
    }
}

class LiveMachine extends AudioWorkletProcessor {
    /** @type {Machine | undefined} */
    machine;
    /** @type {Run | undefined} */
    run;

    constructor() {
        super();
        this.port.onmessage = ({ data }) => this.#receive(data);
    }

    /** @param {LiveRequest} request */
    #receive(request) {
        if (request.kind === "load") {
            this.machine = new Machine(request.image);
            this.run = undefined;
        } else if (request.kind === "boot") {
            this.run = this.machine && new Run(this.machine, request);
        } else {
            this.run?.notePlay(request.event);
            this.run?.machine.perform(request.event);
        }
    }

    /**
     * @param {Float32Array[][]} _inputs
     * @param {Float32Array[][]} outputs
     */
    process(_inputs, [channels]) {
        channels.forEach((channel) => channel.fill(0));
        const report = this.run?.fill(channels);
        if (report)
            this.port.postMessage(report);
        return true;
    }
}

registerProcessor("machine", LiveMachine);
