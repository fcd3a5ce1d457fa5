// A user's machine for a test: a home, a project, a scripted API, the built program, and a browser's window on it.
// DEEPSEEK_TEST_PROGRAM names the program. Chromium is found on PATH, and playwright-core on NODE_PATH.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(import.meta.url)("playwright-core");

/** It bounds every wait, and matters only when a test is failing. */
export const patience = Number(process.env.DEEPSEEK_TEST_PATIENCE ?? 90_000);
const program = process.env.DEEPSEEK_TEST_PROGRAM ?? "dsh";
export const key = "sk-0123456789abcdef0123456789abcdef";

export function launch() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/**
 * One answer of the API. With a hold, it stops short of its end until that is settled, and then says the rest.
 * @typedef {{reasoning?: string, text?: string, calls?: [string, object][], hold?: Promise<string | void>}} Reply
 */

/** Returns a reply's hold, and the function that ends it with some more text. */
export function holding() {
  /** @type {(rest?: string) => void} */
  let release = () => {};
  /** @type {Promise<string | void>} */
  const hold = new Promise((resolve) => (release = resolve));
  return { hold, release };
}

export class World {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "deepseek-browser-")));
  home = path.join(this.root, "home");
  dir = path.join(this.home, "calc");
  link = "";
  /** @type {Reply[]} */
  replies = [];
  /** The messages of each request to the API, as JSON. @type {string[]} */
  requests = [];
  /** What pages have thrown, or been refused by their content policy. @type {string[]} */
  faults = [];
  /** @type {Record<string, string | undefined>} */
  env = { PATH: process.env.PATH, HOME: this.home, TERM: "xterm", DEEPSEEK_API_KEY: key };
  #api = createServer((request, response) => void this.#answer(request, response));
  /** @type {(() => Promise<unknown>)[]} */
  #endings = [];
  #browser;

  /** @param {import("playwright-core").Browser} browser */
  constructor(browser) {
    this.#browser = browser;
    fs.mkdirSync(this.dir, { recursive: true });
  }

  /** @param {string} name @param {string} content */
  write(name, content) {
    fs.mkdirSync(path.dirname(path.join(this.dir, name)), { recursive: true });
    fs.writeFileSync(path.join(this.dir, name), content);
  }

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(path.join(this.dir, name), "utf8");
  }

  /** @param {Reply[]} replies */
  script(...replies) {
    this.replies.push(...replies);
  }

  /** Waits until the API has had so many requests. @param {number} times */
  async asked(times) {
    while (this.requests.length < times) await once(this.#api, "asked");
  }

  /** Starts the program, and waits for its link. */
  async serve(args = ["web", "--port", "0", "--no-open"]) {
    await this.#start(program, args);
  }

  /** Starts the chat on a terminal, and waits for the link of /web. Returns a function that waits for more output. */
  async chat() {
    return this.#start("script", ["-qfc", `stty rows 30 cols 120; exec '${program}' /web`, "/dev/null"]);
  }

  /** @param {string} command @param {string[]} args */
  async #start(command, args) {
    await once(this.#api.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#api.address());
    const api = `http://127.0.0.1:${port}`;
    // Only a remote server needs a key, so with none the API stands in as the proxy for one.
    const route = this.env.DEEPSEEK_API_KEY ? { DEEPSEEK_BASE_URL: api } : { DEEPSEEK_BASE_URL: "http://api.invalid", HTTP_PROXY: api };
    const child = spawn(command, args, { cwd: this.dir, env: { ...this.env, ...route }, stdio: ["pipe", "pipe", "inherit"] });
    const closed = once(child, "close");
    this.#endings.push(() => (child.kill(), closed));

    let printed = "";
    child.stdout.on("data", (data) => (printed += data));
    const prints = async (/** @type {RegExp} */ pattern) => {
      while (!pattern.test(printed)) await once(child.stdout, "data", { signal: AbortSignal.timeout(patience) });
      return pattern.exec(printed)?.[0] ?? "";
    };
    this.link = await prints(/http:[\d/.:]+\?token=\w{26}/);
    return prints;
  }

  /** Follows the link in a new window, having started the program if need be. */
  async open(/** @type {import("playwright-core").BrowserContextOptions} */ options = {}) {
    if (!this.link) await this.serve();
    const context = await this.#browser.newContext({ locale: "en-US", reducedMotion: "reduce", ...options });
    this.#endings.push(() => context.close());
    context.setDefaultTimeout(patience);
    context.on("weberror", (error) => this.faults.push(`${error.error().stack}`));
    context.on("console", (said) => said.text().includes("Content Security Policy") && this.faults.push(said.text()));
    const page = await context.newPage();
    await page.goto(this.link, { waitUntil: "commit" });
    await page.locator("#heading h1").waitFor();
    return page;
  }

  async end() {
    for (const end of this.#endings.reverse()) await end();
    this.#api.close().closeAllConnections();
    execFileSync("chmod", ["-R", "u+rwX", this.root]); // An overlay leaves a folder that nobody may read.
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
  async #answer(request, response) {
    if (request.method !== "POST") {
      const status = request.headers.authorization === `Bearer ${key}` ? 200 : 401;
      return void response.writeHead(status, { "content-type": "application/json" }).end('{"data": []}');
    }
    const body = /** @type {{messages: object[]} | null} */ (await json(request).catch(() => null));
    if (!body) return;
    this.requests.push(JSON.stringify(body.messages));
    this.#api.emit("asked");
    const { reasoning, text, calls = [], hold } = this.replies.shift() ?? { text: "The script has ended." };
    const send = (/** @type {object} */ delta, /** @type {string | null} */ finish = null, more = {}) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }], ...more })}\n\n`);

    response.writeHead(200, { "content-type": "text/event-stream" });
    if (reasoning) send({ reasoning_content: reasoning });
    if (text) send({ content: text });
    send({ content: (await hold) ?? "" });
    for (const [index, [name, args]] of calls.entries()) {
      const id = `call-${this.requests.length}-${index}`;
      send({ tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(args) } }] });
    }
    const usage = { prompt_tokens: 40_000, prompt_cache_hit_tokens: 36_000, prompt_cache_miss_tokens: 4000, completion_tokens: 300 };
    send({}, calls.length > 0 ? "tool_calls" : "stop", { usage });
    response.end("data: [DONE]\n\n");
  }
}
