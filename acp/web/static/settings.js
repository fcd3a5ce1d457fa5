// The page's own settings. The theme and the language are cookies, as the server needs them to render it.

import { notifying, setNotifying } from "./attention.js";
import * as dialog from "./dialog.js";
import { byId, on } from "./dom.js";

const year = 365 * 24 * 60 * 60;

/** @param {string} name */
function preference(name) {
  return new RegExp(`(?:^|; )dsh-${name}=(\\w*)`).exec(document.cookie)?.[1] ?? "";
}

on("click", "[data-settings]", () => {
  dialog.open(byId("settings").innerHTML);
  for (const input of byId("preferences").querySelectorAll("input")) {
    input.checked = input.name === "notify" ? notifying() : input.value === preference(input.name);
  }
});

on("change", "#preferences input", async (element) => {
  const input = /** @type {HTMLInputElement} */ (element);
  if (input.name === "notify") {
    await setNotifying(input.checked);
    input.checked = notifying();
    return;
  }
  document.cookie = `dsh-${input.name}=${input.value}; max-age=${year}; samesite=strict`;
  if (input.name === "theme") document.documentElement.dataset.theme = input.value;
  else location.reload();
});
