// What a report says before anything is opened.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { TEST_SERVER } from "../oauth/servers.js";
import { navigate, pageTest, parity, report, scratch, texts } from "./harness.js";

const pair = ["--server", "z=node server.mjs a", "--server", "b=node server.mjs b"];
const tested = report("pair", 1, ["test", "spec.yaml", ...pair]);
const server = (id, flags) => `${id}=${TEST_SERVER} --tools-only ${flags}`;

pageTest("values stand in the order of the columns, with their servers' names", async (open) => {
  const page = await open(tested(), { tab: "cases" });
  const notes = (await texts(page, ".facts")).filter((note) => note.includes(" ≠ "));
  assert.ok(notes.length > 0 && notes.every((note) => /: z .* ≠ b /.test(note)), notes.join());
  assert.deepEqual(await texts(page.getByLabel("Server", { exact: true }), "option"), [
    "Any server",
    "z fails",
    "b fails",
  ]);
});

pageTest("a suggested entry blames the server that was named second", async (open) => {
  const page = await open(tested(), { case: "say/differs unseen" });
  await page.getByText("Accept this difference").click();
  const entry = await page.getByText("- { case: say/differs unseen").first().textContent();
  assert.match(entry, /implementations: \[b\]/);
});

pageTest("a case's command runs it again, and keeps the full report", async (open) => {
  const server = (id) => [id, { command: `node server.mjs ${id}` }];
  const implementations = Object.fromEntries(["a", "b", "c"].map(server));
  const config = { specs: ["spec.yaml"], reports: "kept", implementations };
  writeFileSync(join(scratch, "kept.yaml"), JSON.stringify(config));
  parity(1, ["test", "--config", "kept.yaml"]);
  const read = (name) => readFileSync(join(scratch, "kept", name), "utf8");
  const full = read("report.html");
  const url = pathToFileURL(join(scratch, "kept/report.html")).href;
  const page = await open(url, { case: "say/differs unseen" });
  const command = await page.getByText(/^parity test .*--case/).textContent();
  const words = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  parity(1, words.slice(1));
  assert.equal(read("report.html"), full);
  assert.equal(JSON.parse(read("partial/report.json")).comparisons.length, 1);
});

pageTest("a search offers the cases that a filter hides", async (open) => {
  const all = await open(tested(), { show: "all" });
  const name = (await texts(all, "tbody:has(.verdict .good) .case-name"))[0];
  const page = await open(tested(), { q: name, show: "diverging" });
  await navigate(page, () => page.getByRole("link", { name: /^Show \d+ matching case/ }).click());
  assert.ok((await texts(page, ".case-name")).includes(name));
  assert.equal(await page.getByLabel("Search cases").inputValue(), name);
});

pageTest("a search for differences opens on its causes, and calls nothing passed", async (open) => {
  const servers = [server("a", ""), server("b", "--rename-arg text=words")];
  const page = await open(
    report("searched", 1, ["diff", ...servers, "--tools=echo", "--max-calls=4"])(),
  );
  assert.ok((await texts(page, ".cause summary")).includes("Run it again"));
  await navigate(page, () => page.getByRole("link", { name: /^Cases/ }).click());
  assert.doesNotMatch(await page.locator("body").innerText(), /passed/);
});

pageTest("a search finds each tool of a cause that several share", async (open) => {
  const servers = [server("a", ""), server("b", "--rename-arg text=words")];
  const words = ["diff", ...servers, "--tools=echo,write_file", "--max-calls=4"];
  const page = await open(report("shared", 1, words)(), { tab: "causes" });
  assert.match((await texts(page, ".cause > .muted"))[0], /echo, write_file/);
  await open(report("shared", 1, words)(), { q: "write_file" });
  assert.match((await texts(page, ".case-name"))[0], /^write_file/);
});

pageTest("validation gives each server its own result", async (open) => {
  const servers = [server("sound", ""), server("broken", "--fault banner")];
  const page = await open(
    report("validated", 1, ["validate", ...servers, "--tools=add", "--protocol=2025-11-25"])(),
  );
  assert.deepEqual(await texts(page, ".server .headline"), ["sound✓passed", "broken✗failed"]);
});
