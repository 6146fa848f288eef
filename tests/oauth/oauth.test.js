import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { authorize } from "./browse.js";
import { CLIENT_SECRET, KEYS, TEST_SERVER, listen, sendJson, startResource } from "./servers.js";
import { assertEnded, setUp } from "./user.js";

const METADATA = "/.well-known/oauth-authorization-server";

const client = (id) => ["--oauth-client-id", id, "--oauth-client-secret-env", "PLANTED"];
const unattended = (issuer) => ["--oauth-grant", "client_credentials", "--oauth-issuer", issuer];

async function loggedIn(t) {
  const world = await setUp(t);
  assertEnded(await world.user.login([world.resource.url]), 0);
  return world;
}

test("a protected server gives exit 4 and the command to log in, and opens nothing", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const advice = `parity login ${resource.url}`;
  assertEnded(await user.test(resource.url), 4, advice);
  assertEnded(await user.run("validate", resource.url), 4, advice);
  assert.equal(user.takeOpened(), undefined);
  assert.ok(!issuer.requests.includes("/reg"));
});

test("login registers, a run uses the token, and logout revokes it", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const login = await user.login([resource.origin]);
  assertEnded(login, 0, `Logged in to ${resource.url}`, `issuer ${issuer.origin}`);
  assert.equal(login.asked.get("code_challenge_method"), "S256");
  assert.equal(login.asked.get("resource"), resource.url);
  assert.equal(login.asked.get("scope"), "read offline_access");
  assert.equal(statSync(user.store).mode & 0o777, 0o600);
  assert.equal(statSync(dirname(user.store)).mode & 0o777, 0o700);
  const { version, logins } = user.stored();
  assert.equal(version, 1);

  assertEnded(await user.test(resource.url), 0);
  assertEnded(await user.test(resource.url, "--protocol", "2025-06-18"), 0);
  assert.deepEqual(issuer.grants, ["authorization_code"]);

  assertEnded(await user.run("logout", resource.url), 0, "its tokens are revoked");
  assert.equal(await issuer.provider.RefreshToken.find(logins[0].refreshToken), undefined);
  assert.deepEqual(user.stored().logins, []);
  assertEnded(await user.test(resource.url), 4);
  user.assertNeverSaw(issuer.secrets);
});

test("login takes an id from the config, with its client", async (t) => {
  const { issuer, resource, user } = await setUp(t, { registers: false });
  assertEnded(await user.login([resource.url]), 4, "does not let clients register");
  const oauth = { clientId: "desk", clientSecretEnv: "PLANTED", issuer: issuer.origin };
  const staging = { url: resource.url, oauth };
  user.write("parity.yaml", { version: 1, implementations: { staging } });
  const login = await user.login(["staging", "--json"]);
  assertEnded(login, 0);
  assert.equal(JSON.parse(login.stdout).issuer, issuer.origin);
  resource.expired.add(user.stored().logins[0].accessToken);
  assertEnded(await user.test("staging"), 0);
  assert.deepEqual(issuer.grants, ["authorization_code", "refresh_token"]);
  assertEnded(await user.run("logout", "--all"), 0, "its tokens are revoked");
  user.assertNeverSaw([CLIENT_SECRET, ...issuer.secrets]);
});

test("--no-open opens nothing, and takes a pasted address", async (t) => {
  const { resource, user } = await setUp(t);
  const { stdin, until, ended } = user.start(["login", "--no-open", resource.url]);
  const [, address] = await until((output) => /(http\S+)\n/.exec(output));
  stdin.write(`${await authorize(address)}\n`);
  assertEnded(await ended, 0, "Logged in");
  assert.equal(user.takeOpened(), undefined);
});

test("runs that find a token expired share one refresh", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  const before = user.stored().logins[0];
  resource.expired.add(before.accessToken);
  const runs = await Promise.all([1, 2, 3].map(() => user.test(resource.url)));
  for (const run of runs) assertEnded(run, 0);
  assert.deepEqual(issuer.grants, ["authorization_code", "refresh_token"]);
  assert.notEqual(user.stored().logins[0].refreshToken, before.refreshToken);
  user.assertNeverSaw(issuer.secrets);
});

test("a token that is due is renewed before it is sent", async (t) => {
  const { resource, user } = await loggedIn(t);
  const [login] = user.stored().logins;
  user.write(user.store, { version: 1, logins: [{ ...login, renewAt: 1 }] });
  assertEnded(await user.test(resource.url), 0);
  assert.ok(!resource.tokens.includes(login.accessToken));
});

test("a login that the issuer has ended asks for another", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  const { accessToken, refreshToken } = user.stored().logins[0];
  resource.expired.add(accessToken);
  await (await issuer.provider.RefreshToken.find(refreshToken)).destroy();
  assertEnded(await user.test(resource.url), 4, "invalid_grant", `parity login ${resource.url}`);
  user.assertNeverSaw(issuer.secrets);
});

test("a missing scope gives a command that keeps the others", async (t) => {
  const { resource, user } = await loggedIn(t);
  resource.callScope = "write";
  const scopes = "read offline_access write";
  const advice = `parity login ${resource.url} --oauth-scopes '${scopes}'`;
  assertEnded(await user.test(resource.url), 4, advice);
  assertEnded(await user.login([resource.url, "--oauth-scopes", scopes]), 0);
  assertEnded(await user.test(resource.url), 0);
});

test("client credentials need no browser and no store, and widen their scope", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  resource.callScope = "write";
  assertEnded(await user.test(resource.url, ...unattended(issuer.origin), ...client("ci")), 0);
  assert.deepEqual(issuer.grants, ["client_credentials", "client_credentials"]);
  assert.equal(user.takeOpened(), undefined);
  assert.ok(!user.hasStore());
  user.assertNeverSaw([CLIENT_SECRET, ...issuer.secrets]);
});

for (const [name, { privateKey }] of Object.entries(KEYS)) {
  test(`client credentials can be an ${name} key`, async (t) => {
    const { issuer, resource, user } = await setUp(t);
    user.env.PEM = privateKey.export({ type: "pkcs8", format: "pem" });
    const key = ["--oauth-client-id", name, "--oauth-private-key-env", "PEM"];
    assertEnded(await user.test(resource.url, ...unattended(issuer.origin), ...key), 0);
    assert.deepEqual(issuer.grants, ["client_credentials"]);
  });
}

test("a token that a tool echoes is redacted", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  user.writeSpec("LEAK");
  assertEnded(await user.test(resource.url), 1, "[redacted token]");
  user.assertNeverSaw(issuer.secrets);
});

test("a client secret that the issuer echoes is redacted", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const sent = [];
  issuer.routes["/token"] = ({ headers }, response) => {
    const basic = headers.authorization.replace("Basic ", "");
    sent.push(basic, encodeURIComponent(CLIENT_SECRET), CLIENT_SECRET);
    sendJson(response, 401, { error: "invalid_client", error_description: sent.slice(-3).join() });
  };
  const run = await user.test(resource.url, ...unattended(issuer.origin), ...client("ci"));
  assertEnded(run, 4, "invalid_client: [redacted client_secret]");
  user.assertNeverSaw(sent);
});

test("a refresh token that the issuer echoes at logout is redacted", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  assertEnded(await user.test(resource.url), 0);
  issuer.routes["/token/revocation"] = async (request, response) =>
    sendJson(response, 400, { error: await text(request) });
  assertEnded(
    await user.run("logout", resource.url),
    0,
    "were not revoked",
    "token=[redacted token]",
  );
  assert.deepEqual(user.stored().logins, []);
  user.assertNeverSaw(issuer.secrets);
});

test("an answer with the wrong state is turned away, and the login goes on", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const login = await user.login([resource.url], async (answer) => {
    const other = new URL(answer);
    other.searchParams.set("state", "another");
    assert.equal((await fetch(other)).status, 400);
    assert.ok(!issuer.requests.includes("/token"));
    assert.equal((await fetch(answer)).status, 200);
  });
  assertEnded(login, 0);
});

for (const [what, change, phrase] of [
  ["another issuer", (query) => query.set("iss", `${query.get("iss")}/b`), "the answer came from"],
  ["no issuer", (query) => query.delete("iss"), "does not name its issuer"],
]) {
  test(`the code of an answer that names ${what} is not used`, async (t) => {
    const { issuer, resource, user } = await setUp(t);
    const login = await user.login([resource.url], (answer) => {
      change(answer.searchParams);
      return fetch(answer);
    });
    assertEnded(login, 4, phrase);
    assert.ok(!issuer.requests.includes("/token"));
    assert.ok(!user.hasStore());
  });
}

test("a login that is denied, or never finished, gives exit 4", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  issuer.consents = false;
  assertEnded(await user.login([resource.url]), 4, "access_denied");
  const late = await user.run("login", "--no-open", "--timeout", "1ms", resource.url);
  assertEnded(late, 4, "nobody logged in");
  assert.ok(!user.hasStore());
});

test("metadata for another resource or issuer is refused", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  resource.metadata.resource = `${resource.origin}/other`;
  assertEnded(await user.login([resource.url]), 4, `metadata is for ${resource.origin}/other`);
  assert.deepEqual(issuer.requests, []);

  resource.metadata.resource = resource.url;
  issuer.routes[METADATA] = (_, response) => sendJson(response, 200, { issuer: resource.origin });
  assertEnded(await user.login([resource.url]), 4, "names another issuer");
  assert.deepEqual(issuer.requests, [METADATA]);
});

test("an issuer without PKCE is refused", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const metadata = await (await fetch(`${issuer.origin}${METADATA}`)).json();
  metadata.code_challenge_methods_supported = ["plain"];
  issuer.routes[METADATA] = (_, response) => sendJson(response, 200, metadata);
  assertEnded(await user.login([resource.url]), 4, "does not offer PKCE");
});

test("a client secret goes only to the issuer that the user names", async (t) => {
  const { issuer, resource, user } = await setUp(t);
  const unnamed = await user.test(
    resource.url,
    "--oauth-grant=client_credentials",
    ...client("ci"),
  );
  assertEnded(unnamed, 4, `--oauth-issuer ${issuer.origin}`);
  const login = await user.login([resource.url, ...client("desk")]);
  assertEnded(login, 2, `--oauth-issuer ${issuer.origin}`);
  const other = await user.test(resource.url, ...unattended(resource.origin), ...client("ci"));
  assertEnded(other, 4, `not from the issuer ${resource.origin}`);
  assert.ok(!issuer.requests.includes("/token"));
});

test("a server that parity launches may name its issuer", async (t) => {
  const { user } = await setUp(t);
  const local = {
    command: TEST_SERVER,
    args: ["--http", "{{ port }}", "--token", "unknown"],
    url: "http://127.0.0.1:{{ port }}/mcp",
    oauth: { grant: "client_credentials", clientId: "ci", clientSecretEnv: "PLANTED" },
  };
  user.write("parity.yaml", { version: 1, implementations: { local } });
  assertEnded(await user.test("local"), 4, "refused the client credentials (HTTP 404)");
  assertEnded(await user.run("login", "local"), 2, "gets another port in each run");
});

test("no credential follows a redirect to another origin", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  const elsewhere = await listen(t, (_, response) => response.end());
  resource.movedTo = `${elsewhere.origin}/mcp`;
  const moved = await user.test(resource.url);
  assert.notEqual(moved.status, 0);
  assertEnded(moved, moved.status, "which is not followed");

  issuer.routes["/token"] = (_, response) =>
    response.writeHead(307, { location: `${elsewhere.origin}/token` }).end();
  const run = await user.test(resource.url, ...unattended(issuer.origin), ...client("ci"));
  assertEnded(run, 4, "HTTP 307");
  assert.deepEqual(elsewhere.requests, []);
});

test("a token is not offered to another server of the same issuer", async (t) => {
  const { issuer, user } = await loggedIn(t);
  const other = await startResource(t, issuer);
  assertEnded(await user.test(other.url), 4, `parity login ${other.url}`);
  assert.deepEqual(other.tokens, []);
});

test("a store that is damaged or newer is named, and left as it is", async (t) => {
  const { issuer, resource, user } = await loggedIn(t);
  const { logins } = user.stored();
  for (const [contents, phrase] of [
    [{ version: 2, logins }, "was written by a newer parity"],
    [{ version: 1, logins: logins[0].accessToken }, "is damaged"],
  ]) {
    user.write(user.store, contents);
    assertEnded(await user.test(resource.url), 4, phrase);
    assertEnded(await user.login([resource.url]), 3, user.store, phrase);
    assert.equal(readFileSync(user.store, "utf8"), JSON.stringify(contents));
  }
  user.assertNeverSaw(issuer.secrets);
});

test("settings that cannot work give exit 2 before any request", async (t) => {
  const { resource, user } = await setUp(t);
  const login = (...flags) => user.run("login", resource.url, ...flags);
  assertEnded(await user.run("login", "node server.js"), 2, "only a server with a URL");
  assertEnded(await login("--oauth-client-secret-env", "PLANTED"), 2, "needs a client id");
  assertEnded(await login("--oauth-grant=client_credentials", ...client("ci")), 2, "need no login");
  const secretAsName = await login("--oauth-client-secret-env", CLIENT_SECRET);
  assertEnded(secretAsName, 2, "the name of a variable");
  assert.ok(!secretAsName.output.includes(CLIENT_SECRET));
  delete user.env.PLANTED;
  assertEnded(await login(...client("desk")), 2, "PLANTED should hold");
  const run = await user.test(resource.url, ...unattended(resource.origin), ...client("ci"));
  assertEnded(run, 2, "PLANTED should hold");
  assert.deepEqual(resource.requests, []);
});
