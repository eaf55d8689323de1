// The page in Chromium, worked as a user would work it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { amplitudeAt, launch, levelsOf, Project, RATE, samplesOf, sine, Studio } from "./rig.js";

const MACHINES =
    { ps1: "PlayStation", dreamcast: "Dreamcast", vcs: "Atari 2600", bbc: "BBC Micro" };
const HOSTILE = "</script><b>";
const SAMPLED = "targets: [ps1, dreamcast]";

const PROJECT = `keyon: 1
name: harbour
targets: [ps1, dreamcast, vcs, bbc]
effort: fast
ps1: {voices: 0-3, reverb: hall, streams: {count: 1, buffer: 32KiB}}
dreamcast: {reverb: hall}
sounds:
  bwoop:
    synth: {wave: square, pitch: [1200Hz, 600Hz], volume: [0dB, -18dB], length: 300ms}
    ps1: {reverb: true}
    dreamcast: {reverb: true}
  note: {synth: {wave: square, pitch: 880Hz, length: 200ms}}
  drone: {synth: {wave: square, pitch: 220Hz, length: 200ms}, loop: true}
  hum: {file: hum.wav, rate: 8000, loop: true, priority: 2, volume: -8dB, ${SAMPLED}}
  step: {file: [low.wav, high.wav], vary: {pitch: 50ct}, priority: 1, ${SAMPLED}}
  alarm: {file: high.wav, priority: 5, ${SAMPLED}}
  shrill: {file: rumble.wav, rate: 4000, pitch: 48st, ${SAMPLED}}
  theme: {file: theme.wav, mode: stream, loop: true, bus: music, ${SAMPLED}}
  radio: {file: theme.wav, mode: xa, bus: sfx, targets: [ps1]}
  "${HOSTILE}": {file: "${HOSTILE}.wav", ${SAMPLED}}
  "<!--<script>": {file: "<b>.wav", ${SAMPLED}}
`;

const SCENE = `length: 1500ms
events:
  - {at: 0s, play: bwoop}
  - {at: 250ms, play: note, as: first}
  - {at: 330ms, stop: first}
  - {at: 700ms, play: bwoop}
`;

const STREAM_SCENE = `length: 2s
events:
  - {at: 0s, play: theme}
  - {at: 100ms, play: step}
  - {at: 600ms, fade: theme, pan: left, over: 500ms}
`;

const LOOP_SCENE = `length: 10min
events:
  - {at: 0s, play: hum}
  - {at: 0s, play: drone, as: kept}
  - {at: 9min, stop: kept}
`;

const project = new Project();
let browser;

before(async () => {
    project.write("keyon.yaml", PROJECT);
    project.write("scenes/all.yaml", SCENE);
    project.write("streamed.yaml", STREAM_SCENE);
    project.write("loops.yaml", LOOP_SCENE);
    project.write("crowd.yaml", `length: 1s\nevents:\n${"  - {at: 0s, play: drone}\n".repeat(40)}`);
    project.record("hum.wav", 1, (time) => sine(440, 0.4)(time) + sine(9000, 0.1)(time));
    project.record("low.wav", 0.5, sine(300));
    project.record("high.wav", 0.7, sine(1500));
    project.record("rumble.wav", 4, sine(100));
    project.record("theme.wav", 3, sine(660));
    project.record(`${HOSTILE}.wav`, 0.1, sine(500));
    project.record("<b>.wav", 0.1, sine(500));
    project.run("studio");
    browser = await launch();
});

after(async () => {
    await browser?.close();
    project.remove();
});

// Every test also shows that the page raised no complaint and loaded nothing but itself.
const pageTest = (name, body) => test(name, async () => {
    const studio = await Studio.open(browser, project.path("build/studio.html"));
    try {
        await studio.plotted();
        // The output starts at the first use, and the tap a moment later.
        await studio.page.getByLabel("master volume").dispatchEvent("input");
        await studio.page.keyboard.press("Escape");
        await studio.levelsBecome((left) => left === 0);
        await body(studio, studio.page);
    } finally {
        await studio.page.close();
        assert.deepEqual(studio.complaints, []);
    }
    assert.deepEqual(studio.requests, [studio.address]);
});

pageTest("plays and saves keyon render's samples, on each machine", async (studio, page) => {
    for (const [target, title] of Object.entries(MACHINES)) {
        const wav = project.render(target, "scenes/all.yaml"), samples = samplesOf(wav);
        await studio.chooseMachine(title);
        assert.ok((await studio.download("Save all as WAV")).equals(wav), `${target}'s WAV`);

        const first = samples.findIndex((sample) => sample !== 0) & ~1;
        await studio.levelsBecome((left) => left === 0);
        await page.getByLabel("Play scene all").click();
        const heard = await studio.hear(1.2);
        assert.ok(levelsOf(heard)[0] > 300);
        assert.equal(heard.findIndex((sample, i) => sample !== samples[first + i]), -1, target);
    }
});

pageTest("plots and lists XA, and renders a stream as keyon render does", async (studio, page) => {
    await studio.chooseSound("radio");
    await studio.shows("#peak", /^−1\d\.\d dBFS/);
    await page.keyboard.press("Space");
    await studio.shows("#owners", "radioCD input");
    await studio.shows(".sounding", "radio");
    for (const target of ["ps1", "dreamcast"]) {
        const wav = project.render(target, "streamed.yaml");
        assert.ok(levelsOf(samplesOf(wav))[0] > 300);
        await studio.chooseMachine(MACHINES[target]);
        assert.ok((await studio.download("Save streamed as WAV")).equals(wav), target);
    }
    await studio.chooseMachine("BBC Micro");
    await page.locator(".problem").getByText("streamed", { exact: true }).click();
    await studio.shows("[open] p", /streamed.yaml:3:\d+: error: 'theme' is not built for bbc/);
});

pageTest("plays on a click, and moves pan, pitch, volume and buses", async (studio, page) => {
    await studio.chooseSound("hum");
    await page.getByRole("button", { name: "Play", exact: true }).click();
    assert.ok(amplitudeAt(await studio.hear(0.2), 440) > 1000);

    await page.getByLabel("Pan", { exact: true }).fill("-100");
    await studio.levelsBecome((left, right) => left > 500 && right === 0);
    await page.getByLabel("Pitch", { exact: true }).fill("1200");
    await page.getByLabel("Mute sfx").click();
    await studio.levelsBecome((left) => left === 0);
    await page.getByLabel("Mute sfx").click();
    const octave = await studio.hear(0.2);
    assert.ok(amplitudeAt(octave, 880) > 20 * amplitudeAt(octave, 440));

    const [full] = levelsOf(octave.slice(RATE / 5));
    await page.getByLabel("sfx volume").fill("-20");
    await studio.levelsBecome((left) => Math.abs(left / full - 0.1) < 0.01);
    await page.getByLabel("Fade time").fill("300");
    await page.getByLabel("Volume", { exact: true }).fill("-60");
    await studio.levelsBecome((left) => left === 0);
});

pageTest("reaches a loop under many other plays, or in a scene", async (studio, page) => {
    await studio.chooseSound("hum");
    await page.keyboard.press("Space");
    await studio.chooseSound("note");
    await page.locator("#play").evaluate((play) => {
        for (let i = 0; i < 300; i++)
            play.click();
    });
    await studio.chooseSound("hum");
    await studio.shows("#owners", "hum");
    await page.keyboard.press("s");
    await studio.levelsBecome((left) => left === 0);

    await page.getByLabel("Play scene loops").click();
    await studio.shows("#owners", /drone.*hum/);
    await studio.chooseSound("drone");
    await page.keyboard.press("s");
    await studio.chooseSound("hum");
    await page.getByLabel("Pan", { exact: true }).fill("-100");
    await studio.levelsBecome((left, right) => left > 500 && right === 0);
});

test("says so when the browser is too old", async () => {
    const page = await browser.newPage();
    await page.addInitScript(() => delete Uint8Array.fromBase64);
    await page.goto(`file://${project.path("build/studio.html")}`);
    await page.getByRole("alert").filter({ hasText: /fromBase64[^]*needs Chrome 140/ }).waitFor();
    await page.close();
});

pageTest("keeps markup in names as text", async (studio, page) => {
    await studio.chooseSound(HOSTILE);
    assert.equal(await page.locator("#sound-name").textContent(), HOSTILE);
    await page.keyboard.press("Space");
    assert.ok(amplitudeAt(await studio.hear(0.05), 500) > 1000);
    await studio.chooseSound("<!--<script>");
    await studio.shows("#sound-kind", "<b>.wav");
    assert.equal(await page.locator("#sounds b, #sound-header b, #owners b").count(), 0);
});

// Both sides stop on the same sample, two passes in, which makes their phases comparable.
async function hearLastMoments(studio) {
    const heard = await studio.hear(2.1), end = heard.findLastIndex((sample) => sample !== 0) & ~1;
    return heard.slice(end - RATE / 5, end);
}

pageTest("plays source and console at one level and in phase", async (studio, page) => {
    await studio.chooseSound("hum");
    await studio.shows("#facts", /Rate[78],\d\d\d HzSNR\d+\.\d dB/);
    await page.getByRole("button", { name: "Play across" }).click();
    const played = await hearLastMoments(studio);
    await page.keyboard.press("c");
    await studio.levelsBecome((left) => left === 0);
    await page.keyboard.press("a");
    await page.keyboard.press("l");
    const source = await hearLastMoments(studio);

    // A rate of 8,000 Hz leaves nothing of the source's 9 kHz.
    assert.ok(amplitudeAt(source, 9000) > 50 * amplitudeAt(played, 9000));
    // Loudness counts 9 kHz 4 dB above 440 Hz.
    const [sourceDb, playedDb] = [source, played].map((samples) => {
        const low = amplitudeAt(samples, 440) ** 2 / 2, high = levelsOf(samples)[0] ** 2 - low;
        return 10 * Math.log10(low + high * 10 ** 0.4);
    });
    assert.ok(Math.abs(sourceDb - playedDb) < 0.1, `${sourceDb} and ${playedDb} dB`);
    const sum = source.map((sample, i) => sample + played[i]);
    assert.ok(amplitudeAt(sum, 440) >
        0.99 * (amplitudeAt(source, 440) + amplitudeAt(played, 440)));
});

pageTest("compares each of a sound's recordings, at any pitch", async (studio, page) => {
    await studio.chooseSound("step");
    for (const [variant, wanted, other] of [["2", 1500, 300], ["1", 300, 1500]]) {
        await page.locator("#variants").getByLabel(variant).check();
        await studio.plotted();
        await studio.shows("#facts", variant === "1" ? /Length50\d ms/ : /Length70\d ms/);
        await page.keyboard.press("c");
        const heard = await studio.hear(0.01);
        assert.ok(amplitudeAt(heard, wanted) > 5 * amplitudeAt(heard, other));
        await page.keyboard.press("c");
        await studio.levelsBecome((left) => left === 0);
    }
    await studio.chooseSound("shrill");
    await page.keyboard.press("a");
    await page.keyboard.press("c");
    const source = await studio.hear(0.1);
    assert.ok(amplitudeAt(source, 1600) > 1.2 * levelsOf(source)[0]);
});

pageTest("shows a chip's pitch and volume by frame", async (studio, page) => {
    await studio.chooseSound("note");
    for (const [title, hertz] of [["Atari 2600", /: 87\d Hz/], ["BBC Micro", /: 8[78]\d Hz/]]) {
        await studio.chooseMachine(title);
        await studio.plotted();
        for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowRight"])
            await page.locator("#plot").press(key);
        const readout = await page.locator("#readout").textContent();
        assert.match(readout, /frame 3 · channel \d.*\(A5 .*volume 1\d/);
        assert.match(readout, hertz);
    }
    await page.locator("#memory").hover({ position: { x: 1, y: 5 } });
    await studio.shows("#memory-region", /^code .* at 0x1900$/);
});

pageTest("shows free memory, owners, steals and refusals", async (studio, page) => {
    const { used } = JSON.parse(project.run("build", "--json", "-t", "ps1")).targets.ps1.memory;
    await studio.shows("#memory-free", `${(512 - used / 1024).toFixed(1)} KiB free of 512.0`);
    await studio.chooseSound("hum");
    for (let i = 0; i < 4; i++)
        await page.keyboard.press("Space");
    await studio.shows("#owners", "hum0–32");
    await studio.chooseSound("step");
    await page.keyboard.press("Space");
    await studio.shows("#incidents", "step was refused");
    await studio.chooseSound("alarm");
    await page.keyboard.press("Space");
    await studio.shows("#incidents", /alarm stole voice \d from hum/);
    await studio.shows("#counters", /1 stolen\s*1 refused/);
});

pageTest("says why the Dreamcast's sound CPU is overloaded", async (studio, page) => {
    await studio.chooseMachine("Dreamcast");
    await page.getByLabel("Play scene crowd").click();
    await studio.shows("#incidents", "overloaded by the game's calls");
});

pageTest("starves a stream while the drive is held, by keyboard alone", async (studio, page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("music");
    await studio.shows("#sound-count", "1 of 11");
    await page.keyboard.press("Enter");
    await studio.levelsBecome((left) => left > 1000);
    await studio.shows("#streams", /theme\d\.\d s/);
    await page.keyboard.down("d");
    await studio.shows("#incidents", "A stream ran dry");
    await studio.levelsBecome((left) => left === 0);
    await page.keyboard.up("d");
    await studio.levelsBecome((left) => left > 1000);
    await page.keyboard.press("Escape");
    await studio.levelsBecome((left) => left === 0);
});

pageTest("records a scene file that renders as its WAV", async (studio, page) => {
    for (const [target, title] of Object.entries(MACHINES)) {
        await studio.chooseMachine(title);
        await studio.chooseSound("drone");
        await page.keyboard.press("r");
        await page.keyboard.press("Space");
        if (target === "bbc")
            await page.getByLabel("master volume").fill("11");
        if (target === "ps1") {
            await page.getByLabel("Pan", { exact: true }).fill("35");
            await page.getByLabel("master volume").fill("-4.5");
            await page.keyboard.press("d", { delay: 30 });
            await page.getByRole("option", { name: HOSTILE }).locator(".row-play").click();
            await studio.chooseSound("drone");
        }
        await studio.levelsBecome(() => true);
        for (const key of ["s", "Escape", "r"])
            await page.keyboard.press(key);
        const scene = await studio.download("Save the recorded scene");
        assert.match(scene.toString(), /play: drone[^]*stop: play-\d/);
        project.write("recorded.scene", scene);
        const wav = await studio.download("Save recorded as WAV");
        assert.ok(levelsOf(samplesOf(wav))[0] > 0);
        assert.ok(wav.equals(project.render(target, "recorded.scene")), `${target}\n${scene}`);
    }
});
