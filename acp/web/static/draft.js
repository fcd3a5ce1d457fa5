// What is being typed, with its images. It is kept for each session, so that it outlasts the page.

import { byId, words } from "./dom.js";

const text = byId("text", HTMLTextAreaElement);
const shelf = byId("images");

/** @typedef {{text: string, images: File[]}} Draft */

/** Where the draft is kept. It is empty until the session is known. */
let name = "";
/** @type {File[]} */
let images = [];
/** Whether the text is another tab's, which may since have left for another session. */
let borrowed = false;
/** Images are stored and loaded in turn, so that a slow write cannot undo a later one. */
let storing = Promise.resolve();

/** @param {string} of @param {(cache: Cache, key: string) => Promise<unknown>} use */
function withStore(of, use) {
  if (!of) return;
  const key = `drafts/${encodeURIComponent(of)}`;
  storing = storing.then(async () => void (await use(await caches.open("drafts"), key))).catch(() => {});
}

/** @param {File[]} files */
function pack(files) {
  const form = new FormData();
  for (const file of files) form.append("image", file);
  return new Response(form);
}

/** @param {Cache} cache @param {string} key */
async function unpack(cache, key) {
  const form = await (await cache.match(key))?.formData();
  return /** @type {File[]} */ (form?.getAll("image") ?? []);
}

/** Shows another session's draft. @param {string} next */
export function switchTo(next) {
  const early = name === "" ? { text: text.value, images } : { text: "", images: [] }; // while the session was opening
  name = next;
  text.value = (localStorage.getItem(`draft ${name}`) ?? "") + early.text;
  images = early.images;
  showImages();
  changed();
  withStore(next, async (cache, key) => {
    const stored = await unpack(cache, key);
    if (name === next) images.unshift(...stored);
    showImages();
  });
}

/** Keeps the same draft under another name. @param {string} next */
export function rename(next) {
  if (next === name) return;
  if (borrowed || (!text.value && images.length === 0)) return switchTo(next); // Nothing of this tab's is there to move.
  localStorage.removeItem(`draft ${name}`);
  withStore(name, (cache, key) => cache.delete(key));
  name = next;
  setImages(images);
}

/** Returns a function that puts a draft back in the session that is shown now, even if the page has left it by then. */
export function returner() {
  const of = name;
  const place = location.hash;
  return (/** @type {Draft} */ draft) => (location.hash === place || of === name ? restore(draft) : setAside(of, draft));
}

/** Adds to the draft of a session that is not shown. @param {string} of @param {Draft} draft */
function setAside(of, draft) {
  storeText(of, join(draft.text, localStorage.getItem(`draft ${of}`)));
  if (draft.images.length === 0) return;
  withStore(of, async (cache, key) => cache.put(key, pack([...draft.images, ...(await unpack(cache, key))])));
}

/** @param {(string | null)[]} texts */
function join(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/** Empties the composer. @returns {Draft} */
export function take() {
  const draft = { text: text.value, images };
  text.value = "";
  setImages([]);
  return draft;
}

/** Puts a draft back, before whatever has been typed since. @param {Draft} draft */
export function restore(draft) {
  text.value = join(draft.text, text.value);
  setImages([...draft.images, ...images]);
}

/** @param {File[]} files */
export function attach(files) {
  setImages([...images, ...files]);
}

/** @param {File[]} files */
function setImages(files) {
  images = files;
  withStore(name, (cache, key) => (files.length > 0 ? cache.put(key, pack(files)) : cache.delete(key)));
  showImages();
  changed();
}

function showImages() {
  for (const picture of shelf.querySelectorAll("img")) URL.revokeObjectURL(picture.src);
  shelf.replaceChildren(...images.map(thumbnail));
}

/** @param {File} file */
function thumbnail(file) {
  const button = Object.assign(document.createElement("button"), { type: "button", title: words("remove") });
  button.append(Object.assign(new Image(), { src: URL.createObjectURL(file), alt: `${words("remove")} ${file.name}` }));
  button.addEventListener("click", () => setImages(images.filter((other) => other !== file)));
  return button;
}

function changed() {
  borrowed = false;
  fit();
  storeText(name, text.value);
}

function fit() {
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight}px`;
  byId("shell-warning").hidden = !text.value.startsWith("!");
}

/** @param {string} of @param {string} typed */
function storeText(of, typed) {
  if (!of) return;
  try {
    const mayHoldKey = /^\s*\/(credentials|login)\s/.test(typed);
    if (typed && !mayHoldKey) localStorage.setItem(`draft ${of}`, typed);
    else localStorage.removeItem(`draft ${of}`);
  } catch {
    // It is too long to keep, but can still be sent.
  }
}

text.addEventListener("input", changed);

// The tabs of a session share its text, or else a key in one would overwrite all that was typed in another.
addEventListener("storage", ({ key, newValue }) => {
  if (key !== `draft ${name}`) return;
  text.value = newValue ?? "";
  borrowed = true;
  fit();
});
