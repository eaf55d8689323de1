// The selected sound's name and figures, and the controls that play and move it.
import { keyOf } from "./calls.js";
import { byId, choice, find, make, wireSlider } from "./dom.js";
import * as format from "./format.js";

/** @import { Desk } from "./desk.js" */
/** @import { Study } from "./study.js" */

const KNOBS = /** @type {const} */ ([
    ["volume", format.decibels],
    ["pan", format.pan],
    ["pitch", (/** @type {number} */ cents) => `${format.signed(cents)} ct`],
]);

/**
 * @param {Sound} sound
 * @param {Recording | undefined} recording
 * @returns {[string, string | undefined][]}
 */
function factsOf(sound, recording) {
    const onDisc = sound["disc-bytes"];
    const secondsOf = (/** @type {Recording} */ { frames, rate }) => frames / rate;
    // The sound's length is that of its longest variant.
    const share = recording
        ? secondsOf(recording) / Math.max(...sound.recordings.map(secondsOf)) : 1;
    const snr = recording?.snr === undefined ? "no loss" : `${recording.snr.toFixed(1)} dB`;
    return [
        [onDisc ? "On disc" : sound.recordings.length > 1 ? "Size of all" : "Size",
            format.bytes(onDisc ?? sound.bytes)],
        [sound.endless ? "One pass" : "Length",
            sound.seconds ? format.duration(sound.seconds * share) : undefined],
        ["Rate", recording && `${format.whole(recording.rate)} Hz`],
        ["SNR", recording && snr],
        ["Peak", "–"],
        ["Bus", sound.bus],
        ["Priority", sound.priority === undefined ? undefined : format.priority(sound.priority)],
    ];
}

/** @param {Study} study */
function describe({ model: { sound, target }, recording }) {
    if (!sound)
        return "";
    const channels = recording && (recording.channels > 1 ? "stereo" : "mono");
    const kind = recording?.format ?? (target.toneFrameRate ? "Chip sound" : "Song");
    const bankCount = keyOf(target, "load")?.names.length ?? 0;
    const banks = bankCount > 1 && sound.banks && `bank ${sound.banks.join(", ")}`;
    return [recording?.file, kind, channels, sound.endless && "loops", banks]
        .filter(Boolean).join(" · ");
}

/** @param {Study} study */
function showVariants(study) {
    const recordings = study.model.sound?.recordings ?? [];
    const group = byId("variants"), count = recordings.length > 1 ? recordings.length : 0;
    if (group.children.length !== count) {
        group.replaceChildren(...recordings.slice(0, count).map((_, i) =>
            choice("variant", `${i + 1}`, { onchange: () => study.selectVariant(i) })));
    }
    group.hidden = !count;
    group.querySelectorAll("input").forEach((input, i) => (input.checked = i === study.variant));
}

/** @param {Study} study */
function showFacts(study) {
    const { name, sound, target, build } = study.model;
    byId("sound-name").textContent = byId("sound-name").title = name;
    byId("sound-kind").textContent = byId("sound-kind").title = describe(study);
    const facts = sound ? factsOf(sound, study.recording) : [];
    byId("facts").replaceChildren(...facts.flatMap(([term, text]) => (text === undefined ? []
        : make("div", {}, make("dt", {}, term), make("dd", { id: term === "Peak" ? "peak" : "" },
            text)))));
    byId("absent").hidden = Boolean(sound);
    byId("absent").textContent = build.sounds.length
        ? `This sound is not built for the ${target.title}. Add ${target.name} to its targets.`
        : "This project has no sounds yet.";
    find("controls", HTMLFieldSetElement).disabled = !sound;
    showVariants(study);
}

/**
 * @param {Study} study
 * @param {Desk} desk
 */
export function showSound(study, desk) {
    const { model } = study;
    study.changed.listen(() => study.result || showFacts(study));
    byId("play").onclick = () => desk.play(model.name);
    byId("stop").onclick = () => desk.stop(model.name);
    wireSlider(find("fade", HTMLInputElement), byId("fade-value"),
        (ms) => format.duration(ms / 1000), (ms) => (desk.fadeMs = ms));
    for (const [key, describeValue] of KNOBS) {
        const move = wireSlider(find(key, HTMLInputElement), byId(`${key}-value`), describeValue,
            (value) => desk.turn(model.name, key, value));
        model.soundChanged.listen(() => move(desk.knobsOf(model.name)[key]));
    }
    model.targetChanged.listen(() => {
        const { title } = model.target;
        const offered = KNOBS.map(([key]) => Boolean(keyOf(model.target, "fade", key)));
        KNOBS.forEach(([key], i) => (byId(`${key}-knob`).hidden = !offered[i]));
        byId("no-knobs").hidden = offered.includes(true);
        byId("fade-knob").hidden = !offered.includes(true);
        byId("no-knobs").textContent = `The ${title}’s driver has no fades, pan or pitch bend.`;
    });
}
