# What hosts and model APIs refuse or alter. docs/gate.md is generated from this file, and
# src/tests/host_examples.yaml has a server that breaks each rule and one that keeps it.
#
# A rule's `check` names a test in src/hosts/check.rs. Each entry of its `evidence` has:
#   effect    refused, altered, or unreachable (which counts only if --clients names the host)
#   strength  docs (the vendor's), code (the host's), reports (several independent ones),
#             report (one), or secondary (a third party's account)
#   date      the month of the report, or of the version of the page or code that was read
version: 1

hosts:
  - { id: claude-desktop, name: Claude Desktop, aliases: [claude] }
  - { id: claude-code, name: Claude Code, aliases: [claude] }
  - { id: claude-api, name: Claude API, aliases: [claude] }
  - { id: chatgpt, name: ChatGPT, aliases: [openai] }
  - { id: openai-api, name: OpenAI API, aliases: [openai] }
  - { id: codex, name: Codex, aliases: [openai] }
  - { id: gemini-api, name: Gemini API, aliases: [gemini] }
  - { id: gemini-cli, name: Gemini CLI, aliases: [gemini] }
  - { id: vscode, name: VS Code, aliases: [vscode-copilot] }
  - { id: cursor, name: Cursor }
  - { id: windsurf, name: Windsurf }
  - { id: bedrock, name: Bedrock }
  # Modes that an application chooses. They are checked only when --clients names them.
  - { id: claude-strict, name: Claude strict mode, modeOf: claude-api }
  - { id: openai-strict, name: OpenAI strict mode, modeOf: openai-api }
  - { id: bedrock-agents, name: Bedrock Agents, modeOf: bedrock }

rules:
  # Names
  - id: host/tool-name-characters
    asks: A tool name has only letters, digits, `_` and `-`.
    fix: Rename the tool.
    check: { kind: toolName, extra: _- }
    evidence:
      - { hosts: [claude-api], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools"] }
      - { hosts: [claude-desktop], effect: refused, does: withholds all tools of the server, strength: report, date: 2026-08,
          sources: ["https://github.com/evoila/meho/issues/2745"] }
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://github.com/openai/openai-python/blob/main/src/openai/types/shared_params/function_definition.py"] }
      - { hosts: [bedrock], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ToolSpecification.html"] }
      - { hosts: [claude-code], effect: altered, does: turns dots into underscores, strength: report, date: 2026-05,
          sources: ["https://github.com/barryw/ImmichMCP/pull/8"] }
  - id: host/tool-name-gemini
    asks: A tool name starts with a letter or `_`, and has only letters, digits and `_.:-`.
    fix: Rename the tool.
    check: { kind: toolName, extra: "_.:-", first: _ }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://cloud.google.com/vertex-ai/generative-ai/docs/reference/java/latest/com.google.cloud.vertexai.api.FunctionDeclarationOrBuilder"] }
  - id: host/tool-name-gemini-cli
    asks: A tool name has only letters, digits and `_.:-`.
    fix: Rename the tool.
    check: { kind: toolName, extra: "_.:-" }
    evidence:
      - { hosts: [gemini-cli], effect: altered, does: renames the tool, strength: docs, date: 2026-08,
          sources: ["https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md"] }
  - id: host/tool-name-identifier
    asks: A tool name starts with a letter, and has only letters, digits and `_`.
    fix: Rename the tool.
    check: { kind: toolName, extra: _, first: "" }
    evidence:
      - { hosts: [bedrock-agents], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://docs.aws.amazon.com/bedrock/latest/APIReference/API_agent_ToolSpecification.html"] }
  - id: host/tool-name-length
    asks: A tool name has at most 64 characters.
    fix: Shorten the name.
    check: { kind: nameLength, max: 64 }
    evidence:
      - { hosts: [claude-api], effect: altered, does: "documents this limit, though it has been seen to take 128", strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools"] }
      - { hosts: [claude-desktop], effect: refused, does: withholds all tools of the server, strength: report, date: 2026-08,
          sources: ["https://github.com/evoila/meho/issues/2745"] }
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://github.com/openai/openai-python/blob/main/src/openai/types/shared_params/function_definition.py"] }
      - { hosts: [bedrock], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ToolSpecification.html"] }
  - id: host/tool-name-length-128
    asks: A tool name has at most 128 characters.
    fix: Shorten the name.
    check: { kind: nameLength, max: 128 }
    evidence:
      - { hosts: [claude-api], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/agents-and-tools/tool-use/define-tools"] }
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://github.com/googleapis/python-genai/blob/main/google/genai/types.py"] }
  - id: host/full-name-claude-code
    asks: '`mcp__SERVER__TOOL` has at most 128 characters.'
    fix: Shorten the name, or have users give the server a shorter one.
    check: { kind: nameLength, max: 128, withServer: 7 }
    evidence:
      - { hosts: [claude-code], effect: refused, does: leaves the tool out, strength: secondary, date: 2026-10,
          sources: ["https://github.com/xsyetopz/claudetto/wiki/Claude-Code-MCP-Runtime"] }
  - id: host/full-name-gemini-cli
    asks: '`mcp_SERVER_TOOL` has at most 63 characters.'
    fix: Shorten the name, or have users give the server a shorter one.
    check: { kind: nameLength, max: 63, withServer: 5 }
    evidence:
      - { hosts: [gemini-cli], effect: altered, does: cuts out the middle of the name, strength: docs, date: 2026-08,
          sources: ["https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md"] }
  - id: host/full-name-cursor
    asks: The names of the server and the tool have under 60 characters together.
    fix: Shorten the name, or have users give the server a shorter one.
    check: { kind: nameLength, max: 59, withServer: 0 }
    evidence:
      - { hosts: [cursor], effect: altered, does: "warns, and may leave the tool out", strength: reports, date: 2026-02,
          sources: ["https://github.com/ComposioHQ/composio/issues/2788", "https://github.com/awslabs/mcp/issues/1283"] }
  - id: host/parameter-name
    asks: A parameter name has at most 64 letters, digits and `_.-`.
    fix: Rename the parameter.
    check: { kind: parameterName, extra: _.-, max: 64 }
    evidence:
      - { hosts: [claude-api, bedrock], effect: refused, does: refuses every request, strength: reports, date: 2026-09,
          sources: ["https://github.com/decocms/studio/pull/6874", "https://github.com/vantage-sh/vantage-mcp-server/issues/43"] }
  - id: host/parameter-name-gemini
    asks: A parameter name starts with a letter or `_`, and has at most 64 letters, digits and `_`.
    fix: Rename the parameter.
    check: { kind: parameterName, extra: _, first: _, max: 64 }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: states it as a requirement, strength: docs, date: 2026-12,
          sources: ["https://cloud.google.com/vertex-ai/generative-ai/docs/reference/java/latest/com.google.cloud.vertexai.api.FunctionDeclarationOrBuilder"] }

  # Lists
  - id: host/tool-count-80
    asks: There are at most 80 tools.
    fix: Merge tools, or split the server. The limit is for all of a user's servers together.
    check: { kind: toolCount, max: 80 }
    evidence:
      - { hosts: [cursor], effect: altered, does: warns, strength: report, date: 2025-09,
          sources: ["https://github.com/Snowflake-Labs/mcp/issues/77"] }
  - id: host/tool-count-100
    asks: There are at most 100 tools.
    fix: Merge tools, or split the server. The limit is for all of a user's servers together.
    check: { kind: toolCount, max: 100 }
    evidence:
      - { hosts: [windsurf], effect: refused, does: leaves out the further tools, strength: secondary, date: 2026-06,
          sources: ["https://www.desplega.ai/blog/deep-dive-windsurf-mcp-workflows"] }
  - id: host/tool-count-128
    asks: There are at most 128 tools.
    fix: Merge tools, or split the server. The limit is for all of a user's servers together.
    check: { kind: toolCount, max: 128 }
    evidence:
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2025-11,
          sources: ["https://github.com/anomalyco/opencode/issues/4909"] }
      - { hosts: [vscode], effect: refused, does: refuses the request, strength: report, date: 2025-12,
          sources: ["https://github.com/microsoft/vscode-copilot-release/issues/13065"] }
  - id: host/tool-count-512
    asks: There are at most 512 tools.
    fix: Merge tools, or split the server. The limit is for all of a user's servers together.
    check: { kind: toolCount, max: 512 }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-02,
          sources: ["https://github.com/google-gemini/gemini-cli/issues/19083"] }
  - id: host/paged-tools
    asks: All tools are on the first page of `tools/list`.
    fix: Send all tools at once, with no `nextCursor`.
    check: { kind: laterPage }
    evidence:
      - { hosts: [codex], effect: refused, does: never sees the later pages, strength: reports, date: 2026-09,
          sources: ["https://github.com/openai/codex/issues/28858", "https://github.com/Agenta-AI/agenta/issues/6892"] }

  # Descriptions
  - id: host/description-1024
    asks: A tool description has at most 1,024 characters.
    fix: Shorten it, and move what concerns one parameter into its description.
    check: { kind: descriptionLength, max: 1024 }
    evidence:
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2025-04,
          sources: ["https://github.com/getsentry/sentry-mcp/issues/106"] }
  - id: host/description-2kb
    asks: A tool description, like the server's instructions, has at most 2 KB.
    fix: Shorten it, or put what matters first.
    check: { kind: textBytes, max: 2048 }
    evidence:
      - { hosts: [claude-code], effect: altered, does: cuts off the rest, strength: docs, date: 2026-08,
          sources: ["https://code.claude.com/docs/en/mcp"] }
  - id: host/parameter-description-1024
    asks: A description inside the input schema has at most 1,024 characters.
    fix: Shorten it, or put what matters first.
    check: { kind: innerDescriptionLength, max: 1024 }
    evidence:
      - { hosts: [vscode], effect: altered, does: cuts off the rest for GPT-4 models, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/description-empty
    asks: A tool description is not the empty string.
    fix: Describe the tool.
    check: { kind: emptyDescription }
    evidence:
      - { hosts: [bedrock], effect: refused, does: refuses the request, strength: docs, date: 2026-12,
          sources: ["https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ToolSpecification.html"] }
      - { hosts: [vscode], effect: altered, does: inserts a placeholder, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/read-only-hint
    asks: A tool has `readOnlyHint`.
    fix: Set `annotations.readOnlyHint` to true or false.
    check: { kind: noReadOnlyHint }
    evidence:
      - { hosts: [chatgpt], effect: altered, does: "takes the tool for a write, and asks before each call", strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/developer-mode"] }

  # Input schemas
  - id: host/root-object
    asks: 'The input schema has `"type": "object"`.'
    fix: 'Add `"type": "object"` at the root.'
    check: { kind: rootType }
    evidence:
      - { hosts: [claude-desktop], effect: refused, does: fails to start the server, strength: report, date: 2026-09,
          sources: ["https://github.com/modelcontextprotocol/servers/issues/4772"] }
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2026-12,
          sources: ["https://github.com/langchain-ai/langchainjs/issues/9804"] }
      - { hosts: [bedrock], effect: refused, does: refuses the request, strength: report, date: 2026-08,
          sources: ["https://github.com/kirodotdev/Kiro/issues/11027"] }
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
      - { hosts: [vscode], effect: altered, does: puts an empty object in its place, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/root-combinator
    asks: The input schema has no `anyOf`, `oneOf` or `allOf` at its root.
    fix: Merge the branches into one object with optional properties, or move the union under a property.
    check: { kind: rootKeyword, any: [anyOf, oneOf, allOf] }
    evidence:
      - { hosts: [claude-api], effect: refused, does: refuses every request, strength: docs, date: 2026-08,
          sources: ["https://code.claude.com/docs/en/mcp"] }
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2026-12,
          sources: ["https://github.com/langchain-ai/langchainjs/issues/9804"] }
      - { hosts: [bedrock], effect: refused, does: refuses every request, strength: report, date: 2026-06,
          sources: ["https://github.com/zereight/gitlab-mcp/issues/550"] }
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
      - { hosts: [claude-code], effect: altered, does: "merges the branches, or else skips the tool", strength: docs, date: 2026-08,
          sources: ["https://code.claude.com/docs/en/mcp"] }
      - { hosts: [vscode], effect: altered, does: deletes the keyword, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/root-enum-or-not
    asks: The input schema has no `enum` or `not` at its root.
    fix: Remove it, and check the condition in the tool.
    check: { kind: rootKeyword, any: [enum, not] }
    evidence:
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2026-12,
          sources: ["https://github.com/langchain-ai/langchainjs/issues/9804"] }
  - id: host/root-condition
    asks: The input schema has no `not`, `if`, `then` or `else` at its root.
    fix: Say the condition in the description, and check it in the tool.
    check: { kind: rootKeyword, any: [not, if, then, else] }
    evidence:
      - { hosts: [vscode], effect: altered, does: deletes the keyword, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/root-properties
    asks: The input schema has `properties`, even if there are none.
    fix: 'Add `"properties": {}`.'
    check: { kind: noProperties }
    evidence:
      - { hosts: [openai-api], effect: refused, does: refuses the request, strength: report, date: 2026-03,
          sources: ["https://github.com/github/copilot-cli/issues/2223"] }
  - id: host/required-undefined
    asks: Each name in `required` has a property.
    fix: Define the property, or take it out of `required`.
    check: { kind: undefinedRequired }
    evidence:
      - { hosts: [vscode], effect: altered, does: deletes the name, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/array-items
    asks: Each array has `items`.
    fix: Add `items` with the schema of an element; `prefixItems` alone is not enough.
    check: { kind: noItems }
    evidence:
      - { hosts: [vscode], effect: refused, does: fails the chat request, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
      - { hosts: [openai-api], effect: refused, does: fails to load the tools, strength: report, date: 2026-05,
          sources: ["https://github.com/nocobase/nocobase/issues/9411"] }
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-07,
          sources: ["https://github.com/DEEIX-AI/DEEIX-Chat/issues/546"] }
  - id: host/valid-2020-12
    asks: The input schema is valid JSON Schema 2020-12, whatever it declares.
    fix: Use `prefixItems` for a tuple, and a number for `exclusiveMinimum` and `exclusiveMaximum`.
    check: { kind: dialect, uri: "https://json-schema.org/draft/2020-12/schema" }
    evidence:
      - { hosts: [claude-api], effect: refused, does: refuses every request, strength: report, date: 2026-01,
          sources: ["https://github.com/MarkusPfundstein/mcp-gsuite/issues/47"] }
  - id: host/valid-draft-07
    asks: The input schema is valid JSON Schema draft-07, whatever it declares.
    fix: Give the keyword a value of the form that draft-07 has for it.
    check: { kind: dialect, uri: "http://json-schema.org/draft-07/schema#" }
    evidence:
      - { hosts: [vscode], effect: refused, does: fails the chat request, strength: code, date: 2026-12,
          sources: ["https://github.com/microsoft/vscode-copilot-chat/blob/main/src/extension/tools/common/toolSchemaNormalizer.ts"] }
  - id: host/schema-size
    asks: The input schema has at most 16,384 bytes.
    fix: Shorten its descriptions and enums, or split the tool.
    check: { kind: total, of: bytes, max: 16384 }
    evidence:
      - { hosts: [claude-desktop], effect: refused, does: drops the tool from a connector, strength: report, date: 2026-07,
          sources: ["https://github.com/anthropics/claude-code/issues/77296"] }
  - id: host/any-of-parameter
    asks: No parameter is an `anyOf`.
    fix: Give the parameter one `type`; if it is optional, leave it out of `required`.
    check: { kind: parameterKeyword, any: [anyOf] }
    evidence:
      - { hosts: [codex], effect: altered, does: shows it to the model as a string, strength: report, date: 2026-03,
          sources: ["https://github.com/openai/codex/issues/13768"] }
  - id: host/type-array
    asks: '`type` is one name, not a list.'
    fix: Give one `type`; if the property is optional, leave it out of `required`.
    check: { kind: typeArray }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-09,
          sources: ["https://github.com/taylorwilsdon/google_workspace_mcp/issues/1099"] }
  - id: host/const
    asks: The input schema has no `const`.
    fix: 'Write `"enum": [VALUE]`.'
    check: { kind: keyword, any: [const] }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-09,
          sources: ["https://github.com/taylorwilsdon/google_workspace_mcp/issues/1099"] }
  - id: host/exclusive-bound
    asks: The input schema has no `exclusiveMinimum` or `exclusiveMaximum`.
    fix: Use `minimum` or `maximum`.
    check: { kind: keyword, any: [exclusiveMinimum, exclusiveMaximum] }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2025-06,
          sources: ["https://github.com/hideya/langchain-mcp-tools-ts/issues/36"] }
  - id: host/format-gemini
    asks: The `format` of a string is `enum` or `date-time`.
    fix: Remove `format`, and name the form in the description.
    check: { kind: format, allowed: [enum, date-time] }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2025-06,
          sources: ["https://github.com/hideya/langchain-mcp-tools-ts/issues/36"] }
  - id: host/ref-siblings
    asks: Only `description` and `default` stand beside a `$ref`.
    fix: Move the keyword into the schema that is referred to, or inline that schema.
    check: { kind: besideReference, allowed: [description, default] }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-02,
          sources: ["https://github.com/anomalyco/opencode/issues/12295"] }
  - id: host/properties-without-object
    asks: '`properties` and `required` stand only beside `"type": "object"`.'
    fix: 'Add `"type": "object"`, or remove the keyword.'
    check: { kind: untypedObject }
    evidence:
      - { hosts: [gemini-api], effect: refused, does: refuses the request, strength: report, date: 2026-02,
          sources: ["https://github.com/anomalyco/opencode/issues/11889"] }
  - id: host/ref
    asks: The input schema has no `$ref`.
    fix: Inline the schema that is referred to.
    check: { kind: keyword, any: [$ref] }
    evidence:
      - { hosts: [gemini-cli], effect: altered, does: "passes it on, though older versions skip the tool", strength: report, date: 2026-12,
          sources: ["https://github.com/google-gemini/gemini-cli/issues/13326", "https://github.com/google-gemini/gemini-cli/blob/main/packages/core/src/tools/mcp-client.test.ts"] }

  # Output schemas
  - id: host/output-draft-07
    asks: The output schema does not declare draft-07.
    fix: Remove `$schema` from the output schema, or declare 2020-12.
    check: { kind: outputDialect, name: draft-07 }
    evidence:
      - { hosts: [claude-code, claude-desktop], effect: refused, does: refuses the call before sending it, strength: reports, date: 2026-09,
          sources: ["https://github.com/modelcontextprotocol/typescript-sdk/issues/2721", "https://github.com/anthropics/claude-code/issues/86142"] }
  - id: host/output-true-schema
    asks: No property of the output schema is the schema `true`.
    fix: Write `{}`, or the property's real schema.
    check: { kind: trueOutputProperty }
    evidence:
      - { hosts: [claude-code], effect: refused, does: rejects the whole list, strength: report, date: 2026-01,
          sources: ["https://github.com/modelcontextprotocol/inspector/issues/1005"] }

  # Connecting
  - id: host/stdio-only
    asks: The server has a URL.
    fix: Serve it over Streamable HTTP, and run the gate on that URL.
    check: { kind: transport, is: stdio }
    evidence:
      - { hosts: [chatgpt], effect: unreachable, does: cannot start a local server, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/developer-mode"] }
  - id: host/sse-only
    asks: The server offers more than the old HTTP+SSE transport.
    fix: Serve Streamable HTTP.
    check: { kind: transport, is: sse }
    evidence:
      - { hosts: [codex], effect: refused, does: lists only stdio and Streamable HTTP, strength: docs, date: 2026-03,
          sources: ["https://developers.openai.com/codex/mcp"] }
  - id: host/oauth-only
    asks: A protected server publishes OAuth metadata.
    fix: Offer OAuth, and serve `/.well-known/oauth-protected-resource`.
    check: { kind: noOauth }
    evidence:
      - { hosts: [claude-desktop], effect: unreachable, does: has no other login for a connector, strength: docs, date: 2026-08,
          sources: ["https://support.claude.com/en/articles/11503834-building-custom-integrations-via-remote-mcp-servers"] }
      - { hosts: [chatgpt], effect: unreachable, does: sends no API key or custom header, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/developer-mode"] }
  - id: host/startup-time
    asks: A stdio server starts within 30 seconds.
    fix: Answer the opening request first, and do slow work afterwards.
    check: { kind: startup, seconds: 30 }
    evidence:
      - { hosts: [codex], effect: refused, does: "gives up, unless it is set to wait longer", strength: docs, date: 2026-12,
          sources: ["https://github.com/openai/codex/blob/main/codex-rs/codex-mcp/src/rmcp_client.rs"] }

  # Faults of the protocol that a host is known not to forgive
  - id: host/stdout-noise
    asks: The server keeps `stdio/stdout-clean`.
    fix: Write logs to stderr.
    check: { kind: broken, any: [stdio/stdout-clean] }
    evidence:
      - { hosts: [claude-desktop], effect: altered, does: shows errors, strength: report, date: 2025-07,
          sources: ["https://github.com/2389-research/mcp-socialmedia/issues/4"] }
  - id: host/result-fields
    asks: The server keeps `result/type-present` and `caching/hints-present`.
    fix: Under 2026-07-28, send `resultType` in each result, and `ttlMs` and `cacheScope` in each list.
    check: { kind: broken, any: [result/type-present, caching/hints-present] }
    evidence:
      - { hosts: [claude-code], effect: refused, does: connects with no tools, strength: reports, date: 2026-09,
          sources: ["https://github.com/jdevalk/specification.website/issues/186", "https://github.com/shaharia-lab/agento/issues/555"] }
  - id: host/reply-id
    asks: The server keeps `jsonrpc/result-id-echo`.
    fix: Answer each request once, with its own id.
    check: { kind: broken, any: [jsonrpc/result-id-echo] }
    evidence:
      - { hosts: [claude-code], effect: refused, does: closes the connection, strength: report, date: 2026-05,
          sources: ["https://github.com/oisee/odata_mcp_go/pull/33"] }
  - id: host/ended-session
    asks: The server keeps `session/ended-404`.
    fix: Answer a session id that is not known with 404.
    check: { kind: broken, any: [session/ended-404] }
    evidence:
      - { hosts: [claude-desktop], effect: refused, does: never reconnects, strength: report, date: 2026-08,
          sources: ["https://github.com/DAWNCR0W/affine-mcp-server/issues/301"] }
  - id: host/notification-status
    asks: The server keeps `http/notification-202`.
    fix: Answer a notification with 202 and no body.
    check: { kind: broken, any: [http/notification-202] }
    evidence:
      - { hosts: [codex], effect: refused, does: fails the handshake, strength: report, date: 2026-09,
          sources: ["https://github.com/Leantime/leantime/issues/3785"] }
  - id: host/get-status
    asks: The server keeps `http/get-stream-or-405`.
    fix: Answer a GET with a stream, or with 405.
    check: { kind: broken, any: [http/get-stream-or-405] }
    evidence:
      - { hosts: [cursor], effect: refused, does: takes a 404 for a broken server, strength: report, date: 2026-07,
          sources: ["https://github.com/cap-js/mcp/pull/36"] }

  # Strict modes
  - id: host/strict-closed
    asks: 'Each object has `"additionalProperties": false`.'
    fix: 'Add `"additionalProperties": false`.'
    check: { kind: openObject }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-all-required
    asks: Each property is in `required`.
    fix: Require it, and allow null where it was optional.
    check: { kind: optionalProperty }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-keywords
    asks: The input schema has no `allOf`, `not`, `if`, `then`, `else`, `dependentRequired` or `dependentSchemas`.
    fix: Remove it, say the limit in the description, and check it in the tool.
    check: { kind: keyword, any: [allOf, not, if, then, else, dependentRequired, dependentSchemas] }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-bounds
    asks: The input schema has no bound on a number, a string or an array, but for a `minItems` of 0 or 1.
    fix: Remove it, say the limit in the description, and check it in the tool.
    check: { kind: bound }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-format-claude
    asks: A `format` is one of date-time, time, date, duration, email, hostname, uri, ipv4, ipv6 and uuid.
    fix: Remove `format`, and name the form in the description.
    check: { kind: format, allowed: [date-time, time, date, duration, email, hostname, uri, ipv4, ipv6, uuid] }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-format-openai
    asks: A `format` is one of date-time, time, date, duration, email, hostname, ipv4, ipv6 and uuid.
    fix: Remove `format`, and name the form in the description.
    check: { kind: format, allowed: [date-time, time, date, duration, email, hostname, ipv4, ipv6, uuid] }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-pattern
    asks: A `pattern` has no lookaround, backreference or `\b`.
    fix: Simplify the pattern, and check the rest in the tool.
    check: { kind: fancyPattern }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-enum
    asks: An `enum` holds no object or array.
    fix: Use strings that stand for those values.
    check: { kind: compoundEnum }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-ref
    asks: A `$ref` is neither external, recursive, nor under `allOf`.
    fix: Inline the schema, to a fixed depth if it is recursive.
    check: { kind: hardReference }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-optional-count
    asks: A tool has at most 24 optional properties.
    fix: Require some, or split the tool. The limit is for all strict tools together.
    check: { kind: total, of: optionalProperties, max: 24 }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-union-count
    asks: A tool has at most 16 unions.
    fix: Give properties one type, or split the tool. The limit is for all strict tools together.
    check: { kind: total, of: unions, max: 16 }
    evidence:
      - { hosts: [claude-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://platform.claude.com/docs/en/build-with-claude/structured-outputs"] }
  - id: host/strict-property-count
    asks: A tool has at most 5,000 properties.
    fix: Split the tool.
    check: { kind: total, of: properties, max: 5000 }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-enum-count
    asks: A tool has at most 1,000 enum values.
    fix: Take a plain string, and check it in the tool.
    check: { kind: total, of: enumValues, max: 1000 }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
  - id: host/strict-depth
    asks: Properties are nested at most 10 levels deep.
    fix: Flatten the parameters.
    check: { kind: total, of: levels, max: 10 }
    evidence:
      - { hosts: [openai-strict], effect: refused, does: refuses the request, strength: docs, date: 2026-08,
          sources: ["https://developers.openai.com/api/docs/guides/structured-outputs"] }
