// A call's arguments, as a form or as text. What the schema refuses is named, and still sent.
import { button, el } from "../../../report/web/dom.js";
import { sign } from "../../../report/web/labels.js";
import { ask } from "./api.js";
import { pretty, same, stringify, tryParse } from "./exact.js";
import { fields, markInvalid } from "./form.js";
import { fill, settled } from "./widgets.js";
/** @import { JsonObject } from "./types.js" */

/** @param {JsonObject} schema @param {JsonObject} [targets] What each `$ref` stands for.
 * @param {string} [draft] The text of earlier arguments. */
export function argumentsEditor(schema, targets = {}, draft) {
  const raw = el("textarea", { class: "raw", "aria-label": "Raw JSON", spellcheck: "false" });
  const [holder, verdict] = [el("div", ""), el("p", { class: "verdict", role: "status" })];
  let form = fields(schema, targets, undefined);
  let isRaw = false;
  const text = () => (isRaw ? raw.value : stringify(form.read() ?? {}));

  const check = settled(
    () => ask("check", { schema, text: text() }).catch(() => null),
    (objection) => {
      fill(verdict, objection && [sign("△", "invalid", "warn"), " ", objection]);
      markInvalid(holder, /^at (\/.*?): /.exec(objection ?? "")?.[1]);
    },
  );

  /** @param {boolean} wanted */
  const show = (wanted) => {
    isRaw = wanted;
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(isRaw === (index === 1))));
    fill(holder, isRaw ? raw : form.element);
  };
  /** Whether the form could take over the text without changing it. */
  const toForm = () => {
    const value = tryParse(raw.value);
    const filled = fields(schema, targets, value);
    if (value === undefined || !same(filled.read(), value)) return false;
    form = filled;
    return true;
  };
  const tabs = [
    button("Form", () => {
      if (!isRaw || toForm()) return show(false);
      const clear = () => {
        form = fields(schema, targets, undefined);
        fill(verdict);
        show(false);
        tabs[0].focus();
      };
      const start = button("Use an empty form", clear, { class: "small" });
      fill(verdict, "The form cannot hold this text. ", start);
    }),
    button("JSON", () => {
      if (!isRaw) raw.value = pretty(form.read() ?? {});
      show(true);
    }),
  ];
  raw.value = draft ?? "";
  show(draft !== undefined && !toForm());
  holder.addEventListener("input", check);
  return {
    tabs: el("div", { class: "segments", role: "group", "aria-label": "Edit as" }, tabs),
    element: holder,
    verdict,
    text,
  };
}
