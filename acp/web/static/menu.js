// The composer's suggestions: commands after a slash, their arguments, and files after an @.

import { latest } from "./api.js";
import { byId, fillRegions, on } from "./dom.js";

const text = byId("text", HTMLTextAreaElement);
const menu = byId("menu");
const complete = latest("complete");

/** The draft up to the caret, as it was when the suggestions were asked for. */
let suggestedFor = "";
let selected = 0;

const beforeCaret = () => text.value.slice(0, text.selectionStart);
const lastWord = () => /[^ \t\n]*$/.exec(beforeCaret().slice(-1000))?.[0] ?? "";

export function close() {
  void complete(null);
  menu.replaceChildren();
  text.removeAttribute("aria-activedescendant");
}

async function suggest() {
  const before = beforeCaret();
  if (!lastWord().startsWith("@") && !/^\/[^\n]*$/.test(before)) return close();
  const outcome = await complete({ before });
  if (!outcome) return;
  suggestedFor = before;
  fillRegions(outcome.regions);
  select(0);
}

/** @param {number} index */
function select(index) {
  const options = Array.from(menu.children);
  selected = (index + options.length) % options.length;
  options.forEach((option, i) => option.setAttribute("aria-selected", `${i === selected}`));
  options[selected]?.scrollIntoView({ block: "nearest" });
  text.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
}

/** @param {string} word */
function accept(word) {
  text.setRangeText(word, text.selectionStart - lastWord().length, text.selectionStart, "end");
  close();
  text.dispatchEvent(new Event("input"));
}

/** Takes a key if the menu has a use for it, and reports whether it had. @param {KeyboardEvent} event */
export function takes(event) {
  const word = menu.children[selected]?.getAttribute("data-word");
  if (!word || event.shiftKey || event.altKey) return false;
  // Enter sends what is already whole, and is never given a suggestion for fewer letters than have been typed.
  const completes = suggestedFor === beforeCaret() && word.trim() !== lastWord() && (lastWord() !== "" || selected > 0);
  if (event.key === "ArrowDown") select(selected + 1);
  else if (event.key === "ArrowUp") select(selected - 1);
  else if (event.key === "Escape") close();
  else if (event.key === "Tab" || (event.key === "Enter" && completes)) accept(word);
  else return false;
  return true;
}

text.addEventListener("input", suggest);
text.addEventListener("blur", close);
on("mousedown", "#menu > *", (option, event) => {
  event.preventDefault(); // The field keeps the focus.
  accept(option.dataset.word ?? "");
});
