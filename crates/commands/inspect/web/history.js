// The gate's past decisions, and what changed from one to the next.
import { batches, block, button, el, sentence } from "../../../report/web/dom.js";
import { badge, counted } from "../../../report/web/labels.js";
import { ask } from "./api.js";
import { action, dialog, fill, moment, problemBox, reportLinks, table } from "./widgets.js";
/** @import { Drift, PastReport } from "./types.js" */

export function historyPanel() {
  const [list, drift] = [
    el("div", "stack tight"),
    el("div", { class: "stack tight", tabindex: "-1" }),
  ];

  /** @param {PastReport} entry @param {number} from */
  async function showDrift({ id, server }, from) {
    const { tally, changes, notCompared } = await ask("history/drift", { from, to: id });
    /** @param {Drift["changes"][number]} change */
    const line = ({ impact, text, example }) => {
      const head = el("p", "", badge(impact), " ", sentence(text));
      return el("div", "stack tight", head, example && block(example));
    };
    fill(
      drift,
      el("h3", "", `Drift of ${server}, from ${from} to ${id}`),
      el("p", "muted", tally),
      batches(changes, line),
      notCompared.map((part) => el("p", "notice warn", `Not compared: ${part}`)),
    );
    drift.focus();
  }

  /** @param {PastReport} entry */
  function row(entry) {
    const { id, earlier } = entry;
    const remove = () => ask("history/delete", { id }).then(load);
    const confirm = () => dialog(`Delete report ${id} from the history?`, "Delete", remove);
    return [
      String(id),
      moment(entry.timestamp),
      [el("code", "", entry.server), " ", el("span", "muted", entry.version)],
      badge(entry.decision),
      entry.reasons > 0 && counted(entry.reasons, "reason"),
      el(
        "div",
        "links",
        reportLinks(entry, `parity-gate-${id}`),
        button("Delete", confirm, { class: "small plain" }),
        earlier !== null && action("Drift", () => showDrift(entry, earlier), { class: "small" }),
      ),
    ];
  }

  async function load() {
    fill(drift);
    try {
      const { entries, damaged } = await ask("history", {});
      const heads = ["Id", "When", "Server", "Decision", "Why", "Report"];
      const none = el("p", "muted", sentence("Each run of `gate` adds its decisions here."));
      fill(list, entries.length > 0 ? table("History", heads, entries.map(row)) : none);
      list.append(...damaged.map(problemBox));
    } catch (problem) {
      fill(list, problemBox(problem));
    }
  }
  return { element: el("section", "card stack", el("h2", "", "Gate history"), list, drift), load };
}
