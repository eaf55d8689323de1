// The data that src/studio/ writes into the page, and the messages between the page's threads.

interface Page {
    build?: Build; // absent while a watch has had no good build
    messages: Message[];
    buildName?: string;
    watch?: string; // the address of the directory that a watch keeps
}

interface WatchStatus {
    buildName?: string;
    messages: Message[];
}

interface Message {
    file?: string;
    line: number;
    column: number;
    isError: boolean;
    text: string;
    quote?: string; // the line itself
}

interface Build {
    name: string;
    sounds: string[];
    targets: Target[];
}

// See src/targets/studio.h. Files, events and sources are the names of blobs.
interface Target {
    name: string;
    title: string;
    files: string[];
    memoryName: string;
    memoryOrigin: number;
    memory: { used: number; total: number; regions: Region[] };
    sets?: { banks: string[]; free: number }[];
    toneFrameRate: number;
    toneMostVolume: number;
    calls: CallRow[];
    sounds: (Sound | null)[];
    scenes: Scene[];
}

interface Region {
    kind: string;
    name: string;
    start: number;
    bytes: number;
    banks?: string[];
}

// See scene_call in src/scene/calls.h.
interface CallRow {
    event: number[]; // before any key is given
    keys: CallKey[]; // the verb, and then its options
}

// See scene_key. The fields are offsets in words.
interface CallKey {
    name: string;
    unit: string;
    least: number;
    most: number;
    scale: number;
    offset: number;
    names: string[]; // of the project's buses, banks or the like, if it takes one
    word?: string; // the first that it takes
    isOptional: boolean;
    field: number;
    selectorField: number;
    selector: number;
}

interface Sound {
    bytes: number;
    "disc-bytes"?: number;
    seconds: number;
    endless: boolean;
    bus?: string;
    priority?: number;
    banks?: string[];
    recordings: Recording[];
}

interface Recording {
    file?: string;
    format: string;
    rate: number;
    channels: number;
    frames: number;
    loopStart: number;
    loopEnd: number;
    snr?: number;
    source: { blob: string; rate: number; statedRate: number };
}

interface Scene {
    name: string;
    lengthMs?: number;
    events?: string;
    problem?: string;
}

// One entry of a scene. It goes by names, so that it outlives the build in which it was made.
interface Call {
    verb: string;
    atMs?: number;
    sound?: string;
    slot?: number;
    name?: string; // of a bus or a bank
    numbers?: Record<string, number>; // by key, in dB, per cent, cents or milliseconds
}

// A scene that a machine can boot with.
interface Timeline {
    name: string;
    events: Int32Array;
    frames: number;
}

interface RecordedScene {
    target: string;
    calls: Call[];
    lengthMs: number;
}

interface MachineImage {
    wasm: Uint8Array;
    name: string;
    files: Uint8Array[];
}

// See src/preview/machine.h.
interface Voice {
    sound: number;
    priority: number;
    level: number;
    millihertz: number;
    variant: number;
}

// See machine_overload in src/preview/machine.h.
interface Overload {
    number: number;
    atMs: number;
    task: number;
}

interface MachineView {
    overload: Overload;
    hasHalted: boolean;
    isBusy: boolean;
    steals: number;
    refusals: number;
    underruns: number;
    voices: Voice[];
    streams: { sound: number; bufferedMs: number; capacityMs: number }[];
    discSound: number; // -1 if none
}

type LiveRequest =
    | { kind: "load"; image: MachineImage }
    | { kind: "boot"; run: number; timeline?: Timeline; skipFrames: number }
    | { kind: "perform"; event: Int32Array };

interface Incident {
    kind: "steal" | "refusal" | "underrun" | "overload" | "halt";
    frame: number;
    count: number;
    sound: number; // that took the voice or was refused; -1 if that is not known
    victim?: number;
    voice?: number;
    overload?: Overload;
}

interface LiveReport {
    run: number;
    frame: number;
    hasEnded: boolean;
    view: MachineView;
    incidents: Incident[];
}

interface SoloRequest {
    sound: number;
    start: Int32Array[];
    stopAll: Int32Array;
    variant: number;
    recording?: Recording;
    seconds: number; // to render, if there is no recording
    toneFrameRate: number;
}

// One sound played alone. Its samples start at the call, and may not all be there yet.
interface Solo {
    samples: Int16Array;
    frames: number; // that the sound will last
    isWhole: boolean;
    playRate: number; // of its recording
    tones: Voice[][]; // by frame
}

type RenderRequest =
    | { kind: "load"; image: MachineImage }
    | { kind: "solo"; job: number; solo: SoloRequest }
    | { kind: "scene"; job: number; timeline: Timeline };

// Interleaved stereo at 44,100 Hz, on the scale of 16-bit samples.
type Samples = Int16Array | Float32Array;

type Side = "source" | "console";

// A stretch of a sound, in frames.
interface Span {
    from: number;
    to: number;
}

interface Uint8ArrayConstructor {
    fromBase64(text: string): Uint8Array;
}

declare class AudioWorkletProcessor {
    readonly port: MessagePort;
}

declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;
