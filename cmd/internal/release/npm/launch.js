"use strict";

const { spawn } = require("node:child_process");

const windows = process.platform === "win32";

/**
 * Runs this system's program, and ends as it does.
 * @param {string} name What the program calls itself.
 */
exports.launch = (name) => {
  const program = find(name);
  const args = process.argv.slice(2);
  if (process.execve && !windows) { // From Node 22.15, the program can take Node's place.
    process.execve(program, [name, ...args], process.env);
  }

  // The listeners come first, so that no signal ends Node and leaves the program running.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"])) {
    // Windows's console tells the program itself, and kill would give it no time to save.
    process.on(signal, () => windows || child.kill(signal));
  }
  const child = spawn(program, args, { argv0: name, stdio: "inherit" });
  child.on("error", (error) => fail(name, `cannot run ${program}: ${error.message}; install the package again`));
  child.on("exit", (status, signal) => {
    process.exitCode = status ?? 1;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
};

/**
 * @param {string} name
 * @returns {string} The path of the program.
 */
function find(name) {
  const holder = `@deepseek/deepseek-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${holder}/${windows ? "deepseek.exe" : "deepseek"}`);
  } catch {
    return fail(name, `the program is in the package ${holder}, which is missing; install its file beside this one`);
  }
}

/**
 * @param {string} name
 * @param {string} message
 * @returns {never}
 */
function fail(name, message) {
  console.error(`${name}: ${message}`);
  process.exit(1);
}
