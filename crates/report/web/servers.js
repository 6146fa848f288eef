// What was measured: each server, and the state it was found in.
import { overview } from "./data.js";
import { block, el, fold } from "./dom.js";
import { badge, counted, elapsed, figure } from "./labels.js";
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
  const states = decided.length ? decided : [...new Set(records.map(({ status }) => status))];
  /** @param {number} count @param {string} word @param {string} tone */
  const share = (count, word, tone) =>
    count > 0 && el("span", `key ${tone}`, `${figure(count)} ${word}`);
  return el(
    "li",
    records.some(({ stderr }) => stderr) ? "card server wide" : "card server",
    el("p", "headline", el("strong", "", id), states.map(badge)),
    records.map(serverRecord),
    tally.total > 0 &&
      el(
        "p",
        "figures",
        share(tally.passed, "passed", "good"),
        share(tally.failed, "failed", "bad"),
        share(tally.skipped, "skipped", "quiet"),
      ),
  );
}

export function serverCards() {
  const cards = overview.implementations.map(serverCard);
  return el("ul", { class: "servers", "aria-label": "Servers" }, cards);
}
