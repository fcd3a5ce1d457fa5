// Finding elements, and putting the server's HTML into them.

/**
 * Returns an element that every page has.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [_type] says to the type checker what it is
 */
export function byId(id, _type) {
  return /** @type {T} */ (document.getElementById(id));
}

/** Returns one of the script's own messages, in the page's language. @param {string} name */
export function words(name) {
  return byId("words").dataset[name] ?? name;
}

/**
 * Handles an event on whichever element matches a selector, now or later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Event) => unknown} handle
 */
export function on(type, selector, handle) {
  const listener = (/** @type {Event} */ event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  };
  document.addEventListener(type, listener, { capture: true }); // Not every event bubbles.
}

/**
 * Makes an element hold some HTML. It changes only what differs, so focus, selections, open folds and
 * what has been typed all stay.
 * @param {Element} element
 * @param {string} html
 */
export function fill(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html.trim();
  for (const caption of template.content.querySelectorAll("figure.code > figcaption")) {
    caption.append(byId("copy-button", HTMLTemplateElement).content.cloneNode(true));
  }
  morph(element, template.content);
}

/** @param {Node} present @param {Node} wanted */
function morph(present, wanted) {
  let here = present.firstChild;
  for (const node of Array.from(wanted.childNodes)) {
    const match = counterpart(here, node);
    while (match && here && here !== match) here = removeAndNext(here);
    if (match) {
      update(match, node);
      here = match.nextSibling;
    } else {
      present.insertBefore(node, here);
    }
  }
  while (here) here = removeAndNext(here);
}

/** @param {ChildNode} node */
function removeAndNext(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/**
 * Returns the node that can be made into the wanted one: a later sibling with its id, or else the next if it is alike.
 * @param {ChildNode | null} next
 * @param {Node} wanted
 */
function counterpart(next, wanted) {
  const idOf = (/** @type {Node} */ node) => (node instanceof Element ? node.id : "");
  while (next && idOf(wanted) && idOf(next) !== idOf(wanted)) next = next.nextSibling;
  return next && next.nodeName === wanted.nodeName && idOf(next) === idOf(wanted) ? next : null;
}

/** @param {Node} present @param {Node} wanted */
function update(present, wanted) {
  if (!(present instanceof Element && wanted instanceof Element)) {
    if (present.nodeValue !== wanted.nodeValue) present.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of new Set([...present.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || name === "src" || value === present.getAttribute(name)) continue; // Those are the page's.
    if (value === null) present.removeAttribute(name);
    else present.setAttribute(name, value);
  }
  if (!wanted.matches(".body:empty, time[data-since]")) morph(present, wanted); // The page fills those.
}

/** Fills each element that is named, if the page has it. @param {Record<string, string>} [regions] */
export function fillRegions(regions = {}) {
  for (const [id, html] of Object.entries(regions)) {
    const element = document.getElementById(id);
    if (element) fill(element, html);
  }
}
