// What changed in a server since its baseline.
import { batches, el, sentence } from "./dom.js";
import { badge } from "./labels.js";
/** @import { Change, Changes } from "./types.js" */

/** @param {Change} change */
function changeCard({ impact, rule, subject, path, message, example }) {
  return el(
    "div",
    "finding reason",
    el(
      "p",
      "headline",
      badge(impact),
      el("strong", "", subject),
      path && el("code", "", path),
      el("span", "muted", rule),
    ),
    el("p", "", sentence(message)),
    example && el("p", "place", el("span", "muted", `${example[0]}: `), el("code", "", example[1])),
  );
}

/** @param {string} id @param {Changes} changes */
export function changesSection(id, { since, tally, changes, notCompared }) {
  return el(
    "section",
    "card stack",
    el("h2", "", `${id}: ${tally}`),
    el("p", "muted", "Since ", el("code", "", since)),
    notCompared.map((part) => el("p", "headline", badge("not-compared"), sentence(part))),
    batches(changes, changeCard),
  );
}
