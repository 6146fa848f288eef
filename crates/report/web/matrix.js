// The case-by-implementation table, a page at a time.
import { NO_FILTERS, addressOf, go, opening } from "./address.js";
import { cellFails, compares, overview, serverIds, severalRevisions } from "./data.js";
import { caseDetail } from "./detail.js";
import { add, button, el } from "./dom.js";
import { filterBar, presetLinks, showFilters } from "./filters.js";
import { badge, counted, elapsed, figure, groupLetter, stateLabel } from "./labels.js";
import { inPreset, matchingRows, openRow, presetOf } from "./selection.js";
/** @import { View } from "./address.js" */
/** @import { Row } from "./data.js" */
/** @import { Case } from "./types.js" */

const PAGE_SIZE = 100;

/** @param {Row} row @param {number} column */
function resultCell(row, column) {
  const cell = row.cells[column];
  const group = row.split ? cell?.group : null;
  return el(
    "td",
    { class: cellFails(cell) ? "result failing" : "result", "data-server": serverIds[column] },
    typeof group === "number" && groupLetter(group),
    // A generated call expects nothing, so it cannot be said to pass.
    !(overview.exploration && cell?.status === "passed") && stateLabel(cell?.status ?? "not-run"),
  );
}

/** @param {Row} row @param {HTMLElement | false} content Of an open case. @param {number} page */
function caseRows(row, content, page) {
  const open = content !== false;
  const closing = { case: "", revision: "", page: page > 1 ? String(page) : "" };
  const toggle = button(row.id, () => go(open ? closing : opening(row)), {
    class: "case-name",
    "aria-expanded": String(open),
    "data-focus": `case ${row.index}`,
  });
  const facts = [row.category, severalRevisions && row.revision, row.note].filter(Boolean);
  const line = el(
    "tr",
    "line",
    el("th", { scope: "row" }, toggle, el("div", "facts", facts.join(" · "))),
    compares && el("td", "verdict", badge(row.verdict)),
    serverIds.map((_, column) => resultCell(row, column)),
    el("td", "time", row.duration > 0 && elapsed(row.duration)),
  );
  const detail = open && el("td", { colspan: String(line.cells.length) }, content);
  const body = el("tbody", open ? "open" : "", line, detail && el("tr", "", detail));
  body.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && open) {
      toggle.focus();
      go(closing);
    } else if (event.target === toggle && ["ArrowDown", "ArrowUp"].includes(event.key)) {
      event.preventDefault();
      const next =
        event.key === "ArrowDown" ? body.nextElementSibling : body.previousElementSibling;
      next?.querySelector("button")?.focus();
    }
  });
  return body;
}

/** @param {HTMLElement[]} bodies */
function matrixTable(bodies) {
  /** @param {string} text @param {string} style */
  const heading = (text, style) => el("th", { scope: "col", class: style }, text);
  const headings = el(
    "tr",
    "",
    heading("Case", ""),
    compares && heading("Verdict", "verdict"),
    serverIds.map((id) => heading(id, "result")),
    heading(compares ? "Slowest" : "Time", "time"),
  );
  const table = el(
    "table",
    { class: "matrix", "aria-label": "Cases" },
    el("thead", "", headings),
    bodies,
  );
  table.style.setProperty("--servers", String(serverIds.length));
  return table;
}

/** @param {number} page @param {number} pages */
function pager(page, pages) {
  /** @param {string} label @param {number} target */
  const step = (label, target) => {
    const blocked = target < 1 || target > pages || target === page;
    const turn = () =>
      !blocked && go({ tab: "cases", page: String(target), case: "", revision: "" });
    return button(label, turn, {
      "aria-disabled": blocked && "true",
      "data-focus": `page ${label}`,
    });
  };
  return el(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    [step("First", 1), step("Previous", page - 1)],
    el("span", "", `Page ${figure(page)} of ${figure(pages)}`),
    [step("Next", page + 1), step("Last", pages)],
  );
}

const presetsSlot = el("div", "");
const listedCount = el("p", { class: "muted", role: "status" });
const pagerSlot = el("div", "");
const tableSlot = el("div", "");
const legend = el(
  "p",
  "legend muted",
  compares && "Servers with the same letter gave the same answer. ",
  "Keys: ↑ ↓ move between cases, Enter opens one, Esc closes it.",
);
const casesSection = el(
  "section",
  "stack",
  el("h2", "unseen", "Cases"),
  el("div", "toolbar", presetsSlot, filterBar),
  tableSlot,
  el("div", "toolbar", listedCount, pagerSlot, legend),
);

/** @param {View} view */
function noMatch({ q, sort }) {
  const wider = { ...NO_FILTERS, q };
  const hidden = q ? matchingRows({ ...wider, sort, cosmetic: "" }).length : 0;
  const [text, label, target] = hidden
    ? [
        "The filters hide what the search finds. ",
        `Show ${counted(hidden, "matching case")}`,
        addressOf(wider),
      ]
    : ["No case matches. ", "Show all cases", addressOf(NO_FILTERS)];
  return el("p", "card empty", text, el("a", { href: target }, label));
}

/** @param {View} view @param {Case | undefined} details Of the open case. */
export function casesPanel(view, details) {
  const matching = matchingRows(view);
  const listed = inPreset(presetOf(view), matching);
  const open = openRow(view);
  const openAt = open ? listed.indexOf(open) : -1;
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  const asked = Math.min(pages, Math.max(1, Number.parseInt(view.page) || 1));
  const page = openAt < 0 ? asked : Math.floor(openAt / PAGE_SIZE) + 1;
  const shown = listed.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  // A link to a case opens it whatever the filters say.
  if (open && openAt < 0) shown.unshift(open);

  showFilters(view);
  presetsSlot.replaceChildren(presetLinks(view, matching));
  pagerSlot.replaceChildren(pages > 1 ? pager(page, pages) : "");
  listedCount.textContent = counted(listed.length, "case");
  tableSlot.replaceChildren();
  add(
    tableSlot,
    view.case && !open && el("p", "alert warn", `This report has no case “${view.case}”.`),
    shown.length
      ? matrixTable(
          shown.map((row) => caseRows(row, row === open && caseDetail(row, details), page)),
        )
      : noMatch(view),
  );
  return casesSection;
}
