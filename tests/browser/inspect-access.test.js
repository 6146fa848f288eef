// Credentials, and what a request to the inspector may reach.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createServer } from "node:tls";

import { authorize } from "../oauth/browse.js";
import { TEST_SERVER, listen, startIssuer, startResource } from "../oauth/servers.js";
import { scratch } from "./harness.js";
import { GREETINGS, field, inspectorTest, isReady, pick, press } from "./inspector.js";
import { scripted, send, shows, testServer, visit } from "./inspector.js";

const [KEY, CERTIFICATE] = ["key.pem", "certificate.pem"].map((name) => join(scratch, name));
const REQUEST =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
execFileSync("openssl", [...REQUEST.split(" "), "-keyout", KEY, "-out", CERTIFICATE], {
  stdio: "pipe",
});

async function startOverHttp(context, port, ...flags) {
  const child = spawn(TEST_SERVER, ["--http", port, ...flags]);
  context.after(() => child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  return { child, port: /\d+/.exec(line)[0] };
}

inspectorTest(
  "HTTPS and HTTP+SSE are added, a token is corrected, and a killed server is reconnected",
  { servers: {}, args: ["--ca-cert", CERTIFICATE, "--protocol", "2025-11-25"] },
  async (page, context) => {
    const secret = "hunter2-hunter2";
    const [plain, guarded] = [
      await startOverHttp(context, "0"),
      await startOverHttp(context, "0", "--token", secret),
    ];
    const relay = createServer(
      { key: readFileSync(KEY), cert: readFileSync(CERTIFICATE) },
      (socket) => {
        const inner = connect(plain.port, "127.0.0.1");
        [socket, inner].forEach((one) => one.on("error", () => one.destroy()));
        socket.pipe(inner).pipe(socket);
      },
    );
    await once(relay.listen(0, "127.0.0.1"), "listening");
    context.after(() => relay.close());
    const add = (id, url, credential) => context.api("servers/add", { id, url, credential });
    await add("secure", `https://127.0.0.1:${relay.address().port}/mcp`);
    await add("old", `http://127.0.0.1:${(await startOverHttp(context, "0", "--sse")).port}/mcp`);
    await add("guarded", `http://127.0.0.1:${guarded.port}/mcp`, {
      kind: "bearer",
      secret: "wrong-wrong",
    });
    await press(page.locator(".trouble"), "Change the token");
    await field(page, "Token or key").fill(secret);
    await press(page, "Connect");
    for (const id of ["secure", "old", "guarded"]) await isReady(page, id);

    guarded.child.kill();
    await once(guarded.child, "exit");
    await pick(page, "echo");
    await field(page, "text").fill("hi");
    const answers = await send(page);
    await shows(answers, "guarded not run: the server could not be reached");
    await shows(answers, "agree");
    await shows(page.locator(".trouble"), "guarded is down");
    await startOverHttp(context, guarded.port, "--token", secret);
    await press(page, "Reconnect");
    await isReady(page, "guarded");
    await shows(await send(page), "3 servers");
    await visit(page, "Connections");
    await shows(page.getByRole("region", { name: "old" }), "over sse");
  },
);

inspectorTest(
  "a URL is added with a token, a key or a login, which never come back",
  { servers: { local: testServer() } },
  async (page, context) => {
    const secret = "hunter2-hunter2";
    const guarded = await startOverHttp(context, "0", "--token", secret);
    const issuer = await startIssuer(context);
    const resource = await startResource(context, issuer);
    const add = async (id, url, kind, label) => {
      await press(page, "+ Add a server");
      await field(page, "URL").fill(url);
      await field(page, "Id").fill(id);
      await field(page, "Authorization").selectOption(kind);
      if (label) await field(page, label).fill(secret);
      await press(page, "Connect");
    };
    await visit(page, "Connections");
    const url = `http://127.0.0.1:${guarded.port}/mcp`;
    await add("bearer", url, "Bearer token", "Token");
    await isReady(page, "bearer");
    await add("keyed", url, "API key", "Key");
    await isReady(page, "keyed");
    await add("oauth", resource.url, "OAuth login");
    const login = await page.getByRole("dialog").getByRole("link").getAttribute("href");
    await fetch(await authorize(login));
    await isReady(page, "oauth");
    await page.keyboard.press("Escape");

    const call = { id: "leak", kind: "tool", name: "echo", arguments: `{"text":"LEAK ${secret}"}` };
    const echoed = await context.api("call", { ...call, servers: ["bearer", "oauth"] });
    assert.match(echoed.text, /\[redacted token\] \[redacted Authorization\]/);
    const { state, log } = JSON.parse((await context.api("watch", { log: 0 })).text);
    const told = echoed.text + JSON.stringify([state, log]);
    for (const hidden of [secret, ...issuer.secrets]) assert.ok(!told.includes(hidden));
    await press(page.getByRole("region", { name: "keyed" }), "Remove");
    await page.getByRole("region", { name: "keyed" }).waitFor({ state: "detached" });
  },
);

inspectorTest(
  "a request needs the token and the page's own host and origin",
  { servers: scripted(["a"]) },
  async (page, context) => {
    const { origin, token, api } = context;
    const status = async (path, headers) => {
      const sent = request(origin + path, { method: "POST", headers }).end("{}");
      const [response] = await once(sent, "response");
      return response.resume().statusCode;
    };
    const authorization = `Bearer ${token}`;
    const other = await listen(context, (_, response) => response.end());
    assert.equal(await status("/api/catalog", { authorization, origin }), 200);
    assert.equal(await status("/api/catalog", {}), 401);
    assert.equal(await status("/api/catalog", { authorization: `${authorization}0` }), 401);
    assert.equal(await status(`/files/reports/latest/report.json?key=${token}`, {}), 401);
    for (const wrong of [{ origin: other.origin }, { origin: "null" }, { host: "other.test" }]) {
      assert.equal(await status("/api/catalog", { authorization, ...wrong }), 403);
      assert.equal(await status("/", wrong), 403);
    }
    assert.ok(!page.url().includes(token));
    const policy = (await fetch(origin)).headers.get("content-security-policy");
    assert.match(policy, /^default-src 'none'; script-src 'self';/);

    // Neither a command nor a variable of the environment can be named.
    assert.equal((await api("servers/add", { id: "n", url: "node server.js" })).status, 400);
    assert.equal((await api("servers/add", { id: "n", url: "", command: "node" })).status, 400);
    await api("servers/add", { id: "n", url: `${other.origin}/{{ env.PLANTED_TOKEN }}` });
    await shows(page.locator(".trouble"), /^n \w+: /);
    assert.ok(other.requests.length > 0 && !other.requests.join().includes("planted-value"));
  },
);

inspectorTest(
  "nothing is written outside the project, and no secret inside it",
  { servers: scripted(["a"]), files: { "specs/greet.yaml": GREETINGS, "other.yaml": "a: 1\n" } },
  async (_, { api, home, root, read }) => {
    const outside = join(home, "outside");
    mkdirSync(outside);
    symlinkSync(outside, join(root, "link"));
    symlinkSync(join(outside, "new.yaml"), join(root, "loose.yaml"));
    const call = (id, text, more) =>
      api("call", { id, kind: "tool", name: "greet", arguments: text, ...more });
    const save = (id, file) =>
      api("specs/add", { call: id, file, name: "n", expect: "answer", model: "a", preview: false });
    await call("plain", '{"who":"Ada"}');
    const far = ["../outside/a.yaml", join(outside, "a.yaml"), "link/a.yaml", "loose.yaml"];
    for (const file of [...far, ".git/a.yaml"])
      assert.equal((await save("plain", file)).status, 403);
    for (const file of ["parity.yaml", "other.yaml", "run.sh"])
      assert.equal((await save("plain", file)).status, 400);

    const { mark } = JSON.parse((await api("dashboards")).text);
    for (const [id, value] of [
      ["known", { who: "planted-value" }],
      ["named", { password: "x1" }],
    ]) {
      await call(id, JSON.stringify(value));
      assert.match((await save(id, "specs/greet.yaml")).text, /looks like a secret/);
      const cards = [{ title: "t", kind: "tool", name: "greet", arguments: value }];
      const saved = await api("dashboards/save", { mark, dashboards: [{ name: "d", cards }] });
      assert.match(saved.text, /looks like a secret/);
    }
    assert.ok(!existsSync(join(root, "parity.dashboards.json")));
    symlinkSync(join(outside, "cards.json"), join(root, "parity.dashboards.json"));
    assert.equal((await api("dashboards/save", { mark, dashboards: [] })).status, 403);
    assert.deepEqual([readdirSync(outside), read("specs/greet.yaml")], [[], GREETINGS]);
    assert.equal((await call("odd", '{},"name":"touch"', { unattended: true })).text, "null");
  },
);
