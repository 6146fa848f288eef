#!/usr/bin/env node
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { isatty } = require("node:tty");
const { binaryPath } = require("../lib/binary.js");

const UNAVAILABLE = 3;

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(UNAVAILABLE);
}

function main() {
  const parity = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  // A terminal sends Ctrl-C to parity too, and a second one would skip its teardowns.
  const isAtTerminal = [0, 1, 2].some((fd) => isatty(fd));
  process.on("SIGINT", () => isAtTerminal || parity.kill("SIGINT"));
  process.on("SIGTERM", () => parity.kill("SIGTERM"));
  process.on("SIGHUP", () => parity.kill("SIGHUP"));
  parity.on("error", fail);
  parity.on("exit", (code, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? UNAVAILABLE);
  });
}

try {
  main();
} catch (error) {
  fail(error);
}
