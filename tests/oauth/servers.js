// A real authorization server, and the test server behind a gate that checks its tokens.
import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";
import { createMemoryAdapter } from "oidc-provider/lib/adapters/memory_adapter.js";

/** It has characters that Basic authentication must encode. */
export const CLIENT_SECRET = "planted:secret+with/odd=signs";
export const KEYS = {
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  RS256: generateKeyPairSync("rsa", { modulusLength: 2048 }),
};
export const TEST_SERVER = resolve(
  process.env.PARITY_TEST_SERVER ?? "target/debug/parity-test-server",
);
const HOUR = 3600;

/** A server on a free port until the test ends. `requests` holds the paths that it was asked for. */
export async function listen(t, handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

export function sendJson(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function configuration(issuer) {
  const machine = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
  const person = {
    application_type: "native",
    grant_types: ["authorization_code", "refresh_token"],
    redirect_uris: ["http://127.0.0.1/callback"],
  };
  return {
    adapter: createMemoryAdapter(),
    clients: [
      { ...person, client_id: "desk", client_secret: CLIENT_SECRET },
      { ...machine, client_id: "ci", client_secret: CLIENT_SECRET },
      ...Object.entries(KEYS).map(([name, { publicKey }]) => ({
        ...machine,
        client_id: name,
        token_endpoint_auth_method: "private_key_jwt",
        jwks: { keys: [publicKey.export({ format: "jwk" })] },
      })),
    ],
    jwks: { keys: [KEYS.RS256.privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["for tests"] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: Object.fromEntries(
      ["AccessToken", "ClientCredentials", "Grant", "Interaction", "RefreshToken", "Session"].map(
        (kind) => [kind, HOUR],
      ),
    ),
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      registration: { enabled: issuer.registers },
      revocation: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ scope: "read write", audience }),
      },
    },
  };
}

/** The person at the browser, who agrees to all that is asked unless `issuer.consents` is off. */
async function interact(issuer, request, response) {
  const { provider } = issuer;
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: "ada", clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, params.scope);
  const result = issuer.consents
    ? { login: { accountId: "ada" }, consent: { grantId: await grant.save() } }
    : { error: "access_denied" };
  await provider.interactionFinished(request, response, result);
}

/** `routes` answers paths in the provider's place. `grants` and `secrets` hold what it issued. */
export async function startIssuer(t, { registers = true } = {}) {
  const issuer = { registers, consents: true, routes: {}, grants: [], secrets: [] };
  const server = await listen(t, (request, response) => {
    if (request.url in issuer.routes) issuer.routes[request.url](request, response);
    else if (request.url.startsWith("/interaction/")) interact(issuer, request, response);
    else issuer.provider.callback()(request, response);
  });
  issuer.provider = new Provider(server.origin, configuration(issuer));
  issuer.provider.on("grant.success", ({ oidc: { params }, body }) => {
    issuer.grants.push(params.grant_type);
    const secrets = [body.access_token, body.refresh_token, params.code, params.code_verifier];
    issuer.secrets.push(...secrets.filter(Boolean));
  });
  return Object.assign(issuer, server);
}

async function startTestServer(t) {
  const server = spawn(TEST_SERVER, ["--http", "0"], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  return `http://127.0.0.1:${/\d+/.exec(line)[0]}/mcp`;
}

/**
 * Lets in the tokens that `issuer` gave for this resource, unless they are in `expired`. A call
 * needs `callScope`. The word LEAK in a request becomes its token, which a tool then echoes.
 */
export async function startResource(t, issuer) {
  const upstream = await startTestServer(t);
  const resource = { tokens: [], expired: new Set(), callScope: "read", movedTo: undefined };
  const server = await listen(t, async (request, response) => {
    if (request.url === "/metadata") return sendJson(response, 200, resource.metadata);
    if (request.url !== "/mcp") return sendJson(response, 404, {});
    const token = request.headers.authorization?.replace("Bearer ", "");
    const body = await text(request);
    const refuse = (status, parameters) => {
      const challenge = `Bearer resource_metadata="${server.origin}/metadata", ${parameters}`;
      response.writeHead(status, { "www-authenticate": challenge }).end(`Not for ${token}`);
    };
    if (token) resource.tokens.push(token);
    const { AccessToken, ClientCredentials } = issuer.provider;
    const found =
      token && ((await AccessToken.find(token)) ?? (await ClientCredentials.find(token)));
    if (found?.aud !== resource.url || resource.expired.has(token)) {
      return refuse(401, 'scope="read"');
    }
    if (body.includes('"tools/call"') && !found.scopes.has(resource.callScope)) {
      return refuse(403, `error="insufficient_scope", scope="${resource.callScope}"`);
    }
    if (resource.movedTo) return response.writeHead(307, { location: resource.movedTo }).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const isPassedOn = ([name]) => /^(mcp-|accept$|content-type$)/.test(name);
    const headers = Object.entries(request.headers).filter(isPassedOn);
    const leaking = body.replace("LEAK", token);
    const answer = await fetch(upstream, { method: "POST", headers, body: leaking });
    response.writeHead(answer.status, Object.fromEntries([...answer.headers].filter(isPassedOn)));
    response.end(await answer.text());
  });
  resource.url = `${server.origin}/mcp`;
  resource.metadata = { resource: resource.url, authorization_servers: [issuer.origin] };
  return Object.assign(resource, server);
}
