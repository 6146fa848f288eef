# The scenarios on the four reference servers over HTTP, behind a bearer token.
#
# Whoever has the token can run commands as you. On a shared machine, set REFERENCE_TOKEN.
version: 1
specs: [../specs/protocol]
reports: ../reports/http
fixture: ../fixtures/project

x-http: &http
  prepare: ./prepare
  startupTimeout: 2m
  url: "http://127.0.0.1:{{ port }}/mcp"
  env: { REFERENCE_TOKEN: "{{ env.REFERENCE_TOKEN | default('token-for-loopback-tests') }}" }
  headers: { Authorization: "Bearer {{ env.REFERENCE_TOKEN | default('token-for-loopback-tests') }}" }
  args: [--root, "{{ workspace }}", --scenarios, --port, "{{ port }}"]

implementations:
  rust:
    <<: *http
    language: rust
    requires: [cargo]
    cwd: ../fixtures/servers/rust
    command: [target/debug/reference-server]
  typescript:
    <<: *http
    language: typescript
    requires: [node, npm]
    cwd: ../fixtures/servers/typescript
    command: [node, dist/main.js]
  python:
    <<: *http
    language: python
    requires: [python3]
    cwd: ../fixtures/servers/python
    command: [.venv/bin/python, -m, reference_server]
  go:
    <<: *http
    language: go
    requires: [go]
    cwd: ../fixtures/servers/go
    command: [bin/reference-server]

accept:
  - tool: "*"
    implementations: [go]
    kind: schema
    path: $..type
    value: [array, "null"]
    others: array
    reason: A Go slice may be nil, so the inferred schema allows null
  - rule: meta/server-info
    implementations: [rust]
    reason: rmcp names the server in its answer to server/discover only
  - rule: http/event-id-unique
    implementations: [rust]
    revisions: [2025-03-26, 2025-06-18, 2025-11-25]
    reason: rmcp opens both the stream of initialize and the GET stream with the event id 0
  - rule: headers/name-decoded
    implementations: [go]
    reason: The Go SDK compares Mcp-Name with the body without decoding Base64
  - rule: version/unsupported-error
    implementations: [go]
    revisions: [2026-07-28]
    reason: The Go SDK refuses an unknown version that is dated before 2026-07-28 in plain text
  - rule: jsonrpc/unknown-method
    implementations: [go]
    revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]
    reason: &plain-400 In a session, the Go SDK answers an unknown method with HTTP 400 and plain text
  - rule: http/priming-event
    implementations: [typescript, python, go]
    reason: These SDKs number events only if they have a store to resume from
  - rule: http/no-buffering-header
    implementations: [go]
    reason: The Go SDK does not send X-Accel-Buffering
  - case: errors/an unknown method
    implementations: [go]
    revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]
    kind: outcome
    value: malformed reply
    reason: *plain-400
