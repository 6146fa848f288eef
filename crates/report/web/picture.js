// An image, with a frame around the pixels that differ.
import { el } from "./dom.js";
/** @import { Picture } from "./types.js" */

/** A close-up shows at least this many pixels across. */
const CLOSEST = 16;
/** With fewer pixels across, each is drawn as a square. */
const ENLARGED = 400;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Node[]} parts */
function drawn(tag, attributes, ...parts) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...parts);
  return element;
}

/** @param {Picture} picture @param {number[]} box The part to show. @param {string} label */
function pictureView({ mimeType, data, width, height, changed }, box, label) {
  const image = drawn("image", { href: `data:${mimeType};base64,${data}`, width, height });
  image.classList.toggle("enlarged", box[2] < ENLARGED);
  // The frame stands off from the pixels, and has two colours to show on any of them.
  const gap = Math.max(box[2], box[3]) / 80;
  const frames = (changed ? [changed] : []).flatMap(([x, y, across, down]) => {
    const frame = { x: x - gap, y: y - gap, width: across + 2 * gap, height: down + 2 * gap };
    return ["halo", "frame"].map((name) => drawn("rect", { class: name, ...frame }));
  });
  const attributes = { viewBox: box.join(" "), role: "img", "aria-label": label };
  return drawn("svg", attributes, image, ...frames);
}

/** @param {Picture} picture */
export function pictureFigure(picture) {
  const { width, height, changed } = picture;
  const margin = Math.max(width, height) / 40;
  const all = [-margin, -margin, width + 2 * margin, height + 2 * margin];
  const figure = el("figure", "picture", pictureView(picture, all, `${width}×${height} image`));
  if (!changed) return figure;

  const [x, y, across, down] = changed;
  const where = `${across}×${down} at (${x}, ${y})`;
  const near = Math.max(CLOSEST, 1.5 * across, 3 * down);
  if (near < width / 2) {
    const box = [x + (across - near) / 2, y + (down - near / 2) / 2, near, near / 2];
    figure.append(pictureView(picture, box, `Close-up of ${where}`));
  }
  figure.append(el("figcaption", "muted", `Changed: ${where}`));
  return figure;
}
