// The page around the player: it loads the wasm, and does for it all that touches the document.
// `src/shell/browser/page.rs` describes the calls of `page`.
"use strict";

const [canvas, field, line, cover, bar, words, retry, note] = ["canvas", "input", "#line", "#cover", "#bar", "#words", "button", "#note"]
  .map((selector) => document.querySelector(selector));
const site = document.body.dataset;
const parameters = new URLSearchParams(location.search);

/** Where each stage of loading starts and ends on the bar. */
const [PLAYER, TABLES, ART] = [[0, 0.55], [0.55, 0.8], [0.8, 1]];
let [shown, hasFailed, isTyping, noteTimer] = [0, false, false, 0];

function advance([start, end], part) {
  shown = Math.max(shown, start + (end - start) * Math.min(part, 1));
  bar.firstChild.style.width = `${shown * 100}%`;
  bar.setAttribute("aria-valuenow", Math.round(shown * 100));
}

/** A page may have no storage, as in a frame where cookies are blocked. */
function withStorage(use, otherwise) {
  try {
    return use(localStorage);
  } catch {
    return otherwise;
  }
}

window.page = {
  canvas: () => canvas,
  parameter: (name) => parameters.getAll(name),

  listen(open, edit) {
    const url = encodeURIComponent(site.blob);
    open(url, new URL(".", location).pathname + site.blob, false);
    takeDrops(open);
    takeTyping(edit);
  },

  opening: (done, total) => advance(TABLES, done / total),

  drawn(loaded, isFit, [left, top, width, height]) {
    if (hasFailed) return;
    if (!cover.hidden) advance(ART, loaded);
    cover.hidden ||= isFit;
    line.style.width = `${5 + 95 * loaded}%`;
    line.classList.toggle("busy", loaded < 1);

    isTyping = left !== undefined;
    if (isTyping) field.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    const [from, to] = isTyping ? [canvas, field] : [field, canvas];
    if (document.activeElement === from) to.focus({ preventScroll: true });
  },

  report: (frame) => dispatchEvent(new CustomEvent("deckle-frame", { detail: JSON.parse(frame) })),

  complain(text, isFatal) {
    if (isFatal) {
      if (!hasFailed) words.textContent = text;
      [hasFailed, cover.hidden, bar.hidden, retry.hidden] = [true, false, true, false];
    } else {
      [note.textContent, note.hidden] = [text, false];
      clearTimeout(noteTimer);
      noteTimer = setTimeout(() => (note.hidden = true), 8000);
    }
  },

  async copy(text) {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      page.complain("This browser does not let the page copy text.", false);
    }
  },

  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  keys: () => withStorage(Object.keys, []),
  load: (key) => withStorage((storage) => storage.getItem(key), null),
  store: (key, value) => withStorage((storage) => (value === undefined ? storage.removeItem(key) : storage.setItem(key, value), true), false),
};

/** A dropped file is read through a URL of its own, in ranges, as any blob is. */
function takeDrops(open) {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    if (file?.size) open(URL.createObjectURL(file), `/dropped/${file.name}`, true);
    else if (file) page.complain(`${file.name} is empty, or is a folder.`, false);
  });
}

/**
 * A phone shows its keyboard only for a real field, and only a real field takes composed and pasted text. So while
 * the player has a field in use, a hidden one has the focus, and each change to that is typed into the player's.
 */
function takeTyping(edit) {
  // It is never empty, so that a phone's Backspace always changes it.
  let before;
  const reset = () => (field.value = before = " ");
  field.addEventListener("focus", reset);
  field.addEventListener("input", (event) => {
    const [old, now] = [[...before], [...field.value]];
    let same = 0;
    while (same < old.length && old[same] === now[same]) same++;
    edit(old.length - same, now.slice(same).join(""));
    before = field.value;
    if (!before && !event.isComposing) reset();
  });
  for (const type of ["keydown", "keyup"]) {
    field.addEventListener(type, (event) => {
      const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
      const isText = isShortcut ? event.key.toLowerCase() === "v" : [...event.key].length === 1 || ["Dead", "Unidentified"].includes(event.key);
      // 229 is a key that an input method has taken.
      if (isText || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      canvas.dispatchEvent(new KeyboardEvent(type, event));
      reset();
    });
  }
  // To the player, the field and the canvas are one.
  addEventListener("blur", (event) => event.relatedTarget === field && event.stopPropagation(), true);
  // An iPhone opens its keyboard only during a touch.
  canvas.addEventListener("touchend", () => isTyping && field.focus({ preventScroll: true }));
}

// The canvas would swallow the browser's own keys.
addEventListener("keydown", (event) => {
  const isBrowsers = /^F\d+$/.test(event.key) || ((event.ctrlKey || event.metaKey) && /^[-+=0ijlr]$/i.test(event.key));
  if (isBrowsers) event.stopPropagation();
}, true);
canvas.addEventListener("webglcontextlost", () => page.complain("The browser has taken the GPU away.", true));
retry.onclick = () => location.reload();

/** The player's wasm, compiled as it comes. Not every host compresses what it sends, or knows wasm's type. */
async function compile() {
  const unzip = window.DecompressionStream && new DecompressionStream("gzip");
  const response = await fetch(`player_bg.${unzip ? "gzip" : "wasm"}?${site.build}`);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  let bytes = 0;
  const transform = (chunk, stream) => (advance(PLAYER, (bytes += chunk.length) / site.bytes), stream.enqueue(chunk));
  // A host such as itch.io says that the file is compressed, and then the browser has undone that.
  const [body, peek] = response.body.tee();
  const reader = peek.getReader();
  const isZipped = (await reader.read()).value?.[0] === 0x1f;
  reader.cancel().catch(() => {});
  const wasm = (isZipped ? body.pipeThrough(unzip) : body).pipeThrough(new TransformStream({ transform }));
  return WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": "application/wasm" } }));
}

async function start() {
  if (location.protocol === "file:") throw new Error("a browser runs it only from a web server, and not from a folder");
  if (!window.WebAssembly) throw new Error("this browser has WebAssembly turned off");
  for (let tries = 1; ; tries++) {
    try {
      // A browser remembers that an import has failed, so each try has its own address.
      return await Promise.all([import(`./player.js?${site.build}-${tries}`), compile()]);
    } catch (error) {
      if (error instanceof WebAssembly.CompileError) throw new Error("this browser is too old for it, or its files are damaged");
      if (tries === 5) throw error;
      await new Promise((resume) => setTimeout(resume, 250 * 2 ** tries));
    }
  }
}

start()
  .then(([player, module]) => player.default({ module_or_path: module }))
  .catch((error) => page.complain(`The game cannot start: ${error.message}.`, true));
