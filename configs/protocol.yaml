# The scenarios on the four reference servers over stdio, under 2026-07-28.
# For the handshake era, add `--protocol 2025-11-25`.
version: 1
specs: [../specs/protocol]
reports: ../reports/protocol
fixture: ../fixtures/project

x-stdio: &stdio
  prepare: ./prepare
  startupTimeout: 2m
  args: [--root, "{{ workspace }}", --scenarios]

implementations:
  rust:
    <<: *stdio
    language: rust
    requires: [cargo]
    cwd: ../fixtures/servers/rust
    command: [target/debug/reference-server]
  typescript:
    <<: *stdio
    language: typescript
    requires: [node, npm]
    cwd: ../fixtures/servers/typescript
    command: [node, dist/main.js]
  python:
    <<: *stdio
    language: python
    requires: [python3]
    cwd: ../fixtures/servers/python
    command: [.venv/bin/python, -m, reference_server]
  go:
    <<: *stdio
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
