// What was measured: each server, and the state it was found in.
import { overview } from "./data.js";
import { block, el, fold } from "./dom.js";
import { badge, counted, elapsed, figure } from "./labels.js";
import { brokenRules } from "./rules.js";
import { valueBlock } from "./value.js";
/** @import { Implementation, Server } from "./types.js" */

/** @param {Server} server */
function serverFacts({ target, language, startup, tools, capabilities }) {
  /** @param {string} term @param {Node | string | false | null} value */
  const fact = (term, value) => (value ? [el("dt", "", term), el("dd", "", value)] : []);
  return el(
    "dl",
    "server-facts",
    fact("Target", el("code", "", target)),
    fact("Language", language),
    fact("Start-up", startup !== null && elapsed(startup)),
    fact("Tools", tools.join(", ")),
    fact("Capabilities", capabilities && valueBlock(capabilities)),
  );
}

/** @param {Server} server */
function serverRecord(server) {
  const { name, version, revision, status, reason, stderr, tools } = server;
  const summary = [
    revision && `MCP ${revision}`,
    status === "ready" && counted(tools.length, "tool"),
  ];
  return el(
    "div",
    "record",
    (name || version) && el("p", "", name, " ", el("span", "muted", version)),
    reason && el("p", "message", reason),
    stderr && block(stderr),
    fold(summary.filter(Boolean).join(" · ") || "Details", () => serverFacts(server)),
  );
}

/** @param {Implementation} implementation */
function serverCard({ id, tally, records }) {
  // Beside a gate's decision, "ready" would be taken for one.
  const decided = overview.gate.filter((gate) => gate.id === id).map(({ decision }) => decision);
  const [errors, warnings] = [brokenRules("error", id), brokenRules("warning", id)];
  const [run] = overview.runs;
  const validated = errors > 0 || (run?.strict && warnings > 0) ? "failed" : "passed";
  const isValidation = run?.command === "validate" && overview.complete;
  const statuses = records.map(({ status }) =>
    status === "ready" && isValidation ? validated : status,
  );
  const states = decided.length ? decided : [...new Set(statuses)];
  // In a search, "passed" would only mean that a call was answered.
  const hasCases = tally.total > 0 && !overview.exploration;
  /** @param {number} count @param {string} word @param {string} tone */
  const share = (count, word, tone) =>
    count > 0 && el("span", `key ${tone}`, `${figure(count)} ${word}`);
  return el(
    "li",
    records.some(({ stderr }) => stderr) ? "card server wide" : "card server",
    el("p", "headline", el("strong", "", id), states.map(badge)),
    records.map(serverRecord),
    (hasCases || errors + warnings > 0) &&
      el(
        "p",
        "figures",
        hasCases && [
          share(tally.passed, "passed", "good"),
          share(tally.failed, "failed", "bad"),
          share(tally.skipped, "skipped", "quiet"),
        ],
        share(errors, errors === 1 ? "rule error" : "rule errors", "bad"),
        share(warnings, warnings === 1 ? "warning" : "warnings", "warn"),
      ),
  );
}

export function serverCards() {
  const cards = overview.implementations.map(serverCard);
  return el("ul", { class: "servers", "aria-label": "Servers" }, cards);
}
