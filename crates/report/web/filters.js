// The controls above the matrix.
import { FROM_THE_TOP, addressOf, currentView, go } from "./address.js";
import { allShapes, compares, serverIds } from "./data.js";
import { el } from "./dom.js";
import { figure } from "./labels.js";
import { ORDERS, PRESETS, inPreset, presetOf } from "./selection.js";
/** @import { View } from "./address.js" */
/** @import { Row } from "./data.js" */

const offeredPresets = [...PRESETS].filter(([name]) => inPreset(name).length > 0);

/** @param {View} view @param {Row[]} matching */
export function presetLinks(view, matching) {
  const links = offeredPresets.map(([name, { label }]) => {
    const attributes = {
      href: addressOf({ ...FROM_THE_TOP, show: name }),
      "aria-current": name === presetOf(view) && "true",
      "data-focus": `preset ${name}`,
    };
    const count = el("span", "count", figure(inPreset(name, matching).length));
    return el("a", attributes, label, " ", count);
  });
  return el("nav", { class: "presets", "aria-label": "Cases to show" }, links);
}

/** @param {keyof View} key @param {string} label @param {string[][]} options Value and text. */
function choice(key, label, options) {
  const items = options.map(([value, text]) => new Option(text, value));
  const select = el("select", { name: key, "aria-label": label }, items);
  select.addEventListener("change", () => go({ ...FROM_THE_TOP, [key]: select.value }));
  return select;
}

/** @param {string} any @param {string[]} values */
function anyOrOneOf(any, values) {
  return [["", any], ...[...new Set(values)].sort().map((value) => [value, value])];
}

export const searchBox = el("input", {
  type: "search",
  name: "q",
  placeholder: "Search cases ( / )",
  "aria-label": "Search cases",
  "aria-keyshortcuts": "/",
  autocomplete: "off",
});
// A search is one step in the history, however many keys it took.
searchBox.addEventListener("input", () => {
  const refining = Boolean(currentView().q && searchBox.value);
  go({ ...FROM_THE_TOP, q: searchBox.value }, refining);
});

const kindsFound = allShapes.flatMap(({ kinds }) => kinds);
const choices = [
  choice(
    "category",
    "Category",
    anyOrOneOf(
      "Any category",
      allShapes.map(({ category }) => category),
    ),
  ),
  kindsFound.length > 0 &&
    choice("kind", "Kind of difference", anyOrOneOf("Any difference", kindsFound)),
  compares &&
    choice("server", "Server", [
      ["", "Any server"],
      ...serverIds.map((id) => [id, `${id} fails${serverIds.length > 2 ? " or is alone" : ""}`]),
    ]),
  choice(
    "sort",
    "Order",
    [...ORDERS].map(([name, { label }]) => [name, label]),
  ),
].filter((control) => control !== false);

/** Built once, so that typing and an open menu survive a change of view. */
export const filterBar = el("div", { class: "filters", role: "search" }, searchBox, choices);

/** @param {View} view */
export function showFilters(view) {
  for (const control of [searchBox, ...choices]) {
    const value = view[/** @type {keyof View} */ (control.name)];
    if (control.value !== value) control.value = value;
  }
}
