// Builds elements. Text only ever becomes text nodes, never markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | boolean | null | undefined>} Attributes */

/** Characters that leave no mark, pass for a space, or reorder the text around them; and loose
 * accents, with which a letter passes for its composed form. */
const UNSEEN = /(?![ \n\t])([\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]|[\u0300-\u036f])/u;
/** @type {Record<string, string>} */
const CHARACTER_NAMES = { "\0": "NUL", "\r": "CR", "\x1b": "ESC", "\xa0": "NBSP", "\ufeff": "BOM" };
const BATCH_SIZE = 25;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value) element.setAttribute(name, value === true ? "" : value);
  }
  return add(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function add(parent, ...children) {
  for (const child of children.flat()) {
    if (typeof child === "string") addText(parent, child);
    else if (child) parent.append(child);
  }
  return parent;
}

/** @param {Element} parent @param {string} text */
function addText(parent, text) {
  text.split(UNSEEN).forEach((piece, index) => {
    if (piece) parent.append(index % 2 ? characterTag(piece) : piece);
  });
}

/** @param {string} character */
export function characterTag(character) {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return el("span", "character", CHARACTER_NAMES[character] ?? `U+${code}`);
}

/** One of parity's sentences, with its `names` set as code. @param {string} text */
export function sentence(text) {
  const pieces = text.split(/(?<![\w`])`([^`\n]+)`(?![\w`])/);
  return el(
    "span",
    "message",
    pieces.map((piece, index) => (index % 2 ? el("code", "", piece) : piece)),
  );
}

/** @param {Child} label @param {() => void} action @param {Attributes} [attributes] */
export function button(label, action, attributes = {}) {
  const element = el("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/** Text that may scroll, which the keyboard must then be able to reach. @param {Child[]} content */
export function block(...content) {
  return el("pre", { tabindex: "0" }, ...content);
}

/** A fold whose content is built when it is first opened.
 * @param {Child} summary @param {() => Child} content @param {boolean} [open] */
export function fold(summary, content, open = false) {
  const details = el("details", { open }, el("summary", "", summary));
  if (open) add(details, content());
  else details.addEventListener("toggle", () => add(details, content()), { once: true });
  return details;
}

/**
 * A list that is built a batch at a time.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 */
export function batches(items, render) {
  const list = el("div", "stack");
  /** @param {number} start */
  const extend = (start) => {
    const end = start + BATCH_SIZE;
    const added = items.slice(start, end).map(render);
    const more =
      end < items.length &&
      button(`Show more (${items.length - end} left)`, () => {
        if (more) more.remove();
        const [first] = extend(end);
        first.tabIndex = -1;
        first.focus();
      });
    add(list, added, more);
    return added;
  };
  extend(0);
  return list;
}

/** @param {string} what @param {string} text */
export function copyable(what, text) {
  const shown = block(text);
  const state = el("span", { "aria-live": "polite" }, "Copy");
  const copy = button([state, el("span", "unseen", ` ${what}`)], async () => {
    try {
      await navigator.clipboard.writeText(text);
      state.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(shown);
      state.textContent = "Selected";
    }
  });
  copy.addEventListener("blur", () => (state.textContent = "Copy"));
  return el("div", "copyable", shown, copy);
}
