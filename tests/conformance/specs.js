// The spec that parity runs in each scenario, as a user would write it.

/** @typedef {{ toolCalls?: { name: string, arguments: object }[] }} Context */

const INVALID_TOOLS = [
  "empty_header",
  "object_header",
  "array_header",
  "null_header",
  "duplicate_same_case",
  "duplicate_diff_case",
  "space_in_name",
  "colon_in_name",
  "non_ascii_name",
  "control_char_name",
];
const LIST = { request: "tools/list" };
const CONFIRM = { elicitation: { accept: { confirmed: true } } };

/**
 * @param {string} scenario
 * @param {Context} context
 * @returns {object[]} Cases without names.
 */
export function cases(scenario, context) {
  switch (scenario) {
    case "initialize":
    case "json-schema-ref-no-deref":
    case "auth/client-credentials-basic":
    case "auth/client-credentials-jwt":
      return [LIST];
    case "request-metadata":
      return [{ ...LIST, client: { capabilities: { roots: {}, sampling: {}, elicitation: {} } } }];
    case "tools_call":
      return [{ call: "add_numbers", input: { a: 2, b: 3 } }];
    case "sse-retry":
      return [{ call: "test_reconnection" }];
    case "elicitation-sep1034-client-defaults":
      return [{ call: "test_client_elicitation_defaults", answer: { elicitation: "accept" } }];
    case "sep-2322-client-request-state":
      return [
        {
          steps: [
            { call: "test_mrtr_echo_state", answer: CONFIRM },
            { call: "test_mrtr_unrelated" },
            { call: "test_mrtr_no_state", answer: CONFIRM },
            { call: "test_mrtr_no_result_type" },
          ],
        },
      ];
    case "http-standard-headers":
      return [
        { call: "test_headers" },
        { call: "my-hyphenated-tool" },
        { request: "resources/list" },
        { read: "file:///path/to/file%20name.txt" },
        { request: "prompts/list" },
        { prompt: "test_prompt" },
      ];
    case "http-custom-headers":
      return (context.toolCalls ?? []).map((call) => ({ call: call.name, input: call.arguments }));
    case "http-invalid-tool-headers":
      // The spec asks for every tool, so that it is parity which must hold back.
      return [
        { call: "valid_tool", input: { region: "west" } },
        ...INVALID_TOOLS.map((name) => ({ call: `invalid_${name}` })),
      ];
    case "json-schema-2020-12-preservation": {
      const schema = "$.tools[?@.name == 'json_schema_2020_12_tool'].inputSchema";
      const echo = { call: "json_schema_echo", input: { schema: "{{ schema }}" } };
      return [{ steps: [{ ...LIST, capture: { schema } }, echo] }];
    }
    default:
      if (scenario.startsWith("auth/")) return [{ call: "test-tool" }];
      throw new Error(`there is no spec for the scenario ${scenario}`);
  }
}
