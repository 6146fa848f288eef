// How far `parity diff` got with each tool.
import { overview, serverIds } from "./data.js";
import { el } from "./dom.js";
import { figure, stateLabel } from "./labels.js";

export function explorationPanel() {
  const { seed, tools } = overview.exploration ?? { seed: 0, tools: [] };
  const lines = tools.map(({ toolName, verdict, calls, invalid, succeeded, diverged }) => {
    const successes = serverIds.map((id) => succeeded[id]);
    const counts = [calls, invalid, diverged, ...successes].map((count) =>
      el("td", "", typeof count === "number" ? figure(count) : "not listed"),
    );
    const name = el("th", { scope: "row" }, el("code", "", toolName));
    return el("tr", "", name, el("td", "", stateLabel(verdict)), counts);
  });
  const succeeded = serverIds.map((id) => `Succeeded on ${id}`);
  const titles = ["Tool", "Verdict", "Calls", "Invalid", "Diverged", ...succeeded];
  const headings = titles.map((text) => el("th", { scope: "col" }, text));
  const head = el("thead", "", el("tr", "", headings));
  return el(
    "section",
    "card stack",
    el("h2", "", "Generated calls"),
    el("p", "muted", `Seed ${seed}. Invalid calls break the tool's schema on purpose.`),
    el(
      "div",
      { class: "scrolls", tabindex: "0", role: "group", "aria-label": "Generated calls" },
      el("table", "coverage", head, el("tbody", "", lines)),
    ),
  );
}
