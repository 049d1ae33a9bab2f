// usage: node check.mjs DECKLE CHROMIUM
// Exports a folder for PixiJS and for Phaser, has each draw it in Chromium, and compares what they
// draw with the source files. Then opens the example of docs/engines.md.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { serve } from "./host.mjs";

const [deckle, executablePath] = process.argv.slice(2);

/** A picture with a clear margin, and every alpha inside it. */
function picture(width, height, seed, [left, top, right, bottom] = [0, 0, 0, 0]) {
  const png = new PNG({ width, height });
  for (let y = top; y < height - bottom; y++) {
    for (let x = left; x < width - right; x++) {
      const alpha = (x + y) % 3 ? 255 : 1 + ((x * 37 + y * 11) % 255);
      png.data.set([x * 29 + seed * 53, y * 31 + seed * 17, x * y + seed, alpha], (y * width + x) * 4);
    }
  }
  return png;
}

const sources = {
  "large": picture(150, 90, 1),
  "heroes/knight & co": picture(40, 50, 2, [3, 9, 14, 1]),
  "heroes/streamed": picture(60, 44, 3, [5, 0, 0, 7]),
  "empty": picture(6, 6, 0, [6, 6, 0, 0]),
  "panel": picture(32, 32, 4, [4, 4, 4, 4]),
};
const walk = Array.from({ length: 10 }, (_, index) => `walk_${index + 1}`);
walk.forEach((name, index) => (sources[name] = picture(30, 30, 10 + index, [index, 1, 2, 3])));
// Numbered files with no `fps`, which need more than one page.
const steps = Array.from({ length: 6 }, (_, index) => `step_${index + 1}`);
steps.forEach((name, index) => (sources[name] = picture(60, 60, 30 + index)));
for (const letter of "abcdefgh") sources[`tiles/${letter}`] = picture(58, 58, letter.charCodeAt(0));

rmSync("site", { recursive: true, force: true });
for (const [name, png] of Object.entries(sources)) {
  mkdirSync(dirname(`site/art/${name}`), { recursive: true });
  writeFileSync(`site/art/${name}.png`, PNG.sync.write(png));
}
const [pivot, insets] = [[0.25, 1], [9, 10, 11, 12]];
writeFileSync(
  "site/art/deckle.toml",
  `atlas.page = 128
  sprites = [
    { files = "heroes/*", pivot = [${pivot}], tiers = 2 },
    { files = "heroes/streamed.png", stream = true },
    { files = "panel.png", nine_slice = [${insets}] },
    { files = "walk_*", fps = 8 },
    { files = "large.png", density = 2 },
  ]`,
);
// An export that lies in the content folder must add no frame to the next.
execFileSync(deckle, ["build", "site/art", "-o", "site/art.deckle"]);
execFileSync(deckle, ["export", "site/art.deckle", "-o", "site/art/earlier"]);
for (const format of ["pixi", "phaser"]) execFileSync(deckle, ["export", "site/art", "-o", `site/${format}`, "--format", format]);

// Each sprite is placed by its pivot, so that its untrimmed corner should land on its slot's.
const SLOT = 160;
const draws = Object.entries(sources).map(([name, png], index) => {
  const [x, y] = [(index % 6) * SLOT, Math.floor(index / 6) * SLOT];
  const [across, down] = name.startsWith("heroes/") ? pivot : [0.5, 0.5];
  return { name, x, y, at: [x + across * png.width, y + down * png.height] };
});
const scene = { draws, width: 6 * SLOT, height: 7 * SLOT, panel: { x: 0, y: 6 * SLOT, width: 100, height: 60 } };
const later = (file) => JSON.parse(readFileSync(`site/pixi/${file}`)).meta.related_multi_packs;
scene.atlases = ["art@2x.json", "art@0.5x.json", "art.json"].map((file) => [file, ...later(file)].map((page) => `pixi/${page}`));

async function drawWithPixi({ draws, width, height, panel, atlases }) {
  const app = new PIXI.Application();
  await app.init({ width, height, background: 0, preference: "webgl", preserveDrawingBuffer: true });
  document.body.append(app.canvas);
  // Each scale, with all its pages asked for at once, as a bundle does.
  const scales = [];
  for (const pages of atlases) {
    const sheets = Object.values(await PIXI.Assets.load(pages));
    const textures = Object.assign({}, ...sheets.map((sheet) => sheet.textures));
    const sequences = Object.assign({}, ...sheets.map((sheet) => sheet.animations));
    const { leftWidth, topHeight, rightWidth, bottomHeight } = new PIXI.NineSliceSprite({ texture: textures.panel });
    scales.push({
      scale: sheets[0].resolution,
      sizes: Object.fromEntries(Object.entries(textures).map(([name, { width, height }]) => [name, [width, height]])),
      sequences: ["walk", "step"].map((name) => sequences[name]?.map((texture) => texture?.label)),
      insets: [leftWidth, topHeight, rightWidth, bottomHeight],
    });
    await PIXI.Assets.unload(pages);
  }
  // The first page alone brings the others.
  const first = await PIXI.Assets.load("pixi/art.json");
  for (const { name, at } of draws) app.stage.addChild(PIXI.Sprite.from(name)).position.set(...at);
  app.stage.addChild(new PIXI.NineSliceSprite({ texture: PIXI.Texture.from("panel"), ...panel })).anchor.set(0);
  app.render();
  const sheets = [first, ...first.linkedSheets];
  const frames = sheets.find((sheet) => sheet.animations.walk).animations.walk.map((texture) => texture.label);
  return { pages: sheets.length, frames, scales };
}

function drawWithPhaser({ draws, width, height, panel }) {
  return new Promise((resolve) => {
    function preload() {
      this.load.multiatlas("art", "phaser/art.json", "phaser");
      this.load.animation("anims", "phaser/art.anims.json");
    }
    function create() {
      for (const { name, at } of draws) this.add.image(...at, "art", name);
      this.add.nineslice(panel.x, panel.y, "art", "panel").setSize(panel.width, panel.height).setOrigin(0);
      const frames = this.anims.get("walk").frames.map((frame) => frame.textureFrame);
      const walker = this.add.sprite(-99, -99, "art", "walk_1").setOrigin(0, 1).play("walk");
      walker.anims.nextFrame();
      const [atlas, origin] = [this.textures.get("art"), [walker.originX, walker.originY]];
      this.game.events.once("postrender", () => resolve({ pages: atlas.source.length, frames, origin, names: atlas.getFrameNames() }));
    }
    new Phaser.Game({ type: Phaser.WEBGL, width, height, banner: false, preserveDrawingBuffer: true, scene: { preload, create } });
  });
}

/** The largest difference between a part of `source`, over black, and the screen from `[x, y]`. */
function difference(screen, [x, y], source, [left, top, width, height]) {
  let most = 0;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const inside = left + column < source.width && top + row < source.height;
      const from = ((top + row) * source.width + left + column) * 4;
      const to = ((y + row) * screen.width + x + column) * 4;
      for (const channel of [0, 1, 2]) {
        const expected = inside ? (source.data[from + channel] * source.data[from + 3]) / 255 : 0;
        most = Math.max(most, Math.abs(screen.data[to + channel] - expected));
      }
    }
  }
  return most;
}

const host = await serve("site", { files: { "index.html": Buffer.from("<!doctype html><body style='margin:0'>") } });
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
try {
  for (const [engine, script, draw] of [
    ["PixiJS", "pixi.js/dist/pixi.min.js", drawWithPixi],
    ["Phaser", "phaser/dist/phaser.min.js", drawWithPhaser],
  ]) {
    const page = await browser.newPage();
    const thrown = new Promise((_, reject) => {
      page.on("pageerror", reject);
      setTimeout(reject, 120_000, new Error(`${engine} never finishes loading`)).unref();
    });
    await page.goto(host.url);
    await page.addScriptTag({ path: `node_modules/${script}` });
    const loaded = await Promise.race([page.evaluate(draw, scene), thrown]);
    const url = await page.evaluate(() => document.querySelector("canvas").toDataURL());
    const shot = Buffer.from(url.split(",")[1], "base64");
    writeFileSync(`site/${engine}.png`, shot);

    const screen = PNG.sync.read(shot);
    for (const { name, x, y } of draws) {
      assert.ok(difference(screen, [x, y], sources[name], [0, 0, SLOT, SLOT]) <= 1, `${engine} draws ${name} wrongly`);
    }
    const [[left, top, right, bottom], { x, y, width, height }] = [insets, scene.panel];
    assert.ok(difference(screen, [x, y], sources.panel, [0, 0, left, top]) <= 1, `${engine}: the panel's first corner`);
    const last = [32 - right, 32 - bottom, right, bottom];
    assert.ok(difference(screen, [x + width - right, y + height - bottom], sources.panel, last) <= 1, `${engine}: its last`);
    assert.ok(loaded.pages > 2);
    assert.deepEqual(loaded.frames, walk);
    if (engine === "PixiJS") {
      const sizes = Object.fromEntries(Object.entries(sources).map(([name, { width, height }]) => [name, [width, height]]));
      assert.deepEqual(loaded.scales, [2, 0.5, 1].map((scale) => ({ scale, sizes, sequences: [walk, steps], insets })));
    } else {
      assert.deepEqual(loaded.names.sort(), Object.keys(sources).sort());
      assert.deepEqual(loaded.origin, [0, 1], "an animation overrides setOrigin");
    }
    console.log(`${engine} draws ${draws.length} sprites from ${loaded.pages} pages as their sources are`);
    await page.close();
  }

  const manual = readFileSync("../../docs/engines.md", "utf8");
  cpSync("../../content/props", "site/manual/art/props", { recursive: true });
  cpSync("node_modules/pixi.js/dist/pixi.min.js", "site/manual/public/pixi.min.js");
  for (const [, path, text] of manual.matchAll(/title="(\S+)"\r?\n(.*?)```/gs)) writeFileSync(`site/manual/${path}`, text);
  execFileSync(deckle, manual.match(/^\$ deckle (.*)/m)[1].split(" "), { cwd: "site/manual" });
  const page = await browser.newPage();
  await page.goto(`${host.url}manual/public/index.html`);
  // The chest covers the background, and the coin turns.
  const looks = new Set();
  for (let tries = 0; looks.size < 2; tries++) {
    assert.ok(tries < 100, "the manual's page does not show a chest and a turning coin");
    const shot = await page.locator("canvas").screenshot();
    const { data, width } = PNG.sync.read(shot);
    if (data[(90 * width + 110) * 4 + 2] !== data[2]) looks.add(shot.toString("base64"));
  }
  console.log("The manual's page shows its sprite and plays its animation");
} finally {
  await browser.close();
}
