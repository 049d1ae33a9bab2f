// usage: node web-figures.mjs DECKLE CHROMIUM SITE EXAMPLE USUAL OTHER...
// Prints, as JSON, the sizes of the wasm in SITE and EXAMPLE; the bytes and the time to the deck builder's first page,
// for the site's own blob and then for each blob of cards; and the frames of a fling through the USUAL one.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { serve } from "./host.mjs";
import { launch, tablesEnd, visit } from "./visit.mjs";

const [, executablePath, site, example, usual, ...others] = process.argv.slice(2);
const BLOB = "sample.deckle";
const gzipped = (file) => gzipSync(readFileSync(file)).length;

async function open(browser, blob, screen) {
  const host = await serve(site, { files: { [BLOB]: readFileSync(blob) } });
  const context = await browser.newContext(screen);
  await context.addInitScript(() => addEventListener("deckle-frame", ({ detail }) => detail.sharp && (window.sharpAt ??= performance.now())));
  const tab = await visit(context, `${host.url}?scene=deck&probe`);
  await tab.sharp();
  return { host, ...tab };
}

/** When the page is sharp, and all that it has asked for by then, with an empty cache and a host that compresses nothing. */
async function firstPage(browser, blob) {
  const { host, page } = await open(browser, blob, { viewport: { width: 1280, height: 800 } });
  const [log, pixelsStart] = [[...host.log], tablesEnd(host.files[BLOB])];
  const ms = await page.evaluate(() => sharpAt);
  await page.close();
  const sum = (bytes) => log.reduce((sum, entry) => sum + bytes(entry), 0);
  return {
    ms,
    bytes: sum(({ start, end }) => end - start),
    pixel_bytes: sum(({ name, start, end }) => (name === BLOB ? Math.max(0, end - Math.max(start, pixelsStart)) : 0)),
    requests: log.length,
  };
}

/** The milliseconds in the runtime for each frame, at a notch of the wheel to a frame. */
async function fling(browser, screen) {
  const { page } = await open(browser, usual, screen);
  // They are by the clock, so where it may, the page's thread goes before those of the software GPU.
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  processInfo.filter(({ type }) => type === "renderer").forEach(({ id }) => spawnSync("chrt", ["--fifo", "--pid", "1", `${id}`]));
  const times = await page.evaluate(async () => {
    const times = [];
    addEventListener("deckle-frame", ({ detail }) => times.push(detail.cpu_ms));
    for (let [last, rests] = [null, 0]; rests < 20; ) {
      canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: 1, deltaMode: WheelEvent.DOM_DELTA_LINE }));
      await new Promise((resume) => addEventListener("deckle-frame", resume, { once: true }));
      await new Promise((resume) => setTimeout(resume));
      const first = frame.marks["cell:1"].value;
      [last, rests] = [first, first === last ? rests + 1 : 0];
    }
    return times.sort((a, b) => a - b);
  });
  await page.close();
  return { median_ms: times[times.length >> 1], longest_ms: times.at(-1) };
}

const figures = { player: gzipped(`${site}/player_bg.wasm`), example: gzipped(`${example}/web_game_bg.wasm`), pages: [], flings: {} };
for (const backend of ["webgl2", "webgpu"]) {
  const browser = await launch(executablePath, backend);
  if (backend === "webgl2") {
    for (const blob of [`${site}/${BLOB}`, usual, ...others]) {
      const runs = [];
      while (runs.length < 5) runs.push(await firstPage(browser, blob));
      figures.pages.push(runs.sort((a, b) => a.ms - b.ms)[runs.length >> 1]);
    }
    figures.flings["webgl2, a phone"] = await fling(browser, { viewport: { width: 390, height: 844 }, deviceScaleFactor: 3 });
  }
  figures.flings[backend] = await fling(browser, { viewport: { width: 1280, height: 800 } });
  await browser.close();
}
console.log(JSON.stringify(figures));
