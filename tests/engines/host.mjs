// A static host on loopback, which sends no ETag and answers no HEAD.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/**
 * Serves `folder`. While it runs, its fields can be changed: `files` stand in for those of the folder by name,
 * `ranges` says whether it sends any, and `meddle(entry, response, body)` returns true if it has answered in the
 * host's place. `log` lists what has been asked for.
 */
export async function serve(folder, settings = {}) {
  const host = { files: {}, ranges: true, meddle: () => false, log: [], ...settings };
  const read = {};
  const server = createServer((request, response) => {
    const name = decodeURIComponent(new URL(request.url, "http://localhost").pathname).slice(1) || "index.html";
    let file;
    try {
      file = host.files[name] ?? (read[name] ??= readFileSync(join(folder, name)));
    } catch {
      return response.writeHead(404).end();
    }
    if (request.method !== "GET") return response.writeHead(405).end();
    const [, first, last] = (host.ranges && request.headers.range?.match(/^bytes=(\d+)-(\d+)$/)) || [];
    const [start, end] = first ? [Number(first), Math.min(Number(last) + 1, file.length)] : [0, file.length];
    const [entry, body] = [{ name, start, end }, file.subarray(start, end)];
    host.log.push(entry);
    response.statusCode = !first ? 200 : start < end ? 206 : 416;
    response.setHeader("Content-Type", TYPES[extname(name)] ?? "application/octet-stream");
    response.setHeader("Content-Length", body.length);
    if (response.statusCode === 206) response.setHeader("Content-Range", `bytes ${start}-${end - 1}/${file.length}`);
    if (!host.meddle(entry, response, body)) response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/` });
}
