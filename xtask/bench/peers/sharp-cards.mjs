// usage: node sharp-cards.mjs FOLDER OUTPUT. Rasterises each card's SVG once, and writes it as WebP in three tiers.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";

const [folder, output] = process.argv.slice(2);
const cards = (await readdir(folder)).filter((name) => name.endsWith(".svg"));
await Promise.all(
  cards.map(async (name) => {
    const { data, info } = await sharp(join(folder, name)).raw().toBuffer({ resolveWithObject: true });
    const tier = (part) =>
      sharp(data, { raw: info })
        .resize(Math.round(info.width / part))
        .webp({ quality: 85 })
        .toFile(join(output, name.replace(/svg$/, `${part}.webp`)));
    await Promise.all([1, 2, 4].map(tier));
  }),
);
