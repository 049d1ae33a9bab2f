// usage: node svg.mjs DECKLE CHROMIUM DIR...
// Draws each SVG file in the folders with Deckle and with Chromium, and lists those that Deckle refuses
// and those that differ without a message. `svg/differ/` shows the latter, with Deckle's on the left.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const [deckle, executablePath, ...folders] = process.argv.slice(2);
const [WIDTH, COLUMNS, ON_A_PAGE] = [64, 16, 128];
/** Two pictures differ if this share of the pixels is off by this many levels. */
const [SHARE, LEVELS] = [0.01, 24];
const MOST_REFUSED = 0.01;

function run(...words) {
  const { status, stdout, stderr } = spawnSync(deckle, words, { encoding: "utf8", maxBuffer: 1 << 28 });
  return { ok: status === 0, said: stdout + stderr };
}

/** Builds all that Deckle accepts into `svg/drawn`. Gives what it said, and the error of each other file. */
function build(folder, files) {
  const refused = new Map();
  for (;;) {
    const ignored = [...refused.keys()].map((file) => JSON.stringify(file.replace(/[*?[\]{}]/g, "[$&]")));
    const rules = [`{ files = "**/*.{svg,svgz}", width = ${WIDTH} }`, ...ignored.map((file) => `{ files = ${file}, ignore = true }`)];
    writeFileSync("svg/rules.toml", `sprites = [${rules.join(",\n")}]`);
    const { ok, said } = run("build", folder, "-v", "--config", "svg/rules.toml", "-o", "svg/all.deckle");
    if (ok) {
      rmSync("svg/drawn", { recursive: true, force: true });
      run("extract", "svg/all.deckle", "-o", "svg/drawn");
      return { refused, said };
    }
    const before = refused.size;
    for (const [line, file] of said.matchAll(/^error: (.+?\.svgz?)\b.*/gm)) if (files.includes(file)) refused.set(file, line);
    if (refused.size === before) throw new Error(said);
  }
}

/** The width in pixels that the root of a file states, or else that of its view box. */
function ownWidth(file) {
  const root = readFileSync(file, "latin1").match(/<(svg:)?svg\s[^>]*>/)?.[0] ?? "";
  const [, number, unit] = root.match(/\swidth=["']([\d.]+)(\w*)["']/) ?? [];
  const pixels = { mm: 96 / 25.4, cm: 96 / 2.54, in: 96, pt: 96 / 72, pc: 16 }[unit] ?? 1;
  return number * pixels || Number(root.match(/viewBox=["']([^"']*)/)?.[1].trim().split(/[\s,]+/)[2]);
}

/** Has Chromium draw the pictures that it has not drawn in an earlier run, many on a page. */
async function draw(page, pictures) {
  const missing = pictures.filter(({ kept }) => !existsSync(kept)).sort((a, b) => a.ours.height - b.ours.height);
  for (let start = 0; start < missing.length; start += ON_A_PAGE) {
    const some = missing.slice(start, start + ON_A_PAGE);
    const rowHeight = some.at(-1).ours.height;
    const place = (index) => [(index % COLUMNS) * WIDTH, Math.floor(index / COLUMNS) * rowHeight];
    const tags = some.map(({ path, ours }, index) => {
      const [left, top] = place(index);
      // Chromium unzips only what a server sends.
      if (path.endsWith("z")) writeFileSync(`svg/unzipped-${index}.svg`, gunzipSync(readFileSync(path)));
      const link = pathToFileURL(path.endsWith("z") ? `svg/unzipped-${index}.svg` : path);
      // A rule scales the whole picture, with its non-scaling strokes, and the size of an `<img>` does not.
      const scale = readFileSync(link).includes("non-scaling-stroke") ? WIDTH / ownWidth(link) : 1;
      const size = `width:${WIDTH / scale}px;height:${ours.height / scale}px;scale:${scale};transform-origin:0 0`;
      return `<img src="${link}" style="position:absolute;left:${left}px;top:${top}px;${size}">`;
    });
    writeFileSync("svg/page.html", `<!doctype html>${tags.join("")}`);
    await page.setViewportSize({ width: COLUMNS * WIDTH, height: place(some.length - 1)[1] + rowHeight });
    await page.goto(pathToFileURL("svg/page.html").href);
    const shot = PNG.sync.read(await page.screenshot({ omitBackground: true }));
    const opened = await page.evaluate(() => [...document.images].map((image) => image.naturalWidth > 0));
    some.forEach(({ kept, ours }, index) => {
      const theirs = new PNG({ width: WIDTH, height: ours.height });
      PNG.bitblt(shot, theirs, ...place(index), WIDTH, ours.height, 0, 0);
      writeFileSync(kept, opened[index] ? theirs.data : "");
    });
  }
}

/** The share of the pixels in `a` that lie outside the range of the nine around them in `b`, as edges may move. */
function strays(a, b) {
  const shown = (data, at, channel) => (channel === 3 ? data[at + 3] : (data[at + channel] * data[at + 3]) / 255);
  let count = 0;
  // The outermost pixels are left out, since the two round a picture's size in different ways.
  for (let at = 4 * WIDTH; at < a.length - 4 * WIDTH; at += 4) {
    if ((at / 4 + 1) % WIDTH < 2 || a.readUInt32LE(at) === b.readUInt32LE(at)) continue;
    count += [0, 1, 2, 3].some((channel) => {
      const own = shown(a, at, channel);
      if (Math.abs(own - shown(b, at, channel)) <= LEVELS) return false;
      const around = [-WIDTH, 0, WIDTH].flatMap((row) => [row - 1, row, row + 1]).map((step) => at + 4 * step);
      const values = around.map((near) => shown(b, near, channel));
      return own < Math.min(...values) - LEVELS || own > Math.max(...values) + LEVELS;
    });
  }
  return count / (a.length / 4);
}

rmSync("svg/differ", { recursive: true, force: true });
for (const folder of ["svg/chromium", "svg/differ"]) mkdirSync(folder, { recursive: true });
const browser = await chromium.launch({ executablePath, args: ["--force-color-profile=srgb", "--disable-gpu"] });
const page = await (await browser.newContext({ offline: true })).newPage();
page.setDefaultTimeout(0);
const total = { files: 0, refused: 0, "differ with a message": 0, "differ without": 0, "with no size": 0, "that Chromium cannot open": 0 };
for (const folder of folders.map((folder) => resolve(folder))) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.svgz?$/.test(file));
  if (files.length === 0) continue;
  const { refused, said } = build(folder, files);
  refused.forEach((error) => console.log(`${basename(folder)}: ${error}`));
  const pictures = files.filter((file) => !refused.has(file)).map((file) => {
    const [path, ours] = [join(folder, file), PNG.sync.read(readFileSync(`svg/drawn/${file.replace(/\.svgz?$/, "")}.png`))];
    const hash = createHash("sha1").update(readFileSync(path)).update(browser.version()).digest("hex");
    return { file, path, ours, kept: `svg/chromium/${hash}-${WIDTH}x${ours.height}` };
  });
  await draw(page, pictures);
  const warnings = said.split(/^hint:/m)[0];
  for (const { file, path, ours, kept } of pictures) {
    const data = readFileSync(kept);
    const share = data.length && Math.max(strays(ours.data, data), strays(data, ours.data));
    if (data.length === 0) total["that Chromium cannot open"]++;
    // Deckle shows all of such a drawing, and a browser what fits its window.
    else if (share > SHARE && !path.endsWith("z") && !ownWidth(path)) total["with no size"]++;
    else if (share > SHARE && warnings.includes(file)) total["differ with a message"]++;
    else if (share > SHARE) {
      total["differ without"]++;
      console.log(`${basename(folder)}: ${file} differs in ${(share * 100).toFixed(1)}% of its pixels`);
      const both = new PNG({ width: 2 * WIDTH, height: ours.height });
      [ours, { ...ours, data }].forEach((side, index) => PNG.bitblt(side, both, 0, 0, WIDTH, ours.height, index * WIDTH, 0));
      writeFileSync(`svg/differ/${basename(folder)}-${basename(file)}.png`, PNG.sync.write(both));
    }
  }
  total.files += files.length;
  total.refused += refused.size;
}
await browser.close();
console.log(Object.entries(total).map(([what, count]) => `${count} ${what}`).join(", "));
process.exitCode = Number(total.files === 0 || total.refused > MOST_REFUSED * total.files);
