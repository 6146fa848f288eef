"use strict";

const { existsSync } = require("node:fs");
const { join } = require("node:path");

/**
 * The native `parity` for this machine.
 * @returns {string}
 */
function binaryPath() {
  if (process.env.PARITY_BIN) return process.env.PARITY_BIN;
  const platform = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "parity.exe" : "parity";
  const path = join(__dirname, "..", "native", platform, name);
  if (existsSync(path)) return path;
  throw new Error(
    `mcp-parity has no binary for ${platform}: build one with cargo, and name it in PARITY_BIN`,
  );
}

module.exports = { binaryPath };
