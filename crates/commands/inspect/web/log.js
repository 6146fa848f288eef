// The messages of all servers. Only the rows in view exist, so their number does not matter.
import { block, button, el } from "../../../report/web/dom.js";
import { elapsed, figure } from "../../../report/web/labels.js";
import { follow } from "./api.js";
import { pretty, tryParse } from "./exact.js";
import { checkbox, copyButton, fill, select } from "./widgets.js";
/** @import { LogEntry } from "./types.js" */

const MAX_ENTRIES = 20_000;
const MAX_CHARACTERS = 32_000_000;
/** As in the style of `.log-row`. */
const ROW_PIXELS = 26;
const SPARE_ROWS = 10;

/** @param {number} time */
const clock = (time) =>
  `${new Date(time).toTimeString().slice(0, 8)}.${String(time % 1000).padStart(3, "0")}`;

/** @param {LogEntry} entry @param {boolean} isSelected */
function row(entry, isSelected) {
  const { number, time, server, direction, method, id, isReply, isRefusal, duration, text } = entry;
  const name = method ?? (isReply ? "reply" : "not a message");
  return el(
    "div",
    { class: "log-row", role: "option", id: `log-${number}`, "aria-selected": String(isSelected) },
    el("span", "muted time", clock(time)),
    el("span", "server-name", server),
    el("span", direction, direction === "sent" ? "→" : "←", el("span", "unseen", direction)),
    el("span", isRefusal ? "state bad" : "", isRefusal && "✗ ", name, id && ` #${id}`),
    el("span", "duration", duration !== null && elapsed(duration)),
    el("span", "muted text", text.replace('"jsonrpc":"2.0",', "").slice(0, 240)),
  );
}

/** @param {LogEntry} entry */
function messageView({ text, server, direction }) {
  const json = tryParse(text);
  const title = el("h3", "", `${direction === "sent" ? "To" : "From"} ${server}`);
  const copy = copyButton("Copy message", () => text);
  copy.className = "small push";
  return [el("div", "row", title, copy), block(json === undefined ? text : pretty(json))];
}

export function logPanel() {
  /** @type {LogEntry[]} */
  let entries = [];
  /** @type {LogEntry[]} */
  let matching = [];
  /** @type {LogEntry | undefined} */
  let selected;
  let [characters, onlyErrors, isFollowing] = [0, false, true];

  const search = el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const server = select([], { "aria-label": "Server" });
  const [count, rows, message] = [el("span", "muted"), el("div", ""), el("div", "log-message")];
  const attributes = {
    class: "log-list",
    role: "listbox",
    tabindex: "0",
    "aria-label": "Messages",
  };
  const list = el("div", attributes, rows);

  /** @param {LogEntry[]} some */
  function filtered(some) {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    return some.filter((entry) => {
      if ((onlyErrors && !entry.isRefusal) || ![entry.server, ""].includes(server.value))
        return false;
      const text = words.length > 0 ? `${entry.method} ${entry.text}`.toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
  }

  function draw() {
    if (element.hidden) return;
    rows.style.height = `${matching.length * ROW_PIXELS}px`;
    rows.style.paddingTop = "0";
    if (isFollowing) list.scrollTop = list.scrollHeight;
    const first = Math.max(Math.floor(list.scrollTop / ROW_PIXELS) - SPARE_ROWS, 0);
    const shown = matching.slice(first, first + list.clientHeight / ROW_PIXELS + 2 * SPARE_ROWS);
    rows.style.paddingTop = `${first * ROW_PIXELS}px`;
    rows.replaceChildren(...shown.map((entry) => row(entry, entry === selected)));
    const active = selected && shown.includes(selected) ? `log-${selected.number}` : "";
    list.setAttribute("aria-activedescendant", active);
    const part = matching.length < entries.length ? `${figure(matching.length)} of ` : "";
    fill(count, `${part}${figure(entries.length)} messages`);
  }

  function refilter() {
    [matching, isFollowing] = [filtered(entries), true];
    draw();
  }

  /** @param {LogEntry | undefined} entry */
  function choose(entry) {
    selected = entry;
    fill(message, entry && messageView(entry));
    if (entry) {
      const top = matching.indexOf(entry) * ROW_PIXELS;
      const least = top + ROW_PIXELS - list.clientHeight;
      [isFollowing, list.scrollTop] = [false, Math.min(Math.max(list.scrollTop, least), top)];
    }
    draw();
  }

  list.addEventListener("scroll", () => {
    isFollowing = list.scrollTop + list.clientHeight >= list.scrollHeight - ROW_PIXELS / 2;
    draw();
  });
  // Not on click: while messages stream in, a row is replaced before the button comes up.
  list.addEventListener("pointerdown", ({ target }) => {
    const id = target instanceof Element && target.closest(".log-row")?.id;
    const entry = matching.find(({ number }) => `log-${number}` === id);
    if (entry) choose(entry === selected ? undefined : entry);
    if (entry) setTimeout(() => list.focus());
  });
  list.addEventListener("keydown", (event) => {
    const last = matching.length - 1;
    const at = selected ? matching.indexOf(selected) : matching.length;
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined && event.key !== "Escape") return;
    event.preventDefault();
    choose(to === undefined ? undefined : matching[Math.min(Math.max(to, 0), last)]);
  });
  search.addEventListener("input", refilter);
  server.addEventListener("change", refilter);
  follow(
    ({ servers }) => servers.map(({ id }) => id),
    (ids) => {
      const chosen = server.value;
      fill(server, [new Option("All servers", ""), ...ids.map((id) => new Option(id, id))]);
      server.value = ids.includes(chosen) ? chosen : "";
    },
  );

  /** @param {LogEntry} entry */
  const line = ({ time, server, direction, text }) =>
    `${clock(time)} ${server} ${direction === "sent" ? "→" : "←"} ${text}\n`;
  const clear = () => {
    [entries, matching, characters] = [[], [], 0];
    choose(undefined);
  };
  const element = el(
    "section",
    { class: "log", id: "log", "aria-label": "Log", hidden: true },
    el(
      "div",
      "row log-tools",
      el("h2", "", "Log"),
      search,
      server,
      checkbox("Errors", false, (on) => {
        onlyErrors = on;
        refilter();
      }),
      count,
      el(
        "div",
        "row push",
        copyButton("Copy shown", () => matching.map(line).join("")),
        button("Clear", clear),
      ),
    ),
    el("div", "log-body", list, message),
  );
  new ResizeObserver(draw).observe(list);

  /** @param {LogEntry[]} fresh */
  function append(fresh) {
    entries.push(...fresh);
    matching.push(...filtered(fresh));
    characters += fresh.reduce((sum, { text }) => sum + text.length, 0);
    let old = 0;
    while (entries.length - old > MAX_ENTRIES || characters > MAX_CHARACTERS)
      characters -= entries[old++].text.length;
    entries.splice(0, old);
    if (old > 0) matching = matching.filter(({ number }) => number >= entries[0].number);
    draw();
  }
  return { element, append };
}
