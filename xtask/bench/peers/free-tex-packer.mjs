// usage: node free-tex-packer.mjs DIR OUTPUT
import { readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import packer from "free-tex-packer-core";
import sharp from "sharp";

const [dir, output] = process.argv.slice(2);
const names = (await readdir(dir, { recursive: true })).filter((name) => /\.(svg|png)$/.test(name));
const images = await Promise.all(
  names.map(async (name) => ({
    path: name.replace(/svg$/, "png"),
    contents: await (name.endsWith(".svg") ? sharp(join(dir, name)).png().toBuffer() : readFile(join(dir, name))),
  })),
);
const options = { width: 2048, height: 2048, padding: 2, allowTrim: true, exporter: "JsonHash" };
for (const file of await packer.packAsync(images, options)) {
  await writeFile(join(output, file.name), file.buffer);
}
