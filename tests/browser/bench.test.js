import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { accessibilityFaults, pageTest, report, scratch, texts } from "./harness.js";

const cases = [
  { name: "wrong on b", input: { all: { text: "a" }, b: { text: "b" } }, expect: { text: "a" } },
  { name: "<b>naps</b>", input: { all: { pause: 10 }, b: { pause: 400 } } },
];
writeFileSync(join(scratch, "timed.yaml"), JSON.stringify({ tool: "say", cases }));

const timed = report("timed", 1, [
  ...["bench", "timed.yaml", "--server", "a=node server.mjs a", "--server", "b=node server.mjs b"],
  ...["--rounds", "8", "--runs", "1", "--warmup", "0", "--max-slowdown", "1.1"],
]);

pageTest("a benchmark opens on what was too slow, with bars to scale", async (open) => {
  const page = await open(timed());
  await page.locator(".timings").first().waitFor();
  assert.deepEqual(await texts(page, "main h2"), [
    "The servers",
    "say/<b>naps</b>",
    "say/wrong on b",
  ]);
  assert.equal(await page.locator("b").count(), 0);
  const naps = page.getByRole("group", { name: "naps" });
  const [a, b] = await texts(naps, "tbody tr");
  assert.match(a, /reference.*too few samples/);
  assert.match(b, /\d ms.*× ✗too slow/);
  const width = async (index) => (await naps.locator(".segment").nth(index).boundingBox()).width;
  assert.ok((await width(1)) > 2 * (await width(0)));
  const wrong = page.getByRole("group", { name: "wrong on b" });
  assert.equal((await texts(wrong, "tbody tr"))[1], "bNot measured: it did not pass.");
});

for (const colorScheme of ["light", "dark"]) {
  pageTest(`a benchmark is accessible in ${colorScheme}, and fits a phone`, async (open) => {
    const page = await open(timed(), {}, { colorScheme });
    await page.locator(".timings").first().waitFor();
    assert.deepEqual(await accessibilityFaults(page), []);
    await page.setViewportSize({ width: 375, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  });
}
