// The searchable list of sounds. Only the rows in view exist, however long the project is.
import { byId, find, icon, keepChildren, make, setText } from "./dom.js";
import * as format from "./format.js";

/** @import { Desk } from "./desk.js" */

const ROW_HEIGHT = 30, SPARE_ROWS = 6;

function makeRow() {
    return make("div", { className: "row", role: "option" },
        make("span", { className: "row-play" }, icon("icon-play")),
        make("span", { className: "row-name" }),
        make("span", { className: "row-tag" }),
        make("span", { className: "row-length" }));
}

export class ListView {
    /**
     * The indices of the sounds that match the search.
     * @type {number[]}
     */
    shown = [];
    /** @type {Set<number>} */
    #sounding = new Set();
    list = byId("sounds");
    rows = byId("sound-rows");
    search = find("search", HTMLInputElement);

    /** @param {Desk} desk */
    constructor(desk) {
        const model = this.model = desk.model;
        model.targetChanged.listen(() => this.#filter());
        model.soundChanged.listen(() => this.#draw());
        desk.reported.listen(({ view }) => {
            const sounding = new Set(view.voices.map(({ sound }) => sound)).add(view.discSound);
            const isSame = sounding.size === this.#sounding.size &&
                [...sounding].every((sound) => this.#sounding.has(sound));
            this.#sounding = sounding;
            if (!isSame)
                this.#draw();
        });
        this.search.oninput = () => {
            this.#filter();
            this.step(0);
        };
        this.list.onscroll = () => this.#draw(true);
        new ResizeObserver(() => this.#draw()).observe(this.list);
        this.rows.onclick = ({ target, detail: clicks }) => {
            const element = /** @type {Element} */ (target), row = element.closest(".row");
            if (!(row instanceof HTMLElement))
                return;
            model.selectSound(Number(row.dataset.index));
            if (element.closest(".row-play") || clicks > 1)
                desk.play(model.name);
        };
    }

    get pageRows() {
        return Math.floor(this.list.clientHeight / ROW_HEIGHT);
    }

    /**
     * Moves the selection among the rows, and scrolls to it.
     * @param {number} rows
     */
    step(rows) {
        const { list, shown, model } = this, current = shown.indexOf(model.index);
        const place = current < 0 ? 0 : Math.min(Math.max(current + rows, 0), shown.length - 1);
        if (!shown.length)
            return;
        const top = place * ROW_HEIGHT, least = top + ROW_HEIGHT - list.clientHeight;
        list.scrollTop = Math.min(Math.max(list.scrollTop, least), top);
        model.selectSound(shown[place]);
    }

    #filter() {
        const { build: { sounds }, target } = this.model;
        const words = this.search.value.toLowerCase().split(/\s+/);
        this.shown = [...sounds.keys()].filter((index) => {
            const sound = target.sounds[index];
            const text = `${sounds[index]} ${sound?.bus ?? ""}`.toLowerCase();
            return words.every((word) => text.includes(word));
        });
        const isAll = this.shown.length === sounds.length;
        setText(byId("sound-count"), `${isAll ? "" : `${this.shown.length} of `}${sounds.length}`);
        byId("no-match").hidden = isAll || this.shown.length > 0;
        this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
        this.#draw();
    }

    /**
     * @param {HTMLElement} row
     * @param {number} place
     */
    #fill(row, place) {
        const { build, target, index: selected } = this.model;
        const index = this.shown[place], sound = target.sounds[index];
        const [, name, tag, length] = row.children;
        Object.assign(row, {
            id: `sound-${index}`, ariaSelected: String(index === selected),
            ariaPosInSet: `${place + 1}`, ariaSetSize: `${this.shown.length}`,
        });
        row.dataset.index = `${index}`;
        row.style.translate = `0 ${place * ROW_HEIGHT}px`;
        row.classList.toggle("absent", !sound);
        row.classList.toggle("sounding", this.#sounding.has(index));
        setText(name, build.sounds[index]);
        setText(tag, sound ? format.tagOf(sound, target) : "");
        setText(length, sound?.seconds ? format.duration(sound.seconds) : "–");
    }

    // A place keeps its element while it is in view, so scrolling refills only the new rows.
    #draw(onlyScrolled = false) {
        const count = Math.min(this.pageRows + 2 * SPARE_ROWS, this.shown.length);
        const wanted = Math.floor(this.list.scrollTop / ROW_HEIGHT) - SPARE_ROWS;
        const first = Math.max(0, Math.min(wanted, this.shown.length - count));
        const rows = keepChildren(this.rows, count, makeRow);
        for (let place = first; place < first + count; place++) {
            if (!onlyScrolled || rows[place % count].ariaPosInSet !== `${place + 1}`)
                this.#fill(rows[place % count], place);
        }
        for (const owner of onlyScrolled ? [] : [this.list, this.search])
            owner.setAttribute("aria-activedescendant", `sound-${this.model.index}`);
    }
}
