// Calling the user back when a session waits, or is done.

import { address } from "./api.js";
import { toast } from "./dialog.js";
import { byId, words } from "./dom.js";
import { anyTabIsSeen } from "./stream.js";
import { lastReply } from "./transcript.js";

/** @typedef {import("./stream.js").Summary} Summary */

/** @type {Summary[]} */
let known = [];

/** Returns how the session that is shown stands. */
function current() {
  return known.find((one) => one.id === address().session);
}

/** @param {Summary[]} [sessions] how they stand now, if that has changed */
export function observe(sessions = known) {
  for (const one of sessions) {
    const before = known.find((other) => other.id === one.id);
    if (before && before.state !== one.state && one.state !== "working") call(one);
  }
  known = sessions;
  const waiting = known.some((one) => one.state === "waiting");
  document.title = `${waiting ? "● " : ""}${current()?.title || "DeepSeek"}`;
  document.body.dataset.state = current()?.state ?? "idle";
  document.body.classList.toggle("wanted", known.some((one) => one.state === "waiting" && one !== current()));
}

/** @param {Summary} session */
function call(session) {
  const { id, title, state } = session;
  const shown = id === address().session;
  if (!document.hasFocus() && notifying()) notify(session).catch(() => {}); // A phone may refuse.
  if (!shown && state === "waiting") toast(`${words(state)}: ${title}`);
  if (shown) {
    const detail = state === "waiting" ? byId("request").querySelector("h2")?.textContent : lastReply();
    byId("announcer").textContent = `${words(state)}. ${detail ?? ""}`;
  }
}

/** @param {Summary} session */
async function notify({ id, title, state }) {
  if (document.hidden && (await anyTabIsSeen())) return;
  // The tag makes one notification of those from several windows.
  new Notification(title || "DeepSeek", { body: words(state), tag: id }).addEventListener("click", () => {
    location.hash = id;
    window.focus();
  });
}

/** Asks for leave to notify, unless the user has been asked. */
export function offerToNotify() {
  if (localStorage.getItem("notify") === null) void setNotifying(true);
}

export function notifying() {
  return "Notification" in window && Notification.permission === "granted" && localStorage.getItem("notify") !== "no";
}

/** @param {boolean} wanted */
export async function setNotifying(wanted) {
  localStorage.setItem("notify", wanted ? "yes" : "no");
  if (wanted && "Notification" in window) await Notification.requestPermission();
}
