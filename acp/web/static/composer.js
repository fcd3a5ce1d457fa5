// Sending the draft, and the composer's keys.

import { act } from "./action.js";
import { address } from "./api.js";
import { offerToNotify } from "./attention.js";
import { toast } from "./dialog.js";
import { byId, words } from "./dom.js";
import * as draft from "./draft.js";
import * as menu from "./menu.js";
import { toEnd } from "./transcript.js";

const composer = byId("composer");
const text = byId("text", HTMLTextAreaElement);
const chooser = byId("chooser", HTMLInputElement);
const touch = matchMedia("(pointer: coarse)");

/** After this many milliseconds, a prompt that has left the composer but not arrived would seem lost. */
const slowSending = 3000;

/** Prompts go in turn, so that they arrive in the order that they were sent. */
let sending = Promise.resolve();

/** @param {boolean} queue whether it is to wait for the turn's end */
function send(queue) {
  const taken = draft.take();
  menu.close();
  if (!taken.text.trim() && taken.images.length === 0) return;
  const size = taken.images.reduce((sum, file) => sum + file.size, taken.text.length);
  if (size > Number(composer.dataset.megabytes) * 2 ** 20) {
    draft.restore(taken);
    return toast(words("oversize"));
  }
  const form = new FormData();
  for (const [name, value] of Object.entries(address())) form.set(name, value); // It may change before this is sent.
  form.set("text", taken.text);
  form.set("queue", queue ? "1" : "");
  for (const file of taken.images) form.append("image", file);
  toEnd();
  offerToNotify();
  const giveBack = draft.returner();
  const sent = sending.then(async () => {
    const outcome = await act("send", form);
    if (!outcome) giveBack(taken);
    else if (outcome.keepImages && taken.images.length > 0) giveBack({ text: "", images: taken.images });
  });
  if (taken.text.startsWith("/")) return; // A command may take long, and must not hold up the rest.
  const slow = setInterval(() => toast(words("sending")), slowSending);
  sending = sent.finally(() => clearInterval(slow));
}

/** @param {FileList | null | undefined} files */
function attach(files) {
  const all = Array.from(files ?? []);
  const images = all.filter((file) => file.type.startsWith("image/"));
  if (images.length < all.length) toast(words("notImage"));
  draft.attach(images);
}

/** Gives the composer the keys, unless that would raise a keyboard over the page. */
export function focus() {
  if (!touch.matches && !document.querySelector("dialog[open], #key input")) text.focus();
}

text.addEventListener("keydown", (event) => {
  const composing = event.isComposing || event.keyCode === 229; // Safari tells only by the code.
  if (composing) return;
  if (menu.takes(event)) {
    event.preventDefault();
  } else if (event.key === "Enter" && !event.shiftKey && !touch.matches) {
    event.preventDefault();
    send(event.altKey);
  } else if (event.key === "Escape" && document.body.dataset.state !== "idle") {
    void act("stop", {});
  }
});

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.id === "later");
  focus();
});

text.addEventListener("paste", (event) => {
  // A copied part of a document comes with a picture of itself.
  if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/rtf")) return;
  event.preventDefault();
  attach(event.clipboardData.files);
});

for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") attach(event.dataTransfer.files);
  });
}

byId("attach").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  attach(chooser.files);
  chooser.value = "";
});
