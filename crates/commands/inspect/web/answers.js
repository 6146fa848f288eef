// A call in flight, and its answers side by side. The binary has judged them; this only shows it.
import { batches, block, copyable, el, fold, sentence } from "../../../report/web/dom.js";
import {
  badge,
  counted,
  elapsed,
  groupLetter,
  sign,
  stateLabel,
} from "../../../report/web/labels.js";
import { requestList, valueBlock, valueColumns } from "../../../report/web/value.js";
import { ask, follow } from "./api.js";
import { fill } from "./widgets.js";
/** @import { Capped, ChangedFile, Contrast } from "../../../report/web/types.js" */
/** @import { Call, LiveAnswer, Medium, Progress, Result } from "./types.js" */

const RESULT_PAUSE_MS = 100;

/** Starts a call. `element` shows its progress. @param {Call} call */
export function startCall(call, unattended = false) {
  const id = crypto.randomUUID();
  const element = el("div", "progress");
  /** @type {Set<string>} */
  const asked = new Set();
  /** @param {Record<string, Progress>} [working] */
  const show = (working = {}) => {
    Object.keys(working).forEach((server) => asked.add(server));
    const rows = [...asked].map((server) => progressRow(server, working[server]));
    fill(element, rows.length > 0 ? rows.flat() : el("span", "muted", "Sending…"));
  };
  const stop = follow(({ calls }) => calls[id], show);
  const cancel = () => ask("call/cancel", { id });
  addEventListener("pagehide", cancel);
  async function outcome() {
    let result = await ask("call", { ...call, id, unattended });
    while (result === "pending") {
      // The pause leaves the browser's few connections to other requests.
      await new Promise((done) => setTimeout(done, RESULT_PAUSE_MS));
      result = await ask("call/result", { id });
    }
    return result;
  }
  const end = () => {
    stop();
    removeEventListener("pagehide", cancel);
  };
  return { element, result: outcome().finally(end), cancel };
}

/** @param {string} server @param {Progress | undefined} report Undefined once it has answered. */
function progressRow(server, report) {
  const bar = el("progress", { "aria-label": `Progress of ${server}` });
  const share = report === undefined ? 1 : Number(report?.progress) / Number(report?.total);
  if (Number.isFinite(share)) bar.value = share;
  const count = [report?.progress, report?.total].filter(Boolean).join(" / ");
  const text = report === undefined ? "done" : [count, report?.message].filter(Boolean).join(" · ");
  return [el("span", "server-name", server), bar, el("span", "muted", text || "waiting")];
}

/** @param {string[]} ids @param {string[][]} groups */
function names(ids, groups) {
  return ids.map((id) => {
    const group = groups.length > 1 ? groups.findIndex((members) => members.includes(id)) : -1;
    return el("span", "server-name", group >= 0 && groupLetter(group), id);
  });
}

/** @param {Capped<Contrast> | undefined} differences @param {string[][]} groups */
export function differenceList(differences, groups) {
  if (!differences) return null;
  /** @param {Contrast} contrast */
  const card = ({ weight, kind, path, message, accepted, accept, absence, columns }) =>
    el(
      "div",
      "difference",
      el("p", "headline", badge(weight), el("strong", "", kind), el("code", "", path)),
      message && el("p", "", sentence(message)),
      accepted && el("p", "", el("span", "muted", "Accepted: "), accepted),
      valueColumns(
        columns.map(({ servers, ...shown }) => ({ heading: names(servers, groups), ...shown })),
        absence,
      ),
      columns.some(({ sample }) => sample) &&
        el("p", "muted", "A column of several servers shows the value of the first."),
      accept && groups.length === 0 && fold("Accept this", () => copyable("the entry", accept)),
    );
  const { items, total } = differences;
  const real = items.filter(({ weight }) => weight !== "cosmetic");
  const cosmetic = items.filter(({ weight }) => weight === "cosmetic");
  return el(
    "div",
    "stack differences",
    real.length > 0 && batches(real, card),
    cosmetic.length > 0 &&
      fold(counted(cosmetic.length, "cosmetic difference"), () => batches(cosmetic, card)),
    total > items.length &&
      el("p", "muted", `${counted(total - items.length, "more difference")}.`),
  );
}

/** @param {Medium} medium */
function mediumView({ mimeType, data }) {
  const src = `data:${mimeType};base64,${data}`;
  return mimeType.startsWith("image/")
    ? el("img", { src, alt: `The ${mimeType} in the answer` })
    : el("audio", { src, controls: true });
}

/** @param {LiveAnswer["resources"][number]} resource */
function resourceView({ uri, name, text }) {
  const head = el("p", "", el("code", "", uri), " ", el("span", "muted", name));
  return el("div", "stack tight resource", head, text !== null && block(text));
}

/** @param {Result["findings"][number]} finding */
function findingView({ implementation, level, rule, message, fix }) {
  const head = [badge(level), " ", el("strong", "", implementation), " ", el("code", "", rule)];
  return el("p", "notice finding", head, " ", sentence(message), fix && sentence(` Fix: ${fix}`));
}

/** @param {Capped<ChangedFile>} files */
function changedFiles({ items, total }) {
  return fold(counted(total, "changed file"), () =>
    items.flatMap(({ path, state, contents }) => [
      el("p", "", el("code", "", path), " ", el("span", "muted", state.kind)),
      contents && valueBlock(contents),
    ]),
  );
}

/** Answers of one group that read the same, whatever is around their text, share a column.
 * @param {Result} result */
function columnsOf({ groups, case: { steps } }) {
  /** @type {Map<unknown, LiveAnswer[]>} */
  const columns = new Map();
  for (const answer of steps[0].answers) {
    const { servers, outcome, text, media, resources, files, requests } = answer;
    const group = groups.findIndex((members) => members.includes(servers[0]));
    const isWhole = text?.parts.every((part) => typeof part === "string");
    const sent = requests?.items.map(({ line }) => line);
    const key = isWhole
      ? JSON.stringify([group, outcome, text, media, resources, files, sent])
      : answer;
    columns.set(key, [...(columns.get(key) ?? []), answer]);
  }
  return [...columns.values()];
}

/** @param {LiveAnswer} answer @param {boolean} isNamed */
function wholeReply({ servers, reply, link }, isNamed) {
  const download = el("a", { href: link, download: `${servers[0]}.json` }, "Download");
  const head = el("p", "row", isNamed && el("strong", "", servers.join(", ")), download);
  return [head, reply && valueBlock(reply)];
}

/** @param {LiveAnswer[]} alike @param {Result} result */
function answerColumn(alike, result) {
  const [{ outcome, text, reply, detail, files, media, resources, requests }] = alike;
  const servers = alike.flatMap((answer) => answer.servers);
  const times = servers.map((id) => elapsed(result.durations[id]));
  const timing = servers.length > 1 ? servers.map((id, at) => `${id} ${times[at]}`) : times;
  const replies = () => alike.flatMap((answer) => wholeReply(answer, alike.length > 1));
  return el(
    "div",
    "column answer",
    el("div", "column-head", names(servers, result.groups), stateLabel(outcome, "type")),
    detail && el("p", "", sentence(detail)),
    text && valueBlock(text),
    media.length > 0 && el("div", "media", media.map(mediumView)),
    resources.map(resourceView),
    files && changedFiles(files),
    requests && requestList(requests),
    (text || reply) && fold("Whole reply", replies, !text && media.length + resources.length === 0),
    el("p", "column-foot muted", timing.join(" · ")),
  );
}

/** A verdict never hides that some servers did not take part. @param {Result} result */
export function verdictLine({ verdict, groups, durations, case: { reasons = [] } }) {
  const ran = Object.keys(durations).length;
  const absent = reasons.flatMap(({ servers }) => servers).length;
  const split = groups.length > 1 ? `, ${groups.length} different answers` : "";
  return [
    badge(verdict),
    absent > 0 && sign("–", `${absent} not run`, "warn"),
    el("span", "muted", counted(ran, "server") + split),
  ];
}

/** @param {Result} result */
export function resultView(result) {
  const { reasons = [], differences, note } = result.case;
  const leftOut = reasons.map(({ servers, message }) =>
    el("p", "notice warn", el("strong", "", servers.join(", ")), " not run: ", sentence(message)),
  );
  const columns = columnsOf(result).map((alike) => answerColumn(alike, result));
  return el(
    "div",
    "stack result",
    leftOut,
    note && el("p", "notice warn", note),
    result.findings.map(findingView),
    columns.length > 0 && el("div", "columns", columns),
    differenceList(differences, result.groups),
  );
}
