# For each rule of hosts.yaml: a server that breaks it, with the pointer of the first finding, and
# the nearest server that keeps it. A server is a sound one with these changes:
#   tool, schema, server   members of its one tool, of that tool's input schema, of its inventory
#   p                      the schema of the parameter `p`
#   tools, startup, broke  how many tools it has, its milliseconds to start, a rule that it broke
#   wide, deep             that many parameters with this schema; that many levels of them
# In a text, `<N>` stands for N letters. Null removes a member.
tool-name-characters: [{ tool: { name: a.b } }, /name, { tool: { name: a-b_1 } }]
tool-name-gemini: [{ tool: { name: 1a } }, /name, { tool: { name: "_a.b:c-1" } }]
tool-name-gemini-cli: [{ tool: { name: a/b } }, /name, { tool: { name: "1a.b:c" } }]
tool-name-identifier: [{ tool: { name: a-b } }, /name, { tool: { name: a_1 } }]
tool-name-length: [{ tool: { name: <65> } }, /name, { tool: { name: <64> } }]
tool-name-length-128: [{ tool: { name: <129> } }, /name, { tool: { name: <128> } }]
full-name-claude-code: [{ tool: { name: <116> } }, /name, { tool: { name: <115> } }]
full-name-gemini-cli: [{ tool: { name: <53> } }, /name, { tool: { name: <52> } }]
full-name-cursor: [{ tool: { name: <54> } }, /name, { tool: { name: <53> } }]
parameter-name:
  - { schema: { properties: { a/b: {} } } }
  - /inputSchema/properties/a~1b
  - { schema: { properties: { a.b-c: {}, <64>: {} } } }
parameter-name-gemini:
  - { schema: { properties: { a-b: {} } } }
  - /inputSchema/properties/a-b
  - { schema: { properties: { _a1: {} } } }
tool-count-80: [{ tools: 81 }, null, { tools: 80 }]
tool-count-100: [{ tools: 101 }, null, { tools: 100 }]
tool-count-128: [{ tools: 129 }, null, { tools: 128 }]
tool-count-512: [{ tools: 513 }, null, { tools: 512 }]
paged-tools: [{ tools: 2, server: { firstPage: 1 } }, null, { tools: 2 }]
description-1024: [{ tool: { description: <1025> } }, /description, { tool: { description: <1023>é } }]
description-2kb: [{ tool: { description: <2047>é } }, /description, { server: { instructions: <2048> } }]
parameter-description-1024:
  [{ p: { description: <1025> } }, /inputSchema/properties/p/description, { p: { description: <1024> } }]
description-empty: [{ tool: { description: "" } }, /description, { tool: { description: null } }]
read-only-hint:
  [{ tool: { annotations: {} } }, /annotations/readOnlyHint, { tool: { annotations: { readOnlyHint: false } } }]
root-object: [{ schema: { type: null } }, /inputSchema/type, { p: {} }]
root-combinator: [{ schema: { oneOf: [{}] } }, /inputSchema/oneOf, { p: { oneOf: [{}] } }]
root-enum-or-not: [{ schema: { enum: [{}] } }, /inputSchema/enum, { p: { enum: [a] } }]
root-condition: [{ schema: { if: {} } }, /inputSchema/if, { p: { if: {} } }]
root-properties: [{ schema: { properties: null } }, /inputSchema/properties, { schema: { properties: {} } }]
required-undefined: [{ schema: { required: [p, q] } }, /inputSchema/required/1, {}]
array-items:
  - { p: { anyOf: [{ type: [array, "null"], prefixItems: [{}] }] } }
  - /inputSchema/properties/p/anyOf/0/items
  - { p: { type: array, items: {}, default: { type: array } } }
valid-2020-12: [{ p: { items: [{}] } }, /inputSchema/properties/p/items, { p: { prefixItems: [{}] } }]
valid-draft-07:
  [{ p: { exclusiveMinimum: true } }, /inputSchema/properties/p/exclusiveMinimum, { p: { items: [{}] } }]
schema-size: [{ p: { description: <16384> } }, /inputSchema, { p: { description: <16200> } }]
any-of-parameter: [{ p: { anyOf: [{}] } }, /inputSchema/properties/p/anyOf, { p: { items: { anyOf: [{}] } } }]
type-array: [{ p: { type: [string, "null"] } }, /inputSchema/properties/p/type, { p: { type: string } }]
const: [{ p: { const: 1 } }, /inputSchema/properties/p/const, { schema: { properties: { const: {} } } }]
exclusive-bound: [{ p: { exclusiveMinimum: 0 } }, /inputSchema/properties/p/exclusiveMinimum, { p: { minimum: 1 } }]
format-gemini:
  [{ p: { type: string, format: uri } }, /inputSchema/properties/p/format, { p: { type: integer, format: int32 } }]
ref-siblings:
  [{ p: { $ref: "#", title: P } }, /inputSchema/properties/p/title, { p: { $ref: "#", description: P } }]
properties-without-object:
  [{ p: { required: [a] } }, /inputSchema/properties/p/required, { p: { type: object, required: [a] } }]
ref: [{ p: { $ref: "#" } }, /inputSchema/properties/p/$ref, { p: { default: { $ref: "#" } } }]
output-draft-07:
  - { tool: { outputSchema: { $schema: "http://json-schema.org/draft-07/schema#" } } }
  - /outputSchema/$schema
  - { schema: { $schema: "http://json-schema.org/draft-07/schema#" }, tool: { outputSchema: {} } }
output-true-schema:
  - { tool: { outputSchema: { properties: { a: true } } } }
  - /outputSchema/properties/a
  - { tool: { outputSchema: { properties: { properties: { additionalProperties: true } } } } }
stdio-only: [{ server: { transport: stdio } }, null, {}]
sse-only: [{ server: { transport: sse } }, null, {}]
oauth-only:
  - { server: { authorization: { access: protected, authenticated: true, challenge: Bearer } } }
  - null
  - { server: { authorization: { access: protected, authenticated: true, resourceMetadata: {} } } }
startup-time:
  [{ startup: 30001, server: { transport: stdio } }, null, { startup: 30000, server: { transport: stdio } }]
stdout-noise: [{ broke: stdio/stdout-clean }, null, { broke: stdio/exit-on-eof }]
result-fields: [{ broke: caching/hints-present }, null, { broke: caching/hints-valid }]
reply-id: [{ broke: jsonrpc/result-id-echo }, null, { broke: jsonrpc/parse-error }]
ended-session: [{ broke: session/ended-404 }, null, { broke: session/delete }]
notification-status: [{ broke: http/notification-202 }, null, { broke: http/origin-403 }]
get-status: [{ broke: http/get-stream-or-405 }, null, { broke: http/origin-403 }]
strict-closed:
  - { p: { type: object } }
  - /inputSchema/properties/p/additionalProperties
  - { p: { type: object, additionalProperties: false } }
strict-all-required: [{ schema: { required: [] } }, /inputSchema/properties/p, {}]
strict-keywords: [{ p: { allOf: [{}] } }, /inputSchema/properties/p/allOf, { p: { anyOf: [{}] } }]
strict-bounds: [{ p: { minItems: 2 } }, /inputSchema/properties/p/minItems, { p: { minItems: 1 } }]
strict-format-claude:
  [{ p: { type: string, format: regex } }, /inputSchema/properties/p/format, { p: { type: string, format: uri } }]
strict-format-openai:
  [{ p: { type: string, format: uri } }, /inputSchema/properties/p/format, { p: { type: string, format: uuid } }]
strict-pattern: [{ p: { pattern: a(?=b) } }, /inputSchema/properties/p/pattern, { p: { pattern: '\\b[\b(?=](?:a)' } }]
strict-enum: [{ p: { enum: [[]] } }, /inputSchema/properties/p/enum, { p: { enum: [a, 1] } }]
strict-ref:
  - p: { $ref: "#/$defs/a" }
    schema: { $defs: { a: { items: { $ref: "#/$defs/b" } }, b: { items: { $ref: "#/$defs/a" } } } }
  - /inputSchema/properties/p/$ref
  - p: { $ref: "#/$defs/a" }
    schema: { $defs: { a: { items: { $ref: "#/$defs/ab" } }, ab: {} } }
strict-optional-count: [{ wide: [25, {}] }, /inputSchema, { wide: [24, {}] }]
strict-union-count: [{ wide: [17, { anyOf: [{}] }] }, /inputSchema, { wide: [16, { anyOf: [{}] }] }]
strict-property-count: [{ wide: [5001, {}] }, /inputSchema, { wide: [5000, {}] }]
strict-enum-count: [{ wide: [501, { enum: [a, b] }] }, /inputSchema, { wide: [500, { enum: [a, b] }] }]
strict-depth: [{ deep: 11 }, /inputSchema, { deep: 10 }]
