// Talking to the server.

import { words } from "./dom.js";

/**
 * What the page is to do once an action has succeeded.
 * @typedef {object} Outcome
 * @property {string} [go]
 * @property {string} [dialog]
 * @property {Record<string, string>} [regions]
 * @property {Returned} [draft]
 * @property {boolean} [keepImages]
 * @property {string} [notice]
 * @property {{name: string, text: string}} [download]
 */

/** @typedef {{text: string, images?: {attachmentId: string, name?: string}[]}} Returned */

/** @typedef {Record<string, string | undefined> | FormData} Fields */

/** A refusal, in the server's words. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    /** Whether it is of no use to ask again. */
    this.final = status === 422;
  }
}

/** Returns what the address names: a session, and perhaps one of its subagents. */
export function address() {
  const [session = "", agent = ""] = location.hash.slice(1).split("/").map(decodeURIComponent);
  return { session, agent };
}

/**
 * Posts a form about what the address names, unless the fields name something else.
 * @param {string} action
 * @param {Fields} fields
 * @param {AbortSignal} [signal]
 */
export async function post(action, fields, signal) {
  const body = fields instanceof FormData ? fields : new FormData();
  for (const [name, value] of Object.entries({ ...address(), ...fields })) {
    if (typeof value === "string" && !body.has(name)) body.set(name, value);
  }
  const headers = { "Dsh-Key": localStorage.getItem("key") ?? "" };
  const response = await fetch(`api/${action}`, { method: "POST", headers, body, signal });
  if (!response.ok) throw new Refusal((await response.text()).trim(), response.status);
  return response;
}

/**
 * @param {string} action
 * @param {Fields} fields
 * @param {AbortSignal} [signal]
 * @returns {Promise<Outcome>}
 */
export async function ask(action, fields, signal) {
  return (await post(action, fields, signal)).json();
}

/** Returns a function that asks, and drops any answer that it still awaits. @param {string} action */
export function latest(action) {
  let pending = new AbortController();
  return (/** @type {Fields | null} */ fields) => {
    pending.abort();
    pending = new AbortController();
    return fields ? ask(action, fields, pending.signal).catch(() => null) : Promise.resolve(null);
  };
}

/** @param {string} id */
export async function image(id) {
  return (await post("image", { id })).blob();
}

/** Puts a failure into words. @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? error.message : words("unreachable");
}
