// The page's side of render-thread.js.

export class Renderer {
    #job = 0;

    /** @param {string} address */
    constructor(address) {
        this.worker = new Worker(address, { type: "module" });
    }

    /** @param {RenderRequest} request */
    #send(request) {
        this.worker.postMessage(request);
    }

    /**
     * @template Result
     * @param {(result: Result) => void} receive
     */
    #newJob(receive) {
        const job = ++this.#job;
        this.worker.onmessage = ({ data }) => data.job === this.#job && receive(data.result);
        return job;
    }

    /** @param {MachineImage} image */
    load(image) {
        this.#job++;
        this.#send({ kind: "load", image });
    }

    /**
     * Abandons any earlier job. A long sound is answered twice: its start, then all of it.
     * @param {SoloRequest} solo
     * @param {(result: Solo) => void} receive
     */
    renderSolo(solo, receive) {
        this.#send({ kind: "solo", job: this.#newJob(receive), solo });
    }

    /**
     * @param {Timeline} timeline
     * @returns {Promise<Int16Array>}
     */
    renderScene(timeline) {
        return new Promise((resolve, reject) => {
            this.worker.onerror = ({ message }) => reject(new Error(message));
            this.#send({ kind: "scene", job: this.#newJob(resolve), timeline });
        });
    }
}
