// Against the official Python SDK. fixtures/python-sdk/prepare installs both of its lines.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { User, assertEnded } from "./user.js";

const fixture = (name) => resolve("fixtures/python-sdk", name);
const PYTHON = {
  1: fixture(".venv/bin/python"),
  2: resolve("fixtures/servers/python/.venv/bin/python"),
};

/** The URL of a server that is its own authorization server, until the test ends. */
async function startProtected(t, major, flags) {
  const server = spawn(PYTHON[major], [fixture(`protected_v${major}.py`), ...flags]);
  t.after(() => server.kill());
  const log = text(server.stderr);
  for await (const url of createInterface(server.stdout)) return url;
  throw new Error(`the server did not start:\n${await log}`);
}

for (const major of Object.keys(PYTHON)) {
  for (const [scopes, flags] of [
    ["any scope", []],
    ["only its own scopes", ["--valid-scopes"]],
  ]) {
    test(`a login works from start to end on mcp ${major}.x that registers ${scopes}`, async (t) => {
      const [url, user] = [await startProtected(t, major, flags), new User(t)];
      assertEnded(await user.test(url), 4, `parity login ${url}`);
      const login = await user.login([url]);
      assertEnded(login, 0, `Logged in to ${url}`);
      assert.equal(login.asked.get("scope"), "user");
      assertEnded(await user.test(url), 0);

      const [before] = user.stored().logins;
      user.write(user.store, { version: 1, logins: [{ ...before, renewAt: 1 }] });
      assertEnded(await user.test(url), 0);
      assert.notEqual(user.stored().logins[0].refreshToken, before.refreshToken);
      // 1.x revokes only for a client that sends its secret in the form.
      assertEnded(await user.run("logout", url), 0, "its tokens are revoked");
    });
  }
}

test("a plain server on mcp 1.x passes validate", async (t) => {
  const user = new User(t);
  // The trace of every probe would bury the findings.
  delete user.env.DEBUG;
  assertEnded(await user.run("validate", "--", PYTHON[1], fixture("plain_v1.py")), 0);
});
