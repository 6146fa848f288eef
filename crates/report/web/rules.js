// The protocol rules: those that were broken, and which were put to the test.
import { addressOf } from "./address.js";
import { overview, serverIds, severalRevisions } from "./data.js";
import { batches, el, fold, sentence } from "./dom.js";
import { serverNames, traffic } from "./evidence.js";
import { LABELS, badge, figure, stateLabel } from "./labels.js";
/** @import { Coverage, Finding, Level } from "./types.js" */

/** @type {Level[]} */
const LEVELS = ["error", "warning", "note"];
/** @type {Coverage[]} */
const COVERAGES = ["broken", "passed", "not-exercised", "not-applicable"];

/** Those that no `accept` entry excuses. @param {Level} level */
function openFindings(level) {
  return overview.findings.filter(
    (finding) => finding.level === level && finding.accepted === undefined,
  );
}

/** @param {Level} level @param {string} [server] Without it, on any. */
export function brokenRules(level, server) {
  const own = openFindings(level).filter(
    ({ implementation }) => !server || implementation === server,
  );
  return new Set(own.map(({ rule }) => rule)).size;
}

/** @param {Finding} finding */
function findingCard(finding) {
  const { level, rule, count, toolName, revision, fix, accepted, caseId, wire, stderr } = finding;
  const facts = [toolName, revision, count > 1 && `${figure(count)} times`].filter(Boolean);
  /** @param {string} term @param {Node | string} text */
  const remark = (term, text) => el("p", "", el("span", "muted", `${term}: `), text);
  // Where servers share no revision, a case's is not that of each server.
  const caseAddress = addressOf({
    tab: "cases",
    case: caseId,
    revision: severalRevisions ? revision : "",
  });
  return el(
    "div",
    "finding",
    el(
      "p",
      "headline",
      accepted !== undefined && badge("accepted"),
      accepted === undefined ? badge(level) : el("span", "muted", level),
      serverNames([finding.implementation]),
      el("code", "", rule),
      el("span", "muted", facts.join(" · ")),
    ),
    el("p", "", sentence(finding.message)),
    fix && remark("Fix", sentence(fix)),
    accepted && remark("Accepted", accepted),
    caseId && remark("First seen in", el("a", { href: caseAddress }, caseId)),
    (wire || stderr) && fold(wire ? "Wire" : "stderr", () => traffic(wire ?? [], stderr)),
  );
}

function coverageTable() {
  /** @type {Map<string, Map<string, Coverage>>} */
  const byRule = new Map();
  const brokenFirst = overview.rules.toSorted(
    (a, b) => COVERAGES.indexOf(a.status) - COVERAGES.indexOf(b.status),
  );
  for (const { rule, implementation, status } of brokenFirst) {
    byRule.set(rule, (byRule.get(rule) ?? new Map()).set(implementation, status));
  }
  const lines = [...byRule].map(([rule, statuses]) => {
    const cells = serverIds.map((id) => el("td", "", stateLabel(statuses.get(id) ?? "not-run")));
    return el("tr", "", el("th", { scope: "row" }, el("code", "", rule)), cells);
  });
  const headings = ["Rule", ...serverIds].map((text) => el("th", { scope: "col" }, text));
  const table = el(
    "table",
    "coverage",
    el("thead", "", el("tr", "", headings)),
    el("tbody", "", lines),
  );
  return el(
    "div",
    { class: "scrolls", tabindex: "0", role: "group", "aria-label": "Rules" },
    table,
  );
}

function coverageSection() {
  const summaries = serverIds.flatMap((id) => {
    const own = overview.rules.filter(({ implementation }) => implementation === id);
    const counts = COVERAGES.flatMap((coverage) => {
      const count = own.filter(({ status }) => status === coverage).length;
      return count ? `${count} ${LABELS[coverage][1]}` : [];
    });
    return [el("dt", "", id), el("dd", "", counts.join(" · ") || "not checked")];
  });
  return el(
    "section",
    "card stack",
    el("h2", "", "Rule coverage"),
    el("dl", "pairs", summaries),
    fold("Every rule", coverageTable, true),
  );
}

export function rulesPanel() {
  const excused = overview.findings.filter(({ accepted }) => accepted !== undefined);
  const findings = [...LEVELS.flatMap(openFindings), ...excused];
  const wasChecked = overview.rules.some(({ status }) => status === "passed");
  const none = wasChecked ? "None." : "No rule was checked.";
  const list = findings.length ? batches(findings, findingCard) : el("p", "muted", none);
  return el(
    "div",
    "stack",
    el("section", "card stack", el("h2", "", "Findings"), list),
    overview.rules.length > 0 && coverageSection(),
  );
}
