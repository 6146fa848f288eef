// Packs the npm package with the binary in PARITY_BIN, installs it in an empty folder, and uses it.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

const { PARITY_BIN: built, PARITY_TEST_SERVER: server } = process.env;
assert.ok(built && server, "run `scripts/test npm-package`");
delete process.env.PARITY_BIN;
delete process.env.UPDATE_SNAPSHOTS;

const folder = fs.mkdtempSync(join(tmpdir(), "parity npm "));
after(() => fs.rmSync(folder, { recursive: true }));
process.chdir(folder);
const pack = fileURLToPath(new URL("../../scripts/package-npm", import.meta.url));
const binary = `${process.platform}-${process.arch}=${built}`;
const tarball = execFileSync(pack, [folder, binary], { encoding: "utf8" }).trim();
fs.writeFileSync("package.json", "{}");
execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball]);
fs.writeFileSync("user.mjs", 'export { expect, formatResults, mcpTest } from "mcp-parity";');
const { expect, formatResults, mcpTest } = await import(pathToFileURL("user.mjs"));
const parity = join(folder, "node_modules/.bin/parity");

const named = (suite, name) => suite.results.find((result) => result.name === name);
const echo = (expectation, more) => ({ args: { text: "hello" }, expect: expectation, ...more });

test("the command runs the binary, with its output and exit code", () => {
  const { version } = createRequire(parity)("mcp-parity/package.json");
  assert.equal(execFileSync(parity, ["--version"], { encoding: "utf8" }), `parity ${version}\n`);
  const refused = spawnSync(parity, ["test"], { encoding: "utf8" });
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /there is no server/);
});

test("the command hands on a signal, and waits for the teardown", async () => {
  const hook = (name) => ({ run: ["touch", join(folder, name)] });
  const steps = [hook("began"), { call: "hang" }];
  const spec = { tool: "hang", cases: [{ name: "waits", steps, teardown: hook("ended") }] };
  fs.writeFileSync("hang.yaml", JSON.stringify(spec));
  const running = spawn(parity, ["test", "hang.yaml", "--", server], { stdio: "ignore" });
  const exit = once(running, "exit");
  while (!fs.existsSync("began") && running.exitCode === null) await sleep(20);
  running.kill("SIGINT");
  assert.deepEqual(await exit, [130, null]);
  assert.ok(fs.existsSync("ended"));
});

test("require gives what import does", () => {
  assert.equal(createRequire(parity)("mcp-parity").mcpTest, mcpTest);
});

test("functions and expressions decide, and the counts follow", async () => {
  const suite = await mcpTest(server, {
    tools: {
      "echo:text": echo("content[0].text === 'hello'"),
      "echo:true": echo((result) => expect.contains(result.content[0].text, "ell")),
      "echo:false": echo((result) => result.content.length === 2),
      "echo:async": echo(async () => false),
      "echo:throws": echo((result) => assert.equal(result.content[0].text, "\u001b[2J")),
      "echo:skipped": echo(() => assert.fail("it ran")),
      fail: { args: { message: "no" }, expect: (result) => result.isError },
      "fail:rpc": { args: { message: "no", code: -1 }, expect: () => true },
    },
    skip: "skipped",
  });
  const tools = suite.results.filter(({ type }) => type === "tool");
  const verdicts = tools.map(({ status }) => status).join(" ");
  assert.equal(verdicts, "pass pass fail fail fail skip pass fail");
  assert.deepEqual([suite.total, suite.passed, suite.failed, suite.skipped], [18, 12, 4, 2]);
  assert.match(tools[2].message, /length === 2\nResult: .*hello/);
  assert.ok(tools[4].error instanceof assert.AssertionError);
  assert.deepEqual(Object.keys(tools[6]), ["duration", "name", "type", "status", "message"]);
  assert.match(tools[7].error.message, /no/);
  assert.match(formatResults(suite), /Tests: 12 passed, 4 failed, 2 skipped, 18 total/);
  assert.ok(!formatResults(suite).includes("\u001b"));
});

test("functions see resources and prompts", async () => {
  const seen = [];
  const note = (member) => ({ expect: (result) => !seen.push(result[member].length) });
  const suite = await mcpTest(server, {
    resources: { "*": note("contents") },
    prompts: { greet: { args: { name: "you" }, ...note("messages") } },
  });
  assert.deepEqual([seen, suite.failed], [[1, 1], 2]);
});

test("beside a snapshot, a false function is a failure", async () => {
  const tests = { tools: { echo: echo(() => false, { snapshot: true }) } };
  process.env.UPDATE_SNAPSHOTS = "true";
  const result = named(await mcpTest(server, tests), "Tool 'echo' snapshot");
  delete process.env.UPDATE_SNAPSHOTS;
  assert.equal(result.status, "fail");
  assert.match(result.message, /did not meet expectations/);
});

test("a server that does not start fails, and wrong arguments reject", async () => {
  const suite = await mcpTest({ command: "./missing" }, { tools: ["echo"] });
  assert.equal(named(suite, "Server Connection").status, "fail");
  await assert.rejects(mcpTest({}), /there is no server command/);
  await assert.rejects(mcpTest(server, { tools: 5 }), /tools/);
  await assert.rejects(mcpTest(server, { tools: { echo: () => false } }), /put it in `expect`/);
});

test("formatResults has the layout of parity jest", async () => {
  const timeless = (text) => text.replace(/ ?\(?\d+ms\)?/g, "").trim();
  const flags = ["jest", "--server", server, "--tools", "cwd,none"];
  const printed = spawnSync(parity, flags, { encoding: "utf8" }).stdout;
  const formatted = formatResults(await mcpTest(server, { tools: ["cwd", "none"] }));
  assert.equal(timeless(formatted), timeless(printed.slice(printed.indexOf("MCP Test Results"))));
});

test("the predicates", () => {
  const { contains, exists, length, matches, notEmpty } = expect;
  assert.deepEqual([0, null, undefined].map(exists), [true, false, false]);
  assert.deepEqual([[], {}, "", 0, [0], { a: 0 }, "a"].filter(notEmpty), [[0], { a: 0 }, "a"]);
  assert.ok(length("ab", 2) && length([0], 1) && !length({ length: 1 }, 1));
  assert.ok(contains(["ab"], "ab") && !contains(["ab"], "a") && !contains(1, "1"));
  assert.ok(matches("ab", "^a") && !matches("ab", /^b/) && !matches(1, "1"));
});
