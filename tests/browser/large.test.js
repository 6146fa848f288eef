// A report whose details are too many to be stored as plain text.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { navigate, pageTest, report, scratch, texts } from "./harness.js";

const COUNT = 150;
const FILLER = "é".repeat(3000);
const answer = (n, word = "same") => `${word} ${n} </script> ${FILLER}`;
const cases = Array.from({ length: COUNT }, (_, n) => ({
  name: `n${n}`,
  input: { all: { text: answer(n) }, ...(n % 50 === 49 && { b: { text: answer(n, "other") } }) },
}));
writeFileSync(join(scratch, "large.yaml"), JSON.stringify({ tool: "say", cases }));
const servers = ["a", "b"].flatMap((id) => ["--server", `${id}=node server.mjs ${id}`]);
const large = report("large", 1, ["test", "large.yaml", ...servers]);

async function answersOf(page, n) {
  await page.locator("tbody.open", { hasText: `say/n${n}` }).waitFor();
  return texts(page, ".answers pre");
}

pageTest("a large report holds the evidence of every case, most of it compressed", async (open) => {
  const page = await open(large(), { case: "say/n149" });
  assert.deepEqual(await answersOf(page, 149), [`"${answer(149)}"`, `"${answer(149, "other")}"`]);
  assert.deepEqual(await texts(page, ".difference pre mark"), ["same", "other"]);

  const blocks = await page
    .locator("script[data-first]")
    .evaluateAll((all) => all.map(({ type, dataset }) => ({ type, ...dataset })));
  const compressed = blocks.filter(({ type }) => type === "application/zlib");
  assert.ok(compressed.length > 1 && compressed.length < blocks.length);
  for (const n of [0, blocks[0].last, compressed[0].first - 1, compressed[0].first]) {
    await page.goto(`${large()}#case=say/n${n}`);
    assert.equal((await answersOf(page, n))[0], `"${answer(n)}"`);
  }

  await page.goto(`${large()}#show=all`);
  await navigate(page, () => page.getByLabel("Search cases").fill("n137"));
  await page.getByRole("button", { name: "say/n137" }).click();
  assert.deepEqual(await answersOf(page, 137), [`"${answer(137)}"`]);
});

pageTest("a report that was cut short says so where a case is missing", async (open) => {
  const whole = readFileSync(new URL(large()), "utf8");
  const cut = join(scratch, "cut.html");
  writeFileSync(cut, whole.slice(0, whole.lastIndexOf("<script") - 50));
  for (const n of [149, Number(/.*data-first="(\d+)"/s.exec(whole)[1]) - 1]) {
    const page = await open(pathToFileURL(cut).href, { case: `say/n${n}` });
    await page.getByText("This file is cut short").waitFor();
    assert.deepEqual(await texts(page, ".case code"), ["parity report"]);
  }
});
