// An open page following `keyon studio --watch`.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { amplitudeAt, launch, Project, sine, Studio } from "./rig.js";

const projectWith = (extra) => `keyon: 1
name: harbour
targets: [vcs, ps1]
effort: fast
sounds:
${extra}
  beep: {synth: {wave: square, pitch: 880Hz, length: 100ms}}
  hum: {file: hum.wav, loop: true, targets: [ps1]}
`;

async function hearOnly(studio, wanted, unwanted) {
    for (let tries = 0; tries < 200; tries++) {
        await studio.forgetHeard();
        const heard = await studio.hear(0.1);
        if (amplitudeAt(heard, wanted) > 1000 + 20 * amplitudeAt(heard, unwanted))
            return;
    }
    assert.fail(`${wanted} Hz was never heard`);
}

async function followEdits(project, studio) {
    const { page } = studio;
    await studio.shows("#messages", /keyon.yaml:8:15.*hum.wav/);
    project.record("hum.wav", 0.5, sine(440));
    await studio.chooseMachine("PlayStation");
    await studio.chooseSound("hum");
    await page.getByLabel("Pan", { exact: true }).fill("-50");
    await page.keyboard.press("p");
    await hearOnly(studio, 440, 1000);

    project.record("hum.wav", 0.5, sine(1000));
    await hearOnly(studio, 1000, 440);

    project.write("keyon.yaml", projectWith("  bell: {fille: hum.wav}"));
    await studio.shows("#messages", /last good build[^]*keyon.yaml:6:10.*'fille'/);
    await studio.shows("#messages mark", "fille");
    await page.keyboard.press("s");
    await studio.levelsBecome((left) => left === 0);
    await page.keyboard.press("p");
    await hearOnly(studio, 1000, 440);

    project.write("keyon.yaml", projectWith("  bell: {file: hum.wav, targets: [ps1]}"));
    await studio.shows("#sounds", "bell");
    await page.locator("#messages").waitFor({ state: "hidden" });
    assert.equal(await page.locator("#sound-name").textContent(), "hum");
    assert.equal(await page.getByLabel("Pan", { exact: true }).inputValue(), "-50");
    assert.ok(await page.locator("#machines").getByLabel("PlayStation").isChecked());

    project.write("scenes/new.yaml", "length: 1s\nevents: [{at: 0s, play: bell}]\n");
    await page.getByLabel("Play scene new").waitFor();
}

test("a watch keeps the open page up to date, and leaves a page that stands alone", async (t) => {
    const project = new Project(), file = project.path("my studio#1.html");
    project.write("keyon.yaml", projectWith(""));
    const watch = project.start("studio", "--watch", "-o", file), browser = await launch();
    t.after(async () => {
        watch.kill();
        await browser.close();
        project.remove();
    });
    await once(watch.stdout, "data");
    const studio = await Studio.open(browser, file);
    await followEdits(project, studio);
    assert.deepEqual(studio.complaints, []);
    assert.deepEqual(studio.requests.filter((address) => !address.startsWith("file:")), []);

    watch.kill("SIGINT");
    assert.deepEqual(await once(watch, "exit"), [0, null]);
    await studio.shows("#watch", "Not watching");
    assert.ok(!fs.existsSync(`${file}.watch`));
    const alone = await Studio.open(browser, file);
    await alone.shows("#sounds", "bell");
    assert.deepEqual([alone.complaints, alone.requests], [[], [alone.address]]);
});
