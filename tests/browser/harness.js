// Writes reports with the real binary, and opens them in Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { NO_CHROMIUM, executablePath } from "./chromium.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const binary = resolve(process.env.PARITY_BIN ?? join(here, "../../target/debug/parity"));
const skip = !executablePath && NO_CHROMIUM;
if (skip && process.env.CI) throw new Error(skip);

export const scratch = mkdtempSync(join(tmpdir(), "parity-browser-"));
let browser;

before(async () => {
  if (skip) return;
  assert.ok(existsSync(binary), `${binary} is missing: run \`cargo build\`, or set PARITY_BIN`);
  for (const file of ["server.mjs", "spec.yaml"]) cpSync(join(here, file), join(scratch, file));
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true });
});

export function parity(exitCode, args) {
  const env = { ...process.env, PARITY_HISTORY: join(scratch, "history") };
  const run = spawnSync(binary, args, { cwd: scratch, env, encoding: "utf8" });
  assert.equal(run.status, exitCode, run.stdout + run.stderr);
}

/** Gives a function that runs parity the first time it is called, and returns the page's URL. */
export function report(name, exitCode, args) {
  const page = join(scratch, name, "report.html");
  return () => {
    if (!existsSync(page)) parity(exitCode, [...args, "--output-dir", name]);
    return pathToFileURL(page).href;
  };
}

/** The page of all tests that need no options: to start a new one takes longer than most tests. */
let sharedPage;

async function newPage(options) {
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(15_000);
  return page;
}

/** Notes each script error, refusal by the CSP, and request for anything but `url`. */
function watch(page, url, problems) {
  const listeners = {
    pageerror: (error) => problems.push(error.message),
    console: (message) => message.type() === "error" && problems.push(message.text()),
    request: (sent) => sent.url().startsWith(url) || problems.push(`requested ${sent.url()}`),
  };
  for (const [event, listener] of Object.entries(listeners)) {
    page.removeAllListeners(event).on(event, listener);
  }
}

/** A test that gets `open`, and fails on any problem of a page. Without options, `open` loads the
 * page in the place of the last one. */
export function pageTest(name, body) {
  test(name, { skip }, async (t) => {
    const problems = [];
    const open = async (url, fragment = {}, options = undefined) => {
      const page = options ? await newPage(options) : (sharedPage ??= await newPage());
      if (options) t.after(() => page.context().close());
      watch(page, url, problems);
      const hasLoaded = await page.goto(`${url}#${new URLSearchParams(fragment)}`);
      // Only the fragment differed.
      if (!hasLoaded) await page.reload();
      assert.deepEqual(problems, []);
      return page;
    };
    await body(open, problems);
    assert.deepEqual(problems, []);
  });
}

/** Does something that changes the address, and waits until the page has answered. */
export async function navigate(page, action) {
  await page.evaluate(() => {
    window.redrawn = new Promise((done) =>
      addEventListener("hashchange", () => done(), { once: true }),
    );
  });
  await action();
  await page.evaluate(() => window.redrawn);
}

export function texts(scope, selector) {
  return scope.locator(selector).allTextContents();
}

export async function accessibilityFaults(page) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // Describing every element that passes, and sending that here, would take most of the time.
  const violations = await page.evaluate(
    async () => (await window.axe.run({ resultTypes: ["violations"] })).violations,
  );
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`);
}
