// Times an HTML report in Chromium. Usage: node page.js REPORT.html TEXT
//
// Prints the milliseconds from navigation until the first rows are drawn, and until a search for
// TEXT has been typed and the first case that it finds is open. The browser's start is not counted.
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { NO_CHROMIUM, executablePath } from "../../tests/browser/chromium.js";
/** @import { Page } from "playwright-core" */

const PATIENCE = 60_000;

/** The page's own clock, once `selector` matches and has been painted.
 * @param {Page} page @param {string} selector */
function painted(page, selector) {
  return page.evaluate(
    async ({ selector, patience }) => {
      do {
        await new Promise(requestAnimationFrame);
        if (performance.now() > patience) throw new Error(`the page never showed ${selector}`);
      } while (!document.querySelector(selector));
      // A frame is painted after its callbacks, and before the next task.
      await new Promise((done) => setTimeout(done));
      return Math.round(performance.now());
    },
    { selector, patience: PATIENCE },
  );
}

/** @param {Page} page @param {string} path @param {string} text */
async function measure(page, path, text) {
  await page.goto(`${pathToFileURL(path)}#show=all`, { waitUntil: "commit" });
  const drawn = await painted(page, ".case-name");

  await page.getByLabel("Search cases").fill(text);
  const words = text.split(/\s+/).filter(Boolean);
  const found = words.reduce((rows, hasText) => rows.filter({ hasText }), page.locator(".line"));
  await found.first().locator(".case-name").click();
  return { drawn, usable: await painted(page, ".case .case-section") };
}

const [path, text] = process.argv.slice(2);
if (!path || !text || !executablePath) {
  console.error(executablePath ? "usage: node page.js REPORT.html TEXT" : NO_CHROMIUM);
  process.exit(2);
}
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  console.log(JSON.stringify(await measure(page, path, text)));
} finally {
  await browser.close();
}
