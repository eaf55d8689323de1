// Keyboard shortcuts. page.html lists them for the user.
import { byId, find } from "./dom.js";

/** @import { ListView } from "./list-view.js" */

/**
 * The controls that a key presses.
 * @type {Partial<Record<string, string>>}
 */
const PRESSES = {
    p: "play", s: "stop", Escape: "stop-all", c: "compare-play", a: "hear-source",
    b: "hear-console", l: "seam-play", r: "record", t: "theme", "?": "help",
    "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-fit",
};

/** @param {string | undefined} id */
function press(id) {
    const control = id ? byId(id) : undefined;
    if (control?.checkVisibility())
        control.click();
    return control !== undefined;
}

/**
 * Keys that move through the list or play from it, wherever no control has a use for them.
 * @param {KeyboardEvent} event
 * @param {ListView} list
 */
function listKey({ key, target, repeat }, list) {
    const isSearch = target === list.search;
    if (!isSearch && target instanceof Element && target.matches("input, select"))
        return key === " " && target.matches("input") && press("play");
    const far = target === list.list ? Infinity : undefined;
    const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -list.pageRows, PageDown: list.pageRows,
        Home: far && -far, End: far }[key];
    if (rows !== undefined)
        list.step(rows);
    const isButton = target instanceof Element && target.matches("button, summary");
    const plays = !isButton && (key === "Enter" || (key === " " && !isSearch));
    if (plays && !repeat && list.shown.length)
        press("play");
    if (isSearch && (plays || key === "Escape"))
        list.list.focus();
    return plays || rows !== undefined;
}

/**
 * @param {ListView} list
 * @param {(isHeld: boolean) => void} holdDrive
 */
export function listenToKeys(list, holdDrive) {
    /** @param {KeyboardEvent} event */
    const handle = (event) => {
        const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
        if (listKey(event, list))
            return true;
        if (event.target === list.search)
            return false;
        if (key === "/")
            list.search.select();
        else if (key === "d")
            holdDrive(true);
        else if (/^[1-9]$/.test(key))
            byId("machines").querySelectorAll("input")[Number(key) - 1]?.click();
        else
            return !event.repeat && press(PRESSES[key]);
        return true;
    };
    addEventListener("keyup", ({ key }) => key.toLowerCase() === "d" && holdDrive(false));
    addEventListener("keydown", (event) => {
        const isOurs = !event.ctrlKey && !event.metaKey && !event.altKey &&
            !find("shortcuts", HTMLDialogElement).open;
        if (isOurs && handle(event))
            event.preventDefault();
    });
}
