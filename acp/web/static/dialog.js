// The one dialog, and passing messages.

import { byId, on } from "./dom.js";

const dialog = byId("dialog", HTMLDialogElement);

/** @param {string} html @param {Element} [opener] is what a menu stands by */
export function open(html, opener) {
  dialog.close();
  dialog.innerHTML = html;
  dialog.style.cssText = "";
  if (opener && dialog.querySelector(".menu")) anchor(opener.getBoundingClientRect());
  dialog.showModal();
}

/** Sets the dialog by a button, on the side where there is room. @param {DOMRect} button */
function anchor(button) {
  const gap = 6;
  const below = button.top < innerHeight / 2;
  const rightward = button.left < innerWidth - 400;
  dialog.style.setProperty("--top", below ? `${button.bottom + gap}px` : "auto");
  dialog.style.setProperty("--bottom", below ? "auto" : `${innerHeight - button.top + gap}px`);
  dialog.style.setProperty("--left", rightward ? `${button.left}px` : "auto");
  dialog.style.setProperty("--right", rightward ? "auto" : `${innerWidth - button.right}px`);
  dialog.style.setProperty("--room", `${(below ? innerHeight - button.bottom : button.top) - 2 * gap}px`);
}

export function close() {
  dialog.close();
}

/** Shows a message, which fades once there has been time to read it. @param {string} message */
export function toast(message) {
  const note = Object.assign(document.createElement("p"), { textContent: message });
  note.style.animationDuration = `${2500 + 60 * message.length}ms`;
  byId("toast").replaceChildren(note);
}

/** Says what went wrong, in the dialog if one hides the page. @param {string} message */
export function complain(message) {
  if (!dialog.open) return toast(message);
  dialog.querySelector(".problem")?.remove();
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: message });
  dialog.firstElementChild?.append(problem);
}

on("click", "[data-dismiss]", close);
dialog.addEventListener("mousedown", (event) => {
  const onBackdrop = event.target === dialog;
  if (onBackdrop && !dialog.querySelector("textarea")) close(); // A stray click must not lose what was written.
});
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren()); // It may hold a key.
dialog.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const entries = Array.from(dialog.querySelectorAll(".entry, .tabs button"));
  const next = step && entries.at((entries.findIndex((entry) => entry === event.target) + step) % entries.length);
  if (next instanceof HTMLElement) {
    event.preventDefault();
    next.focus();
  }
});
