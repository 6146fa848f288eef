// A stdio server with files and made-up ids, for the inspector's tests. `b` differs from the others.
import { randomUUID } from "node:crypto";
import { readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [name, workspace] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (text) => ({ content: [{ type: "text", text }] });
const string = { type: "string" };
const notes = new Map();
let hear;

const tools = {
  list: { run: () => say(readdirSync(workspace).join()) },
  read: { run: () => say(readFileSync(`${workspace}/a.txt`, "utf8")) },
  move: {
    writes: true,
    run: () => say(String(renameSync(`${workspace}/a.txt`, `${workspace}/b.txt`))),
  },
  write: { writes: true, run: () => say(String(writeFileSync(`${workspace}/New.txt`, ""))) },
  search: {
    run: () =>
      say(
        readdirSync(workspace)
          .filter((file) => (name === "b" ? /new/ : /new/i).test(file))
          .join(),
      ),
  },
  create_note: {
    writes: true,
    run: () => say(JSON.stringify({ id: [...notes.set(randomUUID(), "kept").keys()].at(-1) })),
  },
  get_note: { properties: { id: string }, run: ({ id }) => say(notes.get(id).toUpperCase()) },
  random: { run: () => say(randomUUID()) },
  fail: { run: () => say(`Error: ${name === "b" ? "it broke" : "broken"}`) },
  unruly: { run: () => ({ content: [{ type: "text" }] }) },
  link: {
    run: () => ({
      content: [
        { type: "resource_link", uri: "file:///far.txt", name: "Far" },
        { type: "resource", resource: { uri: "file:///near.txt", text: "embedded words" } },
      ],
    }),
  },
  echo: {
    properties: {
      confirm: { type: "boolean" },
      id: string,
      slug: string,
      ...(name === "b" && { extra: string }),
    },
    schema: { required: ["confirm"], anyOf: [{ required: ["id"] }, { required: ["slug"] }] },
    run: (input) => say(JSON.stringify(input)),
  },
  ask: {
    async run() {
      const requestedSchema = {
        type: "object",
        properties: { city: { ...string, default: "Oslo" } },
      };
      send({
        id: "q",
        method: "elicitation/create",
        params: { message: "Where to?", requestedSchema },
      });
      return say(JSON.stringify((await new Promise((done) => (hear = done))).content));
    },
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name, version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([tool, { properties = {}, schema, writes }]) => ({
      name: tool,
      inputSchema: { type: "object", properties, ...schema },
      annotations: { readOnlyHint: !writes },
    })),
  }),
  "tools/call": async (params) => tools[params.name].run(params.arguments),
};

async function handle({ id, method, params, result }) {
  if (!method) return hear(result);
  if (id === undefined) return;
  try {
    send({ id, result: await methods[method](params) });
  } catch {
    send({ id, error: { code: method in methods ? -32602 : -32601, message: "Not found" } });
  }
}

for await (const line of createInterface({ input: process.stdin })) void handle(JSON.parse(line));
