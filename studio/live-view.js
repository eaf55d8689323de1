// What the machine is doing now: its voices, what it stole and refused, its streams and its level.
import { SERIES_COUNT } from "./canvas.js";
import { byId, keepChildren, make, setText } from "./dom.js";
import * as format from "./format.js";
import { MACHINE, TASK } from "./layout.js";
import { Machine, RATE } from "./machine.js";

/** @import { Desk } from "./desk.js" */

const MOST_INCIDENTS = 40, FLASH_MS = 900, METER_RANGE_DB = 60, LOW_SHARE = 0.25;

const TASKS = {
    [TASK.FOLLOWING]: "many short loops",
    [TASK.REFILLING]: "copying long sounds",
    [TASK.COMMANDS]: "the game's calls",
    [TASK.FADES]: "fades",
    [TASK.PLAYERS]: "songs and streams",
    [TASK.STARTS]: "starting sounds",
};

/**
 * A sound keeps its colour while it has voices, and a newcomer gets one that is not in use.
 * @type {Map<number, number>}
 */
const series = new Map();

/** @param {number[]} owners */
function giveColours(owners) {
    for (const sound of series.keys()) {
        if (!owners.includes(sound))
            series.delete(sound);
    }
    for (const sound of owners.filter((owner) => !series.has(owner))) {
        const taken = [...series.values()];
        const choices = Array.from({ length: SERIES_COUNT }, (_, i) => (sound + i) % SERIES_COUNT);
        series.set(sound, choices.find((each) => !taken.includes(each)) ?? choices[0]);
    }
}

/** @param {number} sound */
function colourOf(sound) {
    return sound < 0 ? "transparent" : `var(--series-${series.get(sound)})`;
}

/**
 * @param {MachineView} view
 * @param {string[]} names
 */
function showVoices({ voices, discSound }, names) {
    const owners = [...new Set(voices.map(({ sound }) => sound)).add(discSound)]
        .filter((sound) => sound >= 0).sort((a, b) => a - b);
    giveColours(owners);
    keepChildren(byId("voices"), voices.length, () => make("div", {}, make("i"))).forEach(
        (cell, i) => {
            const { sound, level, priority } = voices[i];
            const owner = `${names[sound]}, priority ${format.priority(priority)}`;
            cell.title = `Voice ${i}: ${sound < 0 ? "free" : owner}`;
            cell.style.setProperty("--owner", colourOf(sound));
            cell.style.setProperty("--level", Math.sqrt(level / MACHINE.full_level).toFixed(2));
        });
    const makeRow = () => make("tr", {}, make("td"), make("td"), make("td"));
    keepChildren(byId("owners"), owners.length, makeRow).forEach((row, i) => {
        const held = [...voices.keys()].filter((voice) => voices[voice].sound === owners[i]);
        const [name, numbers, priority] = row.children;
        row.style.setProperty("--swatch", colourOf(owners[i]));
        setText(name, names[owners[i]]);
        setText(numbers, held.length ? format.ranges(held) : "CD input");
        const highest = Math.max(...held.map((at) => voices[at].priority));
        setText(priority, held.length ? format.priority(highest) : "–");
    });
    const used = voices.filter(({ sound }) => sound >= 0).length;
    setText(byId("voice-count"), `${used} of ${voices.length}`);
}

/**
 * @param {MachineView["streams"]} streams
 * @param {string[]} names
 */
function showStreams(streams, names) {
    const makeRow = () => make("div", { className: "stream" }, make("span"),
        make("div", { className: "bar", role: "meter", ariaLabel: "Buffer" }), make("output"));
    keepChildren(byId("streams"), streams.length, makeRow).forEach((row, i) => {
        const { sound, bufferedMs, capacityMs } = streams[i], [name, bar, time] = row.children;
        const share = sound >= 0 && capacityMs ? Math.min(bufferedMs / capacityMs, 1) : 0;
        row.style.setProperty("--level", share.toFixed(3));
        row.classList.toggle("idle", sound < 0);
        row.classList.toggle("low", sound >= 0 && share < LOW_SHARE);
        bar.ariaValueNow = `${Math.round(100 * share)}`;
        setText(name, sound < 0 ? "idle" : names[sound]);
        setText(time, sound < 0 ? "" : `${(bufferedMs / 1000).toFixed(1)} s`);
    });
    byId("streams-panel").hidden = byId("underrun-counter").hidden = streams.length === 0;
}

/**
 * @param {Incident} incident
 * @param {string[]} names
 */
function describe({ kind, count, sound, victim, voice, overload }, names) {
    const name = names[sound] ?? "A sound";
    if (overload)
        return `The sound CPU was overloaded by ${TASKS[overload.task]}`;
    if (kind === "halt")
        return "The driver stopped on an instruction that the sound CPU lacks";
    if (kind === "underrun")
        return "A stream ran dry";
    if (kind === "refusal")
        return count > 1 ? `${count} refused, the last ${name}` : `${name} was refused`;
    return victim === undefined ? `${name} stole ${count > 1 ? `${count} voices` : "a voice"}`
        : `${name} stole voice ${voice} from ${names[victim]}`;
}

/**
 * @param {Incident[]} incidents
 * @param {string[]} names
 */
function logIncidents(incidents, names) {
    const log = byId("incidents");
    for (const incident of incidents) {
        const text = describe(incident, names);
        log.prepend(make("li", { className: incident.kind, title: text },
            make("time", {}, format.clock(incident.frame / RATE, 1)), text));
        byId("voices").children[incident.voice ?? -1]?.animate(
            { outlineColor: ["var(--danger)", "transparent"] }, FLASH_MS);
    }
    while (log.children.length > MOST_INCIDENTS)
        log.lastElementChild?.remove();
}

/** @param {number[]} peaks */
function showLevel(peaks) {
    const meter = byId("level");
    const decibels = peaks.map((peak) => Math.max(20 * Math.log10(peak), -METER_RANGE_DB));
    /** @type {NodeListOf<HTMLElement>} */ (meter.querySelectorAll(".bar")).forEach((bar, side) => {
        bar.style.setProperty("--level", (1 + decibels[side] / METER_RANGE_DB).toFixed(2));
        bar.classList.toggle("clipped", peaks[side] > 0.999);
    });
    meter.ariaValueNow = `${Math.round(Math.max(...decibels))}`;
}

/**
 * @param {MachineView} view
 * @param {string[]} names
 */
function showView(view, names) {
    showVoices(view, names);
    showStreams(view.streams, names);
    for (const key of /** @type {const} */ (["steals", "refusals", "underruns"])) {
        setText(byId(key), format.whole(view[key]));
        byId(key).classList.toggle("some", view[key] > 0);
    }
}

/** @param {Desk} desk */
function wireDriveButton(desk) {
    const button = byId("drive-busy");
    const hold = (/** @type {boolean} */ isHeld) => {
        if (isHeld && button.offsetParent === null)
            return;
        button.ariaPressed = String(isHeld);
        desk.holdDrive(isHeld);
    };
    button.onpointerdown = ({ pointerId }) => {
        button.setPointerCapture(pointerId);
        hold(true);
    };
    button.addEventListener("keydown", ({ key }) => [" ", "Enter"].includes(key) && hold(true));
    button.addEventListener("keyup", ({ key }) => [" ", "Enter"].includes(key) && hold(false));
    button.onlostpointercapture = button.onblur = () => hold(false);
    addEventListener("blur", () => hold(false));
    return hold;
}

/**
 * @param {Desk} desk
 * @returns {(isHeld: boolean) => void} works the "drive busy" button
 */
export function showLive(desk) {
    const { model } = desk;
    model.targetChanged.listen(() => {
        // Nothing may play before the user asks, but the panels need the machine's shape.
        const machine = new Machine(model.image);
        machine.boot();
        showView(machine.inspect(), model.build.sounds);
    });
    // The log of a scene that has ended stays, until something else starts from a reset.
    desk.restarted.listen(() => desk.timeline && byId("incidents").replaceChildren());
    model.targetChanged.listen(() => byId("incidents").replaceChildren());
    let wasBusy = false;
    desk.restarted.listen(() => (wasBusy = true));
    desk.reported.listen(({ view, incidents }) => {
        if (view.isBusy || wasBusy || incidents.length)
            showView(view, model.build.sounds);
        wasBusy = view.isBusy || view.voices.some(({ level }) => level > 0);
        logIncidents(incidents, model.build.sounds);
        showLevel(desk.output.peaks());
    });
    return wireDriveButton(desk);
}
