// The speakers, and the live machine that plays into them.
import { RATE } from "./machine.js";
import { Signal } from "./model.js";

const METER_FRAMES = 2048;

export class Output {
    /** @type {Signal<LiveReport>} */
    reported = new Signal();

    /**
     * Browsers allow this only once the user has done something.
     * @param {string} threadAddress
     */
    constructor(threadAddress) {
        const context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
        this.context = context;
        this.mix = new GainNode(context);
        this.mix.connect(context.destination);
        const splitter = this.mix.connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
        this.meters = [0, 1].map((channel) => {
            const meter = new AnalyserNode(context, { fftSize: METER_FRAMES });
            splitter.connect(meter, channel);
            return meter;
        });
        this.metered = new Float32Array(METER_FRAMES);
        this.port = context.audioWorklet.addModule(threadAddress).then(() => {
            const node = new AudioWorkletNode(context, "machine",
                { numberOfInputs: 0, outputChannelCount: [2] });
            node.connect(this.mix);
            node.onprocessorerror = () => reportError(new Error("The machine has stopped."));
            node.port.onmessage = ({ data }) => this.reported.send(data);
            return node.port;
        });
    }

    /** @param {LiveRequest} request */
    async send(request) {
        if (this.context.state === "suspended")
            this.context.resume();
        (await this.port).postMessage(request);
    }

    /** Left and right, where 1 is full scale. */
    peaks() {
        return this.meters.map((meter) => {
            meter.getFloatTimeDomainData(this.metered);
            return this.metered.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
        });
    }
}
