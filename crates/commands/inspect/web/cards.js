// One saved call on a dashboard, with its latest answers.
import { button, el } from "../../../report/web/dom.js";
import { resultView, startCall, verdictLine } from "./answers.js";
import { stringify } from "./exact.js";
import { editCall } from "./playground.js";
import { action, fill, problemBox, refill } from "./widgets.js";
/** @import { Leaf } from "../../../report/web/dom.js" */
/** @import { Call, Card } from "./types.js" */

/** @param {Card} card */
export function cardView(card) {
  const { kind, name, servers, task } = card;
  const text = card.arguments === undefined ? undefined : stringify(card.arguments);
  /** @type {Call} */
  const call = { kind, name, servers, task, arguments: text };
  const [status, body] = [el("div", "row"), el("div", "stack")];
  const [title, tools] = [el("h3", ""), el("div", "row card-tools")];
  let isBusy = false;
  let hasResult = false;

  /** @param {boolean} unattended The binary then makes the call only if it is read-only. */
  async function refresh(unattended) {
    if (isBusy) return;
    isBusy = true;
    const running = startCall(call, unattended);
    const cancel = action("Cancel", running.cancel, { class: "small" });
    // A quick answer replaces the last one without a flicker.
    const slow = setTimeout(() => fill(body, running.element, cancel), 400);
    try {
      const result = await running.result;
      if (result) {
        const time = new Date().toTimeString().slice(0, 8);
        fill(status, verdictLine(result), el("span", "muted push", time));
        fill(body, resultView(result));
        hasResult = true;
      } else if (!hasResult || body.contains(cancel)) {
        fill(body, el("p", "muted", "Not marked read-only, so it runs only when you refresh it."));
      }
    } catch (problem) {
      fill(status);
      fill(body, problemBox(problem));
    }
    clearTimeout(slow);
    isBusy = false;
  }

  const own = [
    action("Refresh", () => refresh(false), { class: "small once" }),
    button("Open", () => editCall(call), { class: "small" }),
  ];
  const element = el(
    "section",
    "card stack tight board-card",
    el("div", "row", title, el("div", "row push", own)),
    el("code", "muted call", `${name} ${text ?? ""}`),
    status,
    body,
    tools,
  );
  return {
    element,
    refresh,
    /** @param {string} heading @param {Leaf[]} buttons What the dashboard can do with it. */
    place(heading, buttons) {
      fill(title, heading);
      refill(tools, buttons);
    },
  };
}
