// What a server asks of the user: a form to fill in, an address to visit, or a model's reply.
import { block, el, fold } from "../../../report/web/dom.js";
import { ask, follow } from "./api.js";
import { argumentsEditor } from "./arguments.js";
import { asArray, asObject, asText, member, parse, pretty, stringify } from "./exact.js";
import { action, complain, fill, form, labelled } from "./widgets.js";
/** @import { Child } from "../../../report/web/dom.js" */
/** @import { Json, JsonObject, Question, Response } from "./types.js" */

/** @typedef {{ body: Child, verb: string, read: () => Response, others: [string, Response][] }} Kind */

/** @param {JsonObject} params @returns {Kind} */
function elicitation(params) {
  const message = el("p", "message", asText(params.message));
  /** @type {Kind["others"]} */
  const others = [
    ["Decline", "decline"],
    ["Dismiss", "cancel"],
  ];
  if (params.mode === "url") {
    const href = asText(params.url);
    const attributes = { href, target: "_blank", rel: "noopener" };
    const link = /^https?:\/\//.test(href) ? el("a", attributes, href) : el("code", "", href);
    const body = [message, el("p", "", link)];
    return { body, verb: "Accept", read: () => ({ accept: null }), others };
  }
  const { tabs, element, verdict, text } = argumentsEditor(asObject(params.requestedSchema));
  const body = [el("div", "row", message, tabs), element, verdict];
  return { body, verb: "Accept", read: () => ({ accept: parse(text()) }), others };
}

/** @param {JsonObject} params @returns {Kind} */
function sampling(params) {
  /** @param {Json | undefined} content */
  const textOf = (content) =>
    [content]
      .flat()
      .map((one) => asText(member(one, "text")) || `[${asText(member(one, "type"))}]`);
  const turns = asArray(params.messages)
    .map(asObject)
    .map(({ role, content }) => [asText(role), textOf(content).join("\n")]);
  if (params.systemPrompt) turns.unshift(["system", asText(params.systemPrompt)]);
  const pairs = turns.flatMap(([role, text]) => [el("dt", "", role), el("dd", "", block(text))]);
  const reply = el("textarea", { rows: "2" });
  return {
    body: [el("dl", "pairs", pairs), labelled("The model’s reply", reply)],
    verb: "Reply",
    read: () => ({ say: reply.value }),
    others: [["Refuse", "refuse"]],
  };
}

/** @param {Question} first */
function questionCard({ kind, params }) {
  /** @type {Question[]} */
  let askers = [];
  const { body, verb, read, others } = { elicitation, sampling }[kind](asObject(params));
  /** @param {() => Response} response */
  const answer = async (response) =>
    ask("questions/answer", { ids: askers.map(({ id }) => id), response: response() });
  const heading = el("h2", "");
  const element = form(
    { class: "card stack question", "aria-label": `Question: ${kind}` },
    () => answer(read).catch(complain),
    heading,
    body,
    fold("Request", () => block(pretty(params))),
    el(
      "p",
      "row",
      el("button", "primary", verb),
      others.map(([label, response]) => action(label, () => answer(() => response))),
    ),
  );
  /** @param {Question[]} all */
  const askedBy = (all) => {
    askers = all;
    const servers = [...new Set(all.map(({ server }) => server))];
    const wish = kind === "sampling" ? "for a model’s reply" : "you";
    fill(heading, `${servers.join(", ")} ${servers.length > 1 ? "ask" : "asks"} ${wish}`);
  };
  return { element, askedBy };
}

/** Servers that ask the same share one card, and get the same answer. */
export function questions() {
  /** @type {Map<string, ReturnType<typeof questionCard>>} */
  const cards = new Map();
  const element = el("section", { class: "stack questions", "aria-label": "Questions" });
  let latest = 0;
  /** @param {number[]} ids */
  async function show(ids) {
    const own = ++latest;
    const open = ids.length > 0 ? await ask("questions", {}) : [];
    if (own !== latest) return;
    /** @param {Question} question */
    const keyOf = ({ kind, params }) => stringify({ ...asObject(params), _meta: kind });
    const keys = open.map(keyOf);
    for (const [key, card] of cards)
      if (!keys.includes(key) && cards.delete(key)) card.element.remove();
    for (const key of new Set(keys)) {
      const askers = open.filter((_, index) => keys[index] === key);
      const card = cards.get(key) ?? questionCard(askers[0]);
      card.askedBy(askers);
      if (cards.has(key)) continue;
      cards.set(key, card);
      element.append(card.element);
      // The card, not a field in it: the user may be typing, and a server must not get that.
      card.element.tabIndex = -1;
      if (cards.size === 1) card.element.focus();
    }
  }
  follow(
    (state) => state.questions,
    (ids) => show(ids).catch(complain),
  );
  return element;
}
