// Reads the overview and the list of cases out of the page.
/** @import { Index, Overview, Shape, Status, Verdict } from "./types.js" */

/** @typedef {{ status: Status, group: number | null }} Cell */
/** @typedef {(typeof allRows)[number]} Row */

/** What a case is listed and charted as: the first of these that is true of it. */
export const STANDINGS = /** @type {const} */ ([
  "diverge",
  "unstable",
  "failed",
  "inconclusive",
  "accepted",
  "cosmetic",
  "agree",
  "passed",
  "skipped",
]);

/** @param {string} name */
function dataPart(name) {
  return JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "");
}

/** @param {Cell | null} cell */
export function cellFails(cell) {
  return cell?.status === "failed" || cell?.status === "error";
}

/** @param {Verdict} verdict @param {(Cell | null)[]} cells */
function standingOf(verdict, cells) {
  if (verdict === "diverge" || verdict === "unstable") return verdict;
  if (cells.some(cellFails)) return "failed";
  if (verdict !== "not-compared") return verdict;
  return cells.some((cell) => cell?.status === "passed") ? "passed" : "skipped";
}

/** @param {Shape} shape */
function judged(shape) {
  const { verdict, cells } = shape;
  return {
    ...shape,
    failing: cells.some(cellFails),
    skipping: cells.some((cell) => !cell || cell.status === "skipped"),
    rank: STANDINGS.indexOf(standingOf(verdict, cells)),
    /** Whether the servers fall into more than one group. */
    split: cells.some((cell) => cell?.group),
  };
}

/** @type {Overview} */
export const overview = dataPart("overview");
export const serverIds = overview.implementations.map(({ id }) => id);
export const compares = serverIds.length > 1;

/** @type {Index} */
const caseIndex = dataPart("index");
export const allShapes = caseIndex.shapes.map(judged);
export const severalRevisions = allShapes.some((one) => one.revision !== allShapes[0].revision);

/** The milliseconds that a case took on a server. @param {number} index @param {number} column */
export function durationOf(index, column) {
  return caseIndex.durations[index * serverIds.length + column] / 100;
}

// Spelled out, since spreading the shape is several times slower in a large report.
export const allRows = caseIndex.ids.map((id, index) => {
  const shape = allShapes[caseIndex.shapeOf[index]];
  return {
    index,
    id,
    note: caseIndex.notes[caseIndex.noteOf[index]],
    /** On the slowest server. */
    duration: serverIds.reduce((most, _, column) => Math.max(most, durationOf(index, column)), 0),
    category: shape.category,
    revision: shape.revision,
    verdict: shape.verdict,
    kinds: shape.kinds,
    cells: shape.cells,
    failing: shape.failing,
    skipping: shape.skipping,
    rank: shape.rank,
    split: shape.split,
  };
});
