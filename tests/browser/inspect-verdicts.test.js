// A call and the case that is saved from it get one verdict, and a form sends only what was chosen.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

import { texts } from "./harness.js";
import { field, inspectorTest, isReady, pick, press } from "./inspector.js";
import { scripted, send, shows, testServer, visit } from "./inspector.js";

const SHELF = fileURLToPath(new URL("shelf-server.mjs", import.meta.url));
const shelf = (id) => ({
  command: process.execPath,
  args: [SHELF, id, "{{ workspace }}"],
  fixture: "seed",
  failsWhen: [{ text: { matches: "^Error" } }],
});
const shelves = { servers: { a: shelf("a"), b: shelf("b") }, files: { "seed/a.txt": "one" } };

async function call(page, tool) {
  await pick(page, tool);
  return send(page);
}

async function save(page, name, expect = "This answer") {
  await press(page, "Save as case");
  await field(page, "Name").fill(name);
  await field(page, "Expect").selectOption(expect);
  await press(page, "Save");
  await shows(page, new RegExp(`Saved .*/${name} in`));
}

function outcomes(run) {
  const { comparisons, results } = JSON.parse(run.stdout);
  const statuses = (id) =>
    results.filter(({ caseId }) => caseId === id).map(({ status }) => status);
  return comparisons.map(({ caseId, verdict }) => [caseId, verdict, ...statuses(caseId)].join(" "));
}

inspectorTest(
  "a saved case has a workspace to itself, and makes the earlier writes first",
  { ...shelves, files: { ...shelves.files, "specs/list.yaml": "# To do.\n" } },
  async (page, { parity, read }) => {
    for (const tool of ["list", "read", "move"]) {
      await call(page, tool);
      await save(page, "works");
    }
    await call(page, "write");
    await shows(await call(page, "search"), "diverge");
    await save(page, "differs", "Only that the servers agree");
    await field(page, "b").uncheck();
    const [id] = /[\da-f-]{36}/.exec(await (await call(page, "create_note")).innerText());
    await save(page, "makes up an id");
    await pick(page, "get_note");
    await field(page, "id").fill(id);
    await send(page);
    await save(page, "finds");
    assert.match(read("specs/list.yaml"), /^# To do.\ntool: list/);
    assert.deepEqual(outcomes(parity("test", "--json")), [
      "create_note/makes up an id not-compared passed skipped",
      "get_note/finds not-compared passed skipped",
      "list/works agree passed passed",
      "move/works agree passed passed",
      "read/works agree passed passed",
      "search/differs diverge passed passed",
    ]);
  },
);

inspectorTest(
  "a server from the command line that was unticked is skipped by the case",
  { servers: {}, args: ["a", "b", "c"].map((id) => `${id}=node ${SHELF} ${id} {{ workspace }}`) },
  async (page, { read }) => {
    await isReady(page, "c");
    await pick(page, "list");
    await field(page, "b").uncheck();
    await send(page);
    await save(page, "works");
    assert.match(read("specs/list.yaml"), /skipFor:\s+(- |\[)b/);
  },
);

inspectorTest(
  "an unticked server that the config lacks is left out, and the spec still loads",
  { servers: scripted(["a"]), args: ["a", `b=node ${SHELF} b {{ workspace }}`] },
  async (page, { parity }) => {
    await isReady(page, "b");
    await pick(page, "count");
    await field(page, "b").uncheck();
    await send(page);
    await save(page, "works");
    assert.equal(parity("test").status, 0);
    const both = parity("test", "--json", "-i", "a", "--server", `b=node ${SHELF} b .`);
    assert.deepEqual(outcomes(both), ["count/works not-compared passed skipped"]);
  },
);

inspectorTest("a call is judged as `parity call` would, rules included", shelves, async (page) => {
  await shows(await call(page, "random"), /cosmetic|agree/);
  await shows(await call(page, "fail"), "tool error");
  assert.equal(await page.locator(".detail .badge", { hasText: "diverge" }).count(), 0);
  await shows((await call(page, "unruly")).locator(".finding"), /content/);
  const linked = await call(page, "link");
  assert.doesNotMatch(await linked.innerText(), /unruly/);
  assert.deepEqual(await texts(linked, ".resource"), [
    "file:///far.txt Far",
    "file:///near.txt embedded words",
  ]);
});

inspectorTest(
  "a form assumes nothing, and has every server's arguments",
  { ...shelves, browser: { viewport: { width: 1280, height: 800 } } },
  async (page, { parity }) => {
    await pick(page, "echo");
    await field(page, "slug").fill("s");
    await field(page, "extra").fill("e");
    await shows(await send(page), '{"slug":"s","extra":"e"}');

    await pick(page, "ask");
    await press(page, "Call");
    await shows(page, /[ab], [ab] ask you/);
    await page.getByRole("button", { name: "Cancel" }).click({ trial: true });
    await field(page, "city").fill("");
    await press(page, "Accept");
    await shows(page.locator(".answer"), "{}");
    await save(page, "asks");
    const { results } = JSON.parse(parity("test", "--json").stdout);
    assert.equal(results[0].observations[0].result.content[0].text, "{}");
  },
);

inspectorTest(
  "a double click is one call, and calls and tabs leave the page free",
  { servers: scripted(["a"]), args: ["--timeout=10m"] },
  async (page, { origin, api }) => {
    await pick(page, "touch");
    await page.getByRole("button", { name: "Call" }).dblclick({ delay: 150 });
    await shows(page.locator(".answer"), "first");

    // With one connection held by each, the last tab would wait for ever.
    for (let tab = 0; tab < 6; tab++) {
      const other = await page.context().newPage();
      await other.goto(`${origin}/#kind=tool&name=stall`);
      await press(other, "Call");
      await shows(other, "first quarter");
    }
    await pick(page, "count");
    await shows(await send(page), "call 1");
    const { log } = JSON.parse((await api("watch", { log: 0 })).text);
    assert.equal(log.filter(({ text }) => text.includes('"name":"touch","_meta"')).length, 1);
  },
);

inspectorTest(
  "a template keeps its variables, and a tool runs as a task",
  { servers: { x: testServer("--scenarios") } },
  async (page) => {
    await pick(page, "test://echo/{text}");
    await field(page, "text").fill("kept");
    await send(page, "Read");
    await pick(page, "echo");
    await field(page, "text").fill("later");
    await field(page, "As a task").check();
    await shows(await send(page), "later");
    await press(page, "Log");
    await field(page, "Filter").fill("tasks/get");
    await shows(page.locator(".log-row"), "tasks/get");
    await pick(page, "test://echo/{text}");
    assert.equal(await field(page, "text").inputValue(), "kept");
  },
);

inspectorTest(
  "a dashboard takes odd cards, and a change is made again after a conflict",
  { servers: scripted(["a"]) },
  async (page, { read, write }) => {
    await pick(page, "greet");
    await press(page, "JSON");
    await field(page, "Raw JSON").fill('{"pageToken":"abcdef123","n":1e999}');
    await press(await send(page), "Add to dashboard");
    await field(page, "Dashboard").fill("  ");
    await press(page, "Add");
    await shows(page, "Give the dashboard a name.");
    await field(page, "Dashboard").fill("Main");
    await press(page, "Add");
    await shows(page, "Added to Main.");
    await visit(page, "Dashboards");
    const [card, dialog, file] = [
      page.locator(".board-card"),
      page.getByRole("dialog"),
      "parity.dashboards.json",
    ];
    await shows(card, "1e999");

    for (const [tool, verb, titles] of [
      ["Rename", "Save", ["Hi"]],
      ["Remove", "Remove", []],
    ]) {
      await press(card, tool);
      if (tool === "Rename") await field(page, "Name").fill("Hi");
      write(file, `${read(file)}\n`);
      await press(dialog, verb);
      await shows(dialog, "Try again");
      await press(dialog, verb);
      await dialog.waitFor({ state: "detached" });
      assert.deepEqual(
        JSON.parse(read(file)).dashboards[0].cards.map(({ title }) => title),
        titles,
      );
    }
  },
);
