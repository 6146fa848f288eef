// The figures of `parity bench`. Each bar has its figures beside it in words.
import { overview } from "./data.js";
import { batches, el, sentence } from "./dom.js";
import { counted, stateLabel } from "./labels.js";
/** @import { Child } from "./dom.js" */
/** @import { Benchmark, Figure, ServerFigures, Slowdown, TimedCase, Timing } from "./types.js" */

const PACE_TONES = { within: "calm", inconclusive: "warn", "too-slow": "bad" };

/** @param {Timing} timing */
function pacesOf({ slowdown, throughputSlowdown }) {
  return [slowdown, throughputSlowdown].flatMap((ratio) => ratio?.verdict ?? []);
}

/** How many slowdowns have this verdict. @param {Slowdown["verdict"]} pace */
export function slowdownsThatAre(pace) {
  const { cases = [], servers = [] } = overview.bench ?? {};
  const ofCases = cases.flatMap(({ timings }) => timings.flatMap(pacesOf));
  const ofServers = servers.map(({ slowdown }) => slowdown?.verdict);
  return [...ofCases, ...ofServers].filter((found) => found === pace).length;
}

/** @param {number} value */
function threeDigits(value) {
  return value.toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
}

/** @param {number} low @param {number | null} high */
function rangeText(low, high) {
  const range = high === null ? "unbounded" : `${threeDigits(low)}–${threeDigits(high)}`;
  return el("span", "range muted", ` ${range}`);
}

/** @param {Figure | null} measured @param {string} unit @param {number} [size] Of the unit. */
function figureText(measured, unit, size = 1) {
  if (!measured) return [el("span", "muted", "not measured")];
  const { value, low, high } = measured;
  return [threeDigits(value / size) + unit, rangeText(low / size, high / size)];
}

/** @param {Slowdown | null} slowdown @param {string} id @param {Benchmark} bench */
function slowdownText(slowdown, id, { reference }) {
  if (!slowdown) return [el("span", "muted", id === reference ? "reference" : "not compared")];
  const { ratio, low, high, verdict } = slowdown;
  return [`${threeDigits(ratio)}× `, verdict && stateLabel(verdict), rangeText(low, high)];
}

/** A bar to the value, and a whisker over its range.
 * @param {Figure | null} measured @param {number} scale @param {string} tone */
function gauge(measured, scale, tone) {
  if (!measured) return null;
  /** @param {string} name @param {number} from @param {number} to */
  const stretch = (name, from, to) => {
    const element = el("span", name);
    element.style.left = `${(100 * from) / scale}%`;
    element.style.width = `${(100 * (to - from)) / scale}%`;
    return element;
  };
  return el(
    "span",
    { class: "gauge", "aria-hidden": "true" },
    stretch(`segment ${tone}`, 0, measured.value),
    stretch("whisker", measured.low, measured.high),
  );
}

/** @param {(Figure | null)[]} figures */
function scaleOf(figures) {
  return figures.reduce((most, measured) => Math.max(most, measured?.high ?? 0), 0);
}

/** @param {Child[]} text @param {HTMLElement | null} drawn */
function gaugeCell(text, drawn) {
  return el("td", "", el("div", "gauged", el("span", "", ...text), drawn));
}

/** @param {string} title @param {string} about @param {string[]} headings @param {Child} rows */
function benchCard(title, about, headings, rows) {
  const head = headings.map((text) => el("th", { scope: "col" }, text));
  return el(
    "section",
    "card stack",
    el("div", "headline", el("h2", "", title), el("span", "muted", about)),
    el(
      "div",
      { class: "scrolls", tabindex: "0", role: "group", "aria-label": title },
      el("table", "coverage timings", el("thead", "", el("tr", "", head)), el("tbody", "", rows)),
    ),
  );
}

/** @param {Benchmark} bench */
function serversCard(bench) {
  const { servers, reference } = bench;
  const starts = scaleOf(servers.map(({ startup }) => startup));
  const peaks = scaleOf(servers.map(({ peakMemory }) => peakMemory));
  /** @param {ServerFigures} server */
  const line = ({ implementation, startup, peakMemory, slowdown }) =>
    el(
      "tr",
      "",
      el("th", { scope: "row" }, implementation),
      gaugeCell(figureText(startup, " ms"), gauge(startup, starts, "calm")),
      gaugeCell(figureText(peakMemory, " MB", 1e6), gauge(peakMemory, peaks, "calm")),
      servers.length > 1 && el("td", "", slowdownText(slowdown, implementation, bench)),
    );
  const against = servers.length > 1 ? [`Slowdown against ${reference}, over all cases`] : [];
  const headings = ["Server", "Start-up", "Peak memory", ...against];
  const card = benchCard("The servers", "", headings, servers.map(line));
  for (const { implementation, note } of servers) {
    if (note) card.append(el("p", "muted", `${implementation}: ${note}.`));
  }
  return card;
}

/** @param {TimedCase} timed @param {Benchmark} bench @param {number | null} sharedScale */
function timedCaseCard({ caseId, timings }, bench, sharedScale) {
  const scale = sharedScale ?? scaleOf(timings.map(({ median }) => median));
  const concurrency = Math.max(1, ...timings.map((timing) => timing.concurrency));
  const compares = timings.length > 1;
  const overlaps = compares && concurrency > 1;
  const headings = [
    ...["Server", "Median", compares && "Slowdown", "99th percentile"],
    ...[`Per second, ${concurrency} at once`, overlaps && "Slowdown in throughput"],
  ].filter((heading) => typeof heading === "string");
  /** @param {Timing} timing */
  const cells = (timing) => {
    const { implementation: id, median, p99, throughput, slowdown, note } = timing;
    if (!median) {
      const colspan = String(headings.length - 1);
      return [el("td", { class: "muted", colspan }, sentence(`Not measured: ${note}.`))];
    }
    const tone = PACE_TONES[slowdown?.verdict ?? "within"];
    const alone = timing.concurrency < concurrency && " (1 at once)";
    return [
      gaugeCell(figureText(median, " ms"), gauge(median, scale, tone)),
      compares && el("td", "", slowdownText(slowdown, id, bench)),
      el("td", "", p99 ? figureText(p99, " ms") : el("span", "muted", "too few samples")),
      el("td", "", figureText(throughput, ""), alone),
      overlaps && el("td", "", slowdownText(timing.throughputSlowdown, id, bench)),
    ];
  };
  const lines = timings.map((timing) =>
    el("tr", "", el("th", { scope: "row" }, timing.implementation), cells(timing)),
  );
  const samples = Math.max(...timings.map((timing) => timing.samples));
  return benchCard(caseId, samples ? counted(samples, "sample") : "", headings, lines);
}

/** Too slow first, and unmeasured last. @param {TimedCase} timed */
function urgencyOf({ timings }) {
  const paces = timings.flatMap(pacesOf);
  if (paces.includes("too-slow")) return 0;
  if (paces.includes("inconclusive")) return 1;
  return timings.some(({ median }) => median) ? 2 : 3;
}

/** @param {Benchmark} bench */
function benchMethod({ rounds, runs, warmup, servers, reference, maxSlowdown }) {
  const sentences = [
    `${counted(rounds, "round")} of ${counted(runs, "timed repeat")}, after ${warmup} untimed.`,
    "The range under a figure, and the whisker on its bar, go from the lowest round to the highest.",
    servers.length > 1 &&
      `A slowdown is how many times as long as ${reference} a server takes; its range is a confidence interval.`,
    maxSlowdown !== null &&
      `The limit is ${maxSlowdown}×: a result is inconclusive where that lies inside the interval.`,
  ];
  return el("p", "muted", sentences.filter(Boolean).join(" "));
}

export function benchPanel() {
  const { bench } = overview;
  if (!bench) return el("div", "");
  // A lone server's cases share a scale, since one bar alone would show nothing.
  const medians = bench.cases.map(({ timings }) => timings[0]?.median ?? null);
  const sharedScale = bench.servers.length === 1 ? scaleOf(medians) : null;
  const cases = [...bench.cases].sort((a, b) => urgencyOf(a) - urgencyOf(b));
  const cards = batches(cases, (timed) => timedCaseCard(timed, bench, sharedScale));
  return el("div", "stack", benchMethod(bench), serversCard(bench), cards);
}
