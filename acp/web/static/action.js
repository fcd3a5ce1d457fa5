// Doing what a button or a form says, and what the server then answers.
//
// An element with data-post names an action. Its other data attributes, and a form's fields, are posted with it.

import { ask, explain, image } from "./api.js";
import * as dialog from "./dialog.js";
import { fillRegions, on } from "./dom.js";
import * as draft from "./draft.js";
import { refreshList, showPanel } from "./panes.js";

/** What is to go back to the composer once the next session is shown. @type {import("./draft.js").Draft[]} */
export const carried = [];

/**
 * Carries out an action, and returns its outcome, or null if it failed.
 * @param {string} action
 * @param {import("./api.js").Fields} fields
 * @param {HTMLElement} [source]
 */
export async function act(action, fields, source) {
  const giveBack = draft.returner();
  try {
    const outcome = await ask(action, fields);
    await follow(outcome, giveBack, source);
    return outcome;
  } catch (error) {
    dialog.complain(explain(error));
    return null;
  }
}

/**
 * @param {import("./api.js").Outcome} outcome
 * @param {(draft: import("./draft.js").Draft) => void} giveBack
 * @param {HTMLElement} [source]
 */
async function follow(outcome, giveBack, source) {
  if (outcome.dialog) dialog.open(outcome.dialog, source);
  else if (source?.closest("dialog")) dialog.close();
  if (source?.dataset.post === "delete") void refreshList();
  fillRegions(outcome.regions);
  if (outcome.regions?.changes) showPanel(true);
  if (outcome.notice) dialog.toast(outcome.notice);
  if (outcome.download) save(outcome.download);

  const returned = outcome.draft && (await fetchDraft(outcome.draft));
  if (returned && outcome.go) carried.push(returned);
  else if (returned) giveBack(returned);
  if (outcome.go) location.hash = outcome.go;
}

/** @param {import("./api.js").Returned} returned */
async function fetchDraft({ text, images = [] }) {
  const files = images.map(async ({ attachmentId, name }) => {
    const blob = await image(attachmentId);
    return new File([blob], name ?? "image", { type: blob.type });
  });
  return { text, images: await Promise.all(files) };
}

/** @param {{name: string, text: string}} file */
function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Posts for an element, unless it is still waiting for its last answer. @param {HTMLElement} source @param {FormData} form */
async function submit(source, form) {
  if (source.ariaBusy) return;
  const { post = "", ...fields } = source.dataset;
  for (const [name, value = ""] of Object.entries(fields)) form.set(name, value);
  source.ariaBusy = "true";
  await act(post, form, source);
  source.ariaBusy = null;
}

on("click", "button[data-post]", (button) => submit(button, new FormData()));

on("submit", "form[data-post]", (form, event) => {
  event.preventDefault();
  void submit(form, new FormData(/** @type {HTMLFormElement} */ (form), /** @type {SubmitEvent} */ (event).submitter));
});

on("toggle", "details[data-item]", (details) => {
  if (details.querySelector(".body:empty") && details.hasAttribute("open")) void act("unfold", { item: details.dataset.item });
});
