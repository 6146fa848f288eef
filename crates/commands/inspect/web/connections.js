// Each server's state and stderr, and the form that adds one by URL.
import { add, block, button, el, fold, sentence } from "../../../report/web/dom.js";
import { counted, sign } from "../../../report/web/labels.js";
import { ask, follow, state } from "./api.js";
import { STATUSES, action, dialog, empty, fill, labelled, refill, select } from "./widgets.js";
/** @import { Child } from "../../../report/web/dom.js" */
/** @import { Server } from "./types.js" */

const STDERR_MS = 1000;
const NOUNS = ["tool", "resource", "template", "prompt"];

/** The issuer names the address, so only a web address becomes a link. @param {string} id */
async function logIn(id) {
  const url = await ask("servers/login", { id });
  if (!/^https?:\/\//.test(url)) throw new Error("The login address is not a web address.");
  const link = el("a", { href: url, target: "_blank", rel: "noopener" }, new URL(url).host);
  const text = ["Log in at ", link, ". The server reconnects when you have."];
  const open = async () => link.click();
  dialog(`Log in to ${id}`, "Open the login page", open, el("p", "", text));
}

/** @param {string} id */
function changeSecretDialog(id) {
  const secret = el("input", { type: "password", required: true, autocomplete: "off" });
  const submit = () => ask("servers/secret", { id, secret: secret.value });
  dialog(`A new token or key for ${id}`, "Connect", submit, labelled("Token or key", secret));
}

/** The way to get into a server. @param {Server} server @returns {[string, () => Promise<unknown>]} */
export const authorization = ({ id, hasSecret }) =>
  hasSecret
    ? ["Change the token", async () => changeSecretDialog(id)]
    : ["Log in", () => logIn(id)];

function addServerDialog() {
  const url = el("input", { type: "url", required: true, placeholder: "https://example.com/mcp" });
  const taken = state.servers.map(({ id }) => id);
  const names = ["remote", ...taken.map((_, index) => `remote-${index + 2}`)];
  const id = el("input", { required: true, value: names.find((name) => !taken.includes(name)) });
  const kind = select([
    ["", "None"],
    ["bearer", "Bearer token"],
    ["api-key", "API key"],
    ["oauth", "OAuth login"],
  ]);
  const secret = el("input", { type: "password", required: true, autocomplete: "off" });
  const header = el("input", { required: true, value: "X-API-Key" });
  const client = el("input", { placeholder: "only if the issuer registers no clients" });
  const extra = el("div", "stack");
  kind.addEventListener("change", () =>
    fill(
      extra,
      kind.value === "bearer" && labelled("Token", secret),
      kind.value === "api-key" && [labelled("Header", header), labelled("Key", secret)],
      kind.value === "oauth" && labelled("Client id", client),
    ),
  );
  const submit = async () => {
    const details = {
      bearer: { secret: secret.value },
      "api-key": { header: header.value, secret: secret.value },
      oauth: { client: client.value },
    }[kind.value];
    const credential = details && { kind: kind.value, ...details };
    await ask("servers/add", { id: id.value, url: url.value, credential });
    if (kind.value !== "oauth") return;
    await logIn(id.value.trim()).catch(async (problem) => {
      await ask("servers/remove", { id: id.value.trim() });
      throw problem;
    });
  };
  const note =
    "A token or key stays in parity’s memory. An OAuth login is stored with your other logins.";
  dialog(
    "Add a server",
    "Connect",
    submit,
    labelled("URL", url),
    el("div", "two", labelled("Id", id), labelled("Authorization", kind)),
    extra,
    el("p", "muted", note),
  );
}

/** @param {Server} server */
function controls(server) {
  const { id, revision, hasUrl, launched, added } = server;
  /** @type {[string, string][]} */
  const options = state.revisions.toReversed().map((one) => [one, one]);
  const wanted = select([["", "Shared revision"], ...options], {
    "aria-label": `Revision for the next start of ${id}`,
    class: "small",
  });
  const isOdd = state.servers.some((other) => other.revision && other.revision !== revision);
  wanted.value = (isOdd && revision) || "";
  const restart = () => ask("servers/restart", { id, revision: wanted.value || undefined });
  /** @param {string} label @param {() => Promise<unknown>} work */
  const control = (label, work) => action(label, work, { class: "small", "data-focus": label });
  return el(
    "div",
    "row push",
    wanted,
    control(launched ? "Restart" : "Reconnect", restart),
    hasUrl && control(...authorization(server)),
    added && control("Remove", () => ask("servers/remove", { id })),
  );
}

/** @param {Server} server */
function facts(server) {
  const { id, name, status, reason, notice, offers = [], capabilities, counts } = server;
  const listed = counts.flatMap((count, at) => (count > 0 ? [counted(count, NOUNS[at])] : []));
  const badges = offers.map((offer) => el("span", "badge calm", offer));
  /** @type {[string, Child][]} */
  const pairs = [
    [server.launched ? "Command" : "URL", el("code", "", server.target)],
    ["Software", server.software],
    ["Protocol", server.revision && `${server.revision} over ${server.transport}`],
    ["Lists", listed.join(", ")],
    [
      "Capabilities",
      capabilities && fold(badges.length > 0 ? badges : "none", () => block(capabilities)),
    ],
  ];
  const known = pairs.filter(([, value]) => value);
  return [
    el(
      "div",
      "row",
      el("h3", "subject", id),
      name && el("span", "muted", name),
      sign(...STATUSES[status]),
      controls(server),
    ),
    reason && status !== "starting" && el("p", "notice bad", sentence(reason)),
    notice && el("p", "notice warn", sentence(notice)),
    el(
      "dl",
      "pairs",
      known.flatMap(([term, value]) => [el("dt", "", term), el("dd", "", value)]),
    ),
  ];
}

/** @param {Server} first */
function serverCard({ id, launched }) {
  const [top, stderr] = [el("div", "stack"), block()];
  add(stderr, el("span", "muted", "Nothing yet.")).classList.add("stderr");
  const element = el("section", { class: "card stack", "aria-label": id }, top);
  add(element, launched && el("div", "stack tight", el("h4", "caption", "stderr"), stderr));
  let shown = "";
  async function readStderr() {
    const text = launched ? await ask("servers/stderr", { id }).catch(() => shown) : "";
    if (text === shown) return;
    const isAtEnd = stderr.scrollTop + stderr.clientHeight >= stderr.scrollHeight - 8;
    fill(stderr, (shown = text));
    if (isAtEnd) stderr.scrollTop = stderr.scrollHeight;
  }
  const stop = follow(
    ({ servers }) => servers.find((server) => server.id === id),
    (server) => server && refill(top, facts(server)),
  );
  return { element, readStderr, stop };
}

export function connections() {
  /** @type {Map<string, ReturnType<typeof serverCard>>} */
  const cards = new Map();
  const grid = el("div", "board");
  const adder = button("+ Add a server", addServerDialog, { class: "push" });
  const element = el(
    "div",
    "stack page",
    el("div", "row", el("h2", "", "Connections"), adder),
    grid,
  );
  follow(
    ({ servers }) => servers.map(({ id }) => id),
    (ids) => {
      for (const [id, card] of cards) if (!ids.includes(id) && cards.delete(id)) card.stop();
      for (const one of state.servers) if (!cards.has(one.id)) cards.set(one.id, serverCard(one));
      const all = [...cards.values()].map((card) => card.element);
      const hint = "Add one by URL, or name a command when you start the inspector.";
      fill(grid, all.length > 0 ? all : empty("No servers", hint));
    },
  );
  const enter = () => cards.forEach((card) => card.readStderr());
  setInterval(() => element.isConnected && !document.hidden && enter(), STDERR_MS);
  return { element, enter };
}
