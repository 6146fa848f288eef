// Shows a value so that nothing in it can pass for something else.
import { add, block, button, characterTag, el } from "./dom.js";
import { counted } from "./labels.js";
/** @import { Leaf } from "./dom.js" */
/** @import { Value } from "./types.js" */

/** What stays in view of unchanged text, on each side of a difference. */
const CONTEXT = { characters: 160, lines: 4 };
/** Less than this is not worth a fold. */
const LEAST_FOLDED = 80;

/** A string's tabs and line breaks get a sign; those that lay out JSON do not.
 * @param {string} text @param {Value} value @returns {Leaf[]} */
function signed(text, value) {
  if (value.type !== "string") return [text];
  return text.split(/([\n\t])/).flatMap((piece) => {
    if (piece === "\n") return [el("span", "sign newline"), piece];
    return piece === "\t" ? el("span", "sign tab", piece) : piece;
  });
}

/** @param {string} text @param {Value} value */
function marked(text, value) {
  // A combining mark on its own is what tells "é" from "é".
  const lone = /^\p{M}+/u.exec(text)?.[0] ?? "";
  return el("mark", "", [...lone].map(characterTag), signed(text.slice(lone.length), value));
}

/** How many of `characters`, from the start, make up the context. @param {string[]} characters */
function contextLength(characters) {
  const near = characters.slice(0, CONTEXT.characters);
  const breaks = near.flatMap((character, index) => (character === "\n" ? [index] : []));
  return breaks[CONTEXT.lines - 1] ?? near.length;
}

/** Unchanged text, folded where it is far from a difference.
 * @param {string} text @param {Value} value @param {number} index @returns {Leaf[]} */
function unchanged(text, value, index) {
  const characters = [...text];
  const start = index === 0 ? 0 : contextLength(characters);
  const isLast = index === value.parts.length - 1;
  const end = characters.length - (isLast ? 0 : contextLength(characters.toReversed()));
  if (end - start < LEAST_FOLDED) return signed(text, value);

  /** @param {number} from @param {number} [to] */
  const piece = (from, to) => signed(characters.slice(from, to).join(""), value);
  const holder = el("span", "");
  const unfold = () => {
    holder.closest("pre")?.focus({ preventScroll: true });
    holder.replaceChildren();
    add(holder, piece(start, end));
  };
  add(holder, button(`⋯ ${counted(end - start, "character")}`, unfold, { class: "gap" }));
  return [...piece(0, start), holder, ...piece(end)];
}

/** @param {Value | null} value @param {boolean} [folded] Folds text that is far from a mark. */
export function valueBlock(value, folded = false) {
  if (!value) return el("p", "absent", "absent");
  const content = value.parts.flatMap((part, index) => {
    if (typeof part === "string")
      return folded ? unchanged(part, value, index) : signed(part, value);
    if ("changed" in part) return marked(part.changed, value);
    return el("span", "gap", `⋯ ${counted(part.cut, "byte")} left out`);
  });
  const quote = () => value.type === "string" && el("span", "quote", '"');
  return block(quote(), content, quote());
}

/**
 * Values side by side, each under its heading and its type.
 * @param {{ heading: Leaf | Leaf[], value: Value | null }[]} columns
 */
export function valueColumns(columns) {
  const values = columns.flatMap(({ value }) => value ?? []);
  const typesDiffer = values.some(({ type }) => type !== values[0].type);
  const anyMarked = values.some(({ parts }) =>
    parts.some((part) => typeof part === "object" && "changed" in part),
  );
  const shown = columns.map(({ heading, value }) => {
    const type = value && el(typesDiffer ? "mark" : "span", "type", value.type);
    return el(
      "div",
      "column",
      el("div", "column-head", heading, type),
      valueBlock(value, anyMarked),
    );
  });
  return el("div", "columns", shown);
}
