// The page: it shows the session that the address names, frame by frame.

import { carried } from "./action.js";
import { Refusal, address, ask } from "./api.js";
import * as attention from "./attention.js";
import * as composer from "./composer.js";
import { byId, fillRegions, words } from "./dom.js";
import * as draft from "./draft.js";
import * as panes from "./panes.js";
import "./settings.js";
import { Stream } from "./stream.js";
import * as transcript from "./transcript.js";

const banner = byId("banner");
const stream = new Stream(show, fail);

/** Its `shown` is the address of the session on the page, once that has arrived. */
const page = document.body.dataset;
/** The address that the stream follows. A new one is reported late, so frames of the last may still come. */
let followed = "";

/** @param {import("./stream.js").Frame} frame @param {boolean} fresh */
function show(frame, fresh) {
  if (frame.cursor) {
    if (fresh) transcript.clear();
    arrive(frame.cursor);
  }
  if (frame.cursor || !document.body.classList.contains("refused")) banner.hidden = true;
  transcript.notePlace(); // The reader may have scrolled since the last event that said so.
  const answering = byId("request").contains(document.activeElement);
  fillRegions(frame.regions);
  if (answering && document.activeElement === document.body) passFocus();
  if (frame.cursor) transcript.place(frame.items ?? [], frame.cursor.first > 0);
  transcript.tick();
  if (frame.regions?.key) byId("key").querySelector("input")?.focus();

  attention.observe(frame.sessions);
  if (frame.sessions || fresh) void panes.refreshList();
  if (fresh || frame.items?.some(mayHaveEdited)) void panes.refreshChanges();
}

/** @param {{html: string}} item */
function mayHaveEdited({ html }) {
  const endedCommand = html.includes('class="subject execute"') && !html.includes('class="step call running"');
  return endedCommand || /class="(step file|output listing|notice plain|ending)"/.test(html);
}

/** Gives the keys to what follows a settled request: never to a button, which a repeated key would press. */
function passFocus() {
  const next = byId("request").querySelector("section");
  if (next) next.focus();
  else composer.focus();
}

/** Notes which session a frame is of. @param {import("./stream.js").Cursor} cursor */
function arrive(cursor) {
  if (location.hash !== followed) return;
  document.body.classList.remove("refused");
  if (cursor.session !== address().session) history.replaceState(null, "", `#${cursor.session}`); // The terminal's has changed.
  followed = location.hash;
  if (page.shown === location.hash) return draft.rename(cursor.draft);
  page.shown = location.hash;
  draft.switchTo(cursor.draft);
  carried.splice(0).forEach(draft.restore);
  composer.focus();
}

/** Clears away a session, so that nothing of it is taken for the next one's. */
function leave() {
  delete page.shown;
  draft.switchTo("");
  stream.cursor = undefined;
  transcript.clear();
  fillRegions({ heading: "", activity: "", todos: "", queue: "", request: "" });
}

/** @param {unknown} error */
function fail(error) {
  const refused = error instanceof Refusal && error.final;
  banner.textContent = error instanceof Refusal ? error.message : words("offline");
  banner.hidden = false;
  document.body.classList.toggle("refused", refused);
  if (!refused) return;
  leave();
  const retry = Object.assign(document.createElement("button"), { textContent: words("retry") });
  retry.addEventListener("click", navigate);
  banner.append(retry);
}

/** Shows what the address names, or else an empty session. */
async function navigate() {
  try {
    if (!address().session) history.replaceState(null, "", `#${(await ask("new", {})).go}`);
  } catch (error) {
    fail(error);
  }
  if (page.shown && page.shown !== location.hash) leave();
  panes.uncover();
  followed = location.hash;
  stream.connect();
}

addEventListener("hashchange", navigate);
transcript.watchScrolling(() => stream.fetchEarlier());
void navigate();
