// The view, kept in the URL's fragment: it works from file://, and so does the back button.
import { severalRevisions } from "./data.js";
/** @import { Row } from "./data.js" */

const BLANK_VIEW = {
  tab: "",
  show: "",
  q: "",
  category: "",
  kind: "",
  server: "",
  sort: "",
  page: "",
  case: "",
  revision: "",
  cosmetic: "",
};

/** @typedef {typeof BLANK_VIEW} View An empty value stands for the default. */

/** A change of filter or order starts from the first page, with no case open. */
export const FROM_THE_TOP = { tab: "cases", page: "", case: "", revision: "" };
export const NO_FILTERS = {
  ...FROM_THE_TOP,
  show: "all",
  q: "",
  category: "",
  kind: "",
  server: "",
};

/** @returns {View} */
export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = { ...BLANK_VIEW };
  for (const key of /** @type {(keyof View)[]} */ (Object.keys(view))) {
    view[key] = given.get(key) ?? "";
  }
  return view;
}

/** @param {Partial<View>} changes */
export function addressOf(changes) {
  const entries = Object.entries({ ...currentView(), ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

/** @param {Partial<View>} changes @param {boolean} [replace] Adds no step to the history. */
export function go(changes, replace = false) {
  if (replace) location.replace(addressOf(changes));
  else location.hash = addressOf(changes);
}

/** @param {Row} row @returns {Partial<View>} */
export function opening(row) {
  const revision = severalRevisions ? (row.revision ?? "") : "";
  return { tab: "cases", page: "", case: row.id, revision };
}
