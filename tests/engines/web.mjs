// usage: node web.mjs DECKLE CHROMIUM URL SITE EXAMPLE PLAYER
// Plays the sample game's SITE, which URL serves, and the EXAMPLE's. PLAYER draws the pictures that they must match.
// The pictures of both stay in `web/`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { serve } from "./host.mjs";
import { launch, tablesEnd, visit } from "./visit.mjs";

const [deckle, executablePath, url, site, example, player] = process.argv.slice(2);
const [BLOB, SCENES] = ["sample.deckle", ["world", "deck", "dungeon", "paint", "gallery"]];
const DESK = { viewport: { width: 960, height: 600 }, deviceScaleFactor: 1 };
const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
const SMALL = { viewport: { width: 400, height: 300 } };
/** Two pictures differ if more than this share of their pixels is off by more than this many levels. */
const [SHARE, LEVELS] = [0.002, 12];

rmSync("web", { recursive: true, force: true });
mkdirSync("web");
const browsers = {};
after(() => Promise.all(Object.values(browsers).map(async (browser) => (await browser).close())));

/** A test with a browser profile of its own. Its tabs may log only errors that match `excused`. */
function scenario(name, { backend = "gl", screen = DESK, excused = /^$/ }, body) {
  test(name, async () => {
    const [context, tabs] = [await (await (browsers[backend] ??= launch(executablePath, backend))).newContext(screen), []];
    try {
      await body(async (address) => tabs[tabs.push(await visit(context, address)) - 1], context);
    } finally {
      await context.close();
      assert.deepEqual(tabs.flatMap((tab) => tab.errors).filter((error) => !excused.test(error)), []);
    }
  });
}

const drawn = {};
/** Checks that a tab shows what the desktop's player does with these words. */
async function matches(tab, name, { viewport, deviceScaleFactor = 1 }, ...words) {
  words.push("--size", `${viewport.width}x${viewport.height}`, "--scale", `${deviceScaleFactor}`);
  if (!drawn[words]) execFileSync(player, [...words, "--shot", (drawn[words] = `web/${name}.desktop.png`)]);
  await tab.sharp();
  await tab.until((frame) => frame.loaded);
  const shot = await tab.page.screenshot({ path: `web/${name}.png`, style: "#line { display: none }" });
  const [here, there] = [shot, readFileSync(drawn[words])].map((file) => PNG.sync.read(file));
  assert.deepEqual([here.width, here.height], [there.width, there.height]);
  // The desktop has no Download button, and so what is under that lies higher.
  const { download } = (await tab.frame()).marks;
  const isExcused = (x, y) => Math.abs(x / deviceScaleFactor - download?.x) < 130 && y / deviceScaleFactor > download.y - 22;
  let off = 0;
  for (let pixel = 0; pixel < here.width * here.height; pixel++) {
    const isLike = (step) => [0, 1, 2].every((i) => Math.abs(here.data[pixel * 4 + i] - there.data[(pixel + step) * 4 + i]) <= LEVELS);
    // Adapters round corners to grids of their own, so an edge near the middle of a pixel can fall on either side of it.
    const differs = ![0, -1, 1, -here.width, here.width].some(isLike);
    off += differs && !isExcused(pixel % here.width, pixel / here.width);
  }
  assert.ok(off <= SHARE * here.width * here.height, `${off} pixels of web/${name}.png differ from ${drawn[words]}`);
}

for (const [name, backend, screen] of [["webgpu", "webgpu", DESK], ["webgl2", "gl", DESK], ["phone", "gl", PHONE]]) {
  for (const scene of SCENES) {
    scenario(`${name}: ${scene} is as on the desktop`, { backend, screen }, async (open) => {
      const tab = await open(`${url}index.html?scene=${scene}&probe&still`);
      await matches(tab, `${name}-${scene}`, screen, `${site}/${BLOB}`, "--scene", scene, "--data", `web/saves/${name}`);
      assert.equal((await tab.frame()).backend, backend);
    });
  }

  scenario(`${name}: a deck is built, and is there after a reload`, { backend, screen }, async (open) => {
    const { page, shows, until, sharp } = await open(`${url}?scene=deck&probe`);
    const press = async (name) => {
      const { x, y } = await shows(name);
      await (screen.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
    };
    await sharp();
    await press("cell:1");
    await shows("count", "1/20");
    await press("search");
    await page.waitForFunction(() => document.activeElement.matches("input"));
    // A phone's keyboard sends text, and no keys.
    await (screen.hasTouch ? page.keyboard.insertText("goblié") : page.keyboard.type("goblié"));
    await shows("search", "goblié");
    await page.keyboard.press("Backspace");
    await shows("search", "gobli");
    await until(({ marks }) => /gobli/.test(marks["cell:1"]?.value));
    await page.keyboard.press("Enter");
    await page.waitForFunction(() => document.activeElement.matches("canvas"));
    await press("cell:1");
    await shows("count", "2/20");
    await page.reload();
    await shows("count", "2/20");
  });
}

scenario("keys walk the map, and the canvas follows the window", { screen: { ...SMALL, deviceScaleFactor: 1.5 } }, async (open) => {
  const { page, shows, until, sharp } = await open(`${url}?probe`);
  await sharp();
  const { value } = await shows("hero");
  await page.keyboard.down("ArrowUp");
  await until(({ marks }, start) => marks.hero.value !== start, value);
  await page.setViewportSize({ width: 300, height: 420 });
  await until(() => canvas.width === 450 && canvas.height === 630);
});

scenario("a painting is there after a reload, and can be downloaded", { screen: { viewport: { width: 400, height: 720 } } }, async (open) => {
  const { page, shows, sharp } = await open(`${url}?scene=paint&probe`);
  const press = async (name) => page.mouse.click((await shows(name)).x, (await shows(name)).y);
  const download = async () => {
    const [file] = await Promise.all([page.waitForEvent("download"), press("download")]);
    return readFileSync(await file.path());
  };
  await sharp();
  const untouched = await download();
  await press("material:water");
  await shows("chosen", "water");
  await press("easel");
  await shows("changed", "true");
  await page.reload();
  await shows("notice", "Your unsaved work is back. Undo takes it away.");
  await sharp();
  const painted = await download();
  assert.notDeepEqual(painted, untouched);
  assert.match(painted.toString("latin1"), /^PK.*masks\/terrain\/.*PNG.*paths\/terrain\/.*<svg/s);
});

scenario("a second tab does not overwrite the first one's deck", { screen: SMALL }, async (open) => {
  const tabs = [await open(`${url}?scene=deck&probe`)];
  await tabs[0].sharp();
  tabs.push(await open(`${url}?scene=deck&probe`));
  await tabs[1].sharp();
  const cards = [];
  for (const [index, { page, shows }] of tabs.entries()) {
    const { x, y, value } = await shows(`cell:${index + 1}`);
    await page.bringToFront();
    await page.mouse.click(x, y);
    await shows("count", "1/20");
    cards.push(value);
  }
  await tabs[1].shows("trouble");
  await tabs[1].page.reload();
  assert.match((await tabs[1].shows(`limit:${cards[0]}`)).value, /^1\//);
  assert.match((await tabs[1].shows(`limit:${cards[1]}`)).value, /^0\//);
});

/** A blob of two streamed sprites of noise. */
function noise(seed) {
  mkdirSync(`web/noise-${seed}`, { recursive: true });
  let state = seed;
  for (const name of ["left", "right"]) {
    const png = new PNG({ width: 200, height: 200 });
    png.data.forEach((_, at) => (png.data[at] = at % 4 === 3 ? 255 : (state = (state * 48271) % 0x7fffffff) >> 8));
    writeFileSync(`web/noise-${seed}/${name}.png`, PNG.sync.write(png));
  }
  writeFileSync(`web/noise-${seed}/deckle.toml`, "sprites = [{ files = '*', stream = true }]");
  execFileSync(deckle, ["build", `web/noise-${seed}`, "-o", `web/noise-${seed}.deckle`], { stdio: "pipe" });
  return readFileSync(`web/noise-${seed}.deckle`);
}

scenario("a dropped blob opens in the viewer, and another file is refused", {}, async (open) => {
  const tab = await open(`${url}?scene=deck&probe&still`);
  const drop = (name, bytes) =>
    tab.page.evaluate(([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
      canvas.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, [name, bytes.toString("base64")]);
  await tab.sharp();
  await drop("notes.txt", Buffer.from("These are no pictures."));
  await tab.page.getByText("notes.txt: this is not a Deckle blob").waitFor();
  await tab.page.evaluate(() => (note.hidden = true));
  await drop("mine.deckle", noise(1));
  await tab.shows("scene", "gallery");
  await matches(tab, "dropped", DESK, "web/noise-1.deckle");
});

const showsDeck = (tab, name) => matches(tab, name, DESK, `${site}/${BLOB}`, "--scene", "deck", "--data", "web/saves/webgpu");
const ofBlob = (host) => host.log.filter(({ name }) => name === BLOB);
const sample = readFileSync(`${site}/${BLOB}`);

scenario("only a part of the blob is fetched, and no pixel twice, from a host that labels gzip", {}, async (open) => {
  const meddle = ({ name }, response) => void (name.endsWith(".gzip") && response.setHeader("Content-Encoding", "gzip"));
  const host = await serve(site, { meddle });
  await showsDeck(await open(`${host.url}?scene=deck&probe&still`), "ranges");
  const ranges = ofBlob(host).filter(({ start }) => start > 0).sort((a, b) => a.start - b.start);
  assert.ok(ranges.every(({ start }, index) => start >= (ranges[index - 1]?.end ?? tablesEnd(sample))));
  assert.ok(ranges.reduce((sum, { start, end }) => sum + end - start, 0) < sample.length / 5);
});

scenario("a host without ranges gets one download, with progress", {}, async (open) => {
  let finish;
  const meddle = ({ name }, response, body) => {
    if (name === BLOB) response.write(body.subarray(0, body.length >> 1));
    return name === BLOB && (finish = () => response.end(body.subarray(body.length >> 1)));
  };
  const host = await serve(site, { ranges: false, meddle });
  const tab = await open(`${host.url}?scene=deck&probe&still`);
  // Half of the download is about two thirds of the bar.
  await tab.page.waitForFunction(() => Math.abs(bar.ariaValueNow - 67.5) < 1);
  finish();
  await showsDeck(tab, "whole");
  assert.equal(ofBlob(host).length, 1);
});

scenario("dropped connections, errors and damage are got over", { excused: /Failed to load resource/ }, async (open) => {
  let [count, isDown] = [0, true];
  const meddle = ({ name, start }, response, body) => {
    if (name !== BLOB && !(name.endsWith(".gzip") && count === 0)) return false;
    if (start > 0 && isDown) return response.destroy();
    const mishap = count++;
    if ([0, 2, 6, 9].includes(mishap)) return response.write(body.subarray(0, body.length >> 1), () => response.destroy()), true;
    if ([1, 7].includes(mishap)) return response.writeHead(503, { "Content-Length": 0 }).end();
    return mishap === 8 && response.end(Buffer.from(body).fill(0));
  };
  const host = await serve(site, { meddle });
  const tab = await open(`${host.url}?scene=deck&probe`);
  assert.match((await tab.shows("fault")).value, /Art is not arriving/);
  isDown = false;
  await tab.until(({ marks }) => !marks.fault);
  await showsDeck(tab, "mishaps");
  assert.ok(count > 10);
});

scenario("a blob that is replaced is never mixed with the old one", {}, async (open) => {
  const [old, replacement] = [noise(1), noise(2)];
  // It is replaced as soon as the old one's tables and stand-ins have been sent.
  const meddle = ({ name }) => void (name === BLOB && (host.files[BLOB] = replacement));
  const host = await serve(site, { files: { [BLOB]: old }, meddle });
  const tab = await open(`${host.url}?probe&still`);
  await tab.shows("reloads", "1");
  await matches(tab, "replaced", DESK, "web/noise-2.deckle");
});

scenario("what stops the game is said plainly", { screen: SMALL, excused: /404/ }, async (open, context) => {
  const says = async (address, words) => {
    const { page } = await open(address);
    await page.getByText(words).waitFor();
    await page.screenshot({ path: "web/refusal.png" });
    await page.close();
  };
  await says(`${url}?scene=moon`, "invalid value 'moon'");
  const meddle = ({ name }, response) => name === BLOB && response.writeHead(404, { "Content-Length": 0 }).end();
  await says((await serve(site, { meddle })).url, `cannot open ${BLOB}: the server answered 404`);
  await says((await serve(site, { files: { [BLOB]: Buffer.from("<!doctype html>") } })).url, "not a Deckle blob");
  await says((await serve(site, { files: { [BLOB]: sample.subarray(0, 30_000) } })).url, "cut short");
  await context.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await says(url, "This browser cannot draw the game");
});

for (const backend of ["webgpu", "gl"]) {
  scenario(`${backend}: the example draws its sprite, which can be caught`, { backend, screen: SMALL }, async (open) => {
    const { page } = await open((await serve(example)).url);
    await page.getByText("Caught 0 times").waitFor();
    const middle = async () => PNG.sync.read(await page.screenshot({ clip: { x: 200, y: 150, width: 1, height: 1 } })).data;
    // The coin is gold.
    for (let tries = 0; (await middle())[2] > 200; tries++) assert.ok(tries < 50, "the sprite never shows");
    await page.mouse.click(20, 280);
    await page.mouse.click(200, 150);
    await page.getByText("Caught 1 times").waitFor();
  });
}
