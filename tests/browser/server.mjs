// A tiny stdio server. Its one tool answers as the case tells the server of this name to.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [name] = process.argv.slice(2);

const tool = {
  name: "say",
  description: "Answers as it is told to.",
  inputSchema: {
    type: "object",
    properties: { limit: { type: name === "c" ? "string" : "number" } },
  },
};

function say({ all, [name]: own, dir }) {
  const { text = "", json, fail, file, log, stray, image, pause } = own ?? all;
  if (pause) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
  if (file) writeFileSync(`${dir}/out.txt`, file);
  if (log) console.error(log);
  if (stray) console.log(stray);
  if (image) return { content: [{ type: "image", mimeType: "image/png", data: image }] };
  // `json` stays text, since JSON.parse would round its numbers.
  return { content: [{ type: "text", text: json ?? text }], ...(fail && { isError: true }) };
}

function answer(method, params) {
  switch (method) {
    case "initialize":
      return {
        result: {
          protocolVersion: "2025-11-25",
          capabilities: { tools: {} },
          serverInfo: { name: `<i>server ${name}</i>`, version: "1.2.3" },
        },
      };
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: [tool] } };
    case "tools/call":
      if (params?.name === tool.name) return { result: say(params.arguments) };
      return { error: { code: -32602, message: "Unknown tool" } };
    default:
      return { error: { code: -32601, message: "Method not found" } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined)
      console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer(method, params) }));
  } catch (error) {
    console.error(error.message);
  }
}
