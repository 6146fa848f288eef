// A stdio server for the inspector's tests. The one named `b` differs from the others.
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [name, workspace, extraTools = "0"] = process.argv.slice(2);
const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (text) => ({ content: [{ type: "text", text }] });
const object = (properties, required = []) => ({ type: "object", properties, required });
const string = { type: "string" };
const awaited = new Map();
let [calls, lastId] = [0, 0];

function askClient(method, params) {
  send({ id: `q${++lastId}`, method, params });
  return new Promise((done) => awaited.set(`q${lastId}`, done));
}

const order = {
  ...object(
    {
      customer: { $ref: "#/$defs/person" },
      size: { enum: ["small", "large"], default: "large" },
      count: { type: "integer", minimum: 1, description: "How many boxes." },
      tags: { type: "array", items: string },
      delivery: {
        oneOf: [
          object({ by: { const: "post" }, street: string }, ["by"]),
          object({ by: { const: "pickup" }, hour: { type: "number" } }, ["by"]),
        ],
      },
      gift: { type: "boolean" },
    },
    ["customer"],
  ),
  $defs: { person: object({ name: string, friend: { $ref: "#/$defs/person" } }, ["name"]) },
};

const tools = {
  greet: {
    schema: object({ who: string }, ["who"]),
    run: ({ who }) => say(`${name === "b" ? "Hi" : "Hello"}, ${who}!`),
  },
  order: { schema: order, run: (_, line) => say(/"arguments":(.*)}}$/.exec(line)[1]) },
  [MARKUP]: {
    run() {
      console.error(MARKUP);
      return say(MARKUP);
    },
  },
  picture: { run: () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }) },
  stall: {
    run(_, line) {
      const { progressToken } = JSON.parse(line).params._meta;
      const params = { progressToken, progress: 1, total: 4, message: "first quarter" };
      send({ method: "notifications/progress", params });
      return new Promise(() => {});
    },
  },
  interview: {
    async run() {
      const requestedSchema = object({ city: string }, ["city"]);
      const form = await askClient("elicitation/create", { message: "Where to?", requestedSchema });
      const messages = [{ role: "user", content: { type: "text", text: "Name a sight" } }];
      const model = await askClient("sampling/createMessage", { messages, maxTokens: 9 });
      return say(`${form?.content?.city}: ${model?.content?.text}`);
    },
  },
  huge: { run: () => say(`${"word ".repeat(2_000_000)}${name}`) },
  chatter: {
    async run() {
      for (let line = 1; line <= 10_000; line++) {
        send({ method: "notifications/message", params: { level: "info", data: `line ${line}.` } });
        if (line % 500 === 0) await sleep(1);
      }
      return say("said");
    },
  },
  count: { run: () => say(`call ${++calls}`) },
  touch: {
    writes: true,
    run() {
      const isAgain = existsSync(`${workspace}/touched`);
      writeFileSync(`${workspace}/touched`, name);
      return say(isAgain ? "again" : "first");
    },
  },
  die: {
    writes: true,
    run() {
      if (name === "b") process.exit(7);
      return say("alive");
    },
  },
  ...(name !== "b" && { rare: { run: () => say("here") } }),
};
for (let number = 1; number <= Number(extraTools); number++) {
  tools[`extra_${number}`] = { run: () => say(`extra ${number}`) };
}

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: `<b>server ${name}</b>`, version: "1.2.3" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([tool, { schema = object({}), writes }]) => ({
      name: tool,
      description: `The tool ${tool}.`,
      inputSchema: schema,
      annotations: { readOnlyHint: !writes },
    })),
  }),
  "tools/call": (params, line) => tools[params.name].run(params.arguments, line),
};

async function handle(line) {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return awaited.get(id)(result);
  if (id === undefined) return;
  if (method in methods) send({ id, result: await methods[method](params, line) });
  else send({ id, error: { code: -32601, message: "Method not found" } });
}

for await (const line of createInterface({ input: process.stdin })) {
  handle(line).catch((error) => console.error(error.message));
}
