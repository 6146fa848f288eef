// Puts the page together, and redraws it when its address changes.
import { addressOf, currentView } from "./address.js";
import { detailsOf } from "./blocks.js";
import { benchPanel, slowdownsThatAre } from "./bench.js";
import { causesPanel } from "./causes.js";
import { chartsPanel } from "./charts.js";
import { allRows, overview } from "./data.js";
import { schemasPanel } from "./differences.js";
import { el } from "./dom.js";
import { explorationPanel } from "./exploration.js";
import { searchBox } from "./filters.js";
import { decisionPanel, hostsPanel } from "./gate.js";
import { pageHeader, pageTitle, schemaDivergences } from "./header.js";
import { figure } from "./labels.js";
import { casesPanel } from "./matrix.js";
import { brokenRules, rulesPanel } from "./rules.js";
import { inPreset, openRow } from "./selection.js";
import { themeChoice } from "./theme.js";
/** @import { Case } from "./types.js" */

const hasCases = allRows.length > 0;
const ruleProblems = brokenRules("error") + brokenRules("warning");
const TABS = [
  overview.decision !== null && {
    name: "decision",
    label: "Decision",
    problems: overview.gate.flatMap(({ reasons }) => reasons).length,
    panel: decisionPanel,
  },
  overview.gate.some(({ hosts }) => hosts.length > 0) && {
    name: "hosts",
    label: "Hosts",
    problems: 0,
    panel: hostsPanel,
  },
  overview.bench !== null && {
    name: "speed",
    label: "Speed",
    problems: slowdownsThatAre("too-slow") + slowdownsThatAre("inconclusive"),
    panel: benchPanel,
  },
  overview.causes.length + overview.additions.length > 0 && {
    name: "causes",
    label: "Causes",
    problems: overview.causes.length,
    panel: causesPanel,
  },
  hasCases && {
    name: "cases",
    label: "Cases",
    problems: inPreset("attention").length,
    panel: casesPanel,
  },
  overview.surface.length > 0 && {
    name: "schemas",
    label: "Schemas",
    problems: schemaDivergences,
    panel: schemasPanel,
  },
  overview.exploration !== null && {
    name: "calls",
    label: "Generated calls",
    problems: overview.exploration.tools.filter(({ verdict }) => verdict === "inconclusive").length,
    panel: explorationPanel,
  },
  { name: "rules", label: "Rules", problems: ruleProblems, panel: rulesPanel },
  hasCases &&
    !overview.bench && { name: "charts", label: "Charts", problems: 0, panel: chartsPanel },
].filter((tab) => tab !== false);
/** A run that failed opens on what failed it. */
const firstTab = (overview.exitCode !== 0 && TABS.find(({ problems }) => problems > 0)) || TABS[0];

const tabBar = el("nav", { class: "tabs", "aria-label": "Sections" });
const panelSlot = el("div", "");

/** @param {Case | undefined} details Of the open case. */
function draw(details) {
  const view = currentView();
  // Every other part of the address is about the cases.
  const asked = view.tab || (Object.values(view).some(Boolean) && "cases");
  const current = TABS.find(({ name }) => name === asked) ?? firstTab;
  const links = TABS.map(({ name, label, problems }) => {
    const attributes = {
      href: addressOf({ tab: name }),
      "aria-current": name === current.name && "page",
      "data-focus": `tab ${name}`,
    };
    const count = el("span", "count warn", figure(problems), el("span", "unseen", " to look at"));
    return el("a", attributes, label, " ", problems > 0 && count);
  });
  tabBar.replaceChildren(...links);
  const panel = current.panel(view, details);
  if (panelSlot.firstChild !== panel) panelSlot.replaceChildren(panel);
}

/** The control that had the focus keeps it, and its place on the screen. */
async function redraw() {
  const address = location.hash;
  const row = openRow(currentView());
  const details = row && (await detailsOf(row));
  if (location.hash !== address) return;

  const before = document.activeElement;
  const key = before?.getAttribute("data-focus");
  const top = before?.getBoundingClientRect().top ?? 0;
  draw(details);
  const after = key && document.querySelector(`[data-focus="${CSS.escape(key)}"]`);
  if (after instanceof HTMLElement) {
    after.focus({ preventScroll: true });
    // A new page is read from its top.
    if (key?.startsWith("page ")) tabBar.scrollIntoView();
    else scrollBy(0, after.getBoundingClientRect().top - top);
  } else if (before === document.body || !before?.isConnected) {
    revealOpenCase();
  }
}

function revealOpenCase() {
  const open = document.querySelector("tbody.open");
  open?.querySelector("button")?.focus({ preventScroll: true });
  open?.scrollIntoView({ block: "nearest" });
}

document.title = pageTitle;
document.body.prepend(pageHeader(themeChoice()), el("main", "stack", tabBar, panelSlot));
redraw();
addEventListener("hashchange", redraw);
addEventListener("keydown", (event) => {
  const typing =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey && searchBox.isConnected) {
    event.preventDefault();
    searchBox.focus();
  }
});
