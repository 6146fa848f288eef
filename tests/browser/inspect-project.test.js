// What the inspector keeps in a project: cases, cards, reports and history.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

import { TEST_SERVER } from "../oauth/servers.js";
import { texts } from "./harness.js";
import { GREETINGS, field, inspectorTest, pick, press } from "./inspector.js";
import { scripted, send, shows, testServer, visit } from "./inspector.js";

const two = { servers: scripted(["a", "b"]) };

inspectorTest(
  "saved cases keep the file's layout, and parity test runs them",
  { ...two, files: { "specs/greet.yaml": GREETINGS } },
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
      GREETINGS,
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
    await page.getByRole("button", { name: "Run", exact: true }).dblclick();
    await shows(page, "1 of 2 cases");
    assert.equal(await page.getByText("A run is still going on").count(), 0);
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
    await run("gate");
    write("flags", "--tools-only --without add");
    await run("gate");

    const history = page.getByRole("table", { name: "History" }).locator("tbody tr");
    await press(history.first(), "Drift");
    await shows(page, "Drift of x, from 2 to 3");
    await field(page, "Compare with").selectOption("Report 1");
    await shows(page, "Drift of x, from 1 to 3");
    await shows(page, /^✗breaking .*add/);
    const exported = await history.first().getByRole("link", { name: "JSON" }).getAttribute("href");
    const { gate } = await (await page.request.get(new URL(exported, page.url()).href)).json();
    assert.equal(gate[0].implementation, "x");
    // A report that has lost its page can still be deleted.
    const folder = join(root, "reports/inspect");
    rmSync(join(folder, readdirSync(folder).sort().at(-1), "report.html"));
    await press(reports.first(), "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await reports.nth(6).waitFor({ state: "detached" });
    assert.equal(readdirSync(folder).length, 6);
    for (const id of ["1", "3"]) await field(history, id).check();
    await press(page, "Delete the selected");
    await press(page.getByRole("dialog"), "Delete");
    await history.nth(1).waitFor({ state: "detached" });

    write(
      "specs/echo.yaml",
      "tool: echo\ncases: [{name: hi, expect: {text: other}, input: {text: hi}}]\n",
    );
    await field(page, "y").check();
    assert.match(await run("test"), /1 case, 1 fails/);
    const newest = join(folder, readdirSync(folder).sort().at(-1), "report.json");
    assert.match(
      JSON.parse(readFileSync(newest, "utf8")).comparisons[0].rerun,
      /^parity test .*echo\/hi/,
    );
    write("specs/echo.yaml", "tool: echo\ncases: [{nme: hi}]\n");
    await press(page, "Run");
    await shows(page.getByRole("alert").locator("pre"), "nme");
  },
);

inspectorTest(
  "Runs, a report's header and its tabs count a rule once, however many servers break it",
  { servers: Object.fromEntries(["x", "y"].map((id) => [id, testServer("--fault", "banner")])) },
  async (page) => {
    await visit(page, "Runs");
    await page.getByRole("radio", { name: /^validate/ }).check();
    await press(page, "Run");
    await shows(page.getByRole("table", { name: "Reports" }), /^1 rule error$/);
    const [report] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByRole("link", { name: "Open the report" }).click(),
    ]);
    await shows(report.locator(".counts"), /^1 rule error$/);
    assert.deepEqual(await texts(report, ".tabs .count"), ["1 to look at"]);
  },
);
