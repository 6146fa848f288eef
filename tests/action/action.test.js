// The two steps of action.yml, with the variables that a runner gives them.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { BOT, PERSON, startGitHub } from "./github.js";
import { PLATFORMS, packRelease, startReleases } from "./releases.js";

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

  async function step(script, variables, action = ROOT) {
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
      execFile(join(action, "scripts/action", script), { cwd: folder, env }, ended);
    });
    const lines = read("output").split("\n");
    const outputs = Object.fromEntries(lines.map((line) => line.split(/=(.*)/)));
    return { status, log, outputs, summary: read("summary") };
  }

  const INPUT_SERVERS = "a=./server --variant a\n\n  b=./server --variant b\r\n";
  const run = (inputs, action) =>
    step("run", { INPUT_SERVERS, INPUT_SPECS: "spec.yaml", ...inputs }, action);
  const comment = (github, text, inputs) => {
    write("text.md", text);
    const usual = { INPUT_SUMMARY: "text.md", INPUT_KEY: "ci/test", INPUT_TOKEN: "workflow" };
    return step("comment", { GITHUB_API_URL: github.url, ...usual, ...inputs });
  };
  return { path, read, write, run, comment };
}

const TOOLS =
  "awk bash cat chmod cksum curl cut dirname gzip jq mkdir mktemp mv rm sed sha256sum tar tee";
const LINUX = "parity-x86_64-unknown-linux-musl.tar.gz";
const DOWNLOADS = "/maker/parity/releases/download/v1.2.3/";

// A parity that leaves its origin in the file `ran`, and otherwise is the real one.
const binary = (origin, version = "1.2.3") => `#!/bin/sh
[ "$1" != --version ] || { echo parity ${version}; exit; }
echo ${origin} >ran
exec '${PARITY}' "$@"
`;

const CARGO = `#!/bin/bash
echo "$PWD $*" >>"$RUNNER_TEMP/builds"
cat "$RUNNER_TEMP/built" >"\${!#}/bin/parity" && chmod +x "\${!#}/bin/parity"
`;

// Linux has no `pwd -W`. This one gives another name of the same folder.
const GIT_BASH = `pwd() { echo "\${1:+$RUNNER_TEMP/D:}$PWD"; }`;

// A job that is given no binary, with the release v1.2.3. The real cargo is not on its PATH.
async function job(t, released = binary) {
  const space = workspace(t);
  const { path, read, write } = space;
  mkdirSync(path("bin"));
  for (const tool of TOOLS.split(" ")) {
    const places = process.env.PATH.split(":").map((folder) => join(folder, tool));
    symlinkSync(places.find(existsSync), path(`bin/${tool}`));
  }
  writeFileSync(path("bin/cargo"), CARGO, { mode: 0o755 });
  write("built", binary("cargo"));
  write("builds", "");
  write("git-bash", GIT_BASH);
  symlinkSync("/", path("D:"));
  const releases = await startReleases(t, DOWNLOADS, packRelease(path("release"), released));

  async function use({ ref = "v1.2.3", version = "1.2.3", action, ...variables } = {}) {
    action ??= path(`_actions/maker/parity/${ref}`);
    cpSync(join(ROOT, "scripts/action"), join(action, "scripts/action"), { recursive: true });
    const manifest = readFileSync(join(ROOT, "Cargo.toml"), "utf8");
    writeFileSync(
      join(action, "Cargo.toml"),
      manifest.replace(/^version = .*/m, `version = "${version}"`),
    );
    write("ran", "");
    const usual = {
      PATH: path("bin"),
      BASH_ENV: variables.RUNNER_OS === "Windows" ? path("git-bash") : "",
      GITHUB_SERVER_URL: releases.url,
      RUNNER_OS: "Linux",
      RUNNER_ARCH: "X64",
      INPUT_PARITY: "",
      INPUT_SERVERS: "a=./server",
    };
    const result = await space.run({ ...usual, ...variables }, action);
    return { ...result, ran: read("ran").trim() };
  }
  return { ...space, releases, use };
}

function assertBuilt({ status, log, ran }, reason) {
  assert.deepEqual([status, ran], [0, "cargo"], log);
  assert.match(log.split("\n")[0], new RegExp(`${reason}.*, so cargo builds parity\\.$`));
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
  assert.match(summary, /\*\*answer\*\* `echo` gives a different text .* at `spec.yaml:4:/);
  assert.equal(readFileSync(outputs.summary, "utf8"), summary);
  assert.match(read("parity-report/report.xml"), /failures="2"/);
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
  const inputs = {
    INPUT_COMMAND: "diff",
    INPUT_SERVERS,
    INPUT_ARGS: "--max-calls=3\n--tools=echo,add",
  };
  const { status, log, summary } = await run({ ...inputs, INPUT_SPECS: "" });
  assert.equal(status, 1, log);
  assert.match(summary, /`parity diff` failed[^]*Only some servers have `add`/);
  assert.match((await run(inputs)).log, /diff takes no specs/);
});

test("a pull request is compared with its base, which a shallow clone lacks", async (t) => {
  const { run, path, write } = workspace(t);
  const git = (words) =>
    execFileSync(
      "git",
      ["-c", "user.name=a", "-c", "user.email=a@example.com", ...words.split(" ")],
      {
        cwd: path("."),
        encoding: "utf8",
        stdio: "pipe",
      },
    ).trim();
  const commit = (flags) => {
    writeFileSync(path("origin/start"), `#!/bin/sh\nexec '${SERVER}' ${flags}\n`, { mode: 0o755 });
    git("-C origin add start");
    git("-C origin commit -m change");
    return git("-C origin rev-parse HEAD");
  };
  git("init -b main origin");
  const base = commit("--without echo");
  git("-C origin checkout -b change");
  const head = commit("--without add");
  git("-C origin checkout -b merge main");
  git("-C origin merge --no-ff -m merge change");
  git("init");
  git(`remote add origin file://${path("origin")}`);
  git("fetch --depth=1 origin merge");
  git("checkout FETCH_HEAD");
  write(".git/info/exclude", "*");
  write(
    "event.json",
    JSON.stringify({ pull_request: { base: { sha: base }, head: { sha: head } } }),
  );
  const inputs = {
    GITHUB_EVENT_NAME: "pull_request",
    PARITY_CACHE: path("cache"),
    INPUT_SERVERS: "a=./start",
    INPUT_DIFF_ARGS: "--max-calls=3\n--tools=echo,add",
  };

  const alone = await run({ ...inputs, INPUT_SPECS: "" });
  assert.equal(alone.status, 1, alone.log);
  assert.match(
    alone.summary,
    /#### Added\s+- .*`echo`[^]*#### Removed\s+- .*`add`[^]*`parity accept \w+/,
  );
  const both = await run(inputs);
  assert.equal(both.status, 1, both.log);
  assert.match(both.summary, /`parity test` passed[^]*`parity diff` failed/);
  assert.ok(existsSync(path("parity-report/base/report.html")));
  assert.equal((await run({ ...inputs, INPUT_COMMAND: "test" })).status, 0);
  const elsewhere = await run({
    ...inputs,
    INPUT_SERVERS: `a=env ${SERVER}`,
    INPUT_ARGS: "--case=echo/same",
  });
  assert.equal(elsewhere.status, 0, elsewhere.log);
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

test("exit 5 fails the step, and is not called a failure of the server", async (t) => {
  const { run, path } = workspace(t);
  const report = { passedTests: 1, failedTests: 0, comparisons: [], gaps: [{}, {}] };
  const script = `#!/bin/sh
if [ "$1" = report ]; then echo summary; else echo '${JSON.stringify(report)}' >"$REPORT"; fi
exit 5
`;
  writeFileSync(path("partial"), script, { mode: 0o755 });
  for (const [INPUT_FAIL, wanted] of Object.entries({ true: 5, false: 0 })) {
    const folder = { INPUT_OUTPUT_DIR: INPUT_FAIL, REPORT: `${INPUT_FAIL}/report.json` };
    const { status, log, outputs, summary } = await run({
      INPUT_PARITY: path("partial"),
      INPUT_FAIL,
      ...folder,
    });
    assert.deepEqual(
      [status, outputs["exit-code"], outputs.gaps, summary],
      [wanted, "5", "2", "summary\n"],
      log,
    );
    assert.match(log, /nothing failed, but a part was not checked/);
  }
  assert.equal((await run()).outputs.gaps, "0");
});

test("each platform of release.yml gets its own binary, once in a job", async (t) => {
  const systems = { linux: "Linux", darwin: "macOS", win32: "Windows" };
  assert.equal(PLATFORMS.length, 5);
  for (const { platform, target } of PLATFORMS) {
    const { use, releases, read } = await job(t);
    const [system, processor] = platform.split("-");
    const runner = { RUNNER_OS: systems[system], RUNNER_ARCH: processor.toUpperCase() };
    for (const { status, log, ran, outputs } of [await use(runner), await use(runner)]) {
      assert.deepEqual([status, ran, outputs.passed], [0, target, "2"], log);
    }
    assert.deepEqual(releases.requests, [
      `${DOWNLOADS}SHA256SUMS`,
      `${DOWNLOADS}parity-${target}.tar.gz`,
    ]);
    assert.equal(read("builds"), "");
  }
});

test("a wrong sum fails every step, and nothing is run or built", async (t) => {
  const { use, releases, read } = await job(t);
  releases.files.set(LINUX, releases.files.get("parity-x86_64-apple-darwin.tar.gz"));
  for (const INPUT_FAIL of ["true", "false"]) {
    const { status, log, ran } = await use({ INPUT_FAIL });
    assert.deepEqual([status, ran, read("builds")], [2, "", ""], log);
    assert.match(
      log,
      /^::error .* has the SHA-256 [0-9a-f]{64}, but SHA256SUMS gives [0-9a-f]{64}/,
    );
  }
});

test("a released binary of another version, or one that does not run, is refused", async (t) => {
  for (const [script, error] of [
    [binary("old", "1.2.2"), /^::error .* holds parity 1.2.2, and not parity 1.2.3/],
    ["#!/bin/sh\nexit 126\n", /^::error .* does not run on this machine/],
  ]) {
    const { use, read } = await job(t, () => script);
    for (const { status, log, ran } of [await use(), await use()]) {
      assert.deepEqual([status, ran, read("builds")], [2, "", ""], log);
      assert.match(log, error);
    }
  }
});

test("another ref is built from its own source, even after the release in one job", async (t) => {
  const { use, releases, read, path } = await job(t);
  assertBuilt(await use({ ref: "main" }), "@main is not the release tag");
  assert.ok(read("builds").startsWith(`${path("_actions/maker/parity/main")} install --locked`));
  assert.equal((await use()).ran, "x86_64-unknown-linux-musl");
  releases.requests.length = 0;
  for (const ref of ["v1", "fix/v1.2.3", "0123456789".repeat(4)]) {
    assertBuilt(await use({ ref }), `@${ref} is not the release tag`);
  }
  const local = { action: path("checkout") };
  assertBuilt(await use(local), "a local copy");
  assertBuilt(await use(local), "a local copy");
  assertBuilt(await use({ ref: "v1.2.4" }), "not the release tag of its source \\(v1.2.3\\)");
  assert.deepEqual(releases.requests, []);
});

test("with no release, asset, sum or answer, one line says so and cargo builds", async (t) => {
  for (const [reason, change, variables] of [
    ["No public release maker/parity@v2.0.0 ", () => {}, { ref: "v2.0.0", version: "2.0.0" }],
    ["a binary for Linux on ARM", () => {}, { RUNNER_ARCH: "ARM" }],
    [`has ${LINUX}`, ({ files }) => files.delete(LINUX)],
    [`does not list ${LINUX}`, ({ files }) => files.set("SHA256SUMS", "")],
    ["HTTP 403", ({ files }) => files.set(LINUX, 403)],
    ["curl exited with 52", ({ files }) => files.set(LINUX, "hang up")],
  ]) {
    const { use, releases } = await job(t);
    change(releases);
    assertBuilt(await use(variables), reason);
  }
});

test("a cargo that fails or is missing is an error, but a release needs none", async (t) => {
  const { use, path, write } = await job(t);
  write("bin/cargo", "#!/bin/sh\nexit 101\n");
  const failed = await use({ ref: "main" });
  assert.equal(failed.status, 2);
  assert.match(failed.log, /^::error .*cargo could not build parity/m);
  rmSync(path("bin/cargo"));
  const missing = await use({ ref: "main", INPUT_FAIL: "false" });
  assert.equal(missing.status, 2);
  assert.match(missing.log, /^::error .*not the release tag.*cargo is not installed.*\n$/);
  assert.equal((await use()).status, 0);
});

test("on Windows, report-dir is the native path, with a report or without", async (t) => {
  const { use, path } = await job(t);
  for (const INPUT_ARGS of ["", "--help"]) {
    const { outputs, log } = await use({ RUNNER_OS: "Windows", INPUT_ARGS });
    assert.ok(outputs["report-dir"].startsWith(path("D:/")), log);
    assert.ok(existsSync(join(outputs["report-dir"], "report.md")));
  }
});

test("the spec of the Windows job passes under sh too", async (t) => {
  const INPUT_CONFIG = join(ROOT, "tests/action/windows/parity.yaml");
  const { status, log, outputs } = await workspace(t).run({
    INPUT_CONFIG,
    INPUT_SERVERS: "",
    INPUT_SPECS: "",
  });
  assert.deepEqual([status, outputs.passed], [0, "2"], log);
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
