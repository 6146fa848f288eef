// Builds the fields for a schema. A field that is left empty is left out, unless it is required.
import { add, button, el } from "../../../report/web/dom.js";
import {
  asArray,
  asObject,
  asText,
  isObject,
  member,
  pretty,
  same,
  stringify,
  tryParse,
} from "./exact.js";
import { choices, hint, resolve, suits, typeOf, variantName, variants } from "./schema.js";
import { fill, freshId, select } from "./widgets.js";
/** @import { Json, JsonObject } from "./types.js" */

/** @typedef {{ element: HTMLElement, read: () => Json | undefined }} Field */
/**
 * @typedef {object} Slot Where a field stands.
 * @property {JsonObject} targets What each `$ref` stands for.
 * @property {{ left: number }} budget How many more fields may open without being asked for.
 * @property {string} name
 * @property {string} id For the control that its label points at.
 * @property {boolean} required
 * @property {boolean} isFresh No value was given, so the defaults apply.
 * @property {number} depth
 */

const MAX_OPEN_DEPTH = 6;
const MAX_OPEN_FIELDS = 400;

/** @param {JsonObject} schema @param {JsonObject} targets @param {Json | undefined} value
 * @returns {Field} */
export function fields(schema, targets, value) {
  const budget = { left: MAX_OPEN_FIELDS };
  const slot = { targets, budget, name: "arguments", id: freshId(), required: true, depth: 0 };
  return field(resolve(schema, targets), value, { ...slot, isFresh: value === undefined });
}

/** Marks the field at a JSON Pointer as invalid, and no other.
 * @param {HTMLElement} form @param {string | undefined} pointer */
export function markInvalid(form, pointer) {
  form.querySelectorAll(".invalid").forEach((old) => old.classList.remove("invalid"));
  /** @param {Element | undefined} scope @param {string} part */
  const within = (scope, part) => {
    const key = part.replaceAll("~1", "/").replaceAll("~0", "~");
    const rows = [...(scope?.querySelectorAll("[data-key]") ?? [])];
    const isOwn = (/** @type {Element} */ row) =>
      (row.parentElement?.closest("[data-key]") ?? form) === scope;
    return rows.find((row) => row.getAttribute("data-key") === key && isOwn(row));
  };
  if (pointer) pointer.split("/").slice(1).reduce(within, form)?.classList.add("invalid");
}

/** @param {JsonObject} schema @param {Json | undefined} given @param {Slot} slot @returns {Field} */
function field(schema, given, slot) {
  const value = given === undefined && slot.isFresh ? (schema.default ?? undefined) : given;
  const listed = choices(schema, slot.targets);
  if (listed) return choiceField(listed, value, slot);
  if (slot.depth > 8 * MAX_OPEN_DEPTH) return jsonField(value, slot);
  // Leaving an optional field empty nearly always means what null would.
  const needsNull = slot.required || value === null;
  const all = variants(schema, slot.targets).filter(({ type }) => needsNull || type !== "null");
  if (all.length > 1) return unionField(all, value, slot);
  const [only = {}] = all;
  if (only !== schema) return field(only, value, { ...slot, depth: slot.depth + 1 });
  const type = typeOf(only);
  if (type === "string") return textField(value, slot);
  if (type === "number" || type === "integer") return numberField(value, slot);
  if (type === "array" && !only.prefixItems && !Array.isArray(only.items))
    return listField(only, value, slot);
  const isClosed = slot.depth === 0 || only.additionalProperties === false;
  if (type !== "object" || !(only.properties || isClosed)) return jsonField(value, slot);
  return slot.depth === 0 ? objectField(only, value, slot) : nestedField(only, value, slot);
}

/** @param {Slot} slot @param {string} text @param {string} [placeholder] */
function textArea({ id }, text, placeholder) {
  const element = el("textarea", { id, rows: "1", spellcheck: "false", placeholder });
  element.value = text;
  return element;
}

/** @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function textField(value, slot) {
  const element = textArea(slot, asText(value));
  return { element, read: () => element.value || (slot.required ? "" : undefined) };
}

/** Text that is not JSON goes as a string, which the validation then names. @param {string} text */
function loosely(text) {
  const parsed = tryParse(text);
  return parsed === undefined && text.trim() ? text : parsed;
}

/** @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function numberField(value, { id }) {
  const element = el("input", { id, class: "number", autocomplete: "off" });
  element.value = value === undefined ? "" : stringify(value);
  return { element, read: () => loosely(element.value) };
}

/** @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function jsonField(value, slot) {
  const element = textArea(slot, value === undefined ? "" : pretty(value), "JSON");
  return { element, read: () => loosely(element.value) };
}

/** @param {{ value: Json, label: string }[]} listed @param {Json | undefined} value
 * @param {Slot} slot @returns {Field} */
function choiceField(listed, value, { id, required }) {
  /** @type {[string, string][]} */
  const options = listed.map(({ label }, index) => [String(index), label]);
  const index = listed.findIndex((choice) => same(choice.value, value));
  // Nothing is chosen for the user: the first choice may be `confirm: true`.
  const isSettled = required && (index >= 0 || listed.length === 1);
  const element = select(isSettled ? options : [["-1", "(not set)"], ...options], { id });
  if (index >= 0) element.value = String(index);
  return { element, read: () => listed[Number(element.value)]?.value };
}

/** @param {JsonObject[]} all @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function unionField(all, value, slot) {
  /** @type {[string, string][]} */
  const options = all.map((one, index) => [String(index), variantName(one, slot.targets)]);
  const picker = select(slot.required ? options : [["-1", "(not set)"], ...options], {
    "aria-label": `Form of ${slot.name}`,
  });
  const holder = el("div", "");
  /** @type {Field | undefined} */
  let current;
  /** @param {Json | undefined} shown */
  const show = (shown) => {
    const schema = all[Number(picker.value)];
    const inner = { ...slot, required: true, isFresh: shown === undefined, depth: slot.depth + 1 };
    current = schema && field(schema, shown, inner);
    fill(holder, current?.element);
  };
  const index = value === undefined ? -1 : all.findIndex((one) => suits(one, slot.targets, value));
  if (index >= 0) picker.value = String(index);
  show(index >= 0 ? value : undefined);
  picker.addEventListener("input", () => {
    // Members that both forms have keep what was typed.
    const [typed, next] = [current?.read(), all[Number(picker.value)]];
    show(isObject(typed) && next?.properties ? typed : undefined);
  });
  return { element: el("div", "union", picker, holder), read: () => current?.read() };
}

/** Tells the form of a change that no control made. @param {HTMLElement} element */
const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** @param {HTMLElement} element */
function focusFirst(element) {
  const first = element.querySelector("textarea, input, select, button");
  if (first instanceof HTMLElement) first.focus();
}

/** @param {JsonObject} schema @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function listField(schema, value, slot) {
  /** @type {Field[]} */
  const items = [];
  const list = el("div", "stack tight");
  /** @param {Json | undefined} given */
  const append = (given) => {
    const [id, isFresh, depth] = [freshId(), given === undefined, slot.depth + 1];
    const name = `${slot.name} ${items.length + 1}`;
    const inner = { ...slot, id, name, isFresh, depth, required: true };
    const item = field(resolve(schema.items, slot.targets), given, inner);
    const remove = () => {
      items.splice(items.indexOf(item), 1);
      row.remove();
      [...list.children].forEach((other, index) => other.setAttribute("data-key", `${index}`));
      more.focus();
      changed(list);
    };
    const row = el(
      "div",
      { class: "list-item", "data-key": String(items.length) },
      el("label", { for: id, class: "unseen" }, name),
      item.element,
      button("×", remove, { "aria-label": `Remove ${name}`, class: "icon" }),
    );
    items.push(item);
    return list.appendChild(row);
  };
  const extend = () => {
    slot.budget.left = MAX_OPEN_FIELDS;
    focusFirst(append(undefined));
    changed(list);
  };
  const more = button("+ Add", extend, { "aria-label": `Add to ${slot.name}`, class: "small" });
  asArray(value).forEach(append);
  const read = () =>
    items.length > 0 || slot.required ? items.map((item) => item.read() ?? null) : undefined;
  return { element: el("div", "stack tight", list, more), read };
}

/** An object that opens on request, since a schema may hold itself.
 * @param {JsonObject} schema @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function nestedField(schema, value, slot) {
  const element = el("div", "stack tight");
  /** @type {Field | undefined} */
  let current;
  /** @param {Json | undefined} given */
  const open = (given) => {
    current = objectField(schema, given, { ...slot, isFresh: slot.isFresh || given === undefined });
    current.element.classList.add("nested");
    const attributes = { "aria-label": `Unset ${slot.name}`, class: "small" };
    fill(element, current.element, !slot.required && button("Unset", toggle, attributes));
  };
  const close = () => {
    current = undefined;
    fill(element, button("+ Set", toggle, { "aria-label": `Set ${slot.name}`, class: "small" }));
  };
  const toggle = () => {
    slot.budget.left = MAX_OPEN_FIELDS;
    if (current) close();
    else open(undefined);
    focusFirst(element);
    changed(element);
  };
  const hasRoom = slot.depth <= MAX_OPEN_DEPTH && slot.budget.left > 0;
  if (value !== undefined || (slot.required && hasRoom)) open(value);
  else close();
  return { element, read: () => current?.read() };
}

/** @param {JsonObject} schema @param {Json | undefined} value @param {Slot} slot @returns {Field} */
function objectField(schema, value, slot) {
  const element = el("div", { class: "fields", role: "group", "aria-label": slot.name });
  const members = Object.entries(asObject(schema.properties)).map(([name, written]) => {
    slot.budget.left -= 1;
    const property = resolve(written, slot.targets);
    const required = asArray(schema.required).includes(name);
    const inner = { ...slot, name, required, id: freshId(), depth: slot.depth + 1 };
    const own = field(property, member(value, name), inner);
    const about = asText(property.description);
    const head = el(
      "p",
      "field-head",
      el("label", { for: inner.id }, name),
      required && el("span", "required", "required"),
      el("span", "muted", hint(property, slot.targets)),
    );
    const note = about && el("p", { class: "about muted", id: `${inner.id}-about` }, about);
    if (note && own.element.id) own.element.setAttribute("aria-describedby", note.id);
    add(element, el("div", { class: "field", "data-key": name }, head, own.element, note));
    return { name, read: own.read };
  });
  if (members.length === 0) add(element, el("p", "muted", "No fields."));
  const read = () => Object.fromEntries(members.map(({ name, read }) => [name, read()]));
  return { element, read };
}
