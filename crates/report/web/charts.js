// Bars by category and by duration. Each has its figures beside it in words.
import { NO_FILTERS, addressOf, opening } from "./address.js";
import { STANDINGS, allRows, durationOf, serverIds } from "./data.js";
import { el } from "./dom.js";
import { LABELS, elapsed, figure } from "./labels.js";
import { rowsInOrder } from "./selection.js";
/** @import { Child } from "./dom.js" */

const SLOWEST_SHOWN = 10;

/** @param {string} tone @param {number} share Of the whole width, from 0 to 1. */
function segment(tone, share) {
  const element = el("span", `segment ${tone}`);
  element.style.width = `${(share || 0) * 100}%`;
  return element;
}

/** @param {Child} name @param {Child} segments @param {Child} figures */
function bar(name, segments, figures) {
  return el(
    "li",
    "",
    el("span", "", name),
    el("span", "bar", segments),
    el("span", "figures", figures),
  );
}

/** @param {string} title @param {HTMLElement[]} bars */
function chart(title, bars) {
  return el("section", "card stack", el("h2", "", title), el("ul", "chart", bars));
}

function categoryChart() {
  /** @type {Map<string, number[]>} */
  const tallies = new Map();
  for (const { category, rank } of allRows) {
    const counts = tallies.get(category) ?? STANDINGS.map(() => 0);
    counts[rank] += 1;
    tallies.set(category, counts);
  }
  const sizes = [...tallies.values()].map((counts) => counts.reduce((a, b) => a + b));
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  const bars = [...tallies].map(([category, counts]) => {
    const present = counts.flatMap((count, rank) => {
      const [, word, tone] = LABELS[STANDINGS[rank]];
      return count ? { count, word, tone } : [];
    });
    return bar(
      el("a", { href: addressOf({ ...NO_FILTERS, category }) }, category || "no category"),
      present.map(({ count, tone }) => segment(tone, count / largest)),
      present.map(({ count, word, tone }) => el("span", `key ${tone}`, `${figure(count)} ${word}`)),
    );
  });
  return chart("Cases by category", bars);
}

function serverChart() {
  const timings = serverIds.flatMap((id, column) => {
    const ran = allRows
      .filter(({ cells }) => cells[column] && cells[column].status !== "skipped")
      .map(({ index }) => durationOf(index, column));
    const sorted = Float64Array.from(ran).sort();
    /** @param {number} share */
    const within = (share) => sorted[Math.ceil(sorted.length * share) - 1];
    const total = ran.reduce((a, b) => a + b, 0);
    return ran.length ? { id, median: within(0.5), tail: within(0.95), total } : [];
  });
  const longest = Math.max(...timings.map(({ tail }) => tail));
  const bars = timings.map(({ id, median, tail, total }) =>
    bar(
      id,
      [segment("calm", median / longest), segment("faint", (tail - median) / longest)],
      [
        el("span", "key calm", `median ${elapsed(median)}`),
        el("span", "key faint", `95% within ${elapsed(tail)}`),
        el("span", "muted", `${elapsed(total)} in all`),
      ],
    ),
  );
  return bars.length > 0 && chart("Duration of a case, by server", bars);
}

function slowestChart() {
  const slowest = rowsInOrder("slowest")
    .slice(0, SLOWEST_SHOWN)
    .filter((row) => row.duration > 0);
  const bars = slowest.map((row) => {
    const server = serverIds.find((_, column) => durationOf(row.index, column) === row.duration);
    return bar(
      el("a", { href: addressOf({ ...NO_FILTERS, sort: "slowest", ...opening(row) }) }, row.id),
      segment("calm", row.duration / slowest[0].duration),
      `${elapsed(row.duration)} on ${server}`,
    );
  });
  return bars.length > 0 && chart("Slowest cases", bars);
}

export function chartsPanel() {
  return el("div", "stack", categoryChart(), serverChart(), slowestChart());
}
