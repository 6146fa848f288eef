// One item of the servers: its form, and the answers to it.
import { block, button, el, fold } from "../../../report/web/dom.js";
import { sign } from "../../../report/web/labels.js";
import { differenceList, resultView, startCall, verdictLine } from "./answers.js";
import { address, ask, follow, place, state } from "./api.js";
import { argumentsEditor } from "./arguments.js";
import { catalogBrowser } from "./browser.js";
import { asArray, asObject, asText, member, pretty, stringify } from "./exact.js";
import { addCardDialog, saveCaseDialog } from "./save.js";
import { resolve } from "./schema.js";
import {
  action,
  checkbox,
  complain,
  empty,
  fill,
  form,
  labelled,
  problemBox,
  serverChoice,
} from "./widgets.js";
/** @import { Leaf } from "../../../report/web/dom.js" */
/** @import { Call, Item, Kind, Listing } from "./types.js" */

/**
 * @typedef {object} Editor
 * @property {Node} element
 * @property {Node} [tabs]
 * @property {Node} [verdict]
 * @property {() => Promise<void>} [ready] Resolves once `read` has caught up with the typing.
 * @property {() => Call} read
 */
/** @typedef {{ draft?: Call, variables: Map<string, string>, outcome: HTMLElement, cancel?: () => Promise<unknown> }} Memory */

const VERBS = { tool: "Call", prompt: "Get", resource: "Read", template: "Read" };
const REMEMBERED = 30;

/** What the user last did with each item. @type {Map<string, Memory>} */
const memories = new Map();
const recipients = serverChoice("Send to");

/** @param {string} kind @param {string} name */
function memoryOf(kind, name) {
  const key = `${kind} ${name}`;
  /** @type {Memory} */
  const memory = memories.get(key) ?? { outcome: el("div", ""), variables: new Map() };
  memories.delete(key);
  memories.set(key, memory);
  if (memories.size > REMEMBERED) memories.delete([...memories.keys()][0]);
  return memory;
}

/** Opens the playground with this call filled in. @param {Call} call */
export function editCall(call) {
  const kind = call.kind === "template" ? "resource" : call.kind;
  memoryOf(kind, call.name).draft = call;
  recipients.choose(call.servers);
  location.hash = address({ view: "playground", kind, name: call.name });
}

/** @param {Kind} kind @param {string} name @param {Listing} listing @param {Memory} memory
 * @returns {Editor} */
function editorFor(kind, name, { definitions, targets, template }, memory) {
  if (kind === "resource" || kind === "template") return uriEditor(kind, name, template, memory);
  const schemas = Object.values(definitions).map(({ inputSchema }) =>
    resolve(inputSchema, targets),
  );
  // An argument that any server has gets a field, as the first such server describes it.
  const own = schemas.flatMap((one) => Object.entries(asObject(one.properties)));
  const all = Object.fromEntries([...own, ...own.toReversed()]);
  const [definition = {}] = Object.values(definitions);
  const listed = asArray(definition.arguments).map(asObject);
  const properties = listed.map((one) => [
    asText(one.name),
    { type: "string", description: one.description },
  ]);
  const required = listed.filter((one) => one.required).map((one) => asText(one.name));
  const schema =
    kind === "tool"
      ? { type: "object", ...schemas[0], properties: all }
      : { type: "object", properties: Object.fromEntries(properties), required };
  const { text, ...parts } = argumentsEditor(schema, targets, memory.draft?.arguments);
  return { ...parts, read: () => ({ kind, name, arguments: text().trim() || undefined }) };
}

/** @param {Kind} kind @param {string} name @param {Listing["template"]} template
 * @param {Memory} memory @returns {Editor} */
function uriEditor(kind, name, template, { draft, variables }) {
  const uri = el("input", { class: "code", spellcheck: "false" });
  const inputs = new Map(template?.variables.map((variable) => [variable, el("input", "code")]));
  let expanding = Promise.resolve();
  const expand = async () => {
    const filled = [...inputs].filter(([, input]) => input.value);
    const values = Object.fromEntries(filled.map(([variable, input]) => [variable, input.value]));
    uri.value = await ask("uri", { template: name, values });
    // So that the form remembers the new URI as its draft.
    uri.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const rows = [...inputs].map(([variable, input]) => {
    input.value = variables.get(variable) ?? "";
    input.addEventListener("input", () => {
      variables.set(variable, input.value);
      expanding = expanding.then(expand).catch(complain);
    });
    return labelled(variable, input);
  });
  uri.value = draft?.name ?? template?.uri ?? name;
  const element = el("div", "stack", rows, labelled("URI", uri));
  return { element, ready: () => expanding, read: () => ({ kind, name: uri.value }) };
}

/** @param {Call} call @param {Memory} memory */
async function send(call, memory) {
  if (memory.cancel) return;
  /** @param {Leaf[]} head @param {Leaf} body */
  const show = (head, body) => {
    const top = el("div", "row", el("h3", "", "Answers"), head);
    const hadFocus = memory.outcome.contains(document.activeElement);
    const card = el("div", { class: "card stack", tabindex: "-1" }, top, body);
    fill(memory.outcome, card);
    if (hadFocus) card.focus();
  };
  const running = startCall(call);
  memory.cancel = running.cancel;
  show([action("Cancel", running.cancel)], running.element);
  try {
    const result = await running.result;
    if (!result) return;
    const hasAnswer = Object.keys(result.durations).length > 0;
    const keep = [
      action("Save as case", () => saveCaseDialog(call, result), { class: "push" }),
      action("Add to dashboard", () => addCardDialog(call)),
    ];
    const status = el("span", { class: "row", role: "status" }, verdictLine(result));
    show([status, ...(hasAnswer ? keep : [])], resultView(result));
  } catch (problem) {
    show([], problemBox(problem));
  } finally {
    memory.cancel = undefined;
  }
  memory.outcome.scrollIntoView({ block: "nearest" });
}

/** @param {Kind} kind @param {string} name @param {Listing} listed */
function about(kind, name, { definitions, comparison }) {
  const [first = {}] = Object.values(definitions);
  /** @param {string} hint */
  const marked = (hint) =>
    Object.values(definitions).map((one) => member(one.annotations, hint) === true);
  const lacking = state.servers.filter(({ id, revision }) => revision && !member(definitions, id));
  const failing = comparison.differences?.items.some(({ weight }) => weight === "diverge");
  const shown = Object.entries(definitions).map(([id, definition]) =>
    el("div", "column", el("div", "column-head server-name", id), block(pretty(definition))),
  );
  return el(
    "div",
    "stack tight",
    el(
      "div",
      "row",
      el("h2", "subject", name),
      el("span", "badge quiet", kind),
      shown.length > 0 && marked("readOnlyHint").every(Boolean) && sign("✓", "read-only", "good"),
      marked("destructiveHint").some(Boolean) && sign("△", "destructive", "bad"),
      lacking.length > 0 && sign("–", `not on ${lacking.map(({ id }) => id).join(", ")}`, "warn"),
      failing && sign("≠", "definitions differ", "warn"),
    ),
    el("p", "message description", asText(first.description) || asText(first.title)),
    shown.length > 0 &&
      fold("Definition", () =>
        el("div", "stack", differenceList(comparison.differences, []), el("div", "columns", shown)),
      ),
  );
}

/** @param {Kind} kind @param {string} name @param {Listing} listed */
function itemView(kind, name, listed) {
  const memory = memoryOf(kind, name);
  const editor = editorFor(kind, name, listed, memory);
  const support = Object.values(listed.definitions).map(({ execution }) =>
    member(execution, "taskSupport"),
  );
  // Under 2026-07-28 the server declares tasks, and no tool does.
  const hasTasks =
    support.some((one) => one === "optional" || one === "required") ||
    state.servers.some(({ capabilities }) =>
      capabilities?.includes("io.modelcontextprotocol/tasks"),
    );
  let task = support.includes("required");
  const submit = async () => {
    await editor.ready?.();
    const servers = recipients.isAll() ? undefined : recipients.chosen();
    void send({ ...editor.read(), servers, task: task || undefined }, memory);
  };
  const go = el("button", { class: "primary", title: "Ctrl+Enter" }, VERBS[kind]);
  const element = form(
    "card stack",
    submit,
    editor.tabs && el("div", "row", el("h3", "", "Arguments"), editor.tabs),
    editor.element,
    el(
      "div",
      "row send",
      go,
      recipients.element,
      kind === "tool" && hasTasks && checkbox("As a task", task, (on) => (task = on)),
      editor.verdict,
    ),
  );
  element.addEventListener("input", () => (memory.draft = editor.read()));
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      void submit();
    }
  });
  return [about(kind, name, listed), element, memory.outcome];
}

function welcome() {
  if (state.revisions.length === 0) return null;
  if (state.servers.some(({ status }) => status === "starting"))
    return empty("Starting the servers…", "A first start may include a build or a download.");
  if (!state.servers.some(({ status }) => status === "ready")) {
    const link = el("a", { href: address({ view: "connections" }) }, "Connections");
    return empty("No server is ready", "Add or restart one under ", link, ".");
  }
  return empty(
    "Pick something to call",
    "The same call goes to every server. In a text, ",
    el("code", "", "{{ workspace }}"),
    " is each server’s own folder. Ctrl+Enter sends.",
  );
}

export function playground() {
  const detail = el("div", "stack detail");
  /** @type {Item[] | undefined} */
  let items;
  /** What `detail` shows; it is only built again if that has changed. */
  let shown = "";
  let latest = 0;

  async function show(takesFocus = false) {
    const [kind, name] = [/** @type {Kind} */ (place().get("kind")), place().get("name")];
    const own = ++latest;
    if ((place().get("view") ?? "playground") !== "playground") return void (shown = "");
    if (!Object.hasOwn(VERBS, kind) || name === null || !items) {
      shown = "";
      return void fill(detail, welcome());
    }
    try {
      const listed = await ask("catalog/item", { kind, name });
      const now = stringify([kind, name, listed]);
      if (own !== latest || now === shown) return;
      shown = now;
      const isListed = kind !== "tool" || Object.keys(listed.definitions).length > 0;
      const missing = [el("h2", "subject", name), problemBox("No server lists this tool.")];
      fill(detail, isListed ? itemView(kind, name, listed) : missing);
      const first = detail.querySelector("form :is(textarea, input, select, .primary)");
      if (takesFocus && first instanceof HTMLElement) first.focus();
    } catch (problem) {
      fill(detail, problemBox(problem), button("Try again", show));
    }
  }

  const browser = catalogBrowser((loaded) => {
    items = loaded;
    void show();
  });
  follow(
    ({ servers, revisions }) => [revisions, servers.map(({ status }) => status)],
    () => shown || show(),
  );
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea");
    if (event.key !== "/" || isTyping || !browser.search.checkVisibility()) return;
    event.preventDefault();
    browser.search.select();
    browser.search.focus();
  });
  addEventListener("hashchange", () => show(true));
  return { element: el("div", "playground", browser.element, detail) };
}
