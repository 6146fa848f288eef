// Which cases a view lists, and in what order.
import { STANDINGS, allRows, cellFails, serverIds } from "./data.js";
/** @import { View } from "./address.js" */
/** @import { Row } from "./data.js" */

/** @type {[string, { label: string, test: (row: Row) => boolean }][]} */
const presetList = [
  [
    "attention",
    { label: "Needs attention", test: (row) => row.rank < STANDINGS.indexOf("accepted") },
  ],
  ["diverging", { label: "Diverging", test: (row) => row.rank < STANDINGS.indexOf("failed") }],
  ["failing", { label: "Failing", test: (row) => row.failing }],
  ["accepted", { label: "Accepted", test: (row) => row.verdict === "accepted" }],
  ["cosmetic", { label: "Cosmetic", test: (row) => row.verdict === "cosmetic" }],
  ["skipped", { label: "Skipped", test: (row) => row.skipping }],
  ["all", { label: "All", test: () => true }],
];
export const PRESETS = new Map(presetList);

const alphabet = new Intl.Collator("en", { numeric: true });

/** @type {Map<string, { label: string, compare: (a: Row, b: Row) => number }>} */
export const ORDERS = new Map([
  [
    "",
    {
      label: "Worst first",
      compare: (a, b) => a.rank - b.rank || Number(b.failing) - Number(a.failing),
    },
  ],
  ["spec", { label: "Spec order", compare: (a, b) => a.index - b.index }],
  ["name", { label: "Name", compare: (a, b) => alphabet.compare(a.id, b.id) }],
  ["category", { label: "Category", compare: (a, b) => alphabet.compare(a.category, b.category) }],
  ["slowest", { label: "Slowest first", compare: (a, b) => b.duration - a.duration }],
]);

/** Each order is worked out once, so that typing in a large report only filters.
 * @type {Map<string, Row[]>} */
const sortedRows = new Map();

/** What a search looks in, by case; made by the first search. @type {string[] | undefined} */
let searchedTexts;

/** @param {string} order */
export function rowsInOrder(order) {
  const rows = sortedRows.get(order) ?? allRows.toSorted(ORDERS.get(order)?.compare ?? (() => 0));
  sortedRows.set(order, rows);
  return rows;
}

/** @param {string} preset @param {Row[]} [rows] */
export function inPreset(preset, rows = allRows) {
  return rows.filter(PRESETS.get(preset)?.test ?? (() => true));
}

const defaultPreset = inPreset("attention").length ? "attention" : "all";

/** @param {View} view */
export function presetOf(view) {
  return PRESETS.has(view.show) ? view.show : defaultPreset;
}

/** @param {Row} row @param {number} column */
function standsOut(row, column) {
  const cell = row.cells[column];
  if (!cell || cellFails(cell)) return Boolean(cell);
  const peers = row.cells.filter((other) => other?.group === cell.group);
  // Of two servers that differ, each is alone.
  return serverIds.length > 2 && row.split && cell.group !== null && peers.length === 1;
}

/** The rows that pass every filter but the preset, in order. @param {View} view */
export function matchingRows(view) {
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  const column = serverIds.indexOf(view.server);
  /** @param {Row} row */
  const mentionsAll = ({ index }) => {
    searchedTexts ??= allRows.map((row) => `${row.id} ${row.category} ${row.note}`.toLowerCase());
    const text = searchedTexts[index];
    return words.every((word) => text.includes(word));
  };
  return rowsInOrder(ORDERS.has(view.sort) ? view.sort : "").filter(
    (row) =>
      (!view.category || row.category === view.category) &&
      (!view.kind || row.kinds.includes(view.kind)) &&
      (!view.server || standsOut(row, column)) &&
      (!words.length || mentionsAll(row)),
  );
}

/** @param {View} view */
export function openRow(view) {
  if (!view.case) return undefined;
  return allRows.find(
    (row) => row.id === view.case && (!view.revision || row.revision === view.revision),
  );
}
