# One server against itself: the transport must change no answer.
#
# Whoever has the token can run commands as you. On a shared machine, set REFERENCE_TOKEN.
version: 1
specs: [../specs/protocol]
reports: ../reports/transports
fixture: ../fixtures/project

x-server: &server
  language: rust
  requires: [cargo]
  cwd: ../fixtures/servers/rust
  prepare: ./prepare
  command: [target/debug/reference-server, --root, "{{ workspace }}", --scenarios]

implementations:
  stdio: *server
  http:
    <<: *server
    args: [--port, "{{ port }}"]
    url: "http://127.0.0.1:{{ port }}/mcp"
    env: { REFERENCE_TOKEN: "{{ env.REFERENCE_TOKEN | default('token-for-loopback-tests') }}" }
    headers: { Authorization: "Bearer {{ env.REFERENCE_TOKEN | default('token-for-loopback-tests') }}" }

  # The specs accept differences of these ids. Left out of the run, they excuse nothing here.
  rust: &absent { <<: *server, enabled: false }
  typescript: *absent
  python: *absent
  go: *absent

accept:
  - rule: meta/server-info
    implementations: [stdio, http]
    reason: rmcp names the server in its answer to server/discover only
  - rule: http/event-id-unique
    implementations: [http]
    revisions: [2025-03-26, 2025-06-18, 2025-11-25]
    reason: rmcp opens both the stream of initialize and the GET stream with the event id 0
  - rule: logging/invalid-level
    implementations: [stdio, http]
    reason: rmcp takes a request that it cannot parse for an unknown method
