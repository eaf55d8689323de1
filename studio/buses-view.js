// A fader and a mute for each bus, or the machine's one master volume.
import { keyOf, SILENT_DB } from "./calls.js";
import { byId, make, wireSlider } from "./dom.js";
import * as format from "./format.js";

/** @import { Desk } from "./desk.js" */

/**
 * @param {string} name
 * @param {Partial<HTMLInputElement>} range
 */
function makeFader(name, range) {
    const slider = make("input", { type: "range", ariaLabel: `${name} volume`, ...range });
    const readout = make("output");
    const row = make("div", { className: "bus" }, make("span", { title: name }, name), slider,
        readout);
    return { row, slider, readout };
}

/**
 * @param {Desk} desk
 * @param {string} bus
 */
function busRow(desk, bus) {
    const { row, slider, readout } =
        makeFader(bus, { min: `${SILENT_DB}`, max: "0", step: "0.5", defaultValue: "0" });
    const volumeName = `volume ${bus}`, muteName = `mute ${bus}`;
    const move = wireSlider(slider, readout, format.decibels,
        (volume) => desk.set(volumeName, { verb: "bus-volume", name: bus, numbers: { volume } }));
    move(desk.settings.get(volumeName)?.numbers?.volume ?? 0);

    const isMuted = () => desk.settings.get(muteName)?.verb === "mute";
    const mute = make("button", { className: "mute", ariaLabel: `Mute ${bus}`, title: "Mute",
        ariaPressed: String(isMuted()) }, "M");
    mute.onclick = () => {
        desk.set(muteName, { verb: isMuted() ? "unmute" : "mute", name: bus });
        mute.ariaPressed = String(isMuted());
    };
    row.append(mute);
    return row;
}

/**
 * @param {Desk} desk
 * @param {number} most
 */
function masterRow(desk, most) {
    const { row, slider, readout } =
        makeFader("master", { min: "0", max: `${most}`, defaultValue: `${most}` });
    const move = wireSlider(slider, readout, (steps) => `${steps} of ${most}`,
        (steps) => desk.set("volume", { verb: "volume", numbers: { volume: steps } }));
    move(desk.settings.get("volume")?.numbers?.volume ?? most);
    return row;
}

/** @param {Desk} desk */
export function showBuses(desk) {
    desk.model.targetChanged.listen(() => {
        const { target } = desk.model, master = keyOf(target, "volume");
        const rows = keyOf(target, "bus-volume")?.names.map((bus) => busRow(desk, bus)) ?? [];
        if (master)
            rows.push(masterRow(desk, master.most));
        byId("buses").replaceChildren(...rows);
        byId("buses-panel").hidden = rows.length === 0;
    });
}
