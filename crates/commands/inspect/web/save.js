// Keeps a call: as a case in a spec, or as a card on a dashboard.
import { block, el, sentence } from "../../../report/web/dom.js";
import { ask } from "./api.js";
import { tryParse } from "./exact.js";
import {
  checkbox,
  dialog,
  fill,
  freshId,
  labelled,
  problemBox,
  select,
  settled,
  toast,
} from "./widgets.js";
/** @import { Call, Result } from "./types.js" */

/** @param {string} value @param {string[]} suggestions */
function suggesting(value, suggestions) {
  const options = [...new Set(suggestions)].map((text) => new Option(text, text));
  const list = el("datalist", { id: freshId() }, options);
  const input = el("input", { list: list.id, value, required: true, autocomplete: "off" });
  return { input, list };
}

/** @param {Call} call @param {Result} result */
export async function saveCaseDialog(call, result) {
  const { specs, folder } = await ask("specs", {});
  const tool = { tool: call.name, prompt: "prompts", resource: "resources", template: "resources" }[
    call.kind
  ];
  const fresh = `${folder && `${folder}/`}${tool.replace(/[^\w-]/g, "-").slice(0, 80)}.yaml`;
  const file = suggesting(
    specs.find((spec) => spec.tool === tool)?.file ?? fresh,
    specs.map((spec) => spec.file),
  );
  const name = el("input", { required: true, placeholder: "what it shows", autocomplete: "off" });
  const expect = select([
    ["answer", "This answer"],
    ["outcome", "Only success or failure"],
    ["agreement", "Only that the servers agree"],
  ]);
  const { answers } = result.case.steps[0];
  const model = select(answers.map(({ servers }) => [servers[0], servers.join(", ")]));
  const preview = el("div", "stack tight preview");
  let setup = true;
  const earlier = checkbox(
    "First make the earlier calls that may have changed something",
    setup,
    (on) => (setup = on),
  );
  earlier.hidden = true;
  /** @param {boolean} isPreview */
  const save = (isPreview) =>
    ask("specs/add", {
      call: result.id,
      file: file.input.value,
      name: name.value || (isPreview ? "…" : ""),
      expect: expect.value,
      model: model.value,
      setup,
      preview: isPreview,
    });
  const refresh = settled(
    () =>
      save(true).then(
        ({ yaml, isNewFile, notes, hasEarlier }) => {
          earlier.hidden = !hasEarlier;
          return [
            el("p", "muted", isNewFile ? "In a new file:" : "Added to the file:"),
            block(yaml.trimEnd()),
            ...notes.map((note) => el("p", "notice warn", sentence(note))),
          ];
        },
        (problem) => [problemBox(problem)],
      ),
    (content) => fill(preview, content),
  );
  const element = dialog(
    "Save as case",
    "Save",
    async () => {
      fill(preview);
      toast(`Saved ${(await save(false)).id} in ${file.input.value}.`);
    },
    labelled("Name", name),
    labelled("Spec file", file.input),
    file.list,
    el("div", "two", labelled("Expect", expect), answers.length > 1 && labelled("As from", model)),
    earlier,
    preview,
  );
  element.addEventListener("input", refresh);
  refresh();
}

/** @param {Call} call */
export async function addCardDialog(call) {
  const parsed = call.arguments === undefined ? undefined : tryParse(call.arguments);
  if (call.arguments !== undefined && parsed === undefined)
    throw new Error("A card’s arguments must be JSON.");
  const names = (await ask("dashboards", {})).dashboards.map(({ name }) => name);
  const title = el("input", { value: call.name, required: true });
  const board = suggesting(names[0] ?? "Main", names);
  const save = async () => {
    const { mark, dashboards } = await ask("dashboards", {});
    const name = board.input.value.trim();
    if (!name) throw new Error("Give the dashboard a name.");
    if (!dashboards.some((known) => known.name === name)) dashboards.push({ name, cards: [] });
    const card = { title: title.value, ...call, arguments: parsed };
    dashboards.find((known) => known.name === name)?.cards.push(card);
    await ask("dashboards/save", { mark, dashboards });
    toast(`Added to ${name}.`);
  };
  const fields = [labelled("Title", title), labelled("Dashboard", board.input), board.list];
  dialog("Add to dashboard", "Add", save, fields);
}
