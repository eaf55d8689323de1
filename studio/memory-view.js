// The map of sound RAM or ROM, for one set of banks at a time.
import { colour, label, painter } from "./canvas.js";
import { byId, find, make, setText } from "./dom.js";
import * as format from "./format.js";

/** @import { Box, Pen } from "./canvas.js" */
/** @import { Model } from "./model.js" */

const AXIS_HEIGHT = 16, AXIS_PARTS = 4, LEAST_NAMED_GAP = 32;
const KINDS = { sound: "Sounds", stream: "Streams", reverb: "Reverb", driver: "Driver",
    reserved: "Reserved" };

/**
 * @param {Region[]} regions
 * @param {number} total
 */
function widestGap(regions, total) {
    const ordered = regions.toSorted((a, b) => a.start - b.start);
    const ends = [0, ...ordered.map(({ start, bytes }) => start + bytes)];
    return ends.map((start, i) => ({ start, bytes: (ordered[i]?.start ?? total) - start }))
        .reduce((widest, gap) => (gap.bytes > widest.bytes ? gap : widest));
}

export class MemoryView {
    /** @type {Region[]} */
    #regions = [];
    canvas = find("memory", HTMLCanvasElement);
    sets = find("bank-sets", HTMLSelectElement);

    /** @param {Model} model */
    constructor(model) {
        this.model = model;
        this.repaint = painter(this.canvas, (pen, box) => this.#draw(pen, box));
        model.targetChanged.listen(() => this.#listSets());
        model.soundChanged.listen(() => this.#followSound());
        this.sets.onchange = () => this.#showSet();
        this.canvas.onpointermove = ({ offsetX }) => this.#describe(this.#regionAt(offsetX));
        this.canvas.onpointerleave = () => this.#describe();
        this.canvas.onclick = ({ offsetX }) => {
            const region = this.#regionAt(offsetX);
            const index = region?.kind === "sound" ? model.build.sounds.indexOf(region.name) : -1;
            if (index >= 0)
                model.selectSound(index);
        };
    }

    get #set() {
        return this.model.target.sets?.[this.sets.selectedIndex];
    }

    #listSets() {
        const { sets = [], memoryName } = this.model.target;
        const before = this.sets.value;
        this.sets.replaceChildren(...sets.map(({ banks }) => banks.join(" + "))
            .map((name) => make("option", { value: name, selected: name === before }, name)));
        this.sets.hidden = sets.length < 2;
        setText(byId("memory-name"), memoryName);
    }

    #followSound() {
        const holders = this.model.sound?.banks ?? [];
        const holds = (/** @type {{banks: string[]} | undefined} */ set) =>
            set?.banks.some((bank) => holders.includes(bank));
        if (holders.length && !holds(this.#set))
            this.sets.selectedIndex = Math.max(0, this.model.target.sets?.findIndex(holds) ?? 0);
        this.#showSet();
    }

    #showSet() {
        const { regions, used, total } = this.model.target.memory, set = this.#set;
        this.#regions = regions.filter(({ banks }) =>
            !set || !banks || banks.some((bank) => set.banks.includes(bank)));
        const free = set?.free ?? total - used;
        setText(byId("memory-free"), `${format.bytes(free)} free of ${format.bytes(total)}`);
        byId("memory-legend").replaceChildren(...Object.entries(KINDS).flatMap(([kind, title]) => {
            const bytes = this.#regions.reduce(
                (sum, region) => sum + (region.kind === kind ? region.bytes : 0), 0);
            const item = make("li", {}, `${title} `, make("b", {}, format.bytes(bytes)));
            item.style.setProperty("--swatch", `var(--memory-${kind})`);
            return bytes ? item : [];
        }));
        this.repaint();
    }

    /** @param {number} x */
    #regionAt(x) {
        const address = x / this.canvas.clientWidth * this.model.target.memory.total;
        return this.#regions.find(
            ({ start, bytes }) => start <= address && address < start + bytes);
    }

    /** @param {number} offset */
    #address(offset) {
        return `0x${(this.model.target.memoryOrigin + offset).toString(16).toUpperCase()}`;
    }

    /** @param {Region} [region] */
    #describe(region) {
        const place = region && `${format.bytes(region.bytes)} at ${this.#address(region.start)}`;
        setText(byId("memory-region"), region ? `${region.name} · ${place}` : "");
    }

    /**
     * @param {Pen} pen
     * @param {Box} box
     */
    #draw(pen, { width, height: fullHeight }) {
        const { total } = this.model.target.memory, height = fullHeight - AXIS_HEIGHT;
        const isSelected = (/** @type {Region} */ { kind, name }) =>
            kind === "sound" && name === this.model.name;
        pen.fillStyle = colour("well");
        pen.fillRect(0, 0, width, height);
        for (const region of this.#regions) {
            const x = region.start / total * width, extent = region.bytes / total * width;
            pen.fillStyle = colour(isSelected(region) ? "console" : `memory-${region.kind}`);
            pen.fillRect(x, 0, extent > 3 ? extent - 1 : extent, height);
            const ink = isSelected(region) ? "on-accent" : "text";
            if (pen.measureText(region.name).width + 10 < extent)
                label(pen, region.name, x + 5, height / 2, "left", ink);
        }
        const gap = widestGap(this.#regions, total);
        if (gap.bytes / total * width > LEAST_NAMED_GAP)
            label(pen, "free", (gap.start + gap.bytes / 2) / total * width, height / 2, "center");
        pen.fillStyle = colour("console");
        for (const { start, bytes } of this.#regions.filter(isSelected)) {
            const extent = Math.max(bytes / total * width - 1, 2);
            pen.fillRect(start / total * width, height - 2, extent, 5);
        }
        for (let part = 0; part <= AXIS_PARTS; part++) {
            const align = part === 0 ? "left" : part === AXIS_PARTS ? "right" : "center";
            label(pen, this.#address(Math.round(total * part / AXIS_PARTS)),
                width * part / AXIS_PARTS, height + 11, align);
        }
    }
}
