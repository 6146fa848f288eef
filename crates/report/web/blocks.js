// Reads a case's details out of their block. The blocks follow the script, so in a large report
// they are still arriving when the page is first drawn.
/** @import { Row } from "./data.js" */
/** @import { Case } from "./types.js" */

/** The block that was read last. */
let heldBlock = { first: 0, lines: /** @type {string[]} */ ([]) };

const pageArrived = new Promise((done) => {
  if (document.readyState === "loading") document.addEventListener("readystatechange", done);
  else done(undefined);
});

/** @param {number} index */
function blockOf(index) {
  const blocks = [...document.scripts].filter(({ dataset }) => dataset.last);
  return blocks.find(({ dataset }) => index <= Number(dataset.last));
}

/** @param {string} base64 */
function inflated(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).text();
}

/** The details of a case; nothing if the file is cut short or damaged there.
 * @param {Row} row @returns {Promise<Case | undefined>} */
export async function detailsOf({ index }) {
  try {
    if (!heldBlock.lines[index - heldBlock.first]) {
      // A block is whole once another follows it.
      if (!blockOf(index)?.nextElementSibling) await pageArrived;
      const block = blockOf(index);
      if (!block) return undefined;
      const text = block.type === "application/zlib" ? await inflated(block.text) : block.text;
      heldBlock = { first: Number(block.dataset.first), lines: text.split("\n") };
    }
    return JSON.parse(heldBlock.lines[index - heldBlock.first]);
  } catch {
    return undefined;
  }
}
