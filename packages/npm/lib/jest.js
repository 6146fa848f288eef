"use strict";

const { spawn } = require("node:child_process");
const { text } = require("node:stream/consumers");
const { binaryPath } = require("./binary.js");

/** @import { TestResult, TestSuite } from "./index.js" */
/** @typedef {TestResult & { key?: string, result?: unknown, unredacted?: unknown }} RawResult */
/** @typedef {Omit<TestSuite, "results"> & { results: RawResult[] }} RawSuite */

/**
 * Runs `parity jest` on a config, and gives its report with the server's answers in it.
 * @param {object} config
 * @param {boolean} strict
 * @returns {Promise<RawSuite>}
 */
async function runJest(config, strict) {
  const input = JSON.stringify(config);
  const flags = ["--config", "-", "--reporter", "json", "--raw-results", "--raw-secrets"];
  const parity = spawn(binaryPath(), ["jest", ...flags, ...(strict ? ["--strict"] : [])]);
  const ended = new Promise((resolve, reject) => {
    parity.on("error", reject).on("close", (code, signal) => resolve(signal ?? code));
  });
  // If it stops reading, its stderr says why.
  parity.stdin.on("error", () => {}).end(input);
  const [end, stdout, stderr] = await Promise.all([
    ended,
    text(parity.stdout),
    text(parity.stderr),
  ]);
  if (stdout === "" || (end !== 0 && end !== 1)) {
    throw new Error(`parity ended with ${end}\n${stderr.trim()}`);
  }
  return JSON.parse(stdout);
}

module.exports = { runJest };
