// Starts the commands, follows them, and lists their reports.
import { button, el, sentence } from "../../../report/web/dom.js";
import { badge, counted, figure, sign } from "../../../report/web/labels.js";
import { ask, follow } from "./api.js";
import { historyPanel } from "./history.js";
import { action, complain, dialog, fill, form, labelled, moment } from "./widgets.js";
import { problemBox, refill, reportLinks, select, serverChoice, table } from "./widgets.js";
/** @import { ListedReport, Run } from "./types.js" */

const COMMANDS = {
  test: "Run the specs on each server, and compare the answers.",
  validate: "Check each server against the protocol.",
  diff: "Generate calls, and find where the servers differ.",
  gate: "Decide whether each server is fit to release.",
};

/** By exit code. @type {Record<number, [string, string, string] | undefined>} */
const EXITS = {
  0: ["✓", "passed", "good"],
  1: ["✗", "failed", "bad"],
  2: ["?", "nothing checked", "warn"],
  3: ["✗", "server unavailable", "bad"],
  4: ["!", "wants authorization", "warn"],
  5: ["!", "not all checked", "warn"],
  130: ["–", "stopped", "quiet"],
};

/** @param {ListedReport} report */
function outcome({ decision, exitCode }) {
  if (decision && exitCode !== 130) return badge(decision);
  return sign(...(EXITS[exitCode] ?? ["?", `exit ${exitCode}`, "warn"]));
}

/** @param {ListedReport} report */
function tally({ cases, failed, diverging, brokenRules }) {
  const parts = [
    cases > 0 && counted(cases, "case"),
    failed > 0 && counted(failed, "fails", "fail"),
    diverging > 0 && counted(diverging, "diverges", "diverge"),
    brokenRules > 0 && counted(brokenRules, "rule error"),
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {Run} run */
function progressView({ command, servers, total, judged, failed }) {
  const bar = el("progress", { "aria-label": "Progress of the run" });
  if (total) bar.value = judged / total;
  const count = total ? `${figure(judged)} of ${counted(total, "case")}` : "";
  const rows = Object.entries(servers).flatMap(([id, doing]) => [
    el("dt", "server-name", id),
    el("dd", "muted", doing),
  ]);
  return [
    el(
      "div",
      "row",
      el("strong", "", `Running ${command}`),
      el("span", "muted", count),
      failed > 0 && sign("✗", `${figure(failed)} failing`, "bad"),
    ),
    bar,
    el("dl", "pairs", rows),
  ];
}

function orderForm() {
  const servers = serverChoice("On");
  const spec = select([["", "All specs"]]);
  const allowed = el("input", { placeholder: "write_*, reset", spellcheck: "false" });
  const extra = el("div", "order-extra");
  let command = "test";
  const showExtra = () =>
    fill(
      extra,
      command === "test"
        ? labelled("Specs", spec)
        : labelled("Also call these tools, although they may not be safe", allowed),
    );
  const choices = Object.entries(COMMANDS).map(([name, meaning]) => {
    const radio = el("input", { type: "radio", name: "command", checked: name === command });
    radio.addEventListener("change", () => {
      command = name;
      showExtra();
    });
    return el("label", "command", radio, el("code", "", name), el("span", "muted", meaning));
  });
  showExtra();
  const start = () => {
    const allowTools = command === "test" ? [] : allowed.value.split(/[\s,]+/).filter(Boolean);
    const file = (command === "test" && spec.value) || undefined;
    fill(problem);
    ask("run", { command, servers: servers.chosen(), spec: file, allowTools }).catch((error) =>
      fill(problem, problemBox(error)),
    );
  };
  const problem = el("div", { role: "alert" });
  follow(
    ({ run }) => run?.running,
    (isRunning) => isRunning || fill(problem),
  );
  const element = form(
    "stack",
    start,
    el("div", { class: "commands", role: "radiogroup", "aria-label": "Command" }, choices),
    extra,
    el("div", "row", el("button", "primary", "Run"), servers.element),
    problem,
  );
  async function loadSpecs() {
    const files = new Set((await ask("specs", {})).specs.map(({ file }) => file));
    const chosen = files.has(spec.value) ? spec.value : "";
    fill(spec, [new Option("All specs", ""), ...[...files].map((file) => new Option(file, file))]);
    spec.value = chosen;
  }
  return { element, loadSpecs };
}

export function runs() {
  const [order, history] = [orderForm(), historyPanel()];
  const [progress, status] = [el("div", "stack tight"), el("div", { role: "status" })];
  const stop = action("Stop", () => ask("run/stop", {}), { hidden: true });
  const list = el("div", "stack tight");
  /** @type {Run | null} */
  let last = null;

  /** @param {ListedReport} report */
  function reportRow(report) {
    const remove = () => ask("reports/delete", { id: report.id }).then(loadReports);
    const confirm = () => dialog("Delete this report?", "Delete", remove);
    const origin = report.isOwn
      ? button("Delete", confirm, { class: "small plain" })
      : el("span", "muted", "command line");
    return [
      moment(report.timestamp),
      el("code", "", report.command),
      outcome(report),
      report.servers.join(", "),
      tally(report),
      el("div", "links", reportLinks(report, `parity-${report.id}`), origin),
    ];
  }

  async function loadReports() {
    const { reports, areKept } = await ask("reports", {});
    const heads = ["When", "Command", "Result", "Servers", "Found", "Report"];
    const warning = "These end with the inspector. To keep them, set `reports` in parity.yaml.";
    refill(
      list,
      reports.length > 0
        ? table("Reports", heads, reports.map(reportRow))
        : el("p", "muted", "None yet."),
      !areKept && el("p", "muted", sentence(warning)),
    );
    const own = !last?.running && reports.find(({ id }) => id === last?.report);
    const link = own && el("a", { href: own.html, target: "_blank" }, "Open the report");
    fill(
      status,
      own && el("p", "row", el("code", "", own.command), outcome(own), tally(own), link),
      last?.error && problemBox(last.error),
    );
  }

  const load = () =>
    Promise.all([loadReports(), history.load(), order.loadSpecs()]).catch(complain);
  const element = el(
    "div",
    "stack page",
    el("section", "card stack", el("h2", "", "Run"), order.element, progress, stop, status),
    el("section", "card stack", el("h2", "", "Reports"), list),
    history.element,
  );
  follow(
    ({ run }) => run,
    (run) => {
      last = run;
      stop.hidden = !run?.running;
      fill(progress, run?.running && progressView(run));
      fill(status);
      if (run && !run.running && element.isConnected) void load();
    },
  );
  return { element, enter: load };
}
