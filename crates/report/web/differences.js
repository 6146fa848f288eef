// Differences, of a case or between the servers' lists.
import { currentView, go } from "./address.js";
import { overview, severalRevisions } from "./data.js";
import { batches, button, copyable, el, fold, sentence } from "./dom.js";
import { serverNames } from "./evidence.js";
import { badge, counted } from "./labels.js";
import { valueColumns } from "./value.js";
/** @import { Row } from "./data.js" */
/** @import { Contrast } from "./types.js" */

/** @param {string} entries */
export function acceptEntries(entries) {
  return fold("Accept this difference", () => [
    el(
      "p",
      "muted",
      "If it is intended, put this under ",
      el("code", "", "accept:"),
      " with a reason.",
    ),
    copyable("the accept entry", entries),
  ]);
}

/** @param {Contrast} contrast @param {string | undefined} place @param {Row} [row] */
function differenceCard(contrast, place, row) {
  const { weight, kind, path, message, accepted, accept, absence, also } = contrast;
  const columns = contrast.columns.map(({ servers, value, picture }) => ({
    heading: serverNames(servers, row),
    value,
    picture,
  }));
  const samples = contrast.columns.filter(({ sample }) => sample);
  return el(
    "div",
    "difference",
    el(
      "p",
      "headline",
      badge(weight),
      el("strong", "", (!row && contrast.tool) || kind),
      el("code", "", path),
      place && el("span", "muted", place),
    ),
    message && el("p", "", sentence(message)),
    accepted && el("p", "", el("span", "muted", "Accepted: "), accepted),
    valueColumns(columns, absence),
    samples.map(({ servers }) =>
      el("p", "muted", `For ${servers.join(", ")}, the value shown is ${servers[0]}’s.`),
    ),
    also && el("p", "", el("span", "muted", "The same in: "), also.join(", ")),
    accept && acceptEntries(accept),
  );
}

/**
 * @param {Contrast[]} contrasts
 * @param {(contrast: Contrast) => string | undefined} placeOf
 * @param {Row} [row]
 */
export function differenceList(contrasts, placeOf, row) {
  const real = contrasts.filter(({ weight }) => weight !== "cosmetic");
  const cosmetic = contrasts.filter(({ weight }) => weight === "cosmetic");
  const view = currentView();
  const wanted = view.cosmetic
    ? view.cosmetic === "show"
    : Boolean(row) && view.show === "cosmetic";
  /** @param {Contrast} contrast */
  const card = (contrast) => differenceCard(contrast, placeOf(contrast), row);
  const toggle = button(
    `${wanted ? "Hide" : "Show"} ${counted(cosmetic.length, "cosmetic difference")}`,
    () => go({ cosmetic: wanted ? "hide" : "show" }),
    { "aria-expanded": String(wanted), "data-focus": "cosmetic" },
  );
  return el(
    "div",
    "stack",
    real.length > 0 && batches(real, card),
    cosmetic.length > 0 && [toggle, wanted && batches(cosmetic, card)],
  );
}

export function schemasPanel() {
  /** @param {Contrast} contrast */
  const placeOf = ({ tool, kind, revision }) =>
    [tool && kind, severalRevisions && revision].filter(Boolean).join(" · ");
  return el(
    "section",
    "card stack",
    el("h2", "", "Differences between what the servers list"),
    differenceList(overview.surface, placeOf),
  );
}
