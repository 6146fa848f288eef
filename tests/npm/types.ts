// Only type-checked: what users write must compile, and their slips must not.

import { type MCPTestConfig, type TestSuite, mcpTest } from "../../packages/npm/lib/index.js";

const tests: MCPTestConfig = {
  tools: {
    inferred: { expect: (result) => result.content[0].text === "3" },
    untyped: { expect: (result: unknown) => result !== null },
    async: { expect: async ({ isError }) => !isError },
    // @ts-expect-error: there is no such key
    misspelled: { expects: "exists" },
  },
  resources: ["docs://*"],
  prompts: { review: { expect: (result) => result.messages.length > 0 } },
};

export const suite: TestSuite = await mcpTest("./server", tests, { strict: true });

// @ts-expect-error: there is no such transport
await mcpTest({ transport: "websocket", url: "ws://localhost" });
