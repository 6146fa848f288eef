// A server with one tool and no dependencies, for trying an installed package on any platform.

import { createInterface } from "node:readline";

const hello = { name: "hello", description: "Says hello.", inputSchema: { type: "object" } };
const results = {
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "hello", version: "1" },
  },
  ping: {},
  "tools/list": { tools: [{ ...hello, annotations: { readOnlyHint: true } }] },
  "tools/call": { content: [{ type: "text", text: "Hello" }] },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  const result = results[method];
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
