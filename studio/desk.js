// Stands in for the game: makes calls on the live machine, remembers what it started, and records.
import { eventOf } from "./calls.js";
import { SCENE } from "./layout.js";
import { RATE } from "./machine.js";
import { Signal } from "./model.js";
import { Output } from "./output.js";
import { Plays } from "./plays.js";

/** @import { Model } from "./model.js" */
/** @typedef {{volume: number, pan: number, pitch: number}} Knobs */

const LONGEST_SCENE_MS = SCENE.longest_seconds * 1000;

export class Desk {
    /** @type {Signal<LiveReport>} */
    reported = new Signal();
    /** The machine has been reset. */
    restarted = new Signal();
    /** A scene or a recording has started or ended. */
    transportChanged = new Signal();
    fadeMs = 0;
    /** @type {Timeline | undefined} */
    timeline;
    /** @type {RecordedScene | undefined} */
    recorded;
    isRecording = false;
    /**
     * The scene that the last rebuild cut short, and where.
     * @type {{name: string, frame: number} | undefined}
     */
    interrupted;
    /**
     * The last call for each bus's fader and mute, and for the master volume.
     * @type {Map<string, Call>}
     */
    settings = new Map();
    /** @type {Map<string, Knobs>} */
    #knobs = new Map();
    /** @type {Output | undefined} */
    #output;
    /** @type {Call | undefined} */
    #driveCall;
    /** @type {string[]} */
    #banks = [];
    #isLoaded = false;
    #run = 0;
    #frame = 0;
    #plays;
    #startMs = 0;

    /**
     * @param {Model} model
     * @param {string} threadAddress
     */
    constructor(model, threadAddress) {
        this.model = model;
        this.threadAddress = threadAddress;
        this.#plays = new Plays(model);
        model.targetChanged.listen((isRebuild) => this.#changeMachine(isRebuild));
    }

    get output() {
        if (!this.#output) {
            this.#output = new Output(this.threadAddress);
            this.#output.reported.listen((report) => this.#receive(report));
        }
        return this.#output;
    }

    /** Since the machine was reset. */
    get nowMs() {
        return Math.round(performance.now() - this.#startMs);
    }

    /** @param {LiveReport} report */
    #receive(report) {
        if (report.run !== this.#run)
            return;
        this.#frame = report.frame;
        this.#plays.follow(report.frame * 1000 / RATE, this.nowMs);
        this.reported.send(report);
        if (report.hasEnded)
            this.restart();
    }

    /**
     * After a rebuild the loops that were playing start again.
     * @param {boolean} isRebuild
     */
    #changeMachine(isRebuild) {
        const loops = this.#plays.loops.filter((sound) => this.model.soundNamed(sound)?.endless);
        this.interrupted = isRebuild && this.timeline
            ? { name: this.timeline.name, frame: this.#frame } : undefined;
        this.#isLoaded = false;
        if (this.#output)
            this.restart();
        if (isRebuild)
            loops.forEach((sound) => this.play(sound));
    }

    /**
     * Resets the machine, to silence or to a scene.
     * @param {Timeline} [timeline]
     */
    restart(timeline, skipFrames = 0) {
        this.#finishRecording();
        if (!this.#isLoaded)
            this.output.send({ kind: "load", image: this.model.image });
        this.#isLoaded = true;
        this.output.send(
            { kind: "boot", run: ++this.#run, timeline: this.#plays.reset(timeline), skipFrames });
        this.timeline = timeline;
        this.#driveCall = undefined;
        this.#banks = this.model.target.sets?.[0]?.banks ?? [];
        this.#startMs = performance.now();
        this.settings.forEach((call) => this.#perform(call));
        this.restarted.send();
        this.transportChanged.send();
    }

    /** Starts the machine and the output, if they have not been needed before. */
    wake() {
        if (!this.#isLoaded)
            this.restart();
    }

    /** @param {Call} call */
    #perform(call) {
        this.wake();
        const event = eventOf(this.model, call);
        const timed = { ...call, atMs: Math.min(this.nowMs, LONGEST_SCENE_MS) };
        if (event)
            this.output.send({ kind: "perform", event });
        if (event && this.isRecording)
            this.recorded?.calls.push(timed);
        return timed;
    }

    /** @param {string} sound */
    knobsOf(sound) {
        const knobs = this.#knobs.get(sound) ?? { volume: 0, pan: 0, pitch: 0 };
        this.#knobs.set(sound, knobs);
        return knobs;
    }

    /** @param {string} sound */
    playsOf(sound) {
        return this.#plays.of(sound, this.nowMs);
    }

    /**
     * Changes to a set of banks that holds the sound, as a game would between levels.
     * @param {string[]} holders
     */
    #loadOneOf(holders) {
        const holds = (/** @type {string[]} */ banks) => banks.some((b) => holders.includes(b));
        const loaded = this.#banks;
        if (holds(loaded))
            return;
        const wanted = this.model.target.sets?.find(({ banks }) => holds(banks))?.banks ?? [];
        for (const bank of loaded.filter((name) => !wanted.includes(name)))
            this.#perform({ verb: "unload", name: bank });
        for (const bank of wanted.filter((name) => !loaded.includes(name)))
            this.#perform({ verb: "load", name: bank });
        this.#banks = wanted;
    }

    /** @param {string} sound */
    play(sound) {
        const built = this.model.soundNamed(sound);
        if (!built)
            return;
        this.wake();
        this.#loadOneOf(built.banks ?? []);
        const slot = this.#plays.add(sound, this.nowMs);
        this.#perform({ verb: "play", sound, slot, numbers: { ...this.knobsOf(sound) } });
    }

    /** @param {string} sound */
    stop(sound) {
        for (const { slot } of this.playsOf(sound))
            this.#perform({ verb: "stop", sound, slot, numbers: { over: this.fadeMs } });
        this.#plays.forget(sound);
    }

    stopAll() {
        if (this.timeline)
            this.restart();
        else if (this.#isLoaded)
            this.#perform({ verb: "stop-all" });
        this.#plays.reset();
    }

    /**
     * Fades what is playing of the sound, and sets where its next play starts.
     * @param {string} sound
     * @param {keyof Knobs} key
     * @param {number} value
     */
    turn(sound, key, value) {
        this.knobsOf(sound)[key] = value;
        for (const play of this.playsOf(sound)) {
            play.isBent ||= key === "pitch";
            const numbers = { [key]: value, over: this.fadeMs };
            this.#perform({ verb: "fade", sound, slot: play.slot, numbers });
        }
    }

    /**
     * Makes a call that lasts through resets, until another with the same name.
     * @param {string} name
     * @param {Call} call
     */
    set(name, call) {
        this.#perform(call);
        this.settings.set(name, call);
    }

    /** @param {boolean} isHeld */
    holdDrive(isHeld) {
        const held = this.#driveCall;
        if (isHeld && !held) {
            const numbers = { "drive-busy": LONGEST_SCENE_MS };
            this.#driveCall = this.#perform({ verb: "drive-busy", numbers });
        } else if (!isHeld && held) {
            // A recorded scene has one event for the hold, whose length is known only now.
            held.numbers = { "drive-busy": Math.max(1, this.nowMs - (held.atMs ?? 0)) };
            this.#driveCall = undefined;
            const event = eventOf(this.model, { verb: "drive-busy" });
            if (event)
                this.output.send({ kind: "perform", event });
        }
    }

    /** Recording starts from a reset, so that the scene makes the same random choices. */
    toggleRecording() {
        if (this.isRecording) {
            this.#finishRecording();
        } else {
            this.restart();
            const calls = [...this.settings.values()].map((call) => ({ ...call, atMs: 0 }));
            this.recorded = { target: this.model.target.name, calls, lengthMs: 0 };
            this.isRecording = true;
        }
        this.transportChanged.send();
    }

    #finishRecording() {
        if (this.recorded && this.isRecording) {
            this.holdDrive(false);
            this.recorded.lengthMs = Math.min(this.nowMs + 1, LONGEST_SCENE_MS);
        }
        this.isRecording = false;
    }
}
