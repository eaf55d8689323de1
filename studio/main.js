// Puts the page together.
import { showBuses } from "./buses-view.js";
import { themeChanged } from "./canvas.js";
import { showComparison } from "./compare-view.js";
import { Comparison } from "./comparison.js";
import { Desk } from "./desk.js";
import { byId, choice, find } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { ListView } from "./list-view.js";
import { showLive } from "./live-view.js";
import { MemoryView } from "./memory-view.js";
import { showMessages, showWatch } from "./messages-view.js";
import { Model } from "./model.js";
import { PlotView } from "./plot-view.js";
import { ScenesView } from "./scenes-view.js";
import { showSound } from "./sound-view.js";
import { Study } from "./study.js";
import { follow } from "./watch.js";

/** @typedef {{live: string, render: string}} Threads the addresses of their modules */

function wireTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)"), { style } = document.documentElement;
    system.onchange = () => themeChanged.send();
    byId("theme").onclick = () => {
        const isDark = style.colorScheme ? style.colorScheme === "dark" : system.matches;
        style.colorScheme = isDark ? "light" : "dark";
        themeChanged.send();
    };
}

/** @param {Model} model */
function showMachines(model) {
    const group = byId("machines");
    /** @type {Build | undefined} */
    let listed;
    model.targetChanged.listen(() => {
        const { build } = model;
        if (build !== listed) {
            group.replaceChildren(...build.targets.map((target) => choice("machine", target.title,
                { checked: target === model.target, onchange: () => model.selectTarget(target) })));
        }
        listed = build;
        byId("project-name").textContent = build.name;
        document.title = `${build.name} – Keyon Studio`;
    });
}

/**
 * @param {Build} build
 * @param {Threads} threads
 */
function open(build, threads) {
    const model = new Model(build);
    const desk = new Desk(model, threads.live), study = new Study(model, threads.render);
    const comparison = new Comparison(study, desk), list = new ListView(desk);
    showMachines(model);
    showSound(study, desk);
    showComparison(comparison, new PlotView(comparison));
    showBuses(desk);
    new MemoryView(model);
    new ScenesView(desk, threads.render);
    listenToKeys(list, showLive(desk));
    byId("stop-all").onclick = () => {
        comparison.stop();
        desk.stopAll();
    };
    byId("workspace").hidden = false;
    model.announceTarget(false);
    list.step(0);
    list.list.focus();
    return model;
}

/** @param {Threads} threads */
export function start(threads) {
    /** @type {Page} */
    const page = JSON.parse(byId("page-data").textContent ?? "");
    wireTheme();
    byId("help").onclick = () => find("shortcuts", HTMLDialogElement).showModal();
    showMessages(page.messages, true);
    let model = page.build && open(page.build, threads);
    follow(page, (build) => {
        model?.replaceBuild(build);
        model ??= open(build, threads);
    }, (status) => {
        showWatch(status);
        if (status)
            showMessages(status.messages, model !== undefined);
    });
}
