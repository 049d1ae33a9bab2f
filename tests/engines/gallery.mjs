// usage: node gallery.mjs DECKLE CHROMIUM
// Searches and filters the page of `--format cards` as a playtester would, from the disk and on a phone.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [deckle, executablePath] = process.argv.slice(2);
const name = "<img src=x onerror=alert(1)> Épée";
rmSync("gallery", { recursive: true, force: true });
execFileSync(deckle, ["init", "gallery"]);
writeFileSync("gallery/content/cards/cards.csv", `odd #1%,${name},unit,2,rare,leaf,red,1,</dd></ul> &amp;\n`, { flag: "a" });
writeFileSync("gallery/content/cards/frame.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='63mm' height='88mm'/>");
execFileSync(deckle, ["export", "gallery/content", "-o", "gallery/out", "--format", "cards"]);

const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true });
  const troubles = [];
  for (const event of ["pageerror", "requestfailed", "dialog"]) page.on(event, () => troubles.push(event));
  await page.goto(pathToFileURL("gallery/out/index.html").href);
  const shown = () => page.locator("li:visible b").allTextContents();
  assert.deepEqual(await shown(), ["Buckler", "Ember", name, "Sprout"]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360), "the page is wider than a phone");
  await page.getByLabel("type").selectOption("unit");
  assert.deepEqual(await shown(), [name, "Sprout"]);
  await page.getByRole("searchbox").fill("EPEE rare");
  assert.deepEqual(await shown(), [name]);
  await page.locator("li:visible a").tap();
  assert.equal(await page.locator("dialog dd").last().textContent(), "</dd></ul> &amp;");
  await page.waitForFunction(() => [...document.querySelectorAll("dialog img")].every((image) => image.naturalHeight === 704));
  assert.deepEqual(troubles, []);
  console.log("The page of cards searches and filters on a phone");
} finally {
  await browser.close();
}
