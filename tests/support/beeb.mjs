// A headless BBC Micro on jsbeeb, worked by beeb.py: each line of input is a JSON list of a method
// and its arguments, and each line of output is the result.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const root = new URL("../../build/jsbeeb/", import.meta.url);
const load = (name) => import(new URL(`src/${name}.js`, root));
const { fake6502 } = await load("fake6502");
const { discFor } = await load("fdc");
const { findModel } = await load("models");
const { SoundChip } = await load("soundchip");
const { FakeVideo, Video } = await load("video");
(await load("utils")).setNodeBasePath(fileURLToPath(root));
console.log = () => {}; // jsbeeb announces each ROM and disc

// The operating system keeps two copies of TIME, and says here which is the newer.
const CLOCK_SWITCH = 0x283;
const CLOCK_ENDS = 0x291;
const JSR = 0x20;
const JMP = 0x4c;
const CALLER = 0x380; // in the cassette's workspace
const IDLE = CALLER + 3;
const SIDEWAYS = 0x8000;
const LONGEST_WAIT = 10_000_000;

class Beeb {
    writes = [];
    blocks = null;

    async powerOn(modelName, disc, hasVideo) {
        const [name, tube] = modelName.split("+");
        const model = findModel(name);
        this.chip = new SoundChip((block) => this.blocks?.push(...block));
        // The stand-in video halves the time that a run takes, but raises no vsync.
        const pixels = new Uint32Array(1024 * 625);
        const video = hasVideo ? new Video(model.isMaster, pixels, () => {}) : new FakeVideo();
        this.cpu = fake6502(model, { video, soundChip: this.chip, tube });
        const generate = this.chip.generate.bind(this.chip);
        this.chip.generate = (...block) => this.blocks && generate(...block); // it is slow
        this.watchChip();
        await this.cpu.initialise();
        if (disc) this.cpu.fdc.loadDisc(0, discFor(this.cpu.fdc, disc, readFileSync(disc)));
    }

    watchChip() {
        const poke = this.chip.poke.bind(this.chip);
        this.chip.poke = (byte) => {
            this.writes.push({ cycle: this.now(), tick: this.time(), byte, strobe: 0 });
            poke(byte);
        };
        const drive = this.chip.updateSlowDataBus.bind(this.chip);
        let lowSince = null;
        this.chip.updateSlowDataBus = (data, isLow) => {
            const last = this.writes.at(-1);
            if (!isLow && lowSince !== null && last?.cycle >= lowSince)
                last.strobe = this.now() - lowSince;
            lowSince = isLow ? (lowSince ?? this.now()) : null;
            drive(data, isLow);
        };
    }

    now() {
        return this.cpu.scheduler.epoch;
    }

    time() {
        const end = CLOCK_ENDS + this.cpu.peekmem(CLOCK_SWITCH);
        return this.cpu.peekmem(end) + 256 * this.cpu.peekmem(end - 1);
    }

    // Returns false if a hook stopped it early.
    run(cycles) {
        this.cpu.targetCycles = this.cpu.currentCycles; // forget what a stop left unspent
        return this.cpu.execute(cycles);
    }

    runTo(address) {
        const hook = this.cpu.debugInstruction.add((pc) => pc === address);
        const ranOut = this.run(LONGEST_WAIT);
        hook.remove();
        if (ranOut) throw new Error(`never reached &${address.toString(16)}`);
    }

    pressBreak() {
        this.cpu.reset(false);
    }

    // Calls `address` in the middle of whatever is running, which then carries on.
    interject(address, a, x, y) {
        const { cpu } = this;
        const saved = { a: cpu.a, x: cpu.x, y: cpu.y, pc: cpu.pc };
        this.park();
        this.call(address, a, x, y);
        Object.assign(cpu, saved);
    }

    setRegisters(a, x, y, flags) {
        Object.assign(this.cpu, { a, x, y });
        this.cpu.p.setFromByte(flags);
    }

    // Past the bus, and unlogged.
    pokeChip(bytes) {
        bytes.forEach((byte) => SoundChip.prototype.poke.call(this.chip, byte));
    }

    chipRegisters() {
        return [...this.chip.registers, ...this.chip.volume];
    }

    // Replaces the foreground program with one that idles.
    park() {
        this.store(IDLE, [JMP, IDLE & 255, IDLE >> 8]);
        this.cpu.pc = IDLE;
        this.cpu.p.i = false;
    }

    // Calls `address` from there.
    start(address, a, x, y) {
        this.idle();
        this.store(CALLER, [JSR, address & 255, address >> 8]);
        Object.assign(this.cpu, { a, x, y, pc: CALLER });
    }

    idle() {
        if (this.cpu.pc !== IDLE) this.runTo(IDLE);
    }

    call(address, a, x, y) {
        this.start(address, a, x, y);
        const before = this.now();
        this.runTo(IDLE);
        return { cycles: this.now() - before, a: this.cpu.a, carry: this.cpu.p.c };
    }

    // The longest time for which a call keeps interrupts off by itself.
    longestMasked(address, a, x, y) {
        let longest = 0;
        let began = null;
        this.idle();
        const hook = this.cpu.debugInstruction.add((pc) => {
            if (began !== null) longest = Math.max(longest, this.now() - began);
            began = this.cpu.p.i && pc < SIDEWAYS ? (began ?? this.now()) : null;
            return false;
        });
        this.call(address, a, x, y);
        hook.remove();
        return longest;
    }

    // The cycles of each passage from `from` to `to` that does not pass `unless`.
    profile(cycles, from, to, unless) {
        const passages = [];
        let began = null;
        const hook = this.cpu.debugInstruction.add((pc) => {
            if (pc === to && began !== null) passages.push(this.now() - began);
            if (pc === to || pc === unless) began = null;
            if (pc === from) began = this.now();
            return false;
        });
        this.run(cycles);
        hook.remove();
        return passages;
    }

    // The share of the CPU that an idle foreground does not get.
    load(cycles) {
        let jumps = 0;
        const hook = this.cpu.debugInstruction.add((pc) => {
            jumps += pc === IDLE;
            return false;
        });
        this.run(cycles);
        hook.remove();
        return 1 - (3 * jumps) / cycles;
    }

    // Each sample is the mean of `stride` of the chip's, which come at 500 kHz.
    record(cycles, stride = 1) {
        this.chip.catchUp();
        this.blocks = [];
        this.run(cycles);
        this.chip.catchUp();
        const samples = this.blocks;
        this.blocks = null;
        return Array.from({ length: Math.floor(samples.length / stride) }, (_, place) => {
            const part = samples.slice(place * stride, (place + 1) * stride);
            return part.reduce((sum, sample) => sum + sample) / part.length;
        });
    }

    store(address, bytes) {
        bytes.forEach((byte, offset) => this.cpu.writemem(address + offset, byte));
    }

    fetch(address, count) {
        return Array.from({ length: count }, (_, offset) => this.cpu.peekmem(address + offset));
    }

    key(code, isDown) {
        if (isDown) this.cpu.sysvia.keyDown(code);
        else this.cpu.sysvia.keyUp(code);
    }

    takeWrites() {
        return this.writes.splice(0);
    }
}

const beeb = new Beeb();
for await (const line of createInterface({ input: process.stdin })) {
    const [method, ...parameters] = JSON.parse(line);
    process.stdout.write(`${JSON.stringify((await beeb[method](...parameters)) ?? null)}\n`);
}
