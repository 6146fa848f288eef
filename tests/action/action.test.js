// The two steps of action.yml, with the variables that a runner gives them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { BOT, PERSON, startGitHub } from "./github.js";

const ROOT = resolve(import.meta.dirname, "../..");
const PARITY = process.env.PARITY_BIN ?? join(ROOT, "target/debug/parity");
const SERVER = process.env.PARITY_TEST_SERVER ?? join(ROOT, "target/debug/parity-test-server");
const MARKER = "<!-- parity:ci%2Ftest -->";
const SPEC = `tool: echo
cases:
  - { name: same, input: { text: a } }
  - { name: other, input: { text: a, variants: { b: { text: b } } } }
`;

function workspace(t) {
  const folder = mkdtempSync(join(tmpdir(), "parity-action-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const write = (name, text) => writeFileSync(path(name), text);
  symlinkSync(SERVER, path("server"));
  write("spec.yaml", SPEC);
  write("event.json", JSON.stringify({ pull_request: { number: 7 } }));

  async function step(script, variables) {
    ["output", "summary"].forEach((name) => write(name, ""));
    const env = {
      PATH: process.env.PATH,
      GITHUB_ACTIONS: "true",
      GITHUB_WORKSPACE: folder,
      RUNNER_TEMP: folder,
      GITHUB_OUTPUT: path("output"),
      GITHUB_STEP_SUMMARY: path("summary"),
      GITHUB_EVENT_PATH: path("event.json"),
      GITHUB_REPOSITORY: "owner/name",
      INPUT_PARITY: PARITY,
      ...variables,
    };
    const [status, log] = await new Promise((done) => {
      const ended = (error, stdout, stderr) => done([error?.code ?? 0, stdout + stderr]);
      execFile(join(ROOT, "scripts/action", script), { cwd: folder, env }, ended);
    });
    const lines = read("output").split("\n");
    const outputs = Object.fromEntries(lines.map((line) => line.split(/=(.*)/)));
    return { status, log, outputs, summary: read("summary") };
  }

  const INPUT_SERVERS = "a=./server --variant a\n\n  b=./server --variant b\r\n";
  const run = (inputs) => step("run", { INPUT_SERVERS, INPUT_SPECS: "spec.yaml", ...inputs });
  const comment = (github, text, inputs) => {
    write("text.md", text);
    const usual = { INPUT_SUMMARY: "text.md", INPUT_KEY: "ci/test", INPUT_TOKEN: "workflow" };
    return step("comment", { GITHUB_API_URL: github.url, ...usual, ...inputs });
  };
  return { path, read, write, run, comment };
}

test("action.yml gives the scripts what they read, and puts no expression into a shell", () => {
  const read = (file) => readFileSync(join(ROOT, file), "utf8");
  const names = (text) => [...new Set(text.match(/\bINPUT_[A-Z_]+/g))].sort();
  const action = read("action.yml");
  const scripts = read("scripts/action/run") + read("scripts/action/comment");
  assert.deepEqual(names(action), names(scripts));
  assert.deepEqual(action.match(/(?<=^ +run: ).*/gm), [
    `'"$GITHUB_ACTION_PATH/scripts/action/run"'`,
    `'"$GITHUB_ACTION_PATH/scripts/action/comment"'`,
  ]);
});

test("test: a divergence fails the step, with a summary, outputs and one annotation", async (t) => {
  const { run, read } = workspace(t);
  const { status, log, outputs, summary } = await run();
  assert.equal(status, 1, log);
  const { passed, failed, diverged } = outputs;
  assert.deepEqual([outputs["exit-code"], passed, failed, diverged], ["1", "4", "0", "1"]);
  assert.match(summary, /\*\*diverge\*\* `echo\/other` at `spec.yaml:4:/);
  assert.equal(readFileSync(outputs.summary, "utf8"), summary);
  assert.match(read("parity-report/report.xml"), /failures="1"/);
  assert.equal(log.match(/^::error file=spec.yaml,line=4,/gm).length, 1);

  const lenient = await run({ INPUT_FAIL: "false" });
  assert.deepEqual([lenient.status, lenient.outputs["exit-code"]], [0, "1"]);
  const one = await run({ INPUT_ARGS: "--case\necho/same" });
  assert.deepEqual([one.status, one.outputs.passed], [0, "2"]);
  assert.equal(JSON.parse(read("parity-report/report.json")).passedTests, 4);
});

test("a user's file and a baseline in the output folder are kept", async (t) => {
  const { run, read, write } = workspace(t);
  for (const name of ["report.md", "report.json"]) {
    write(name, "mine");
    const { status, log } = await run({ INPUT_OUTPUT_DIR: ".", INPUT_SERVERS: "a=./server" });
    assert.deepEqual([status, read(name)], [2, "mine"], log);
    assert.match(log, /which parity did not write/);
  }
  const gate = { INPUT_COMMAND: "gate", INPUT_SERVERS: "a=./server" };
  await run({ ...gate, INPUT_ARGS: "--protocol=2025-11-25" });
  const baseline = read("parity-report/report.json");
  const { status, outputs } = await run({ ...gate, INPUT_ARGS: "--baseline=parity-report" });
  assert.deepEqual([status, outputs.decision], [2, undefined]);
  assert.equal(read("parity-report/report.json"), baseline);
});

test("diff takes servers, and no specs", async (t) => {
  const { run } = workspace(t);
  const INPUT_SERVERS = "a=./server\nb=./server --without add";
  const inputs = { INPUT_COMMAND: "diff", INPUT_SERVERS, INPUT_ARGS: "--max-calls=3" };
  const { status, log, summary } = await run({ ...inputs, INPUT_SPECS: "" });
  assert.equal(status, 1, log);
  assert.match(summary, /`parity diff` failed[^]*`tool add`/);
  assert.match((await run(inputs)).log, /diff takes no specs/);
});

test("gate gives its decision", async (t) => {
  const { run } = workspace(t);
  const inputs = { INPUT_COMMAND: "gate", INPUT_SERVERS: "a=./server" };
  const INPUT_ARGS = "--max-context-tokens=1\n--protocol=2025-11-25";
  const { status, log, outputs, summary } = await run({ ...inputs, INPUT_ARGS });
  assert.deepEqual([status, outputs.decision, outputs.passed], [1, "blocked", "2"], log);
  assert.match(summary, /blocked/i);
});

test("an input is never run by a shell, and an earlier report is never shown", async (t) => {
  const { run, path } = workspace(t);
  await run();
  const text = "$(touch made) `touch made`; touch made";
  for (const name of ["COMMAND", "SPECS", "CONFIG", "ARGS", "BEARER_VARIABLE"]) {
    const { status, summary } = await run({ [`INPUT_${name}`]: text });
    assert.equal(status, 2, name);
    assert.doesNotMatch(summary, /diverge/);
  }
  assert.equal(existsSync(path("made")), false);
});

test("a secret in place of a name is refused, and not printed", async (t) => {
  const { status, log } = await workspace(t).run({ INPUT_API_VARIABLE: "sk_0123456789" });
  assert.equal(status, 2);
  assert.match(log, /api-key-env must be the name of a variable/);
  assert.doesNotMatch(log, /0123456789/);
});

test("a server is not told the files that steer the job", async (t) => {
  const { run, read } = workspace(t);
  const { status, log } = await run({ INPUT_SERVERS: "a=sh -c 'env >seen; exec ./server'" });
  assert.equal(status, 0, log);
  assert.match(read("seen"), /GITHUB_REPOSITORY=/);
  assert.doesNotMatch(read("seen"), /GITHUB_OUTPUT|GITHUB_STEP_SUMMARY|INPUT_/);
});

test("the comment is made once, and found again on the third page", async (t) => {
  const [{ comment }, github] = [workspace(t), await startGitHub(t)];
  const others = (count) => Array.from({ length: count }, () => github.add(PERSON, "LGTM"));
  const decoys = [github.add(PERSON, `${MARKER}\nmine`), github.add(BOT, `> ${MARKER}`)];
  others(220);
  await comment(github, "first");
  const own = github.comments.at(-1);
  others(100);
  const text = '"second" \\ $HOME é\n';
  assert.equal((await comment(github, text)).log, "");
  assert.equal(own.body, `${MARKER}\n${text}`);
  assert.equal(github.comments.length, 323);
  assert.deepEqual([decoys[0].body, decoys[1].body], [`${MARKER}\nmine`, `> ${MARKER}`]);
});

test("each key and each author has a comment of its own", async (t) => {
  const [{ comment }, github] = [workspace(t), await startGitHub(t)];
  const steps = [{}, { INPUT_KEY: "--> x" }, { INPUT_TOKEN: "personal" }];
  for (const text of ["old", "new"]) {
    for (const inputs of steps) await comment(github, text, inputs);
  }
  const bodies = github.comments.map(({ body }) => body);
  const other = "<!-- parity:%2D%2D%3E%20x -->";
  assert.deepEqual(bodies, [`${MARKER}\nnew`, `${other}\nnew`, `${MARKER}\nnew`]);
});

test("a comment that is deleted meanwhile is made again", async (t) => {
  const [{ comment }, github] = [workspace(t), await startGitHub(t)];
  await comment(github, "old");
  github.afterListing = () => github.comments.pop();
  await comment(github, "new");
  assert.deepEqual(github.requests.slice(-2), ["PATCH", "POST"]);
  assert.equal(github.comments[0].body, `${MARKER}\nnew`);
});

test("a refusal is a warning, and a push has no comment", async (t) => {
  const [{ comment, write }, github] = [workspace(t), await startGitHub(t)];
  for (const [INPUT_TOKEN, code] of Object.entries({ "read-only": 403, wrong: 401 })) {
    const { status, log } = await comment(github, "text", { INPUT_TOKEN });
    assert.equal(status, 0);
    assert.match(log, new RegExp(`^::warning .*HTTP ${code}`));
  }
  write("event.json", "{}");
  github.requests.length = 0;
  assert.equal((await comment(github, "text")).status, 0);
  assert.deepEqual([github.requests, github.comments], [[], []]);
});
