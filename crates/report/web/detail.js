// An open case: what was asked, what differed, what failed, and how to see it again.
import { differenceList } from "./differences.js";
import { copyable, el, fold, sentence } from "./dom.js";
import { leftOut, serverNames, sourceLine, traffic } from "./evidence.js";
import { badge, counted, stateLabel } from "./labels.js";
import { requestList, valueBlock, valueColumns } from "./value.js";
/** @import { Row } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Answer, Case, ChangedFile, Shared, Step, Unmet } from "./types.js" */

/** @param {string} title @param {Child[]} content */
function caseSection(title, ...content) {
  return el("section", "case-section", el("h3", "", title), el("div", "stack", ...content));
}

/** Names a step, in a case that has several. @param {Case} details @param {number | null} [index] */
function stepName({ steps }, index) {
  if (typeof index !== "number" || steps.length < 2) return undefined;
  return `step ${index + 1}: ${steps[index]?.title ?? ""}`;
}

/** @param {Step} step @param {string} title @param {Row} row */
function inputCard({ inputs, compare }, title, row) {
  const columns = inputs.map((input) => ({
    heading: [
      el("strong", "", title),
      ...(inputs.length > 1 ? serverNames(input.servers, row) : []),
    ],
    value: input,
  }));
  return el(
    "div",
    "input",
    inputs.length ? valueColumns(columns) : el("strong", "", title),
    compare && el("p", "muted", "Compared with ", el("code", "", JSON.stringify(compare))),
  );
}

/** @param {Shared<Unmet>} failure @param {Case} details @param {Row} row */
function failureCard(failure, details, row) {
  const { servers, check, path, message, position, expected, actual } = failure;
  const step = stepName(details, failure.step);
  const columns = [
    { heading: el("strong", "", "expected"), value: expected },
    { heading: el("strong", "", "actual"), value: actual },
  ];
  return el(
    "div",
    "failure",
    el(
      "p",
      "headline",
      badge("failed"),
      serverNames(servers, row),
      el("code", "", check),
      path && el("code", "", path),
      step && el("span", "muted", step),
    ),
    el("p", "message", message),
    position && sourceLine(position),
    (expected || actual) && valueColumns(expected ? columns : columns.slice(1)),
  );
}

/** @param {ChangedFile} file */
function fileEntry({ path, state, contents }) {
  const facts = [
    state.kind,
    state.mode && `mode ${state.mode}`,
    state.size !== undefined && counted(state.size, "byte"),
    state.target && `→ ${state.target}`,
    state.sha256 && `SHA-256 ${state.sha256}`,
    state.unread && `not read: ${state.unread}`,
  ];
  const summary = [
    el("code", "", path),
    " ",
    el("span", "muted", facts.filter(Boolean).join(" · ")),
  ];
  return contents ? fold(summary, () => valueBlock(contents)) : el("p", "", summary);
}

/** @param {Shared<Answer>} answer @param {Row} row */
function answerColumn(answer, row) {
  const { servers, outcome, text, reply, detail, files, notifications, gathered, requests } =
    answer;
  const first = text ?? reply;
  return el(
    "div",
    "column",
    el("div", "column-head", serverNames(servers, row), stateLabel(outcome, "type")),
    detail && el("p", "message", detail),
    first && valueBlock(first),
    text && reply && fold("Whole reply", () => valueBlock(reply)),
    requests && requestList(requests),
    gathered && [el("p", "caption", "Gathered"), valueBlock(gathered)],
    notifications && fold("Notifications", () => valueBlock(notifications)),
    files && [
      el("p", "caption", "Files changed"),
      ...files.items.map(fileEntry),
      leftOut(files, "file"),
    ],
  );
}

/** @param {Row} row @param {Case | undefined} details */
export function caseDetail(row, details) {
  if (!details) {
    const advice = "This file is cut short or damaged. `parity report` can write it again.";
    return el("div", "case", el("p", "alert bad", sentence(advice)));
  }
  const { position, steps, differences, failures, reasons, logs, rerun, volatile } = details;
  const inputs = steps.map((step, index) =>
    inputCard(step, stepName(details, index) ?? step.title, row),
  );
  const answers = steps.flatMap((step, index) => {
    if (!step.answers.length) return [];
    const name = stepName(details, index);
    const columns = step.answers.map((answer) => answerColumn(answer, row));
    return el("div", "answers", name && el("p", "muted", name), el("div", "columns", columns));
  });
  const explanations = reasons?.map(({ status, servers, message }) =>
    el("p", "headline", badge(status), serverNames(servers, row), sentence(message)),
  );
  const transcripts = logs?.map(({ server, wire, stderr }) => {
    const contents = `${counted(wire.total, "message")}${stderr ? " and stderr" : ""}`;
    return fold([...serverNames([server], row), " ", el("span", "muted", contents)], () => [
      leftOut(wire, "message"),
      traffic(wire.items, stderr),
    ]);
  });
  return el(
    "div",
    "case",
    details.note && el("p", "muted", details.note),
    (position || inputs.length > 0) &&
      caseSection("Input", position && sourceLine(position), inputs),
    differences &&
      caseSection(
        "Differences",
        differenceList(differences.items, ({ step }) => stepName(details, step), row),
        leftOut(differences, "difference"),
      ),
    volatile &&
      caseSection(
        "Volatile values",
        el("p", "muted", "These change between passes. To need only one, paste into the spec:"),
        copyable("the settings", volatile),
      ),
    failures &&
      caseSection(
        "Failures",
        failures.map((failure) => failureCard(failure, details, row)),
      ),
    explanations && caseSection("Reasons", explanations),
    answers.length > 0 && caseSection("Answers", answers),
    transcripts && caseSection("Wire", el("div", "", transcripts)),
    rerun && caseSection("Run again", copyable("the command", rerun)),
  );
}
