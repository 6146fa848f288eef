// Reads as much of a JSON Schema as a form needs. The binary does the validating, and
// sends `targets`: the schema that each `$ref` stands for.
import { Exact, asArray, asObject, asText, isObject, member, same, stringify } from "./exact.js";
/** @import { Json, JsonObject } from "./types.js" */

/** References may run in a circle, or double at each step. */
const MAX_MERGES = 64;

/** @param {JsonObject} base @param {JsonObject} over @returns {JsonObject} */
function merged(base, over) {
  const all = { ...base, ...over };
  if (base.properties && over.properties)
    all.properties = { ...asObject(base.properties), ...asObject(over.properties) };
  if (base.required && over.required)
    all.required = [...asArray(base.required), ...asArray(over.required)];
  return all;
}

/** With `$ref` and `allOf` folded in.
 * @param {Json | undefined} schema @param {JsonObject} targets @returns {JsonObject} */
export function resolve(schema, targets, budget = { left: MAX_MERGES }) {
  const { $ref, allOf, ...own } = asObject(schema);
  const parts = [...($ref ? [member(targets, asText($ref))] : []), ...asArray(allOf)];
  const bases = parts.map((part) => (budget.left-- > 0 ? resolve(part, targets, budget) : {}));
  return [...bases, own].reduce(merged);
}

/** The forms that a value may take; only the schema itself if it is no union.
 * @param {JsonObject} schema @param {JsonObject} targets @returns {JsonObject[]} */
export function variants(schema, targets) {
  const { anyOf, oneOf, type, ...shared } = schema;
  const listed = asArray(oneOf ?? anyOf);
  const common = { ...shared, title: undefined, description: undefined, default: undefined };
  // Branches that only say which members are required all have the same fields.
  const hasShape = (/** @type {Json} */ one) =>
    Object.keys(asObject(one)).some((key) => !["required", "title", "description"].includes(key));
  if (listed.some(hasShape))
    return listed.map((one) => merged({ ...common, type }, resolve(one, targets)));
  if (Array.isArray(type) && type.length > 0 && !schema.enum)
    return type.map((one) => ({ ...common, type: one }));
  return [schema];
}

/** The values to pick from, if there is a list of them.
 * @param {JsonObject} schema @param {JsonObject} targets
 * @returns {{ value: Json, label: string }[] | undefined} */
export function choices(schema, targets) {
  /** @param {Json} value @param {Json} [title] */
  const choice = (value, title) => ({
    value,
    label: asText(title) || asText(value) || stringify(value),
  });
  const lists = variants(schema, targets).map((one) => {
    if (one.const !== undefined) return [choice(one.const, one === schema ? "" : one.title)];
    if (Array.isArray(one.enum))
      return one.enum.map((value, index) => choice(value, asArray(one.enumNames)[index]));
    if (one.type === "boolean") return [choice(true), choice(false)];
    return one.type === "null" ? [choice(null)] : undefined;
  });
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** @param {JsonObject} schema */
export function typeOf(schema) {
  if (typeof schema.type === "string") return schema.type;
  if (schema.properties) return "object";
  return schema.items || schema.prefixItems ? "array" : "any";
}

/** @param {Json} value */
function typeOfValue(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return value instanceof Exact ? "number" : typeof value;
}

/** Whether this variant of a union is the one to show `value` in.
 * @param {JsonObject} schema @param {JsonObject} targets @param {Json} value */
export function suits(schema, targets, value) {
  const listed = choices(schema, targets);
  if (listed) return listed.some((choice) => same(choice.value, value));
  const type = typeOf(schema).replace("integer", "number");
  if (type !== "any" && type !== typeOfValue(value)) return false;
  if (!isObject(value) || !schema.properties) return true;
  return Object.entries(value).every(([key, item]) => {
    const property = member(schema.properties, key);
    const only = resolve(property, targets).const;
    return property !== undefined && (only === undefined || same(only, item));
  });
}

/** A name for one variant of a union. @param {JsonObject} schema @param {JsonObject} targets */
export function variantName(schema, targets) {
  const properties = Object.entries(asObject(schema.properties));
  const tag = properties.map(([, one]) => resolve(one, targets).const).find(Boolean);
  const keys = properties.slice(0, 3).map(([key]) => key);
  const shape = keys.length > 0 ? `{ ${keys.join(", ")} }` : typeOf(schema);
  return asText(schema.title) || asText(tag) || shape;
}

/** Its type and limits in a few words. @param {JsonObject} schema @param {JsonObject} targets */
export function hint(schema, targets) {
  const all = variants(schema, targets);
  const types = [...new Set(all.map(typeOf))].filter((type) => type !== "any");
  const limits = Object.entries({
    format: "",
    minimum: "≥ ",
    exclusiveMinimum: "> ",
    maximum: "≤ ",
    exclusiveMaximum: "< ",
    minLength: "length ≥ ",
    maxLength: "length ≤ ",
    minItems: "items ≥ ",
    maxItems: "items ≤ ",
    pattern: "matches ",
  }).flatMap(([key, lead]) => {
    const limit = all[0][key];
    const isNoise = limit === undefined || Math.abs(Number(limit)) >= Number.MAX_SAFE_INTEGER;
    return isNoise ? [] : [lead + (asText(limit) || stringify(limit))];
  });
  return [types.join(" | "), ...limits].filter(Boolean).join(", ");
}
