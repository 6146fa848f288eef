import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { accessibilityFaults, pageTest, parity, scratch, texts } from "./harness.js";

const TYPES = { ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

const servers = {
  talker: {
    name: "<b>Talker</b>",
    description: "Repeats what it hears.",
    category: "text",
    command: "node server.mjs a",
  },
  gone: { category: "files", tags: ["archive"], command: "node none.mjs" },
};

/** Serves the folder on loopback until the test process ends. */
async function serve(folder) {
  const server = createServer(async ({ url }, response) => {
    const file = join(folder, url.endsWith("/") ? `${url}index.html` : url);
    const body = await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "text/html" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

pageTest("a catalog is searched, and leads to a server's badge and report", async (open) => {
  await writeFile(join(scratch, "catalog.yaml"), JSON.stringify({ servers }));
  parity(3, ["catalog"]);
  const site = await serve(join(scratch, "site"));
  const shown = (page) => texts(page, ".servers > li:visible h2");

  for (const colorScheme of ["light", "dark"]) {
    const page = await open(
      site,
      { category: "files", standing: "nonsense" },
      { colorScheme, permissions: ["clipboard-read", "clipboard-write"] },
    );
    assert.deepEqual(await shown(page), ["gone"]);
    await page.getByLabel("Category").selectOption("");
    assert.deepEqual(await shown(page), ["<b>Talker</b>", "gone"]);
    assert.deepEqual(await accessibilityFaults(page), []);

    await page.getByLabel("Search").fill("archive hears");
    assert.equal(await page.locator("output").textContent(), "0 of 2 servers");
    assert.ok(await page.getByText("No server matches").isVisible());
    // `say` is a tool's name.
    await page.getByLabel("Search").fill("SAY hears");
    await page.reload();
    assert.deepEqual(await shown(page), ["<b>Talker</b>"]);

    await page.getByRole("link", { name: "Talker" }).click();
    await page.waitForURL("**/talker/index.html");
    assert.ok((await texts(page, "dd")).includes("<i>server a</i> 1.2.3"));
    assert.equal(await page.locator("img").evaluate((badge) => badge.naturalHeight), 20);
    assert.deepEqual(await accessibilityFaults(page), []);
    assert.doesNotMatch(await page.locator("main section").first().innerText(), /`/);
    await page.getByRole("button", { name: "Copy" }).first().click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^\[!\[.*badge.svg/);
    await page.getByRole("link", { name: "The full report" }).click();
    await page.waitForURL("**/talker/report.html");
    assert.match(await page.locator("h1").textContent(), /Passed|Failed/);
    await page.goto(`${site}servers/gone/report.html#tab=rules`);
    await page.getByText("No rule was checked.").waitFor();
  }
});
