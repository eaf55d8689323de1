// The page's binary files, which stay as base64 until they are needed.

/** @type {Map<string, string>} */
const added = new Map();

/** @param {string} name */
function elementOf(name) {
    return document.getElementById(`blob-${name}`);
}

/** @param {string} name */
export function hasBlob(name) {
    return added.has(name) || elementOf(name) !== null;
}

/** @param {string} name */
export function readBlob(name) {
    return Uint8Array.fromBase64(added.get(name) ?? elementOf(name)?.textContent ?? "");
}

/**
 * @param {string} name
 * @param {string} base64
 */
export function addBlob(name, base64) {
    added.set(name, base64);
}

/** @param {Build} build */
export function blobsOf(build) {
    return new Set(build.targets.flatMap(({ files, scenes, sounds }) => [
        ...files,
        ...scenes.flatMap(({ events }) => events ?? []),
        ...sounds.flatMap((sound) => sound?.recordings.map(({ source }) => source.blob) ?? []),
    ]));
}

/** @param {Set<string>} names */
export function keepOnlyBlobs(names) {
    for (const name of added.keys()) {
        if (!names.has(name))
            added.delete(name);
    }
}
