// What a report says before anything is opened.
import assert from "node:assert/strict";

import { TEST_SERVER } from "../oauth/servers.js";
import { navigate, pageTest, report, texts } from "./harness.js";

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

pageTest("validation gives each server its own result", async (open) => {
  const servers = [server("sound", ""), server("broken", "--fault banner")];
  const page = await open(
    report("validated", 1, ["validate", ...servers, "--tools=add", "--protocol=2025-11-25"])(),
  );
  assert.deepEqual(await texts(page, ".server .headline"), ["sound✓passed", "broken✗failed"]);
});
