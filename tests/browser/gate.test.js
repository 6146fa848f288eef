import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { accessibilityFaults, navigate, pageTest, report, scratch, texts } from "./harness.js";

const server = readFileSync(new URL("server.mjs", import.meta.url), "utf8");
writeFileSync(join(scratch, "misnamed.mjs"), server.replace('"say"', '"<b>say.it</b>"'));

const gated = report("gated", 3, [
  ...["gate", "--clients", "claude-api", "--max-latency", "10m"],
  ...["a=node misnamed.mjs a", "gone=node none.mjs"],
]);

pageTest("a gate leads with its decision, and each server's reasons in order", async (open) => {
  const page = await open(gated());
  assert.match(await page.locator("h1").textContent(), /Blocked$/);
  const [reason] = await texts(page, ".reason > p:nth-child(2)");
  assert.equal((await texts(page, ".counts li"))[0], reason);
  assert.deepEqual(await texts(page, ".decision h2"), [
    "a is not fit to release",
    "gone is not fit to release",
  ]);
  const ranks = await texts(page.locator(".decision").first(), ".reason .badge");
  assert.deepEqual([ranks[0], ranks.at(-1)], ["✗blocked", "△review"]);
  const named = page.locator(".reason", { hasText: "host/tool-name-characters" });
  assert.match(await named.textContent(), /<b>say\.it<\/b>: \/name .* _b_say_it__b_/);
  assert.equal(await page.locator("b").count(), 0);
});

pageTest("a mark of the tool-by-host table opens its reasons", async (open) => {
  const page = await open(gated());
  await navigate(page, () => page.getByRole("link", { name: "Hosts" }).click());
  const column = (await texts(page, ".hosts thead th")).indexOf("Claude APIrequired");
  const row = page.locator(".hosts tbody", { hasText: "say.it" });
  const mark = row.locator("tr > *").nth(column).getByRole("button", { name: "refused" });
  await mark.press("Enter");
  assert.match(await row.locator(".objections").innerText(), /Claude API[^]*Fix: Rename the tool/);
  await mark.press("Enter");
  assert.equal(await row.locator(".objections").isVisible(), false);
});

for (const colorScheme of ["light", "dark"]) {
  pageTest(`a gate's tabs are accessible in ${colorScheme}, and fit a phone`, async (open) => {
    for (const tab of ["decision", "hosts"]) {
      const page = await open(gated(), { tab }, { colorScheme });
      if (tab === "hosts") await page.locator(".hosts button").last().click();
      assert.deepEqual(await accessibilityFaults(page), []);
      await page.setViewportSize({ width: 375, height: 700 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    }
  });
}

pageTest("a gate's cases can be run again, and a change says how to undo it", async (open) => {
  const hinted = (value) =>
    server.replace("inputSchema:", `annotations: { openWorldHint: ${value} }, $&`);
  for (const value of [false, true]) writeFileSync(join(scratch, `${value}.mjs`), hinted(value));
  const changed = report("changed", 1, [
    ...["gate", "a=node true.mjs a", "--baseline", "node false.mjs a"],
    ...["--specs", "spec.yaml", "--max-time", "1s"],
  ]);
  const page = await open(changed());
  const reason = page.locator(".reason", { hasText: "baseline/annotation-risk" });
  assert.match(await reason.textContent(), /openWorldHint was false.*Fix: Restore the hint/);
  await open(changed(), { case: "say/fails everywhere" });
  assert.match(await page.getByText(/^parity test .*--case/).textContent(), /fails everywhere/);
});
