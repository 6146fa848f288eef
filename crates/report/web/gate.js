// The release gate: each server's decision with its reasons, and the tool-by-host table.
import { changesSection } from "./changes.js";
import { overview } from "./data.js";
import { add, batches, button, el, fold, sentence } from "./dom.js";
import { LABELS, badge, figure, stateLabel } from "./labels.js";
/** @import { Gate, HostFit, Objection, Reason, Reception } from "./types.js" */

/** @type {Reception[]} From best to worst. */
const RECEPTIONS = ["fits", "altered", "unreachable", "refused"];
const SHOWN_PLACES = 5;
const TOOLS_AT_ONCE = 100;

/** @param {Reason} reason @param {number} index */
function reasonCard({ id, decision, severity, title, details, fix, reference }, index) {
  /** @param {string} text */
  const place = (text) => el("p", "place", sentence(text));
  const rest = details.slice(SHOWN_PLACES);
  const source = reference?.startsWith("https://") && [
    " ",
    el("a", { href: reference, rel: "noreferrer" }, "Source", el("span", "unseen", ` of ${id}`)),
  ];
  return el(
    "div",
    "finding reason",
    el(
      "p",
      "headline",
      el("strong", "", `${index + 1}.`),
      badge(decision),
      el("code", "", id),
      el("span", "muted", `severity ${severity}`),
    ),
    el("p", "", sentence(title)),
    details.slice(0, SHOWN_PLACES).map(place),
    rest.length > 0 && fold(`${figure(rest.length)} more`, () => batches(rest, place)),
    el("p", "", el("span", "muted", "Fix: "), sentence(fix), source),
  );
}

export function decisionPanel() {
  const sections = overview.gate.map(({ id, decision, meaning, facts, reasons }) =>
    el(
      "section",
      "card stack decision",
      el("div", "headline", el("h2", "", `${id} ${meaning}`), badge(decision)),
      facts && el("p", "muted", facts),
      reasons.map(reasonCard),
    ),
  );
  const changes = overview.gate.map(({ id, baseline }) => baseline && changesSection(id, baseline));
  return el("div", "stack", sections, changes);
}

/** @param {Objection[]} objections */
function worstReception(objections) {
  return RECEPTIONS[Math.max(0, ...objections.map((one) => RECEPTIONS.indexOf(one.reception)))];
}

/** @param {HostFit} host @param {string | null} tool Null for the server as a whole. */
function objectionsTo(host, tool) {
  if (tool === null) return host.server;
  return Object.hasOwn(host.tools, tool) ? host.tools[tool] : [];
}

/** @param {Gate} gate @param {HostFit} host @param {string | null} tool */
function objectionList(gate, host, tool) {
  const items = objectionsTo(host, tool).flatMap(({ rule, reception }) =>
    overview.findings
      .filter((one) => one.implementation === gate.id && one.rule === rule)
      .filter((one) => (one.toolName ?? null) === tool)
      .map(({ message, fix, accepted }) =>
        el(
          "div",
          "",
          el(
            "p",
            "headline",
            badge(reception),
            el("code", "", rule),
            accepted && badge("accepted"),
          ),
          el("p", "", sentence(message)),
          el("p", "", el("span", "muted", "Fix: "), sentence(fix ?? "")),
        ),
      ),
  );
  return el("div", "stack", el("strong", "", host.name), items);
}

/** A row, whose marks each open their reasons below it. @param {Gate} gate @param {string | null} tool */
function hostRow(gate, tool) {
  const below = el("td", { colspan: String(gate.hosts.length + 1) });
  const opened = el("tr", { class: "objections", hidden: true }, below);
  const cells = gate.hosts.map((host) => {
    const reception = worstReception(objectionsTo(host, tool));
    const [symbol, word, tone] = LABELS[reception];
    const mark = [el("span", { "aria-hidden": "true" }, symbol), el("span", "unseen", word)];
    if (reception === "fits") return el("td", `state ${tone}`, mark);
    const toggle = () => {
      opened.hidden = control.ariaExpanded === "true";
      for (const other of row.querySelectorAll("button")) other.ariaExpanded = "false";
      control.ariaExpanded = String(!opened.hidden);
      below.replaceChildren(objectionList(gate, host, tool));
    };
    const control = button(mark, toggle, { class: `badge ${tone}`, "aria-expanded": "false" });
    return el("td", "", control);
  });
  const name = tool === null ? "The server" : el("code", "", tool);
  const row = el("tr", "", el("th", { scope: "row" }, name), cells);
  return el("tbody", "", row, opened);
}

/** @param {Gate} gate */
function hostTable(gate) {
  const headings = gate.hosts.map(({ name, required }) =>
    el("th", { scope: "col" }, name, required && el("div", "muted", "required")),
  );
  const head = el("thead", "", el("tr", "", el("th", { scope: "col" }, "Tool"), headings));
  const table = el("table", "hosts", head, hostRow(gate, null));
  let shown = 0;
  const extend = () => {
    const tools = gate.tools.slice(shown, (shown += TOOLS_AT_ONCE));
    add(table, ...tools.map((tool) => hostRow(gate, tool)));
    more.hidden = shown >= gate.tools.length;
  };
  const more = button("Show more tools", extend);
  extend();
  const label = `Hosts of ${gate.id}`;
  return el(
    "section",
    "card stack",
    el("h2", "", gate.id),
    el("div", { class: "scrolls", tabindex: "0", role: "group", "aria-label": label }, table),
    more,
  );
}

export function hostsPanel() {
  return el(
    "div",
    "stack",
    el(
      "p",
      "figures",
      RECEPTIONS.map((reception) => stateLabel(reception)),
      el("span", "muted", "Choose a mark to see why. No host was run; these are its known rules."),
    ),
    overview.gate.filter(({ hosts }) => hosts.length > 0).map(hostTable),
  );
}
