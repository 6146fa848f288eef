// The dashboards of the project's file.
import { button, el } from "../../../report/web/dom.js";
import { address, ask, follow, place, state } from "./api.js";
import { cardView } from "./cards.js";
import { stringify } from "./exact.js";
import { action, dialog, empty, fill, labelled, problemBox, refill, select } from "./widgets.js";
/** @import { Card, Dashboard, Edition } from "./types.js" */

export function dashboards() {
  /** @type {Edition} */
  let edition = { mark: "", dashboards: [] };
  /** @type {WeakMap<Card, ReturnType<typeof cardView>>} */
  const views = new WeakMap();
  const [head, grid] = [el("div", "row"), el("div", "board")];
  const element = el("div", "stack page", head, grid);
  const period = select(
    [
      ["0", "No timer"],
      ["5", "Every 5 s"],
      ["30", "Every 30 s"],
      ["300", "Every 5 min"],
    ],
    { "aria-label": "Refresh read-only cards", "data-focus": "period" },
  );
  /** @returns {Dashboard | undefined} */
  const current = () =>
    edition.dashboards.find(({ name }) => name === place().get("name")) ?? edition.dashboards[0];

  /** @param {Card} card */
  function viewOf(card) {
    const view = views.get(card) ?? cardView(card);
    views.set(card, view);
    return view;
  }

  let refreshing = Promise.resolve();
  let waiting = 0;
  /** One card after another, so that their order means something and none waits for another. */
  function refreshReadOnly() {
    if (waiting > 1) return refreshing;
    waiting += 1;
    return (refreshing = refreshing.then(async () => {
      for (const card of current()?.cards ?? []) {
        const isStarting = state.servers.some(({ status }) => status === "starting");
        if (element.isConnected && !isStarting) await viewOf(card).refresh(true);
      }
      waiting -= 1;
    }));
  }

  async function load() {
    try {
      const loaded = await ask("dashboards", {});
      if (loaded.mark !== edition.mark) edition = loaded;
      draw();
      void refreshReadOnly();
    } catch (problem) {
      edition = { mark: "", dashboards: [] };
      fill(head);
      fill(grid, problemBox(problem));
    }
  }

  let saving = Promise.resolve();
  /** If the file refuses the change, the page goes back to what the file holds.
   * @param {() => unknown} edit */
  function change(edit) {
    const attempt = saving.then(async () => {
      edit();
      try {
        edition.mark = (await ask("dashboards/save", edition)).mark;
        draw();
      } catch (problem) {
        edition.mark = "";
        await load();
        throw problem;
      }
    });
    saving = attempt.catch(() => {});
    return attempt;
  }

  /** A reload replaces every object, so an open dialog looks its own up again.
   * @param {Dashboard} board */
  function latest(board) {
    const found = edition.dashboards.find(({ name }) => name === board.name);
    if (!found) throw new Error("This dashboard has been renamed or deleted meanwhile.");
    return found;
  }

  /** @param {Dashboard} board @param {Card} card @param {(cards: Card[], at: number) => unknown} edit */
  function changeCard(board, card, edit) {
    return change(() => {
      const { cards } = latest(board);
      const isAlike = (/** @type {Card} */ one) => stringify(one) === stringify(card);
      const at = cards.includes(card) ? cards.indexOf(card) : cards.findIndex(isAlike);
      if (at < 0) throw new Error("This card has been changed or removed meanwhile.");
      edit(cards, at);
    });
  }

  /** @param {string} title @param {string} old @param {(name: string) => Promise<void>} use */
  function askName(title, old, use) {
    const input = el("input", { value: old, required: true });
    const save = async () => {
      if (!input.value.trim()) throw new Error("A name needs more than spaces.");
      await use(input.value.trim());
    };
    dialog(title, "Save", save, labelled("Name", input));
  }

  /** @param {Dashboard | undefined} board Undefined for a new one. */
  function nameBoard(board) {
    askName(board ? "Rename dashboard" : "New dashboard", board?.name ?? "", async (name) => {
      if (edition.dashboards.some((other) => other.name !== board?.name && other.name === name))
        throw new Error("There is already a dashboard of that name.");
      await change(() =>
        board
          ? edition.dashboards.splice(edition.dashboards.indexOf(latest(board)), 1, {
              ...latest(board),
              name,
            })
          : edition.dashboards.push({ name, cards: [] }),
      );
      location.hash = address({ view: "dashboards", name });
    });
  }

  /** @param {Card} card @param {Dashboard} board */
  function cardTools(card, board) {
    /** @param {string} label @param {() => Promise<unknown>} work @param {string} [name] */
    const tool = (label, work, name) =>
      action(label, work, { class: "small plain", "aria-label": name, "data-focus": label });
    /** @param {number} step */
    const move = (step) => () =>
      changeCard(board, card, (cards, at) =>
        cards.splice(Math.max(at + step, 0), 0, ...cards.splice(at, 1)),
      );
    const duplicate = async () => {
      const copy = { ...card, title: `${card.title} (copy)` };
      await changeCard(board, card, (cards, at) => cards.splice(at + 1, 0, copy));
      await viewOf(copy).refresh(true);
    };
    const rename = async () =>
      askName("Rename card", card.title, (title) =>
        changeCard(board, card, (cards, at) => {
          // A copy, since the dialog needs the old one if the file refuses the change.
          const view = viewOf(cards[at]);
          views.set((cards[at] = { ...cards[at], title }), view);
        }),
      );
    const remove = () => changeCard(board, card, (cards, at) => cards.splice(at, 1));
    return [
      tool("←", move(-1), "Move earlier"),
      tool("→", move(1), "Move later"),
      tool("Duplicate", duplicate),
      tool("Rename", rename),
      tool("Remove", async () => dialog(`Remove “${card.title}”?`, "Remove", remove)),
    ];
  }

  /** @param {Dashboard} board */
  function boardTools(board) {
    const drop = () =>
      change(() => edition.dashboards.splice(edition.dashboards.indexOf(latest(board)), 1));
    return el(
      "div",
      "row push",
      action("Refresh read-only", refreshReadOnly, { "data-focus": "refresh" }),
      period,
      button("Rename", () => nameBoard(board), { "aria-label": "Rename dashboard" }),
      button("Delete", () => dialog(`Delete “${board.name}” and its cards?`, "Delete", drop)),
    );
  }

  function draw() {
    const board = current();
    const links = edition.dashboards.map(({ name }) => {
      const href = address({ view: "dashboards", name });
      const isCurrent = name === board?.name && "true";
      return el("a", { href, "aria-current": isCurrent, "data-focus": href }, name);
    });
    refill(
      head,
      el("h2", "unseen", "Dashboards"),
      board && el("nav", { class: "segments", "aria-label": "Dashboards" }, links),
      button("+ New", () => nameBoard(undefined), { "aria-label": "New dashboard" }),
      board && boardTools(board),
    );
    const cards = board?.cards ?? [];
    const hint = [
      "Make a call in the playground and choose “Add to dashboard”. The cards are kept in ",
      el("code", "", "parity.dashboards.json"),
      ", which you can commit.",
    ];
    board?.cards.forEach((card) => viewOf(card).place(card.title, cardTools(card, board)));
    const focused = document.activeElement;
    fill(
      grid,
      cards.length > 0 ? cards.map((card) => viewOf(card).element) : empty("No cards yet", hint),
    );
    if (focused instanceof HTMLElement) focused.focus();
  }

  let timer = 0;
  period.addEventListener("change", () => {
    clearInterval(timer);
    const seconds = Number(period.value);
    if (seconds > 0)
      timer = setInterval(() => document.hidden || refreshReadOnly(), seconds * 1000);
  });
  follow(({ servers }) => servers.map(({ status }) => status), refreshReadOnly);
  return { element, enter: load };
}
