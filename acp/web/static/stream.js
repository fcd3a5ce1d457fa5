// The tab's one live connection.
//
// A browser allows a host six connections, so only a tab that can be seen follows its session. Of those that
// cannot, one at a time listens for what to notify of. The cursor lets a tab catch up from wherever it left off.

import { Refusal, address, post } from "./api.js";

/** @typedef {{id: string, title: string, state: string}} Summary */
/** @typedef {{session: string, epoch: string, first: number, revision: number, draft: string}} Cursor */

/**
 * @typedef {object} Frame
 * @property {Summary[]} [sessions]
 * @property {Cursor} [cursor]
 * @property {{id: number, html: string}[]} [items]
 * @property {Record<string, string>} [regions]
 */

/** After this many milliseconds with no frame, not even a heartbeat, the connection is taken for dead. */
const silence = 40_000;
const longestPause = 5000;

export async function anyTabIsSeen() {
  return (await navigator.locks.query()).held?.some((lock) => lock.name === "seen");
}

export class Stream {
  /** @type {Cursor | undefined} */
  cursor;
  #connection = new AbortController();
  #earlier = false;
  #show;
  #fail;

  /**
   * @param {(frame: Frame, fresh: boolean) => void} show is told whether the frame replaces all the items
   * @param {(error: unknown) => void} fail
   */
  constructor(show, fail) {
    this.#show = show;
    this.#fail = fail;
    document.addEventListener("visibilitychange", () => this.connect());
    addEventListener("online", () => this.connect());
  }

  /** Follows what the address names, in place of anything else. */
  connect() {
    this.#connection.abort();
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const reading = document.hidden
      ? navigator.locks.request("listener", { signal }, () => this.#keepReading("", signal))
      : navigator.locks.request("seen", { signal, mode: "shared" }, () => this.#keepReading(address().session, signal));
    reading.catch(() => {}); // It was replaced while it waited.
  }

  /** Asks for the page of items before the first, if there is one. */
  fetchEarlier() {
    if (this.#earlier || !this.cursor?.first) return;
    this.#earlier = true;
    this.connect();
  }

  /** @param {string} session @param {AbortSignal} signal */
  async #keepReading(session, signal) {
    for (let failures = 0; !signal.aborted; ) {
      try {
        await this.#read(session, signal);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        this.#fail(error);
        if (error instanceof Refusal && error.final) session = ""; // The other sessions still matter.
        failures++;
      }
      await new Promise((resolve) => setTimeout(resolve, Math.min(300 * 2 ** failures, longestPause)));
    }
  }

  /** @param {string} session @param {AbortSignal} signal */
  async #read(session, signal) {
    const dead = new AbortController();
    let watchdog = setTimeout(() => dead.abort(), silence);
    try {
      const { epoch, first, revision } = this.cursor ?? {};
      const fields = { session, epoch, first: `${first}`, revision: `${revision}`, earlier: this.#earlier ? "1" : "" };
      for await (const line of lines(await post("stream", fields, AbortSignal.any([signal, dead.signal])))) {
        if (signal.aborted) return;
        clearTimeout(watchdog);
        watchdog = setTimeout(() => dead.abort(), silence);
        this.#take(JSON.parse(line));
      }
    } finally {
      clearTimeout(watchdog);
    }
  }

  /** @param {Frame} frame */
  #take(frame) {
    const fresh = frame.cursor !== undefined && frame.cursor.epoch !== this.cursor?.epoch;
    this.cursor = frame.cursor ?? this.cursor;
    this.#earlier = false;
    this.#show(frame, fresh);
  }
}

/** @param {Response} response */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read; reader && !(read = await reader.read()).done; ) {
    const pieces = read.value.split("\n");
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() ?? "";
    yield* pieces;
  }
}
