// The page holds its modules as text. This gives each an address and points their imports there.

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
