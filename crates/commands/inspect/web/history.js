// The gate's past decisions, and what changed from one to the next.
import { batches, block, button, el, sentence } from "../../../report/web/dom.js";
import { badge, counted } from "../../../report/web/labels.js";
import { ask } from "./api.js";
import { action, checkbox, complain, dialog, fill, labelled, moment } from "./widgets.js";
import { problemBox, reportLinks, select, table } from "./widgets.js";
/** @import { Drift, PastReport } from "./types.js" */

export function historyPanel() {
  const [list, drift] = [
    el("div", "stack tight"),
    el("div", { class: "stack tight", tabindex: "-1" }),
  ];

  /** @type {Set<number>} */
  const selected = new Set();
  const deleteSelected = button("Delete the selected", () => confirm([...selected]), {
    class: "push",
  });

  /** @param {number[]} ids */
  function confirm(ids) {
    const what = `${ids.length > 1 ? "reports" : "report"} ${ids.join(", ")}`;
    dialog(`Delete ${what} from the history?`, "Delete", () =>
      ask("history/delete", { ids }).then(load),
    );
  }

  /** @param {PastReport} entry @param {number} from */
  async function showDrift(entry, from) {
    const { id, server, earlier } = entry;
    const choice = select(earlier.map((one) => [String(one), `Report ${one}`]));
    choice.value = String(from);
    choice.addEventListener("change", () => showDrift(entry, Number(choice.value)).catch(complain));
    const { tally, changes, notCompared } = await ask("history/drift", { from, to: id });
    /** @param {Drift["changes"][number]} change */
    const line = ({ impact, text, example }) => {
      const head = el("p", "", badge(impact), " ", sentence(text));
      return el("div", "stack tight", head, example && block(example));
    };
    fill(
      drift,
      el("h3", "", `Drift of ${server}, from ${from} to ${id}`),
      earlier.length > 1 && labelled("Compare with", choice),
      el("p", "muted", tally),
      batches(changes, line),
      notCompared.map((part) => el("p", "notice warn", `Not compared: ${part}`)),
    );
    drift.focus();
  }

  /** @param {PastReport} entry */
  function row(entry) {
    const { id, earlier } = entry;
    return [
      checkbox(String(id), false, (on) => {
        selected[on ? "add" : "delete"](id);
        deleteSelected.hidden = selected.size === 0;
      }),
      moment(entry.timestamp),
      [el("code", "", entry.server), " ", el("span", "muted", entry.version)],
      badge(entry.decision),
      entry.reasons > 0 && counted(entry.reasons, "reason"),
      el(
        "div",
        "links",
        reportLinks(entry, `parity-gate-${id}`),
        button("Delete", () => confirm([id]), { class: "small plain" }),
        earlier.length > 0 &&
          action("Drift", () => showDrift(entry, earlier[0]), { class: "small" }),
      ),
    ];
  }

  async function load() {
    fill(drift);
    selected.clear();
    deleteSelected.hidden = true;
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
  return {
    element: el(
      "section",
      "card stack",
      el("div", "row", el("h2", "", "Gate history"), deleteSelected),
      list,
      drift,
    ),
    load,
  };
}
