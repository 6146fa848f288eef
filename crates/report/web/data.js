// Reads the report out of the page.
/** @import { Case, Overview, PackedRow, Status, Verdict } from "./types.js" */

/** @typedef {{ status: Status, group: number | null, duration: number }} Cell */
/** @typedef {ReturnType<typeof unpack>} Row */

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
function dataLines(name) {
  const text = document.getElementById(`data-${name}`)?.textContent ?? "";
  return text.split("\n").slice(0, -1);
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

/** @param {PackedRow} packed @param {number} index */
function unpack([id, category, revision, verdict, kinds, note, packedCells], index) {
  /** @type {(Cell | null)[]} */
  const cells = packedCells.map(
    (cell) => cell && { status: cell[0], group: cell[1], duration: cell[2] },
  );
  return {
    index,
    id,
    category,
    revision,
    verdict,
    kinds,
    note,
    cells,
    failing: cells.some(cellFails),
    rank: STANDINGS.indexOf(standingOf(verdict, cells)),
    /** Whether the servers fall into more than one group. */
    split: cells.some((cell) => cell?.group),
    /** On the slowest server. */
    duration: Math.max(0, ...cells.map((cell) => cell?.duration ?? 0)),
  };
}

/** @type {Overview} */
export const overview = JSON.parse(dataLines("overview")[0]);
export const allRows = dataLines("rows").map((line, index) => unpack(JSON.parse(line), index));
export const serverIds = overview.implementations.map(({ id }) => id);
export const compares = serverIds.length > 1;
export const severalRevisions = allRows.some((row) => row.revision !== allRows[0].revision);

/** @param {Row} row @returns {Case} */
export function detailsOf({ index }) {
  const size = overview.casesPerBlock;
  return JSON.parse(dataLines(`cases-${Math.floor(index / size)}`)[index % size]);
}
