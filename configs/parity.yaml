# The four reference servers. fixtures/servers/CONTRACT.md says what they do.
version: 1
# No reference server has `actions`, so its cases are skipped here. hanzo.yaml runs them.
specs: [../specs/core, ../specs/ui, ../specs/autogui, ../specs/actions]
reports: ../reports
fixture: ../fixtures/project

# A private screen for a server's AutoGUI tools, and on it a window that reports what it receives.
x-desktop: &desktop
  display:
    categories: [autogui]
    requires: [Xvfb]
    # Numbered after a free port. Left to choose, Xvfb would start from :0, the user's own.
    command: Xvfb :{{ port }} -displayfd 1 -nolisten tcp -noreset -s 0 -screen 0 400x300x24
    ready: { output: '^\d+$' }
    values: { name: ":{{ port }}" }
  window:
    categories: [autogui]
    requires: [python3]
    cwd: ../fixtures/desktop
    command: [python3, window.py, "{{ services.display.name }}", "{{ state }}/window"]
    ready: { file: "{{ state }}/window" }
    values: { pipe: "{{ state }}/window" }

implementations:
  rust:
    name: Reference server on rmcp
    language: rust
    requires: [cargo]
    prepare: ./prepare
    cwd: ../fixtures/servers/rust
    command: target/debug/reference-server
    args: [--root, "{{ workspace }}"]
    expectedCategories: [files, search, shell, edit, api, resources, prompts]
    expectedToolCount: 19
  typescript:
    name: Reference server on the TypeScript SDK
    language: typescript
    requires: [node, npm]
    prepare: ./prepare
    cwd: ../fixtures/servers/typescript
    command: node
    args: [dist/main.js, --root, "{{ workspace }}", --registry, ../../registry]
    expectedCategories: [files, search, shell, edit, api, resources, prompts, ui]
    expectedToolCount: 30
  python:
    name: Reference server on the Python SDK
    language: python
    requires: [python3]
    prepare: ./prepare
    cwd: ../fixtures/servers/python
    command: .venv/bin/python
    args: [-m, reference_server, --root, "{{ workspace }}", "--display={{ services.display.name }}"]
    services: *desktop
    expectedCategories: [files, search, shell, edit, api, resources, prompts, autogui]
    expectedToolCount: 32
  go:
    name: Reference server on the Go SDK
    language: go
    requires: [go]
    prepare: ./prepare
    cwd: ../fixtures/servers/go
    command: bin/reference-server
    args: [--root, "{{ workspace }}", --registry, ../../registry, "--display={{ services.display.name }}"]
    services: *desktop
    expectedCategories: [files, search, shell, edit, api, resources, prompts, ui, autogui]
    expectedToolCount: 43

compare:
  # Two refusals agree only if they have the same cause.
  errors:
    # Arguments that break the schema are refused by each SDK in its own words.
    invalid_argument: "\\binvalid_argument: \
      |^failed to deserialize parameters|^Failed to parse parameters|^invalid parameters for \
      |Invalid arguments for (tool|prompt) |^Invalid tools/call request\
      |validation errors? for |^Missing required arguments\
      |^validating \"arguments\""
    invalid_pattern: '\binvalid_pattern: '
    outside_root: '\boutside_root: '
    link_loop: '\blink_loop: '
    not_found: '\bnot_found: '
    already_exists: '\balready_exists: '
    is_directory: '\bis_directory: '
    not_directory: '\bnot_directory: '
    not_empty: '\bnot_empty: '
    not_text: '\bnot_text: '
    too_large: '\btoo_large: '
    no_match: '\bno_match: '
    ambiguous_match: '\bambiguous_match: '
    no_demo: '\bno_demo: '
    no_project: '\bno_project: '
    invalid_project: '\binvalid_project: '
    no_display: '\bno_display: '
    off_screen: '\boff_screen: '
    unknown_key: '\bunknown_key: '
    not_image: '\bnot_image: '
    # Anchored, since `timeout` is also the name of an argument.
    timeout: '^(Error executing tool \w+: )?timeout: '
    api_error: '\bapi_error: '
    io_error: '\bio_error: '

accept:
  - tool: list_processes
    implementations: [go]
    kind: schema
    path: $.outputSchema.properties.processes.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: multi_edit
    implementations: [go]
    kind: schema
    path: $.inputSchema.properties.edits.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: run_command
    implementations: [go]
    kind: schema
    path: $.inputSchema.properties.args.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: search
    implementations: [go]
    kind: schema
    path: $.outputSchema.properties.files.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: search
    implementations: [go]
    kind: schema
    path: $.outputSchema.properties.matches.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: ui_*
    implementations: [go]
    kind: schema
    path: $.outputSchema.properties.*.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - tool: autogui_hotkey
    implementations: [go]
    kind: schema
    path: $.inputSchema.properties.keys.type
    value: [array, "null"]
    reason: A Go slice may be nil, so the inferred schema allows null
  - case: resources/refuses an unknown address
    implementations: [rust]
    revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]
    kind: channel
    path: $.error.code
    value: -32002
    reason: Only rmcp keeps the code that these revisions ask for; the others answer -32602
  - rule: meta/server-info
    implementations: [rust]
    reason: rmcp names the server in its answer to server/discover only
  - rule: jsonrpc/batch-accepted
    probe: true
    implementations: [rust, typescript, python]
    reason: These SDKs offer 2025-03-26, but take no batches
  - rule: jsonrpc/batch-accepted
    probe: true
    implementations: [go]
    reason: The SDK never answers a batch that also holds a notification
  - rule: version/unsupported-error
    probe: true
    implementations: [typescript, go]
    reason: Once a conversation is open, these SDKs serve a request for the version 1900-01-01
  - rule: meta/required-fields
    probe: true
    implementations: [go]
    reason: The SDK serves a request without a version as one of the older era, with no handshake
  # Only `parity diff` meets these.
  - tool: ui_*
    implementations: [rust, python]
    kind: schema
    value: not listed
    reason: Only two servers have the UI tools
  - tool: autogui_*
    implementations: [rust, typescript]
    kind: schema
    value: not listed
    reason: Only two servers have the AutoGUI tools
  - case: "*/generated invalid, unknown argument*"
    implementations: [go]
    reason: The Go SDK closes an inferred schema; the others ignore an unknown argument
  - case: 'read_file/generated valid: *"colour"*'
    implementations: [go]
    kind: outcome
    reason: The same unknown argument, taken from a spec
  - case: "*/generated valid: *.0*"
    implementations: [rust]
    kind: outcome
    reason: serde refuses 1.0 for an integer
  - case: "*/generated invalid, wrong type*"
    implementations: [python]
    reason: The Python SDK coerces texts and numbers, and parses JSON in a text
  - case: multi_edit/generated invalid, wrong type*
    implementations: [rust]
    kind: outcome
    reason: serde reads a list as a struct
  - case: "*reference://*/generated*"
    implementations: [go]
    path: $.cacheScope
    value: public
    reason: The Go SDK's default scope is public, and the others' private
  - case: template */generated*
    implementations: [typescript]
    kind: outcome
    path: $.error.cause
    value: other
    reason: The TypeScript SDK matches no template to an address whose variable is empty or a dot
  - tool: server capabilities
    implementations: [go]
    path: $.logging
    reason: The Go SDK declares logging by default
  - tool: server capabilities
    implementations: [rust]
    path: $['tools.listChanged','prompts.listChanged','resources.listChanged']
    reason: Only rmcp leaves out listChanged by default
  - tool: server capabilities
    implementations: [python]
    path: $['resources.subscribe']
    reason: The Python SDK declares subscriptions in its answer to server/discover
