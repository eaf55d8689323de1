// The project's scenes and the one recorded here: playing them, and saving them.
import { readBlob } from "./blobs.js";
import { framesIn, sceneFileOf, timelineOf } from "./calls.js";
import { byId, icon, make, saveFile, setText } from "./dom.js";
import * as format from "./format.js";
import { RATE } from "./machine.js";
import { Renderer } from "./renderer.js";
import { wavOf } from "./wav.js";

/** @import { Desk } from "./desk.js" */

/**
 * @param {Scene} scene
 * @returns {Timeline | undefined}
 */
function timelineOfScene({ name, events, lengthMs = 0 }) {
    return events === undefined ? undefined
        : { name, events: new Int32Array(readBlob(events).buffer), frames: framesIn(lengthMs) };
}

export class ScenesView {
    /** @type {Map<Timeline, HTMLElement>} */
    #rows = new Map();
    /** @type {HTMLElement | undefined} */
    #recordedRow;

    /**
     * @param {Desk} desk
     * @param {string} threadAddress
     */
    constructor(desk, threadAddress) {
        this.desk = desk;
        this.threadAddress = threadAddress;
        desk.model.targetChanged.listen(() => this.#list());
        let wasRecording = false;
        desk.transportChanged.listen(() => {
            if (desk.isRecording !== wasRecording)
                this.#listRecorded();
            wasRecording = desk.isRecording;
            this.#showTransport(0);
        });
        desk.reported.listen(({ frame }) => this.#showTransport(frame));
        byId("record").onclick = () => desk.toggleRecording();
    }

    #list() {
        const { desk } = this;
        this.#rows.clear();
        byId("scenes").replaceChildren(...desk.model.target.scenes.map((scene) => {
            const timeline = timelineOfScene(scene);
            return timeline ? this.#makeRow(timeline) : make("details", { className: "problem" },
                make("summary", {}, make("span", {}, scene.name), make("small", {}, "cannot play")),
                make("p", {}, scene.problem ?? ""));
        }));
        this.#listRecorded();
        const resumed = [...this.#rows.keys()].find(({ name }) => name === desk.interrupted?.name);
        if (resumed)
            desk.restart(resumed, desk.interrupted?.frame);
    }

    #listRecorded() {
        const { recorded, model, isRecording } = this.desk;
        this.#recordedRow?.remove();
        this.#rows.forEach((row, timeline) => row.isConnected || this.#rows.delete(timeline));
        if (!recorded || isRecording || recorded.target !== model.target.name)
            return;
        const onclick = () =>
            saveFile("recorded.yaml", new Blob([sceneFileOf(model, recorded)]));
        const save = make("button", { onclick, ariaLabel: "Save the recorded scene",
            title: "Save as a scene file" }, "YAML");
        this.#recordedRow = this.#makeRow(timelineOf(model, recorded), save);
        byId("scenes").prepend(this.#recordedRow);
    }

    /**
     * @param {Timeline} timeline
     * @param {HTMLElement[]} extras
     */
    #makeRow(timeline, ...extras) {
        const { desk } = this, { name, frames } = timeline;
        const play = make("button", { className: "scene-play", ariaLabel: `Play scene ${name}`,
            ariaPressed: "false", title: name },
        icon("icon-play"), icon("icon-stop"), make("span", {}, name),
        make("small", {}, format.clock(Math.ceil(frames / RATE))));
        play.onclick = () => desk.restart(desk.timeline === timeline ? undefined : timeline);
        const save = make("button", { ariaLabel: `Save ${name} as WAV`, title: "Save as WAV" },
            "WAV");
        save.onclick = () => this.#saveWav(timeline, save);
        const row = make("div", { className: "scene" }, play, ...extras, save);
        this.#rows.set(timeline, row);
        return row;
    }

    /**
     * @param {Timeline} timeline
     * @param {HTMLElement} button
     */
    async #saveWav(timeline, button) {
        if (button.ariaBusy === "true")
            return;
        const { image } = this.desk.model, renderer = new Renderer(this.threadAddress);
        button.ariaBusy = "true";
        renderer.load(image);
        try {
            const samples = await renderer.renderScene(timeline);
            saveFile(`${timeline.name}-${image.name}.wav`, wavOf(samples));
        } finally {
            renderer.worker.terminate();
            button.ariaBusy = "false";
        }
    }

    /** @param {number} frame */
    #showTransport(frame) {
        const { timeline: playing, isRecording, nowMs } = this.desk;
        for (const [timeline, row] of this.#rows) {
            row.children[0].ariaPressed = String(timeline === playing);
            const share = timeline === playing ? frame / timeline.frames : 0;
            row.style.setProperty("--level", share.toFixed(3));
        }
        byId("record").ariaPressed = String(isRecording);
        setText(byId("record-text"), isRecording ? format.clock(nowMs / 1000, 1) : "Record");
    }
}
