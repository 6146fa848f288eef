// Runs each official client scenario under each of its revisions. Arguments choose scenarios.
// One at a time: the suite's own parallel mode ignores how a client exits, and upsets its timings.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
/** The suite names no revision for an extension. */
const EXTENSION_REVISIONS = ["2025-11-25", "2026-07-28"];
/** Optional extensions that parity does not offer, by the start of their scenarios' names. */
const NOT_OFFERED = {
  "auth/enterprise-managed-authorization": "token exchange with a company's identity provider",
  "auth/dpop": "DPoP tokens",
  "auth/wif-jwt-bearer": "workload identity federation",
  "sep-2640-": "skills",
};

/** @param {string[]} args */
function suite(...args) {
  const cwd = fileURLToPath(new URL(".", import.meta.url));
  const run = spawnSync(process.execPath, [SUITE, ...args], { cwd, encoding: "utf8" });
  return { status: run.status, output: run.stdout + run.stderr };
}

/**
 * @param {string} name
 * @param {string} revision
 */
function passes(name, revision) {
  const choice = ["--scenario", name, "--spec-version", revision, "--force"];
  const { status, output } = suite("client", "--command", "node client.js", ...choice);
  const checks = Number(/^Passed: (\d+)\//m.exec(output)?.[1]);
  const passed = status === 0 && checks > 0;
  console.log(`${passed ? "pass" : "FAIL"}  ${name} (${revision}): ${checks} checks passed`);
  if (!passed) console.log(output.replace(/^/gm, "      "));
  return passed;
}

const wanted = process.argv.slice(2);
const listing = suite("list", "--client").output;
const listed = [...listing.matchAll(/^ {2}- (\S+) \[(.*)\]$/gm)];
const unknown = wanted.filter((name) => !listed.some((entry) => entry[1] === name));
if (listed.length === 0 || unknown.length > 0) {
  console.error(`No such scenario: ${unknown.join(", ")}\n${listing}`);
  process.exit(2);
}

const count = { passed: 0, failed: 0, inapplicable: 0 };
for (const [, name, tags] of listed) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const extension = Object.entries(NOT_OFFERED).find(([start]) => name.startsWith(start));
  if (extension && tags === "extension") {
    console.log(`n/a   ${name}: parity does not offer ${extension[1]}`);
    count.inapplicable++;
    continue;
  }
  const revisions = tags === "extension" ? EXTENSION_REVISIONS : tags.split(",");
  const outcomes = revisions.map((revision) => passes(name, revision));
  count[outcomes.every(Boolean) ? "passed" : "failed"]++;
}
console.log(
  `scenarios: ${count.passed} passed, ${count.failed} failed, ${count.inapplicable} do not apply`,
);
process.exitCode = count.failed === 0 && count.passed > 0 ? 0 : 1;
