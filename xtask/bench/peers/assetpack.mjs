// usage: node assetpack.mjs ENTRY OUTPUT [--tiers]. Rasterises any SVG under ENTRY in place, then packs.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { AssetPack } from "@assetpack/core";
import { texturePacker } from "@assetpack/core/texture-packer";
import sharp from "sharp";

const [entry, output, tiers] = process.argv.slice(2);
const vectors = (await readdir(entry, { recursive: true })).filter((name) => name.endsWith(".svg"));
await Promise.all(
  vectors.map(async (name) => {
    await sharp(join(entry, name)).png().toFile(join(entry, name.replace(/svg$/, "png")));
    await rm(join(entry, name));
  }),
);
const resolutions = tiers ? { default: 1, half: 0.5, quarter: 0.25 } : { default: 1 };
const packer = texturePacker({
  texturePacker: { padding: 2, allowTrim: true, nameStyle: "relative" },
  resolutionOptions: { resolutions, maximumTextureSize: 2048 },
});
await new AssetPack({ entry, output, cache: true, pipes: [packer] }).run();
