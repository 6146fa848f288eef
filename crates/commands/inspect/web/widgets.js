// The small pieces that several views use.
import { add, block, button, el, sentence } from "../../../report/web/dom.js";
import { follow } from "./api.js";
/** @import { Attributes, Child } from "../../../report/web/dom.js" */
/** @import { Server } from "./types.js" */

const TOAST_MS = 6000;
export const toasts = el("div", { class: "toasts", role: "status" });
let lastId = 0;

export const freshId = () => `id-${++lastId}`;

/** @template {Element} Parent @param {Parent} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  return add(parent, ...children);
}

/** As `fill`; the focus stays on the element with the same `data-focus`.
 * @param {Element} parent @param {Child[]} children */
export function refill(parent, ...children) {
  const active = parent.contains(document.activeElement) ? document.activeElement : null;
  const name = active?.getAttribute("data-focus");
  fill(parent, ...children);
  const again = name && parent.querySelector(`[data-focus="${CSS.escape(name)}"]`);
  if (again instanceof HTMLElement) again.focus();
}

/** @param {unknown} problem */
export const words = (problem) => (problem instanceof Error ? problem.message : String(problem));

/** @param {unknown} problem */
export function problemBox(problem) {
  const text = words(problem);
  // The caret under a spec's line needs a fixed width.
  const hasExcerpt = /^ *--> /m.test(text);
  return hasExcerpt ? el("div", "notice bad", block(text)) : el("p", "notice bad", sentence(text));
}

/** @param {string} text @param {string} [tone] */
export function toast(text, tone = "good") {
  const shown = el("p", `notice ${tone}`, sentence(text));
  fill(toasts, shown);
  setTimeout(() => shown.remove(), TOAST_MS);
}

/** @param {unknown} problem */
export const complain = (problem) => toast(words(problem), "bad");

/** A button whose failure is told.
 * @param {Child} label @param {() => Promise<unknown>} work @param {Attributes} [attributes] */
export function action(label, work, attributes) {
  return button(label, () => void work().catch(complain), attributes);
}

// A double click counts once: the first call may be over before the second click comes.
addEventListener(
  "click",
  (event) => {
    const isOnce =
      event.target instanceof Element && event.target.closest("button.primary, button.once");
    if (event.detail < 2 || !isOnce) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** @param {string} label @param {() => string} text */
export function copyButton(label, text) {
  return action(label, () => navigator.clipboard.writeText(text()).then(() => toast("Copied.")));
}

/** @type {Record<Server["status"], [symbol: string, word: string, tone: string]>} */
export const STATUSES = {
  starting: ["…", "starting", "quiet"],
  ready: ["✓", "ready", "good"],
  dead: ["✗", "is down", "bad"],
  skipped: ["–", "skipped", "quiet"],
  unavailable: ["✗", "unavailable", "bad"],
  broken: ["✗", "broken", "bad"],
  unauthorized: ["!", "wants authorization", "warn"],
};

/** @param {string} text @param {HTMLElement} control */
export function labelled(text, control) {
  control.id ||= freshId();
  return el("div", "labelled", el("label", { for: control.id }, text), control);
}

/** @param {[value: string, text: string][]} options @param {Attributes} [attributes] */
export function select(options, attributes = {}) {
  const all = options.map(([value, text]) => new Option(text, value));
  return el("select", attributes, all);
}

/** @param {Child} label @param {boolean} checked @param {(checked: boolean) => void} onChange */
export function checkbox(label, checked, onChange) {
  const box = el("input", { type: "checkbox", checked });
  box.addEventListener("change", () => onChange(box.checked));
  return el("label", "check", box, label);
}

/** A box for each server. `chosen` gives the ticked ids. @param {string} legend */
export function serverChoice(legend) {
  /** @type {Set<string>} */
  const leftOut = new Set();
  /** @type {string[]} */
  let all = [];
  const element = el("div", { class: "row", role: "group", "aria-label": legend });
  /** @param {string} id */
  const box = (id) => checkbox(id, !leftOut.has(id), (on) => leftOut[on ? "delete" : "add"](id));
  /** @param {string[]} ids */
  const show = (ids) => fill(element, el("span", "muted", legend), (all = ids).map(box));
  follow(({ servers }) => servers.map(({ id }) => id), show);
  return {
    element,
    chosen: () => all.filter((id) => !leftOut.has(id)),
    isAll: () => all.every((id) => !leftOut.has(id)),
    /** @param {string[] | undefined} ids Undefined for all. */
    choose(ids) {
      all.forEach((id) => leftOut[!ids || ids.includes(id) ? "delete" : "add"](id));
      show(all);
    },
  };
}

/** @param {string | Attributes} attributes @param {() => void} submit @param {Child[]} children */
export function form(attributes, submit, ...children) {
  const element = el("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/**
 * A modal form. It closes once `submit` succeeds, and shows why if it does not.
 * @param {string} title @param {string} verb @param {() => Promise<unknown>} submit
 * @param {Child[]} children
 */
export function dialog(title, verb, submit, ...children) {
  const [heading, problem] = [el("h2", { id: freshId() }, title), el("div", { role: "alert" })];
  const element = el("dialog", { class: "card", "aria-labelledby": heading.id });
  const close = () => element.close();
  const attempt = () => submit().then(close, (error) => fill(problem, problemBox(error)));
  const buttons = [button("Cancel", close), el("button", "primary", verb)];
  add(element, form("stack", attempt, heading, ...children, problem, el("p", "row end", buttons)));
  element.addEventListener("input", () => fill(problem));
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** Runs `work` once the calls have paused, and drops an outcome that a later call overtook.
 * @template Outcome
 * @param {() => Promise<Outcome>} work @param {(outcome: Outcome) => void} show */
export function settled(work, show) {
  let latest = 0;
  return () => {
    const own = ++latest;
    setTimeout(async () => {
      if (own !== latest) return;
      const outcome = await work();
      if (own === latest) show(outcome);
    }, 150);
  };
}

/** @param {string} title @param {Child[]} children */
export function empty(title, ...children) {
  return el("div", "empty", el("h2", "", title), el("p", "muted", ...children));
}

/** @param {string} caption @param {string[]} heads @param {Child[][]} rows */
export function table(caption, heads, rows) {
  const head = heads.map((text) => el("th", { scope: "col" }, text));
  /** @param {Child[]} cells */
  const row = (cells) => cells.map((cell) => el("td", "", cell));
  const body = rows.map((cells) => el("tr", "", row(cells)));
  const parts = [el("thead", "", el("tr", "", head)), el("tbody", "", body)];
  return el("div", "scrolls", el("table", { "aria-label": caption }, parts));
}

/** @param {string} timestamp */
export function moment(timestamp) {
  const date = new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  return el("time", { datetime: timestamp }, date.replace(/\s/g, " "));
}

/** @param {{ html: string, json: string }} links @param {string} name */
export function reportLinks({ html, json }, name) {
  return [
    el("a", { href: html, target: "_blank", rel: "noopener" }, "Open"),
    el("a", { href: html, download: `${name}.html` }, "HTML"),
    el("a", { href: json, download: `${name}.json` }, "JSON"),
  ];
}
