// The frame around the views: navigation, the servers at a glance, and what must not be missed.
import { add, button, el, sentence } from "../../../report/web/dom.js";
import { themeChoice } from "../../../report/web/theme.js";
import { address, ask, follow, place, watch } from "./api.js";
import { authorization, connections } from "./connections.js";
import { dashboards } from "./dashboards.js";
import { logPanel } from "./log.js";
import { playground } from "./playground.js";
import { questions } from "./questions.js";
import { runs } from "./runs.js";
import { STATUSES, action, fill, problemBox, toasts, words } from "./widgets.js";
/** @import { Server } from "./types.js" */

/** @type {{ name: string, title: string, element: HTMLElement, enter?: () => unknown }[]} */
const VIEWS = [
  { name: "playground", title: "Playground", ...playground() },
  { name: "dashboards", title: "Dashboards", ...dashboards() },
  { name: "runs", title: "Runs", ...runs() },
  { name: "connections", title: "Connections", ...connections() },
];

const links = VIEWS.map(({ name, title }) => el("a", { href: address({ view: name }) }, title));
const [project, chips] = [el("span", "muted project"), el("div", "row chips")];
const [contact, troubles] = [el("div", ""), el("div", "")];
const stage = el("div", "stage");
const log = logPanel();

function route() {
  const index = Math.max(
    VIEWS.findIndex(({ name }) => name === place().get("view")),
    0,
  );
  const view = VIEWS[index];
  // Each view opens again where the user left it.
  links[index].href = address({ ...Object.fromEntries(place()), view: view.name });
  links.forEach((link, at) => (link.ariaCurrent = at === index ? "page" : null));
  if (!view.element.isConnected) fill(stage, view.element);
  troubles.hidden = view.name === "connections";
  view.enter?.();
}

/** @param {Server} server */
function chip({ id, status }) {
  const [symbol, word, tone] = STATUSES[status];
  return el(
    "a",
    { class: `state badge ${tone}`, href: address({ view: "connections" }), title: word },
    el("span", { class: "symbol", "aria-hidden": "true" }, symbol),
    id,
    el("span", "unseen", ` ${word}`),
  );
}

/** @param {Server} server */
function trouble(server) {
  const { id, status, reason, launched } = server;
  const small = { class: "small" };
  const remedy =
    status === "unauthorized"
      ? action(...authorization(server), small)
      : action(launched ? "Restart" : "Reconnect", () => ask("servers/restart", { id }), small);
  const text = [el("strong", "", `${id} ${STATUSES[status][1]}: `), sentence(reason ?? "")];
  const more = el("a", { href: address({ view: "connections" }) }, "Details");
  return el("div", `notice trouble ${STATUSES[status][2]}`, el("p", "", text), more, remedy);
}

const logToggle = button(
  "Log",
  () => {
    log.element.hidden = !log.element.hidden;
    logToggle.ariaExpanded = String(!log.element.hidden);
    if (!log.element.hidden) log.element.querySelector("input")?.focus();
  },
  { "aria-expanded": "false", "aria-controls": "log" },
);

add(
  document.body,
  el(
    "header",
    "top",
    el("h1", "", "parity ", project),
    el("nav", { class: "views", "aria-label": "Views" }, links),
    chips,
    el("div", "row", logToggle, themeChoice()),
  ),
  el("main", "", el("div", { role: "alert" }, contact, troubles), stage, questions(), toasts),
  log.element,
);

follow(
  (state) => state.project,
  (name) => {
    fill(project, name);
    document.title = `${name && `${name} · `}parity inspect`;
  },
);
follow(
  ({ servers }) => servers,
  (servers) => fill(chips, servers.map(chip)),
);
follow(
  ({ servers }) =>
    servers.filter(({ status }) => !["ready", "starting", "skipped"].includes(status)),
  (servers) => fill(troubles, servers.map(trouble)),
);
addEventListener("hashchange", route);
route();

let told = "";
void watch(log.append, (problem) => {
  const now = problem ? words(problem) : "";
  if (now !== told) fill(contact, now && problemBox(now));
  told = now;
});
