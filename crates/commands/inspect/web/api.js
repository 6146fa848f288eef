// Talks to the binary, and keeps its latest state.
import { parse, stringify } from "./exact.js";
/** @import { Actions, LogEntry, State } from "./types.js" */

const TOKEN_KEY = "parity-token";
const POLL_MS = 100;
const SLOW_POLL_MS = 1000;
/** Their answers hold a server's or the user's numbers. */
const EXACT = ["catalog/item", "questions", "dashboards"];

/** What the address says after its `#`. */
export const place = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string>} parts */
export const address = (parts) => `#${new URLSearchParams(parts)}`;

/** Takes the token out of the address, so that a copied link does not pass it on. */
function takeToken() {
  const parts = place();
  const given = parts.get("token");
  parts.delete("token");
  if (given) history.replaceState(null, "", `#${parts}`);
  try {
    if (given) localStorage.setItem(TOKEN_KEY, given);
    return localStorage.getItem(TOKEN_KEY);
  } catch {
    return given;
  }
}

const token = takeToken();
// A new inspector on the same port: its address differs only after the `#`.
addEventListener("hashchange", () => place().has("token") && location.reload());

/**
 * Throws an error with words for the user.
 * @template {keyof Actions} Action
 * @param {Action} action @param {Actions[Action][0]} body
 * @returns {Promise<Actions[Action][1]>}
 */
export async function ask(action, body) {
  const headers = { authorization: `Bearer ${token}` };
  // A cancellation must outlive a page that is closing.
  const request = {
    method: "POST",
    headers,
    body: stringify(body),
    keepalive: action === "call/cancel",
  };
  const response = await fetch(`/api/${action}`, request).catch(() => {
    throw new Error("parity does not answer. Start the inspector again, and open its address.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return /** @type {Actions[Action][1]} */ ((EXACT.includes(action) ? parse : JSON.parse)(text));
}

/** @type {State} */
export let state = {
  project: "",
  revisions: [],
  servers: [],
  catalog: 0,
  calls: {},
  questions: [],
  run: null,
};

/** @type {Set<() => void>} */
const followers = new Set();

/**
 * Calls `react` now and whenever the picked part of the state changes. Returns a way to stop.
 * @template Part
 * @param {(state: State) => Part} pick @param {(part: Part) => void} react
 */
export function follow(pick, react) {
  /** @type {string | undefined | null} */
  let last = null;
  const look = () => {
    const part = pick(state);
    const now = JSON.stringify(part);
    if (now === last) return;
    last = now;
    react(part);
  };
  followers.add(look);
  look();
  return () => followers.delete(look);
}

/** Runs for as long as the page is open.
 * @param {(entries: LogEntry[]) => void} onLog @param {(problem: unknown) => void} onContact */
export async function watch(onLog, onContact) {
  const seen = { log: 0 };
  for (;;) {
    const news = await ask("watch", seen).catch(onContact);
    if (news) {
      onContact(null);
      state = news.state;
      seen.log = news.log.at(-1)?.number ?? seen.log;
      if (news.log.length > 0) onLog(news.log);
      followers.forEach((look) => look());
    }
    await new Promise((done) =>
      setTimeout(done, news && !document.hidden ? POLL_MS : SLOW_POLL_MS),
    );
  }
}
