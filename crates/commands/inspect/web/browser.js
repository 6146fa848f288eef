// The searchable list of what the servers offer.
import { button, el } from "../../../report/web/dom.js";
import { figure } from "../../../report/web/labels.js";
import { address, ask, follow, place, state } from "./api.js";
import { action, complain, fill, refill, select, settled } from "./widgets.js";
/** @import { Item, Kind } from "./types.js" */

const PAGE = 200;
/** @type {Record<Kind, string>} */
const HEADINGS = { tool: "Tools", resource: "Resources", template: "Templates", prompt: "Prompts" };

/** @param {(items: Item[]) => void} onLoad */
export function catalogBrowser(onLoad) {
  /** @type {Item[]} */
  let items = [];
  let limit = PAGE;
  const search = el("input", {
    type: "search",
    placeholder: "Search ( / )",
    "aria-label": "Search",
  });
  const filter = select([["", "All"], ...Object.entries(HEADINGS), ["partial", "Not on all"]], {
    "aria-label": "Show",
  });
  const list = el("div", "catalog");
  const listing = () => state.servers.filter(({ revision }) => revision).length;
  /** @param {Item} item */
  const isPartial = (item) => item.servers.length < listing();

  function matching() {
    const words = search.value.toLowerCase().split(/\s+/);
    /** @param {string} text */
    const has = (text) => words.every((word) => text.toLowerCase().includes(word));
    const wanted = items.filter((item) =>
      filter.value === "partial" ? isPartial(item) : [item.kind, ""].includes(filter.value),
    );
    const byName = wanted.filter(({ name }) => has(name));
    const rest = wanted.filter(({ name, summary }) => !has(name) && has(`${name} ${summary}`));
    return [...byName, ...rest];
  }

  /** @param {Item} item */
  function link(item) {
    const { kind, name, summary, servers } = item;
    const href = address({ view: "playground", kind, name });
    const count = el(
      "span",
      isPartial(item) ? "state warn" : "muted",
      `${servers.length}/${listing()}`,
    );
    return el(
      "a",
      { href, tabindex: "-1", "data-focus": href },
      el("code", "", name),
      listing() > 1 && count,
      isPartial(item) && el("span", "line state warn", `only ${servers.join(", ")}`),
      summary && el("span", "line muted", summary),
    );
  }

  function draw() {
    const found = matching();
    const groups = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
      const own = found.filter((item) => item.kind === kind);
      const more = () => {
        limit += 5 * PAGE;
        draw();
        focusAt(links().length - 1);
      };
      if (own.length === 0) return [];
      return [
        el("h2", "caption", `${heading} · ${figure(own.length)}`),
        ...own.slice(0, limit).map(link),
        own.length > limit && button(`Show more (${figure(own.length - limit)} left)`, more),
      ];
    });
    const nothing = items.length > 0 ? "Nothing matches." : "Nothing is listed.";
    refill(list, groups.length > 0 ? groups : el("p", "muted", nothing));
    markCurrent();
  }

  const links = () => [...list.querySelectorAll("a")];
  /** @param {number} index */
  const focusAt = (index) => (index < 0 ? search : links()[index])?.focus();

  /** The list is one stop for Tab; the arrows move within it. */
  function markCurrent() {
    const [kind, name] = ["kind", "name"].map((key) => place().get(key) ?? "");
    const [all, here] = [links(), address({ view: "playground", kind, name })];
    const current = all.find((one) => one.getAttribute("href") === here);
    for (const one of all) {
      one.tabIndex = one === (current ?? all[0]) ? 0 : -1;
      one.ariaCurrent = one === current ? "true" : null;
    }
  }

  const reload = action("↻", () => ask("catalog/reload", {}), {
    class: "icon",
    "aria-label": "List again",
    title: "List again",
  });
  const element = el(
    "nav",
    { class: "browser", "aria-label": "What the servers offer" },
    el("div", "search", search, filter, reload),
    list,
  );
  element.addEventListener("input", () => {
    limit = PAGE;
    draw();
    list.scrollTop = 0;
  });
  element.addEventListener("keydown", (event) => {
    const at = links().findIndex((one) => one === event.target);
    if (at < 0 && event.target !== search) return;
    if (event.key === "ArrowDown") focusAt(at + 1);
    else if (event.key === "ArrowUp") focusAt(at - 1);
    else if (event.key === "Enter" && at < 0) links()[0]?.click();
    else return;
    event.preventDefault();
  });
  addEventListener("hashchange", markCurrent);
  const load = settled(
    () => ask("catalog", {}).catch(complain),
    (loaded) => {
      items = loaded ?? items;
      draw();
      onLoad(items);
    },
  );
  follow(
    ({ catalog }) => catalog,
    (version) => (version > 0 ? load() : fill(list)),
  );
  return { element, search };
}
