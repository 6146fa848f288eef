import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { authorize } from "../oauth/browse.js";
import { TEST_SERVER, listen, startIssuer, startResource } from "../oauth/servers.js";
import { accessibilityFaults, texts } from "./harness.js";
import { field, inspectorTest, isReady, pick, press, scripted } from "./inspector.js";
import { send, shows, testServer, visit } from "./inspector.js";

const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const SPEC = `# Greetings.
tool: greet
cases:
    # The first.
    - name: greets   # stays
      input: {who: Bo}

# The end.
`;
const two = { servers: scripted(["a", "b"]) };

inspectorTest(
  "one call goes to all, and the answers are grouped, with the difference marked",
  { servers: scripted(["a", "b", "c"]) },
  async (page) => {
    await shows(page.locator(".catalog"), "only a, c");
    // By keyboard alone.
    await page.keyboard.press("/");
    await page.keyboard.type("gree");
    assert.deepEqual(await texts(page, ".catalog code"), ["greet"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await field(page, "who").and(page.locator(":focus")).waitFor();
    await page.keyboard.type("Ada");
    await page.keyboard.press("Control+Enter");
    await shows(page, "3 servers, 2 different answers");
    assert.deepEqual(await texts(page, ".answer > pre"), ['"Hello, Ada!"', '"Hi, Ada!"']);
    assert.deepEqual(await texts(page, ".difference pre mark"), ["Hello", "Hi"]);

    await field(page, "Search").fill("");
    await pick(page, "rare");
    await shows(await send(page), "b not run: the server does not list this tool");
    await pick(page, "picture");
    const image = (await send(page)).locator("img");
    assert.equal(await image.evaluate((img) => img.decode().then(() => img.naturalWidth)), 1);
    await pick(page, "touch");
    await shows((await send(page)).locator(".difference"), "touched");
  },
);

inspectorTest("a form follows its schema, and raw JSON goes as it is", two, async (page) => {
  await pick(page, "order");
  await field(page, "name").fill("Ada");
  await press(page, "Set friend");
  await field(page.getByRole("group", { name: "friend" }), "name").fill("Bo");
  await press(page, "Add to tags");
  await page.keyboard.type("red");
  await field(page, "Form of delivery").selectOption("pickup");
  await field(page, "hour").fill("9.0");
  await field(page, "count").fill("0");
  await shows(page, "at /count: the value is less than the minimum of 1");
  assert.deepEqual(await texts(page, ".invalid label"), ["count"]);
  await field(page, "count").fill("9007199254740993");
  const sent =
    '{"customer":{"name":"Ada","friend":{"name":"Bo"}},"size":"large","count":9007199254740993,' +
    '"tags":["red"],"delivery":{"by":"pickup","hour":9.0}}';
  await shows(await send(page), sent);
  await press(page, "JSON");
  await press(page, "Form");
  assert.equal(await field(page, "hour").inputValue(), "9.0");

  await press(page, "JSON");
  await field(page, "Raw JSON").fill('{"size": 1e2, "size": []}');
  await shows(page.locator(".verdict"), "invalid");
  await shows(await send(page), '{"size": 1e2, "size": []}');
  await press(page, "Form");
  await shows(page, "The form cannot hold this text.");
});

inspectorTest(
  "resources, templates and prompts are read, and a stateless server's question answered",
  { servers: { x: testServer(), y: testServer() } },
  async (page) => {
    await pick(page, "test://greeting");
    await shows(await send(page, "Read"), "Hello from a resource");
    await pick(page, "test://echo/{text}");
    await field(page, "text").fill("a b");
    await shows(await send(page, "Read"), "a%20b");
    await pick(page, "greet");
    await field(page, "name").fill("Ada");
    await shows(await send(page, "Get"), "Hello, Ada!");
    await pick(page, "ask");
    await field(page, "method").fill("elicitation/create");
    await field(page, "params").fill('{"message": "Sure?", "requestedSchema": {"type": "object"}}');
    await press(page, "Call");
    await shows(page, /[xy], [xy] ask you/);
    await press(page, "Decline");
    await shows(page.locator(".answer"), "decline");

    await visit(page, "Connections");
    const x = page.getByRole("region", { name: "x", exact: true });
    await shows(x, "2026-07-28 over stdio");
    await x.getByRole("combobox").selectOption("2025-06-18");
    await press(x, "Restart");
    await shows(x, "2025-06-18 over stdio");
  },
);

inspectorTest("progress streams in, a call is cancelled, and the log tells", two, async (page) => {
  await pick(page, "stall");
  await press(page, "Call");
  await shows(page.locator(".progress"), "1 / 4 · first quarter");
  await press(page, "Cancel");
  await shows(page, "a, b not run: the call was cancelled");

  await press(page, "Log");
  await field(page, "Filter").fill("notifications/cancelled");
  await shows(page.locator(".log"), /^2 of \d+ messages/);
  await field(page, "Server").selectOption("b");
  await field(page, "Filter").fill("tools/list");
  assert.match((await texts(page, ".log-row .duration")).at(-1), /\d m?s$/);
  await field(page, "Messages").press("End");
  await press(page, "Copy message");
  await shows(page, "Copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(JSON.parse(copied).result.tools[0].name, "greet");
});

inspectorTest(
  "saved cases keep the file's layout, and parity test runs them",
  { ...two, files: { "specs/greet.yaml": SPEC } },
  async (page, { read, parity }) => {
    const save = async (name) => {
      await press(page, "Save as case");
      await field(page, "Name").fill(name);
      await press(page, "Save");
    };
    await pick(page, "greet");
    await field(page, "who").fill("{{ env.PLANTED_TOKEN }} in {{ workspace }}");
    await shows(await send(page), "Hello, {{ env.PLANTED_TOKEN }} in {{ workspace }}!");
    await save("greets");
    await shows(page.getByRole("alert"), "There is already a case");
    await field(page, "Name").fill("says hello");
    await press(page, "Save");
    await shows(page, "Saved greet/says hello in specs/greet.yaml");
    assert.equal(
      read("specs/greet.yaml").replace(/\n {4}- name: says hello\n( {6}.*\n)+/, ""),
      SPEC,
    );

    await pick(page, "interview");
    await press(page, "Call");
    await shows(page, /[ab], [ab] ask you/);
    await field(page, "city").fill("Oslo");
    await press(page, "Accept");
    await shows(page, /[ab], [ab] ask for a model’s reply/);
    await field(page, "The model’s reply").fill("the fjord");
    await press(page, "Reply");
    await shows(page.locator(".answer"), "Oslo: the fjord");
    await save("asks twice");
    await shows(page, "in specs/interview.yaml");

    const { results } = JSON.parse(parity("test", "--json", "--no-recheck").stdout);
    const statuses = results.map((one) => `${one.caseId} ${one.implementation} ${one.status}`);
    assert.deepEqual(statuses.slice(2), [
      "greet/says hello a passed",
      "greet/says hello b failed",
      "interview/asks twice a passed",
      "interview/asks twice b passed",
    ]);
  },
);

inspectorTest(
  "cards are kept in a file, and only read-only ones refresh by themselves",
  two,
  async (page, { read, write }) => {
    for (const tool of ["count", "touch"]) {
      await pick(page, tool);
      await press(await send(page), "Add to dashboard");
      await press(page, "Add");
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }
    await visit(page, "Dashboards");
    const card = (index) => page.locator(".board-card").nth(index);
    await shows(card(0), "call 2");
    await shows(card(1), "Not marked read-only");
    await press(page, "Refresh read-only");
    await shows(card(0), "call 3");
    assert.equal(await card(1).locator(".answer").count(), 0);
    await press(card(1), "Refresh");
    await shows(card(1), "again");

    await press(card(0), "Duplicate");
    await shows(card(1), "count (copy)");
    await press(card(2), "Move earlier");
    await shows(card(1), "again");
    const { version, dashboards } = JSON.parse(read("parity.dashboards.json"));
    const titles = dashboards[0].cards.map(({ title }) => title);
    assert.deepEqual([version, titles], [1, ["count", "touch", "count (copy)"]]);

    write("parity.dashboards.json", '{"version": 2}');
    await press(card(0), "Duplicate");
    await shows(page, "has version 2");
    assert.equal(read("parity.dashboards.json"), '{"version": 2}');
  },
);

inspectorTest(
  "a URL is added with a token, a key or a login, which never come back",
  { servers: { local: testServer() } },
  async (page, context) => {
    const secret = "hunter2-hunter2";
    const guarded = spawn(TEST_SERVER, ["--http", "0", "--token", secret]);
    context.after(() => guarded.kill());
    const [line] = await once(createInterface(guarded.stdout), "line");
    const issuer = await startIssuer(context);
    const resource = await startResource(context, issuer);
    const add = async (id, url, kind, label) => {
      await press(page, "+ Add a server");
      await field(page, "URL").fill(url);
      await field(page, "Id").fill(id);
      await field(page, "Authorization").selectOption(kind);
      if (label) await field(page, label).fill(secret);
      await press(page, "Connect");
    };
    await visit(page, "Connections");
    const url = `http://127.0.0.1:${/\d+/.exec(line)[0]}/mcp`;
    await add("bearer", url, "Bearer token", "Token");
    await isReady(page, "bearer");
    await add("keyed", url, "API key", "Key");
    await isReady(page, "keyed");
    await add("oauth", resource.url, "OAuth login");
    const login = await page.getByRole("dialog").getByRole("link").getAttribute("href");
    await fetch(await authorize(login));
    await isReady(page, "oauth");
    await page.keyboard.press("Escape");

    const call = { id: "leak", kind: "tool", name: "echo", arguments: `{"text":"LEAK ${secret}"}` };
    const echoed = await context.api("call", { ...call, servers: ["bearer", "oauth"] });
    assert.match(echoed.text, /\[redacted token\] \[redacted Authorization\]/);
    const { state, log } = JSON.parse((await context.api("watch", { state: "", log: 0 })).text);
    const told = echoed.text + JSON.stringify([state, log]);
    for (const hidden of [secret, ...issuer.secrets]) assert.ok(!told.includes(hidden));
    await press(page.getByRole("region", { name: "keyed" }), "Remove");
    await page.getByRole("region", { name: "keyed" }).waitFor({ state: "detached" });
  },
);

inspectorTest(
  "the commands run from the page, and leave reports and a history",
  {
    servers: {
      x: { command: "sh", args: ["-c", 'exec "$0" $(cat flags)', TEST_SERVER] },
      y: testServer("--tools-only", "--without", "add"),
    },
    files: {
      flags: "--tools-only",
      "specs/echo.yaml": "tool: echo\ncases: [{name: hi, input: {text: hi}}]\n",
      "specs/hang.yaml": "tool: hang\ncases: [{name: waits, timeout: 10m}]\n",
    },
    args: ["--tools", "echo,add"],
  },
  async (page, { root, write }) => {
    await visit(page, "Runs");
    const reports = page.getByRole("table", { name: "Reports" }).locator("tbody tr");
    const run = async (command) => {
      const count = await reports.count();
      await page.getByRole("radio", { name: new RegExp(`^${command}`) }).check();
      await press(page, "Run");
      await reports.nth(count).waitFor();
      return reports.first().innerText();
    };
    await press(page, "Run");
    await shows(page, "1 of 2 cases");
    await shows(page, "hang/waits");
    await press(page, "Stop");
    await shows(reports, "stopped");
    await field(page, "Specs").selectOption("specs/echo.yaml");
    assert.match(await run("test"), /test\s+✓\s*passed\s+x, y\s+1 case/);
    const [report] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByRole("link", { name: "Open the report" }).click(),
    ]);
    await shows(report.locator("h1"), "Passed");
    assert.equal(await report.evaluate(() => origin), "null");
    await report.close();
    assert.match(await run("diff"), /diff\s+✗\s*failed/);
    await field(page, "y").uncheck();
    assert.match(await run("validate"), /validate\s+✓\s*passed/);
    await run("gate");
    write("flags", "--tools-only --without add");
    await run("gate");

    const history = page.getByRole("table", { name: "History" }).locator("tbody tr");
    await press(history.first(), "Drift");
    await shows(page, "Drift of x, from 1 to 2");
    await shows(page, /^breaking .*add/);
    const exported = await history.first().getByRole("link", { name: "JSON" }).getAttribute("href");
    const { gate } = await (await page.request.get(new URL(exported, page.url()).href)).json();
    assert.equal(gate[0].implementation, "x");
    for (const [rows, left] of [
      [history, 1],
      [reports, 5],
    ]) {
      await press(rows.first(), "Delete");
      await press(page.getByRole("dialog"), "Delete");
      await rows.nth(left).waitFor({ state: "detached" });
    }
    assert.equal(readdirSync(join(root, "reports/inspect")).length, 5);
  },
);

inspectorTest(
  "a request needs the token and the page's own host and origin",
  { servers: scripted(["a"]) },
  async (page, context) => {
    const { origin, token, api } = context;
    const status = async (path, headers) => {
      const sent = request(origin + path, { method: "POST", headers }).end("{}");
      const [response] = await once(sent, "response");
      return response.resume().statusCode;
    };
    const authorization = `Bearer ${token}`;
    const other = await listen(context, (_, response) => response.end());
    assert.equal(await status("/api/catalog", { authorization, origin }), 200);
    assert.equal(await status("/api/catalog", {}), 401);
    assert.equal(await status("/api/catalog", { authorization: `${authorization}0` }), 401);
    assert.equal(await status(`/files/reports/latest/report.json?key=${token}`, {}), 401);
    for (const wrong of [{ origin: other.origin }, { origin: "null" }, { host: "other.test" }]) {
      assert.equal(await status("/api/catalog", { authorization, ...wrong }), 403);
      assert.equal(await status("/", wrong), 403);
    }
    assert.ok(!page.url().includes(token));
    const policy = (await fetch(origin)).headers.get("content-security-policy");
    assert.match(policy, /^default-src 'none'; script-src 'self';/);

    // Neither a command nor a variable of the environment can be named.
    assert.equal((await api("servers/add", { id: "n", url: "node server.js" })).status, 400);
    assert.equal((await api("servers/add", { id: "n", url: "", command: "node" })).status, 400);
    await api("servers/add", { id: "n", url: `${other.origin}/{{ env.PLANTED_TOKEN }}` });
    await shows(page.locator(".trouble"), /^n \w+: /);
    assert.ok(other.requests.length > 0 && !other.requests.join().includes("planted-value"));
  },
);

inspectorTest(
  "nothing is written outside the project, and no secret inside it",
  { servers: scripted(["a"]), files: { "specs/greet.yaml": SPEC, "other.yaml": "a: 1\n" } },
  async (_, { api, home, root, read }) => {
    const outside = join(home, "outside");
    mkdirSync(outside);
    symlinkSync(outside, join(root, "link"));
    symlinkSync(join(outside, "new.yaml"), join(root, "loose.yaml"));
    const call = (id, text, more) =>
      api("call", { id, kind: "tool", name: "greet", arguments: text, ...more });
    const save = (id, file) =>
      api("specs/add", { call: id, file, name: "n", expect: "answer", model: "a", preview: false });
    await call("plain", '{"who":"Ada"}');
    const far = ["../outside/a.yaml", join(outside, "a.yaml"), "link/a.yaml", "loose.yaml"];
    for (const file of [...far, ".git/a.yaml"])
      assert.equal((await save("plain", file)).status, 403);
    for (const file of ["parity.yaml", "other.yaml", "run.sh"])
      assert.equal((await save("plain", file)).status, 400);

    const { mark } = JSON.parse((await api("dashboards")).text);
    for (const [id, value] of [
      ["known", { who: "planted-value" }],
      ["named", { password: "x1" }],
    ]) {
      await call(id, JSON.stringify(value));
      assert.match((await save(id, "specs/greet.yaml")).text, /looks like a secret/);
      const cards = [{ title: "t", kind: "tool", name: "greet", arguments: value }];
      const saved = await api("dashboards/save", { mark, dashboards: [{ name: "d", cards }] });
      assert.match(saved.text, /looks like a secret/);
    }
    assert.ok(!existsSync(join(root, "parity.dashboards.json")));
    symlinkSync(join(outside, "cards.json"), join(root, "parity.dashboards.json"));
    assert.equal((await api("dashboards/save", { mark, dashboards: [] })).status, 403);
    assert.deepEqual([readdirSync(outside), read("specs/greet.yaml")], [[], SPEC]);
    assert.equal((await call("odd", '{},"name":"touch"', { unattended: true })).text, "null");
  },
);

inspectorTest("markup stays text, and a server's death is told", two, async (page, { stop }) => {
  await pick(page, MARKUP);
  assert.deepEqual(await texts(page, ".description"), [`The tool ${MARKUP}.`]);
  await shows((await send(page)).locator("pre"), MARKUP);
  await press(page, "Log");
  assert.equal(await page.locator("img, b").count(), 0);
  await visit(page, "Connections");
  await shows(page.locator(".stderr"), MARKUP);
  await shows(page, "<b>server a</b> 1.2.3");
  assert.equal(await page.locator("img, b").count(), 0);

  await visit(page, "Playground");
  await pick(page, "die");
  await shows(await send(page), "crash");
  await shows(page.getByRole("alert"), "b died: the server exited with status 7");
  await press(page, "Restart");
  await isReady(page, "b");
  assert.deepEqual(await stop(), [0, null]);
  await shows(page.getByRole("alert"), "parity does not answer");
});

inspectorTest(
  "1,000 tools, a 10 MB answer and 10,000 log lines leave the page small",
  { servers: scripted(["a", "b"], "1000") },
  async (page) => {
    await shows(page, "Tools · 1,012");
    await field(page, "Search").fill("extra_999");
    await pick(page, "extra_999");
    await shows(await send(page), "extra 999");
    await field(page, "Search").fill("");
    await pick(page, "huge");
    const answers = await send(page);
    assert.deepEqual(await texts(answers, ".difference pre mark"), ["a", "b"]);
    await answers.getByText("Whole reply").first().click();
    const link = await answers.getByRole("link").first().getAttribute("href");
    const whole = await (await fetch(new URL(link, page.url()))).json();
    assert.equal(whole.content[0].text.length, 10_000_001);

    await press(page, "Log");
    await pick(page, "chatter");
    await field(page, "b").uncheck();
    await send(page);
    await shows(page.locator(".log-row"), "line 10000.");
    assert.ok((await page.locator("*").count()) < 3000);
    await field(page, "Filter").fill("line 4321.");
    await shows(page, /^1 of 10,0\d\d messages/);
  },
);

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 380],
]) {
  const browser = { colorScheme, viewport: { width, height: 800 } };
  inspectorTest(
    `axe finds nothing: ${colorScheme}, ${width} px`,
    { ...two, browser },
    async (page) => {
      const scan = async () => {
        assert.deepEqual(await accessibilityFaults(page), []);
        const spills = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length;
        assert.equal(await page.locator("html, .stage, .detail, dialog").evaluateAll(spills), 0);
      };
      await pick(page, "order");
      await press(await send(page), "Add to dashboard");
      await scan();
      await press(page, "Add");
      await pick(page, "greet");
      await send(page);
      await press(page, "Log");
      await scan();
      await press(page, "Log");
      for (const [view, text] of [
        ["Dashboards", "agree"],
        ["Runs", "None yet."],
        ["Connections", "over stdio"],
      ]) {
        await visit(page, view);
        await shows(page, text);
        await scan();
      }
    },
  );
}
