// Placing a transcript's items, and keeping the reader's place among them.

import { image } from "./api.js";
import { byId, fill, on, words } from "./dom.js";
import { toast } from "./dialog.js";

const scroller = byId("scroller");
const items = byId("items");
const earlier = byId("earlier");

/** Whether the view follows the end. Only the reader's scrolling up ends that. */
let following = true;
let lastTop = 0;

export function toEnd() {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  byId("to-end").hidden = true;
}

function atEnd() {
  const near = 40;
  return scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < near;
}

export function notePlace() {
  following = atEnd() || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
  byId("to-end").hidden = following;
}

export function clear() {
  for (const picture of items.querySelectorAll("img")) URL.revokeObjectURL(picture.src);
  items.replaceChildren();
  earlier.hidden = true;
  toEnd();
}

/** @param {{id: number, html: string}[]} changed in order @param {boolean} more whether there are earlier ones */
export function place(changed, more) {
  const first = items.firstElementChild;
  const firstTop = first?.getBoundingClientRect().top ?? 0;
  for (const { id, html } of changed) {
    const present = document.getElementById(`item-${id}`);
    const element = present ?? Object.assign(document.createElement("div"), { id: `item-${id}` });
    fill(element, html);
    if (!html && element !== first) element.remove();
    else if (!present) items.insertBefore(element, successor(id));
    element.querySelectorAll("img[data-image]:not([src])").forEach(load);
  }
  earlier.hidden = !more;
  if (following) toEnd();
  else if (first) scroller.scrollTop += first.getBoundingClientRect().top - firstTop;
}

/** Returns the element that an item goes before, if any. @param {number} id */
function successor(id) {
  const idOf = (/** @type {Element} */ element) => Number(element.id.slice("item-".length));
  let next = null;
  for (let at = items.lastElementChild; at && idOf(at) > id; at = at.previousElementSibling) next = at;
  return next;
}

/** @param {Element} picture */
function load(picture) {
  image(picture.getAttribute("data-image") ?? "").then(
    (blob) => picture.setAttribute("src", URL.createObjectURL(blob)),
    () => {}, // Its name stands in for it.
  );
}

/** Returns the latest reply, for a screen reader. */
export function lastReply() {
  return Array.from(items.querySelectorAll(".prose")).at(-1)?.textContent ?? "";
}

/** @param {() => void} fetchEarlier */
export function watchScrolling(fetchEarlier) {
  scroller.addEventListener("scroll", () => {
    notePlace();
    if (!following && scroller.scrollTop < scroller.clientHeight) fetchEarlier();
  });
  const resizing = new ResizeObserver(() => (following || atEnd()) && toEnd());
  for (const element of [scroller, items, byId("activity")]) resizing.observe(element);
  earlier.addEventListener("click", fetchEarlier);
  byId("to-end").addEventListener("click", toEnd);
}

// What the reader unfolds must stay where it is.
on("click", "#items summary", () => {
  following = false;
  byId("to-end").hidden = false;
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy || button.closest("figure")?.querySelector("code")?.textContent || "");
  toast(words("copied"));
});

/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextTick;

/** Runs the turn's clock, for as long as there is one. */
export function tick() {
  clearTimeout(nextTick);
  const clock = document.querySelector("time[data-since]");
  if (!clock) return;
  const seconds = Math.max(0, Math.floor((Date.now() - Number(clock.getAttribute("data-since"))) / 1000));
  clock.textContent = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
  nextTick = setTimeout(tick, 1000);
}
