// The page holds its modules as text. This gives each an address and points their imports there.

// Here and not in a module, since an old browser may fail to load those.
/** @param {string} message */
function showFault(message) {
    document.getElementById("fault-text")?.replaceChildren(message);
    document.getElementById("fault")?.removeAttribute("hidden");
}
// One with no line is a mere notice from the browser, such as of a resize put off for a frame.
addEventListener("error", ({ message, lineno }) => lineno && showFault(message));
addEventListener("unhandledrejection", ({ reason }) => showFault(String(reason)));

/** @type {Record<string, string>} */
const modules = JSON.parse(document.getElementById("modules")?.textContent ?? "");

/**
 * @param {(text: string) => string} addressOf
 * @returns {(name: string) => string}
 */
function linker(addressOf) {
    /** @type {Record<string, string>} */
    const addresses = {};
    /** @type {(name: string) => string} */
    const link = (name) => (addresses[name] ??= addressOf(
        modules[name].replace(/from "\.\/(.+?)"/g, (_, other) => `from "${link(other)}"`) +
        `\n//# sourceURL=studio/${name}`));
    return link;
}

const forPage = linker(
    (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
// Other threads may not load the blobs of a page that was opened from disk.
const forThread = linker(
    (text) => `data:text/javascript;charset=utf-8,${encodeURIComponent(text)}`);

const { start } = await import(forPage("main.js"));
start({ live: forThread("live-thread.js"), render: forThread("render-thread.js") });
