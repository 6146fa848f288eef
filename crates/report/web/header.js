// The outcome of the run, and whatever a reader must know before trusting the rest.
import { slowdownsThatAre } from "./bench.js";
import { allRows, compares, overview, serverIds } from "./data.js";
import { block, el, sentence } from "./dom.js";
import { sourceLine } from "./evidence.js";
import { LABELS, counted, elapsed, figure } from "./labels.js";
import { brokenRules } from "./rules.js";
import { inPreset } from "./selection.js";
import { serverCards } from "./servers.js";

/** Symbol, words and tone, by exit code. @type {Record<number, string[]>} */
const ENDINGS = {
  0: ["✓", "Passed", "good"],
  1: ["✗", "Failed", "bad"],
  2: ["!", "Nothing was checked", "warn"],
  3: ["!", "A server was unavailable", "bad"],
  4: ["!", "Authorization is required", "warn"],
  5: ["!", "Not everything was checked", "warn"],
  130: ["!", "Interrupted", "warn"],
};
// A gate leads with its decision, which its thresholds may let pass.
const [endingSymbol, endingWord, endingTone] = overview.decision
  ? LABELS[overview.decision]
  : ENDINGS[overview.exitCode];
const endingWords = endingWord[0].toUpperCase() + endingWord.slice(1);

export const schemaDivergences = overview.surface
  .filter(({ weight }) => weight === "diverge")
  .reduce((sum, { also }) => sum + 1 + (also?.length ?? 0), 0);
export const pageTitle = `${endingWords}: ${serverIds.join(", ")} · parity`;

function runCounts() {
  /** @param {number} count @param {string} one @param {string} many @param {string} [href] */
  const item = (count, one, many, href) => {
    const content = [el("strong", "", figure(count)), ` ${count === 1 ? one : many}`];
    return count > 0 && el("li", "", href ? el("a", { href }, content) : content);
  };
  /** @param {string} preset @param {string} one @param {string} many */
  const cases = (preset, one, many) =>
    item(inPreset(preset).length, one, many, `#tab=cases&show=${preset}`);
  const agreeing = allRows.filter(({ verdict }) => verdict === "agree" || verdict === "cosmetic");
  const reasons = overview.gate.flatMap((server) => server.reasons);
  const [why, ...more] = reasons.filter(({ decision }) => decision === overview.decision);
  return el(
    "ul",
    "counts",
    why && el("li", "", el("a", { href: "#tab=decision" }, sentence(why.title))),
    item(more.length, "more such reason", "more such reasons", "#tab=decision"),
    cases("all", "case", "cases"),
    cases("diverging", "diverges", "diverge"),
    cases("failing", "fails", "fail"),
    item(agreeing.length, "agrees", "agree"),
    cases("accepted", "accepted", "accepted"),
    compares
      ? cases("skipped", "has a skip", "have a skip")
      : cases("skipped", "skipped", "skipped"),
    item(schemaDivergences, "schema difference", "schema differences", "#tab=schemas"),
    item(slowdownsThatAre("too-slow"), "too slow", "too slow", "#tab=speed"),
    item(slowdownsThatAre("inconclusive"), "inconclusive", "inconclusive", "#tab=speed"),
    item(brokenRules("error"), "rule error", "rule errors", "#tab=rules"),
    item(brokenRules("warning"), "warning", "warnings", "#tab=rules"),
    item(brokenRules("note"), "note", "notes", "#tab=rules"),
    item(overview.staleAccepts.length, "stale accept entry", "stale accept entries"),
  );
}

function runFacts() {
  const { runs, exitCode } = overview;
  if (!runs.length) return `exit ${exitCode}`;
  const started = Math.min(...runs.map((run) => run.started));
  const ended = Math.max(...runs.map((run) => run.ended));
  const [{ command, strict, shard, version }] = runs;
  const facts = [
    `parity ${command}${strict ? " --strict" : ""}`,
    runs.length > 1 ? counted(runs.length, "run") : shard && `shard ${shard}`,
    new Date(started).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" }),
    elapsed(ended - started),
    `exit ${exitCode}`,
    `v${version}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function staleAlert() {
  const entries = overview.staleAccepts.map(({ entry, position }) =>
    el("div", "", position && sourceLine(position), block(entry)),
  );
  const title = el("strong", "", "Stale accept entries. ");
  const advice = el("p", "", title, "These excused nothing; remove them.");
  return entries.length > 0 && el("div", "alert bad stack", advice, entries);
}

function gapsAlert() {
  /** @type {Map<string, string[]>} */
  const subjects = new Map();
  for (const { subject, reason, waiver } of overview.gaps) {
    const text = `${reason} To pass without it: ${waiver}`;
    subjects.set(text, [...(subjects.get(text) ?? []), subject]);
  }
  const gaps = [...subjects].map(([text, all]) =>
    el("li", "", el("strong", "", `${all.join(", ")}: `), sentence(text)),
  );
  const title = el("p", "", el("strong", "", "Not checked"));
  return gaps.length > 0 && el("div", "alert warn stack", title, el("ul", "", gaps));
}

/** @param {HTMLElement} themeControl */
export function pageHeader(themeControl) {
  const symbol = el("span", { class: "ending-symbol", "aria-hidden": "true" }, endingSymbol);
  return el(
    "header",
    "stack",
    el(
      "div",
      "masthead",
      el("h1", endingTone, symbol, endingWords),
      el("div", "outcome", runCounts(), el("p", "muted", runFacts())),
      themeControl,
    ),
    !overview.complete &&
      el(
        "p",
        "alert warn",
        el("strong", "", "This run is incomplete. "),
        "It stopped early, and says nothing of the cases that it did not reach.",
      ),
    overview.notices.map((notice) => el("p", "alert calm", sentence(notice))),
    gapsAlert(),
    staleAlert(),
    serverCards(),
  );
}
