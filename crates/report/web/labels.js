// The words and symbols for each state, so that colour never tells one alone.
import { el } from "./dom.js";

/** @typedef {keyof typeof LABELS} State */

/** Symbol, word and tone. */
export const LABELS = /** @type {const} */ ({
  agree: ["=", "agree", "good"],
  cosmetic: ["≈", "cosmetic", "calm"],
  accepted: ["≠", "accepted", "known"],
  diverge: ["≠", "diverge", "warn"],
  unstable: ["~", "unstable", "warn"],
  inconclusive: ["?", "inconclusive", "warn"],
  "not-compared": ["–", "not compared", "quiet"],

  passed: ["✓", "passed", "good"],
  failed: ["✗", "failed", "bad"],
  error: ["!", "error", "bad"],
  skipped: ["–", "skipped", "quiet"],
  "not-run": ["–", "not run", "quiet"],

  success: ["✓", "success", "good"],
  "tool-error": ["!", "tool error", "quiet"],
  "rpc-error": ["!", "JSON-RPC error", "quiet"],
  "no-reply": ["✗", "no reply", "bad"],
  crash: ["✗", "crash", "bad"],
  malformed: ["✗", "malformed reply", "bad"],

  ready: ["✓", "ready", "good"],
  unauthorized: ["✗", "wants authorization", "bad"],
  unavailable: ["✗", "unavailable", "bad"],
  broken: ["✗", "broken", "bad"],

  review: ["△", "review", "warn"],
  unknown: ["?", "unknown", "warn"],
  "authorization-required": ["!", "authorization required", "warn"],
  blocked: ["✗", "blocked", "bad"],

  within: ["✓", "within the limit", "good"],
  "too-slow": ["✗", "too slow", "bad"],

  safe: ["✓", "safe", "good"],
  risky: ["△", "risky", "warn"],
  breaking: ["✗", "breaking", "bad"],

  fits: ["✓", "breaks no known rule", "good"],
  altered: ["~", "altered", "calm"],
  unreachable: ["–", "out of reach", "quiet"],
  refused: ["✗", "refused", "bad"],

  warning: ["△", "warning", "warn"],
  note: ["i", "note", "calm"],
  "not-exercised": ["?", "not exercised", "quiet"],
  "not-applicable": ["–", "not applicable", "quiet"],
});

/** @param {string} symbol @param {string} word @param {string} tone @param {string} [style] */
export function sign(symbol, word, tone, style = "badge") {
  const mark = el("span", { class: "symbol", "aria-hidden": "true" }, symbol);
  return el("span", `state ${tone} ${style}`, mark, word);
}

/** @param {State} state @param {string} [style] */
export function stateLabel(state, style = "") {
  const [symbol, word, tone] = LABELS[state];
  return sign(symbol, word, tone, style);
}

/** @param {State} state */
export function badge(state) {
  return stateLabel(state, "badge");
}

/** @param {number} group From 0. */
export function groupLetter(group) {
  const letter = group < 26 ? String.fromCharCode(65 + group) : String(group + 1);
  return el("span", `letter group-${group % 5}`, el("span", "unseen", " group "), letter);
}

/** @param {number} count */
export function figure(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} one @param {string} [many] */
export function counted(count, one, many = `${one}s`) {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** @param {number} ms */
export function elapsed(ms) {
  if (ms < 1000) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}
