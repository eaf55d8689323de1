// What the page is showing: a build, one of its machines and one of its sounds.
import { readBlob } from "./blobs.js";

/** @template [Value=void] */
export class Signal {
    /** @type {((value: Value) => void)[]} */
    #listeners = [];

    /** @param {(value: Value) => void} listener */
    listen(listener) {
        this.#listeners.push(listener);
    }

    /** @param {Value} value */
    send(value) {
        this.#listeners.forEach((listener) => listener(value));
    }
}

export class Model {
    /**
     * Says whether it is the same machine, rebuilt. `soundChanged` follows it.
     * @type {Signal<boolean>}
     */
    targetChanged = new Signal();
    soundChanged = new Signal();
    /** @type {MachineImage | undefined} */
    #image;

    /** @param {Build} build */
    constructor(build) {
        const place = new URLSearchParams(location.hash.slice(1));
        this.build = build;
        this.target = this.#targetNamed(place.get("machine"));
        this.index = this.#indexOf(place.get("sound"));
    }

    /** @param {string | null} wanted */
    #targetNamed(wanted) {
        return this.build.targets.find(({ name }) => name === wanted) ?? this.build.targets[0];
    }

    /**
     * @param {string | null} name
     * @param {number} otherwise
     */
    #indexOf(name, otherwise = this.target.sounds.findIndex(Boolean)) {
        const index = name === null ? -1 : this.build.sounds.indexOf(name);
        return index >= 0 ? index : Math.max(0, Math.min(otherwise, this.build.sounds.length - 1));
    }

    get name() {
        return this.build.sounds[this.index] ?? "";
    }

    /** Undefined if this machine lacks the selected sound. */
    get sound() {
        return this.target.sounds[this.index] ?? undefined;
    }

    get image() {
        const { name, files } = this.target;
        return (this.#image ??= { wasm: readBlob("machines"), name, files: files.map(readBlob) });
    }

    /** @param {string} name */
    soundNamed(name) {
        return this.target.sounds[this.build.sounds.indexOf(name)] ?? undefined;
    }

    /** @param {boolean} isRebuild */
    announceTarget(isRebuild) {
        this.#image = undefined;
        this.targetChanged.send(isRebuild);
        this.soundChanged.send();
    }

    /** So that reloading the page comes back to the same place. */
    rememberPlace() {
        const place = new URLSearchParams({ machine: this.target.name, sound: this.name });
        history.replaceState(null, "", `#${place}`);
    }

    /** @param {Build} build */
    replaceBuild(build) {
        const { name, target, index } = this;
        this.build = build;
        this.target = this.#targetNamed(target.name);
        this.index = this.#indexOf(name, index);
        this.announceTarget(this.target.name === target.name);
    }

    /** @param {Target} target */
    selectTarget(target) {
        if (target === this.target)
            return;
        this.target = target;
        this.announceTarget(false);
    }

    /** @param {number} index */
    selectSound(index) {
        if (index === this.index)
            return;
        this.index = index;
        this.soundChanged.send();
    }
}
