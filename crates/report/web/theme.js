// Light or dark: the system's choice, until the reader makes one.
import { el } from "./dom.js";

const THEME_KEY = "parity-theme";

/** Storage throws where a page is sandboxed; the choice then lasts until it is closed.
 * @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function themeChoice() {
  const saved = withStorage((storage) => storage.getItem(THEME_KEY));
  const options = ["System", "Light", "Dark"].map((name) => {
    const value = name.toLowerCase();
    return new Option(`${name} theme`, value, false, value === saved);
  });
  const select = el("select", { "aria-label": "Theme" }, options);
  const apply = () => (document.documentElement.dataset.theme = select.value);
  select.addEventListener("change", () => {
    apply();
    withStorage((storage) => storage.setItem(THEME_KEY, select.value));
  });
  apply();
  return select;
}
