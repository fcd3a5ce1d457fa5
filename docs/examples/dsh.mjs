// Name this file as the TypeScript client's dshBin, which it runs with Node.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";

const dsh = spawn(process.env.DSH_BIN ?? "dsh", process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => dsh.kill(signal));
dsh.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
