// Starts the real inspector in a project of its own, and works its page as a user does.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { TEST_SERVER } from "../oauth/servers.js";
import { pageTest, scratch } from "./harness.js";

const binary = resolve(process.env.PARITY_BIN ?? "target/debug/parity");
const SERVER = fileURLToPath(new URL("inspect-server.mjs", import.meta.url));

/** A spec whose comments and layout must survive a save. */
export const GREETINGS = `# Greetings.
tool: greet
cases:
    # The first.
    - name: greets   # stays
      input: {who: Bo}

# The end.
`;

/** The config's entries for servers of `inspect-server.mjs`. */
export function scripted(ids, ...extra) {
  const args = (id) => [SERVER, id, "{{ workspace }}", ...extra];
  return Object.fromEntries(ids.map((id) => [id, { command: process.execPath, args: args(id) }]));
}

export const testServer = (...args) => ({ command: TEST_SERVER, args });

async function start({ servers: implementations, files = {}, args = [], keys }, cleanUps) {
  const home = mkdtempSync(join(scratch, "inspect-"));
  const root = join(home, "project");
  const write = (name, text) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  };
  const config = { specs: ["specs"], reports: "reports", implementations, ...keys };
  Object.entries({ "parity.yaml": JSON.stringify(config), ...files }).forEach((file) =>
    write(...file),
  );
  const env = {
    ...process.env,
    PARITY_HISTORY: join(home, "history"),
    PARITY_LOGINS: join(home, "logins/logins.json"),
    PLANTED_TOKEN: "planted-value",
  };
  const options = { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] };
  const child = spawn(binary, ["inspect", "--no-open", "--json", ...args], options);
  const ended = once(child, "exit");
  const stop = () => child.kill() && ended;
  cleanUps.push(stop);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  const { origin, hash } = new URL(JSON.parse(line).address);
  const token = new URLSearchParams(hash.slice(1)).get("token");
  const api = async (action, body = {}) => {
    const headers = { authorization: `Bearer ${token}` };
    const request = { method: "POST", headers, body: JSON.stringify(body) };
    const response = await fetch(`${origin}/api/${action}`, request);
    const answer = { status: response.status, text: await response.text() };
    return answer.text === '"pending"' ? api("call/result", { id: body.id }) : answer;
  };
  const read = (name) => readFileSync(join(root, name), "utf8");
  const parity = (...args) => spawnSync(binary, args, { cwd: root, env, encoding: "utf8" });
  return { home, root, origin, token, api, read, write, parity, stop };
}

/** A test on an open page whose servers have started. `after` is as a test context's. */
export function inspectorTest(name, setUp, body) {
  pageTest(name, async (open, problems) => {
    const cleanUps = [];
    try {
      const inspector = await start(setUp, cleanUps);
      const options = { permissions: ["clipboard-read", "clipboard-write"], ...setUp.browser };
      const page = await open(`${inspector.origin}/`, { token: inspector.token }, options);
      page.setDefaultTimeout(60_000);
      for (const id of Object.keys(setUp.servers)) await isReady(page, id);
      await body(page, { ...inspector, after: (cleanUp) => cleanUps.push(cleanUp) });
      await page.close();
      // The browser logs each refusal, which the page then shows.
      const real = problems.filter((problem) => !problem.startsWith("Failed to load resource"));
      problems.splice(0, Infinity, ...real);
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
    }
  });
}

export const isReady = (page, id) => shows(page.locator(".chips"), `${id} ready`);

export const shows = (scope, text) => scope.getByText(text).first().waitFor();

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

export const field = (scope, name) => scope.getByLabel(name, { exact: true });

export const visit = (page, name) => page.locator(".views").getByRole("link", { name }).click();

export async function pick(page, name) {
  await page.locator(".catalog").getByText(name, { exact: true }).click();
  await page.locator(".detail").getByRole("heading", { name, exact: true }).waitFor();
}

/** Sends the open item, and gives the part of the page that holds its answers. */
export async function send(page, verb = "Call") {
  await press(page, verb);
  await page.locator(".detail .result").waitFor();
  return page.locator(".detail .card:has(.result)");
}
