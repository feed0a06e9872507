#!/usr/bin/env node
// Runs the native program, which npm installed as the package for this platform.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";
const name = `quiethand-${isWindows ? "windows" : process.platform}-${process.arch}`;

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(JSON.stringify({ error: { code: "not_installed", message } }));
  process.exit(1);
};

/** @returns {string} */
function locate() {
  try {
    return require.resolve(`${name}/quiethand${isWindows ? ".exe" : ""}`);
  } catch {
    fail(`${name} is missing: there is no build for this platform, or npm left out optional dependencies`);
  }
}

const program = spawn(locate(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"])) {
  // A Windows console tells the program itself, and `kill` would end it before it has cleaned up.
  process.on(signal, () => isWindows || program.kill(signal));
}
program.on("error", (error) => fail(error.message));
program.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
