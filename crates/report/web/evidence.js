// The pieces that cases and findings have in common: who, where in the YAML, and the traffic.
import { serverIds } from "./data.js";
import { block, el } from "./dom.js";
import { counted, groupLetter } from "./labels.js";
/** @import { Row } from "./data.js" */
/** @import { Capped, Position, WireMessage } from "./types.js" */

/** @param {string[]} ids @param {Row} [row] Gives each server the letter it has in the matrix. */
export function serverNames(ids, row) {
  return ids.map((id) => {
    const group = row?.split ? row.cells[serverIds.indexOf(id)]?.group : null;
    return el("span", "server-name", typeof group === "number" && groupLetter(group), id);
  });
}

/** @param {Position} position */
export function sourceLine({ file, line, column, text }) {
  const place = el("code", "muted", `${file}:${line}:${column}`);
  return el("p", "source", place, " ", el("code", "", text.trim()));
}

/** @param {Capped<unknown>} list @param {string} noun */
export function leftOut({ items, total }, noun) {
  const missing = total - items.length;
  return missing > 0 && el("p", "muted", `report.json has ${counted(missing, `more ${noun}`)}.`);
}

/** @param {WireMessage[]} wire @param {string | null | undefined} stderr */
export function traffic(wire, stderr) {
  /** @param {string} term @param {string} text */
  const entry = (term, text) => [el("dt", "", term), el("dd", "", block(text))];
  const messages = wire.flatMap(({ direction, text }) =>
    entry(direction === "sent" ? "→ sent" : "← received", text),
  );
  return el("dl", "pairs", messages, stderr && entry("stderr", stderr));
}
