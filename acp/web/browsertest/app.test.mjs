// Each job that a user does in the browser app, through the built program and Chromium. .ci/run runs these.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { World, holding, key, launch, patience } from "./world.mjs";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
after(() => browser.close());

/** @param {string} name @param {(w: World) => Promise<void>} run */
function job(name, run) {
  test(name, { timeout: 4 * patience }, async (t) => {
    const w = new World(browser);
    t.after(() => w.end());
    try {
      await run(w);
    } catch (error) {
      for (const page of browser.contexts().flatMap((context) => context.pages())) t.diagnostic(await page.innerText("body"));
      throw error;
    }
    assert.deepEqual(w.faults, []);
  });
}

/** Waits for an element, with some text if that is given. @param {Page} page @param {string} selector @param {string} [text] */
const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
/** @param {Page} page @param {string} selector @param {string} [text] */
const loses = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor({ state: "hidden" });
/** @param {Page} page @param {string} name */
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
/** @param {Page} page @param {string} text */
const drafts = (page, text) => page.waitForFunction((want) => document.querySelector("textarea")?.value === want, text);

/** @param {Page} page @param {string} text */
async function send(page, text, keys = "Enter") {
  await page.fill("#text", text);
  await page.press("#text", keys);
}

/** Waits until so many turns have ended, and the session is idle. @param {Page} page @param {number} turns */
async function ends(page, turns) {
  await page.locator(".ending").nth(turns - 1).waitFor();
  await sees(page, "body[data-state=idle]");
}

/** Does something that leads to another session, and waits until that is shown. @param {Page} page @param {() => Promise<unknown>} act */
async function moves(page, act) {
  const from = new URL(page.url()).hash;
  await act();
  await page.waitForFunction((last) => ![last, undefined].includes(document.body.dataset.shown), from);
}

/** @param {string} file @param {string} content @returns {import("./world.mjs").Reply} */
const writes = (file, content) => ({ calls: [["write", { file_path: file, content }]] });

job("the first run asks for a key, and the address keeps no secret", async (w) => {
  delete w.env.DEEPSEEK_API_KEY;
  const page = await w.open();
  assert.doesNotMatch(page.url(), /token/);
  await page.fill("#key input", "sk-wrong");
  await page.press("#key input", "Enter");
  await sees(page, "#toast p", "That key was refused");
  await page.fill("#key input", key);
  await page.press("#key input", "Enter");
  await loses(page, "#key input");
  w.script({ text: "Hello." });
  await send(page, "Hi");
  await sees(page, ".prose", "Hello.");
});

job("a link is followed from a file, and the page then survives a reload", async (w) => {
  const page = await w.open();
  await page.context().clearCookies();
  w.write("open.html", `<meta http-equiv="refresh" content="0; url=${w.link}">`);
  await page.goto(`file://${w.dir}/open.html`, { waitUntil: "commit" });
  await sees(page, "#welcome h2");
  await page.reload();
  await sees(page, "#welcome h2");
});

job("sessions are started in a folder, searched, renamed, forked and deleted", async (w) => {
  fs.mkdirSync(path.join(w.dir, "shop"));
  const page = await w.open();
  w.script({ text: "Red." }, { text: "Green." });
  await send(page, "About apples");
  await ends(page, 1);

  await press(page, "Choose a folder");
  await press(page, "shop");
  await moves(page, () => press(page, "New session in shop"));
  await sees(page, "#heading", "~/calc/shop");
  await send(page, "About pears");
  await ends(page, 1);
  await press(page, "More");
  await press(page, "Rename");
  await page.getByLabel("Title").fill("Fruit");
  await press(page, "Save");
  await sees(page, "#heading h1", "Fruit");
  await loses(page, "dialog");

  await page.fill("#query", "pears");
  await loses(page, "#list a", "About apples");
  await sees(page, "#list a", "Fruit");
  await page.fill("#query", "");
  await press(page, "More");
  await moves(page, () => press(page, "Fork"));
  await sees(page, ".prose", "Green.");
  await page.locator("#list a").nth(2).waitFor();

  await page.locator("#list li", { hasText: "About apples" }).getByRole("button").click();
  await press(page, "Yes, delete it");
  await loses(page, "#list a", "About apples");
});

job("a session that waits is marked and notifies, while another works", async (w) => {
  const page = await w.open();
  await page.evaluate(() => {
    document.hasFocus = () => false;
    const record = function (/** @type {string} */ title, /** @type {NotificationOptions} */ options) {
      document.body.setAttribute("data-notified", `${title}: ${options.body}`);
      return new EventTarget();
    };
    Object.assign(window, { Notification: Object.assign(record, { permission: "granted", requestPermission() {} }) });
  });
  const { hold, release } = holding();
  w.script({ text: "Wait.", hold, calls: [["ask_user_question", { questions: [{ id: "a", question: "Which one?" }] }]] });
  w.script({ text: "Busy.", hold: holding().hold });
  await send(page, "First");
  await sees(page, ".prose", "Wait.");
  await moves(page, () => press(page, "New session"));
  await send(page, "Second");
  await sees(page, ".prose", "Busy.");
  release();
  await sees(page, 'body[data-notified="First: Waiting for you"]');
  await sees(page, "#list .spinner");
  await page.locator("#list a:has(.dot)").click();
  await sees(page, "#request legend", "Which one?");
});

job("a turn shows its thought, plan, calls, diff, code and figures as they come", async (w) => {
  w.write("calc.py", "def add(a, b):\n    return a - b\n");
  const page = await w.open({ permissions: ["clipboard-read", "clipboard-write"] });
  const { hold, release } = holding();
  w.script(
    {
      reasoning: "Let me see.",
      calls: [
        ["todo_write", { todos: [{ content: "Mend add", status: "in_progress" }] }],
        ["read", { file_path: "calc.py" }],
        ["bash", { command: "echo $((6 * 7)); until [ -e go ]; do sleep 0.05; done", description: "Wait", timeoutMs: 600_000 }],
      ],
    },
    { calls: [["edit", { file_path: "calc.py", old_string: "a - b", new_string: "a + b" }]] },
    { text: "It is **mended**. <img src=x onerror=alert(1)> ![a](https://example.com/a.png)\n\n```py\nprint(1)\n", hold },
  );
  await send(page, "Fix it");
  await sees(page, ".running .output:not(.script)", "42");
  await sees(page, ".todos", "Mend add");
  w.write("go", "");
  await sees(page, ".diff ins mark", "+");
  await sees(page, ".prose strong", "mended");
  await sees(page, ".code", "print(1)");
  release("print(2)\n```");
  await ends(page, 1);
  assert.equal(await page.locator("#items img").count(), 0);

  await page.locator("summary", { hasText: "Thought" }).click();
  await sees(page, ".body", "Let me see.");
  await page.locator("summary", { hasText: "Read" }).click();
  await sees(page, ".body", "return a - b");
  await press(page, "Copy");
  await sees(page, "#toast p", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "print(1)\nprint(2)");
  assert.match(await page.locator(".figures").innerText(), /ctx 4%\s+cache 90%\s+≈\$0\.0/);
});

job("a subagent is watched, and sent a message", async (w) => {
  const page = await w.open();
  const { hold, release } = holding();
  w.script({ calls: [["subagent", { description: "Audit", prompt: "Check the callers", run_in_background: false }]] });
  w.script({ text: "Looking.", hold }, { text: "All is well." }, { text: "So it says." });
  await send(page, "Delegate");
  await moves(page, () => page.locator("a.subagent", { hasText: "Audit" }).click());
  await sees(page, ".bubble", "Check the callers");
  await w.asked(2);
  await Promise.all([page.waitForResponse("**/api/send"), send(page, "And the tests")]);
  release();
  await sees(page, ".bubble", "And the tests");
  await page.getByLabel("Back to the session").click();
  await sees(page, ".prose", "So it says.");
});

job("a turn is steered, queued after, and stopped", async (w) => {
  const page = await w.open();
  const { hold, release } = holding();
  w.script({ text: "One.", hold }, { text: "Two.", hold: holding().hold });
  await send(page, "Begin");
  await sees(page, ".prose", "One.");
  await send(page, "Turn left");
  await send(page, "Afterwards", "Alt+Enter");
  await sees(page, ".waiting", "Next turn");
  release();
  await sees(page, ".prose", "Two.");
  assert.match(w.requests[1] ?? "", /Turn left/);
  await page.press("#text", "Escape");
  await sees(page, ".ending", "Stopped");
  await drafts(page, "Afterwards");
});

job("commands, files, images, the shell, the model and the mode", async (w) => {
  w.write("src/calc.py", "the_answer = 42\n");
  const page = await w.open();
  await page.fill("#text", "/renam");
  await sees(page, "#menu [aria-selected=true]", "/rename");
  await page.press("#text", "Tab");
  await drafts(page, "/rename ");
  await send(page, "/nonsense here");
  await sees(page, "#toast p", "There is no command /nonsense");
  await drafts(page, "/nonsense here");

  await page.fill("#text", "See @calc");
  await sees(page, "#menu [aria-selected=true]", "src/calc.py");
  await page.press("#text", "Enter");
  await drafts(page, "See @src/calc.py ");
  await page.locator("#text").evaluate(async (field) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d");
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "dot.png", { type: "image/png" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await sees(page, "#images img");
  w.script({ text: "Seen." });
  await press(page, "Send");
  await ends(page, 1);
  await sees(page, ".prompt img[src^='blob:']");
  assert.match(w.requests[0] ?? "", /image_url.*the_answer|the_answer.*image_url/);

  await send(page, "!echo $((6 * 7))th");
  await sees(page, ".call .output", "42th");
  await page.click(".model");
  await press(page, "max");
  await sees(page, ".model", "max");
  await page.click(".mode");
  await page.locator("dialog button", { hasText: "Read only" }).click();
  await sees(page, ".mode", "Read only");
});

job("approvals, questions and plans are answered", async (w) => {
  const page = await w.open();
  await send(page, "/permissions ask-edits");
  await sees(page, ".mode", "Ask before edits");
  const options = [{ label: "Tea" }, { label: "Milk" }, { label: "Rum" }];
  w.script(writes("a.txt", "first\n"), writes("b.txt", "second\n"));
  w.script({ calls: [["ask_user_question", { questions: [{ id: "a", question: "With what?", options, multi_select: true }] }]] });
  w.script({ text: "Served." }, { calls: [["exit_plan_mode", { plan: "# Boil\n\nThe kettle." }]] }, { text: "Boiling." });
  await send(page, "Go");
  await sees(page, "#request ins", "first");
  await page.getByLabel("Or say what to do instead").fill("Use b");
  await press(page, "No");
  await sees(page, "#request ins", "second");
  await press(page, "Yes, once");
  await page.getByLabel("Tea", { exact: true }).check();
  await page.getByLabel("Milk").check();
  await press(page, "Answer");
  await ends(page, 1);
  assert.deepEqual(fs.readdirSync(w.dir), ["b.txt"]);
  assert.match(w.requests[3] ?? "", /Use b.*\[\\"Tea\\",\\"Milk\\"\]/);

  await send(page, "/plan make tea");
  await sees(page, ".prose.plan h1", "Boil");
  await page.click(".revision summary");
  await page.fill(".revision textarea", "# Boil\n\nThe samovar.");
  await press(page, "Approve it as edited");
  await ends(page, 2);
  assert.match(w.requests[5] ?? "", /samovar/);
});

job("a project is trusted", async (w) => {
  w.write(".dsh/settings.yaml", 'permission:\n  allow: ["Unsandboxed(make *)"]\n');
  const page = await w.open();
  w.script({ text: "Ready." });
  await send(page, "Go");
  await sees(page, "#request", "make");
  await press(page, "Yes, trust this");
  await sees(page, ".prose", "Ready.");
});

job("changes are reviewed, a turn is rewound, and a prompt is edited", async (w) => {
  const page = await w.open();
  w.script(writes("a.txt", "one\n"), { text: "First done." }, writes("b.txt", "two\n"), { text: "Second done." }, { text: "Anew." });
  await send(page, "First");
  await ends(page, 1);
  await press(page, "Review what has changed");
  await sees(page, "#changes ins", "one");
  await send(page, "Second");
  await ends(page, 2);
  await sees(page, "#changes ins", "two");

  await press(page, "Go back to before this");
  await sees(page, "dialog .output", "b.txt");
  await moves(page, () => press(page, "Go back"));
  await drafts(page, "Second");
  assert.deepEqual(fs.readdirSync(w.dir), ["a.txt"]);
  await loses(page, "#changes ins", "two");

  await press(page, "Edit and send again");
  await page.fill("dialog textarea", "First, reworded");
  await moves(page, () => press(page, "Send again"));
  await sees(page, ".prose", "Anew.");
  assert.deepEqual(await page.locator(".bubble").allInnerTexts(), ["First, reworded"]);
  assert.deepEqual(fs.readdirSync(w.dir), []);
});

job("nothing is missed over a reload, a second tab, a lost connection or no tab at all", async (w) => {
  const page = await w.open();
  const first = holding();
  const second = holding();
  w.script({ text: "Before.\n\n", hold: first.hold, ...writes("a.txt", "a") }, { text: "Between.\n\n", hold: second.hold });
  await send(page, "Go");
  await sees(page, ".prose", "Before.");
  await page.fill("#text", "A draft");
  await page.reload();
  await sees(page, ".prose", "Before.");
  await drafts(page, "A draft");

  await page.route("**/api/stream", (route) => route.abort());
  await page.evaluate(() => dispatchEvent(new Event("online"))); // It connects again.
  await sees(page, "#banner", "The connection is lost");
  first.release("Unseen.");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await sees(other, ".prose", "Between.");
  await page.unroute("**/api/stream");
  await sees(page, ".prose", "Between.");
  await loses(page, "#banner");
  assert.equal(await page.locator(".prose", { hasText: "Unseen." }).count(), 1);

  const address = page.url();
  await Promise.all([page.close(), other.goto("about:blank")]);
  second.release("Alone.");
  await other.goto(address);
  await sees(other, ".prose", "Alone.");
});

job("tabs that are hidden share one connection", async (w) => {
  const page = await w.open();
  w.script({ text: "Through." });
  const hide = () => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  for (let n = 0; n < 6; n++) {
    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await sees(tab, "#welcome h2");
    await tab.evaluate(hide);
  }
  await send(page, "Go");
  await sees(page, ".prose", "Through.");
});

job("a long session opens at its end, and scrolls back to its start", async (w) => {
  const page = await w.open();
  const steps = Array.from({ length: 3 }, (_, step) => ({
    calls: Array.from({ length: 50 }, (_, n) => /** @type {[string, object]} */ (["glob", { pattern: `${step}-${n}` }])),
  }));
  w.script(...steps, { text: "The end." });
  await send(page, "The start");
  await ends(page, 1);
  await page.reload();
  await sees(page, ".prose", "The end.");
  assert.equal(await page.locator(".bubble").count(), 0);
  await page.waitForFunction(() => (document.querySelector(".ending")?.getBoundingClientRect().bottom ?? Infinity) < innerHeight);
  await page.locator("#scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
  await sees(page, ".bubble", "The start");
  assert.deepEqual(
    await page.locator(".call .subject").allInnerTexts(),
    steps.flatMap((step) => step.calls.map(([, args]) => Object.values(args)[0])),
  );
});

job("it speaks Chinese, waits for composition, and fits a phone", async (w) => {
  const page = await w.open({ locale: "zh-CN", viewport: { width: 390, height: 800 } });
  await sees(page, "#welcome", "今天做点什么");
  await page.fill("#text", "你好");
  await page.dispatchEvent("#text", "keydown", { key: "Enter", isComposing: true });
  await drafts(page, "你好");
  w.script({ text: `| a | b |\n|-|-|\n| ${"x".repeat(200)} | y |\n\n\`\`\`\n${"z".repeat(200)}\n\`\`\`\n${"w".repeat(200)}` });
  await page.press("#text", "Enter");
  await ends(page, 1);
  const overflowing = () => ["html", "#scroller", "#composer"].filter((name) => (document.querySelector(name)?.scrollWidth ?? 0) > 390);
  assert.deepEqual(await page.evaluate(overflowing), []);

  await press(page, "会话");
  await press(page, "设置");
  await page.getByLabel("深色").check();
  await page.getByLabel("English").click();
  await sees(page, "html[lang=en][data-theme=dark] .ending", "Done in");
});

job("the chat's session is followed and approved", async (w) => {
  const prints = await w.chat();
  const page = await w.open();
  assert.equal(await page.locator("#sidebar").count(), 0);
  await send(page, "/permissions ask-edits");
  await sees(page, ".mode", "Ask before edits");
  w.script(writes("a.txt", "one\n"), { text: "Written." });
  await send(page, "Go");
  await press(page, "Yes, once");
  await sees(page, ".prose", "Written.");
  await prints(/Written/);
  assert.equal(w.read("a.txt"), "one\n");
});

job("the demo plays with no key", async (w) => {
  delete w.env.DEEPSEEK_API_KEY;
  await w.serve(["demo", "--web", "--fast", "--no-open"]);
  const page = await w.open();
  await sees(page, ".diff ins", "% 60");
  await sees(page, ".prose", "All four pass");
});
