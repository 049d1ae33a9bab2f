// A visit to the player's site in Chromium, which is read through the address's `probe`.
import { chromium } from "playwright-core";

const PATIENCE = 120_000;

/** A Chromium that has WebGL2 and, if `backend` is "webgpu", that too. Both are drawn in software. */
export function launch(executablePath, backend) {
  const webgpu = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"];
  const args = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", ...(backend === "webgpu" ? webgpu : [])];
  return chromium.launch({ executablePath, args });
}

/** Opens a tab. Its `errors` are those of its console, and its `frame` is the last that the player has drawn. */
export async function visit(context, url) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => {
    // A browser only warns of what its GPU refuses.
    const isRefusal = message.type() === "warning" && /invalid|error/i.test(message.text());
    if (message.type() === "error" || isRefusal) errors.push(message.text());
  });
  await page.addInitScript(() => addEventListener("deckle-frame", ({ detail }) => (window.frame = detail)));
  await page.goto(url);

  /** Waits until `holds(frame, argument)`, which runs in the page. */
  async function until(holds, argument) {
    const test = `window.frame && (${holds})(frame, ${JSON.stringify(argument)})`;
    await page.waitForFunction(`!document.querySelector("button").hidden || ${test}`, null, { polling: 50 });
    if (await page.isVisible("button")) throw new Error(`the page says: ${await page.textContent("#words")}`);
  }
  /** Waits for something with this name and any `value`, and gives its place. */
  async function shows(name, value) {
    await until(({ marks }, [name, value]) => marks[name] && (value ?? marks[name].value) === marks[name].value, [name, value]);
    return page.evaluate((name) => frame.marks[name], name);
  }
  const sharp = () => until((frame) => frame.sharp && document.querySelector("#cover").hidden);
  return { page, errors, until, shows, sharp, frame: () => page.evaluate(() => frame) };
}

/** Where a blob's pixels start. */
export function tablesEnd(blob) {
  return blob.length - Number(blob.readBigUInt64LE(24 + blob.readUInt32LE(12) * 16 - 8));
}
