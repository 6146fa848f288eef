// A user with a folder of their own, who runs the real binary.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

import { authorize } from "./browse.js";
import { CLIENT_SECRET, startIssuer, startResource } from "./servers.js";

const binary = resolve(process.env.PARITY_BIN ?? "target/debug/parity");
const POLL_MS = 10;

export class User {
  /** All that parity has printed. */
  printed = "";

  constructor(t) {
    this.t = t;
    this.home = fs.mkdtempSync(join(tmpdir(), "parity-oauth-"));
    t.after(() => fs.rmSync(this.home, { recursive: true }));
    this.store = join(this.home, ".local/state/parity/logins.json");
    this.env = {
      HOME: this.home,
      PATH: process.env.PATH,
      BROWSER: `sh -c 'printf %s "$0" >opening && mv opening opened'`,
      DEBUG: "mcp:*",
      // Not named like a secret, so that only its use makes it one.
      PLANTED: CLIENT_SECRET,
    };
    this.writeSpec("hello");
  }

  write(name, json) {
    fs.writeFileSync(resolve(this.home, name), JSON.stringify(json));
  }

  writeSpec(text) {
    const echoes = { name: "echoes", input: { text }, expect: { text } };
    this.write("spec.yaml", { tool: "echo", cases: [echoes] });
  }

  stored() {
    return JSON.parse(fs.readFileSync(this.store, "utf8"));
  }

  hasStore() {
    return fs.existsSync(this.store);
  }

  /** The address that BROWSER was last given, once. */
  takeOpened() {
    const path = join(this.home, "opened");
    if (!fs.existsSync(path)) return undefined;
    const address = fs.readFileSync(path, "utf8");
    fs.rmSync(path);
    return address;
  }

  start(args) {
    const child = spawn(binary, args, { cwd: this.home, env: this.env });
    this.t.after(() => child.kill());
    const run = { stdout: "", output: "" };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk) => (run.output += chunk));
    }
    child.stdout.on("data", (chunk) => (run.stdout += chunk));
    const ended = once(child, "close").then(([status]) => {
      this.printed += run.output;
      return { ...run, status };
    });
    /** What `find` gives, once it gives something; nothing if parity ends first. */
    const until = async (find) => {
      let found;
      while (child.exitCode === null && !(found = find(run.output))) await setTimeout(POLL_MS);
      return found;
    };
    return { stdin: child.stdin, until, ended };
  }

  run(...args) {
    return this.start(args).ended;
  }

  test(url, ...flags) {
    return this.run("test", "-v", "--output-dir", "out", "--server", url, ...flags, "spec.yaml");
  }

  /** Runs `parity login`. `comeBack` gets the address to which the issuer sends the browser. */
  async login(args, comeBack = fetch) {
    const { until, ended } = this.start(["login", ...args]);
    const address = await until(() => this.takeOpened());
    if (address) await comeBack(await authorize(address));
    return { ...(await ended), asked: address && new URL(address).searchParams };
  }

  assertNeverSaw(secrets) {
    const reports = ["json", "html"].map((kind) => join(this.home, `out/report.${kind}`));
    const seen = [this.printed, ...reports.map((path) => fs.readFileSync(path, "utf8"))].join();
    assert.ok(secrets.length > 0);
    for (const secret of secrets) assert.ok(!seen.includes(secret), `${secret} is in:\n${seen}`);
  }
}

export async function setUp(t, options) {
  const issuer = await startIssuer(t, options);
  return { issuer, resource: await startResource(t, issuer), user: new User(t) };
}

/** The phrases are found wherever the lines were wrapped. */
export function assertEnded(run, status, ...phrases) {
  assert.equal(run.status, status, run.output);
  const unwrapped = run.output.replace(/\s+/g, " ");
  for (const phrase of phrases) {
    assert.ok(unwrapped.includes(phrase), `no "${phrase}" in:\n${run.output}`);
  }
}
