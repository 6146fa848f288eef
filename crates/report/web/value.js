// Shows a value so that nothing in it can pass for something else.
import { add, block, button, characterTag, el, fold } from "./dom.js";
import { counted } from "./labels.js";
import { pictureFigure } from "./picture.js";
/** @import { Leaf } from "./dom.js" */
/** @import { Answer, Part, Picture, Value } from "./types.js" */

/** What stays in view of unchanged text, on each side of a difference. */
const CONTEXT = { characters: 160, lines: 4 };
/** A value up to this size is never folded. */
const UNFOLDED = { characters: 600, lines: 14 };

/** @param {Part | undefined} part */
function isChanged(part) {
  return typeof part === "object" && "changed" in part;
}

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
  // A combining mark on its own is all that tells a decomposed letter from a composed one.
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
  const start = isChanged(value.parts[index - 1]) ? contextLength(characters) : 0;
  const before = isChanged(value.parts[index + 1]) ? contextLength(characters.toReversed()) : 0;
  const end = characters.length - before;
  const far = characters.slice(start, end);
  if (contextLength(far) === far.length) return signed(text, value);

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

/** @param {Value} value @param {boolean} [folded] Folds text that is far from a mark. */
export function valueBlock(value, folded = false) {
  const content = value.parts.flatMap((part, index) => {
    if (typeof part === "string")
      return folded ? unchanged(part, value, index) : signed(part, value);
    if ("changed" in part) return marked(part.changed, value);
    return el("span", "gap", `⋯ ${counted(part.cut, "byte")} left out`);
  });
  const quote = () => value.type === "string" && el("span", "quote", '"');
  return block(quote(), content, quote());
}

/** @param {Value} value */
function isLong(value) {
  const plain = value.parts.filter((part) => typeof part === "string").join("");
  return plain.length > UNFOLDED.characters || plain.split("\n").length > UNFOLDED.lines;
}

/**
 * Values side by side, each under its heading and its type.
 * @param {{ heading: Leaf | Leaf[], value: Value | null, picture?: Picture }[]} columns
 * @param {string} [absence] The word for a column with no value.
 */
export function valueColumns(columns, absence = "absent") {
  const values = columns.flatMap(({ value }) => value ?? []);
  const typesDiffer = values.some(({ type }) => type !== values[0].type);
  const anyMarked = values.some(({ parts }) => parts.some(isChanged));
  const shown = columns.map(({ heading, value, picture }) => {
    if (picture && value) {
      const summary = value.parts.flatMap((part) =>
        typeof part === "string" ? part : "changed" in part ? part.changed : [],
      );
      const head = el("div", "column-head", heading, el("span", "type", summary.join("")));
      return el("div", "column", head, pictureFigure(picture));
    }
    const type = value && el(typesDiffer ? "mark" : "span", "type", value.type);
    return el(
      "div",
      "column",
      el("div", "column-head", heading, type),
      value ? valueBlock(value, anyMarked && isLong(value)) : el("p", "absent", absence),
    );
  });
  return el("div", "columns", shown);
}

/** What a server sent to its API. @param {NonNullable<Answer["requests"]>} requests */
export function requestList({ items, total }) {
  return [
    el("p", "caption", "Sent to the API"),
    ...items.map(({ line, whole }) => fold(el("code", "", line), () => valueBlock(whole))),
    total > items.length && el("p", "muted", `And ${total - items.length} more.`),
  ];
}
