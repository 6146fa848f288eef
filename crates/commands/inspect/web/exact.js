// JSON whose numbers keep their spelling: `1.0` stays a float, and 2^53 + 1 is not rounded.
/** @import { Json, JsonObject } from "./types.js" */

/** A number that JavaScript would write differently. */
export class Exact {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** @param {string} text @returns {Json} */
export function parse(text) {
  /** @param {string} _key @param {unknown} value @param {{ source?: string }} [context] */
  const keep = (_key, value, context) =>
    typeof value === "number" && context?.source && context.source !== String(value)
      ? new Exact(context.source)
      : value;
  return JSON.parse(text, keep);
}

/** Undefined if `text` is not JSON. @param {string} text */
export function tryParse(text) {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** @param {unknown} value @param {string} [step] The indent. @param {string} [pad]
 * @returns {string} */
export function stringify(value, step = "", pad = "") {
  if (value instanceof Exact) return value.text;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const inner = pad + step;
  const parts = Array.isArray(value)
    ? value.map((item) => stringify(item, step, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${stringify(key)}:${step && " "}${stringify(item, step, inner)}`);
  const body =
    step && parts.length > 0 ? `\n${inner}${parts.join(`,\n${inner}`)}\n${pad}` : parts.join(",");
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

/** @param {unknown} value */
export const pretty = (value) => stringify(value, "  ");

/** @param {Json | undefined} value @returns {value is JsonObject} */
export function isObject(value) {
  const isTree = typeof value === "object" && value !== null;
  return isTree && !Array.isArray(value) && !(value instanceof Exact);
}

/** Whether both are written alike, in any order of keys.
 * @param {Json | undefined} a @param {Json | undefined} b @returns {boolean} */
export function same(a, b) {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => same(item, b[index]));
  if (isObject(a) && isObject(b))
    return Object.keys({ ...a, ...b }).every((key) => same(member(a, key), member(b, key)));
  return (a === undefined) === (b === undefined) && stringify(a) === stringify(b);
}

// A server may send anything, so these read a value as what it should be, or else as empty.

/** @param {Json | undefined} value @param {string} key */
export const member = (value, key) =>
  isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
/** @param {Json | undefined} value @returns {JsonObject} */
export const asObject = (value) => (isObject(value) ? value : {});
/** @param {Json | undefined} value @returns {Json[]} */
export const asArray = (value) => (Array.isArray(value) ? value : []);
/** @param {Json | undefined} value */
export const asText = (value) => (typeof value === "string" ? value : "");
