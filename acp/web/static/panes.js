// The two panes beside the chat: the list of sessions, and the changed files.

import { latest } from "./api.js";
import { byId, fillRegions, on } from "./dom.js";

const query = /** @type {HTMLInputElement | null} */ (document.getElementById("query")); // A guest has no list.
const panel = byId("panel");
const narrow = matchMedia("(max-width: 860px)");
const list = latest("list");
const changes = latest("changes");
let limit = "";

export async function refreshList() {
  if (query && !document.hidden) fillRegions((await list({ query: query.value, limit }))?.regions);
}

export async function refreshChanges() {
  const scope = panel.querySelector("[aria-pressed=true]")?.getAttribute("data-scope") ?? "";
  if (!panel.hidden) fillRegions((await changes({ scope }))?.regions);
}

/** @param {boolean} shown */
export function showPanel(shown) {
  if (panel.hidden === shown) (shown ? byId("changes") : byId("show-panel")).focus();
  panel.hidden = !shown;
  byId("show-panel").ariaExpanded = `${shown}`;
}

/** @param {boolean} shown */
function showSidebar(shown) {
  document.body.classList.toggle("with-sidebar", shown && query !== null);
  byId("main").inert = shown && narrow.matches;
  document.getElementById("show-sidebar")?.setAttribute("aria-expanded", `${shown}`);
}

/** Clears the list away if it covers the chat. */
export function uncover() {
  if (narrow.matches) showSidebar(false);
}

on("click", "[data-toggle=panel]", () => {
  showPanel(panel.hidden);
  void refreshChanges();
});
on("click", "[data-toggle=sidebar]", () => {
  const shown = !document.body.classList.contains("with-sidebar");
  showSidebar(shown);
  document.querySelector(shown ? "#sidebar button" : "#show-sidebar")?.closest("button")?.focus();
});
on("click", "#sidebar a, #sidebar [data-post=new]", uncover);
on("click", "[data-limit]", (button) => {
  limit = button.dataset.limit ?? "";
  void refreshList();
});
on("keydown", "#sidebar", (_, event) => /** @type {KeyboardEvent} */ (event).key === "Escape" && uncover());
query?.addEventListener("input", refreshList);
narrow.addEventListener("change", () => showSidebar(!narrow.matches));
showSidebar(!narrow.matches);
