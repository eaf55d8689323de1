// The build's errors and warnings, and the state of a watch.
import { byId, find, make } from "./dom.js";

/** @param {Message} message */
function messageItem({ file, line, column, isError, text, quote }) {
    const place = [file ?? "keyon", ...(line ? [line, column] : [])].join(":");
    const item = make("li", { className: isError ? "error" : "warning" },
        make("code", {}, place), " ", text);
    if (quote !== undefined) {
        const letters = [...quote], rest = letters.slice(column - 1).join("");
        const [word] = /^[^\s,:}\]]*/.exec(rest) ?? [""];
        item.append(make("pre", {}, make("span", {}, `${line}`),
            letters.slice(0, column - 1).join(""),
            make("mark", {}, word), rest.slice(word.length)));
    }
    return item;
}

/**
 * @param {Message[]} messages
 * @param {boolean} hasBuild
 */
export function showMessages(messages, hasBuild) {
    const errors = messages.filter(({ isError }) => isError);
    const shown = errors.length ? errors : messages, box = find("messages", HTMLDetailsElement);
    const noun = errors.length ? "error" : "warning";
    const count = `${shown.length} ${noun}${shown.length > 1 ? "s" : ""}`;
    box.hidden = shown.length === 0;
    box.open = errors.length > 0;
    box.classList.toggle("failed", errors.length > 0);
    byId("message-count").textContent = errors.length ? `The build failed: ${count}.` : count;
    byId("message-advice").textContent =
        errors.length && hasBuild ? "You are hearing the last good build." : "";
    byId("message-list").replaceChildren(...shown.map(messageItem));
}

/** @param {WatchStatus | undefined} status undefined once the watch has stopped */
export function showWatch(status) {
    const badge = byId("watch"), hasFailed = status?.messages.some(({ isError }) => isError);
    const time = new Date().toLocaleTimeString([], { hourCycle: "h23" });
    badge.hidden = false;
    const running = hasFailed ? ["failed", "Build failed"] : ["good", `Watching · ${time}`];
    [badge.dataset.state, badge.textContent] = status ? running : ["stopped", "Not watching"];
}
