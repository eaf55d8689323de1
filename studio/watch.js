// Follows `keyon studio --watch` through the scripts that src/studio/watch.c keeps beside the page.
import { addBlob, blobsOf, hasBlob, keepOnlyBlobs } from "./blobs.js";

const POLL_MS = 250, RETRY_MS = 3000;

/**
 * Undefined if the script is not there.
 * @param {string} directory
 * @param {string} name
 * @returns {Promise<unknown>}
 */
function load(directory, name) {
    return new Promise((resolve) => {
        const script = document.createElement("script");
        script.onload = script.onerror = () => {
            script.remove();
            resolve(Reflect.get(script, "contents"));
        };
        script.src = `${directory}/${name}.js?${Date.now()}`;
        document.head.append(script);
    });
}

/**
 * Undefined if a still newer build has removed a part of it.
 * @param {string} directory
 */
async function loadBuild(directory) {
    const build = /** @type {Build | undefined} */ (await load(directory, "build"));
    if (!build)
        return undefined;
    const names = blobsOf(build);
    const loaded = await Promise.all([...names].filter((name) => !hasBlob(name)).map(
        async (name) => ({ name, base64: await load(directory, name) })));
    if (loaded.some(({ base64 }) => typeof base64 !== "string"))
        return undefined;
    loaded.forEach(({ name, base64 }) => addBlob(name, String(base64)));
    keepOnlyBlobs(names);
    return build;
}

/**
 * @param {Page} page
 * @param {(build: Build) => void} onBuild
 * @param {(status: WatchStatus | undefined) => void} onStatus
 */
export async function follow({ watch: directory, buildName }, onBuild, onStatus) {
    // A copy of the page that was sent elsewhere looks once; one whose watch has stopped waits.
    let hasAnswered = false, shown = "";
    while (directory) {
        const status = /** @type {WatchStatus | undefined} */ (await load(directory, "status"));
        hasAnswered ||= status !== undefined;
        if (!hasAnswered)
            return;
        const isNew = status?.buildName !== undefined && status.buildName !== buildName;
        const build = isNew ? await loadBuild(directory) : undefined;
        if (build) {
            buildName = status?.buildName;
            onBuild(build);
        }
        if (JSON.stringify(status) !== shown)
            onStatus(status);
        shown = JSON.stringify(status);
        await new Promise((resume) => setTimeout(resume, status ? POLL_MS : RETRY_MS));
    }
}
