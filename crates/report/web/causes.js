// The ways in which the servers differ, worst first.
import { addressOf } from "./address.js";
import { overview } from "./data.js";
import { acceptEntries, differenceList } from "./differences.js";
import { batches, copyable, el, fold, sentence } from "./dom.js";
import { counted } from "./labels.js";
/** @import { Cause } from "./types.js" */

/** @type {Record<string, string>} */
const HARMS = {
  crash: "A crash or a hang",
  effect: "Different files, stored data or writes to the API",
  outcome: "A different outcome",
  answer: "A different answer",
  "edge-input": "On an unusual input",
  "invalid-input": "On an invalid input",
  listing: "In what the servers list",
};

/** @param {string} id */
function caseLink(id) {
  const href = addressOf({ tab: "cases", show: "all", page: "", case: id });
  return el("li", "", el("a", { href }, id));
}

/** @param {Cause} cause */
function causeCard({
  id,
  title,
  harm,
  tools,
  cases,
  calls,
  steps,
  step,
  contrasts,
  accept,
  command,
  change,
  rerun,
}) {
  const facts = [
    change === "removed" && "Removed",
    HARMS[harm] ?? harm,
    calls > 0 && counted(calls, "call"),
    tools.join(", "),
    id,
  ];
  const sent = steps.map((text, index) => {
    const differs = steps.length > 1 && index === step && el("strong", "", " ← differs");
    return el("li", "", el("code", "", text), differs);
  });
  return el(
    "section",
    "card stack cause",
    el("h2", "", sentence(title)),
    el("p", "muted", facts.filter(Boolean).join(" · ")),
    sent.length > 0 && el("ol", "", sent),
    differenceList(contrasts, () => undefined),
    cases.length > 0 &&
      fold(counted(cases.length, "case"), () => el("ul", "", cases.map(caseLink))),
    el("p", "caption", "If this is meant"),
    copyable("the command that accepts it", command),
    accept && acceptEntries(accept),
    rerun && fold("Run it again", () => copyable("the command", rerun)),
  );
}

export function causesPanel() {
  const added = overview.additions.map(([title, example]) =>
    el("li", "", sentence(title), example && el("p", "muted", el("code", "", example))),
  );
  return el(
    "div",
    "stack",
    batches(overview.causes, causeCard),
    added.length > 0 && el("section", "card stack", el("h2", "", "Added"), el("ul", "", added)),
  );
}
