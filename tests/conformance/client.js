// The client that the official suite starts: a user who runs `parity test`, and does what it
// advises. It sends nothing to the server itself.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { authorize } from "../oauth/browse.js";
import { cases } from "./specs.js";

const AUTHORIZATION_REQUIRED = 4;
/** More than the suite allows, so that it is parity which must give up. */
const MAX_LOGINS = 6;

const binary = String(process.env.PARITY_BIN);
const url = process.argv[2];
const scenario = String(process.env.MCP_CONFORMANCE_SCENARIO);
const revision = String(process.env.MCP_CONFORMANCE_PROTOCOL_VERSION);
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const cwd = mkdtempSync(join(tmpdir(), "parity-conformance-"));
const env = {
  PARITY_LOGINS: join(cwd, "logins.json"),
  SECRET: context.client_secret,
  KEY: context.private_key_pem,
};

const flags = Object.entries({
  "--oauth-grant": scenario.startsWith("auth/client-credentials") && "client_credentials",
  "--oauth-client-id": context.client_id,
  "--oauth-client-secret-env": context.client_secret && "SECRET",
  "--oauth-private-key-env": context.private_key_pem && "KEY",
  "--oauth-issuer": context.issuer,
  "--oauth-client-metadata-url":
    scenario === "auth/basic-cimd" && "https://conformance-test.local/client-metadata.json",
}).flatMap((pair) => (pair[1] ? pair : []));

/** @param {string} advice A command line, in which only single quotes are used. */
async function logIn(advice) {
  const words = (advice.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replaceAll("'", ""));
  const login = spawn(binary, [...words.slice(1), "--no-open"], { cwd, env });
  const closed = once(login, "close");
  try {
    for await (const line of createInterface(login.stderr)) {
      console.error(line);
      if (line.startsWith("  http")) await fetch(await authorize(line.trim()));
    }
    return (await closed)[0] === 0;
  } finally {
    login.kill();
  }
}

async function passes() {
  const named = cases(scenario, context).map((rest, index) => ({ name: `case ${index}`, ...rest }));
  writeFileSync(join(cwd, "spec.yaml"), JSON.stringify({ tool: "scenario", cases: named }));
  for (let round = 0; round <= MAX_LOGINS; round++) {
    const args = ["test", "--json", "--protocol", revision, "--server", url, ...flags, "spec.yaml"];
    const run = spawnSync(binary, args, { cwd, env, encoding: "utf8" });
    console.error(run.stderr);
    if (!run.stdout) return false;
    const report = JSON.parse(run.stdout);
    const errors = [report.runs[0].servers[0].reason, ...report.results.map(({ error }) => error)];
    const told = errors.filter(Boolean).join("\n");
    console.error(told);
    // Not the exit code: the suite's servers break rules of their own, which parity reports.
    if (run.status !== AUTHORIZATION_REQUIRED) return report.passedTests === named.length;
    const [login, issuer] = [/^parity login .*/m.exec(told), /--oauth-issuer (http\S+)/.exec(told)];
    if (login) {
      if (!(await logIn(login[0]))) return false;
    } else if (issuer) flags.push("--oauth-issuer", issuer[1]);
    else return false;
  }
  return false;
}

try {
  process.exitCode = (await passes()) ? 0 : 1;
} finally {
  rmSync(cwd, { recursive: true });
}
