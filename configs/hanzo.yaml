# The two published Hanzo servers. They differ, so this run exits 1; docs/real-findings.md lists how.
version: 1
specs: [../specs/actions]
reports: ../reports/hanzo

services:
  site:
    requires: [python3]
    cwd: ../fixtures/published/hanzo/pages
    command: python3 -m http.server --bind 127.0.0.1 {{ port }}
    ready: port
    values: { url: "http://127.0.0.1:{{ port }}" }

implementations:
  python:
    name: hanzo-mcp on PyPI
    language: python
    requires: [python3, git]
    cwd: ../fixtures/published/hanzo-python
    prepare: ./prepare
    command: ../hanzo/start
    args: [installed/bin/hanzo-mcp, --transport, stdio, --allow-path, "{{ workspace }}"]
    startupTimeout: 2m
    # Both would use an API key that they find in the environment or under HOME.
    inheritEnv: false
    env:
      <<: &private
        PATH: "{{ env.PATH }}"
        LANG: C.UTF-8
        HOME: "{{ state }}/home"
        XDG_RUNTIME_DIR: "{{ state }}/run"
        HANZO_MCP_FORCE_SHELL: /bin/sh
        # No case calls another host. If a server tries, it gets to the site, which forwards nothing.
        HTTP_PROXY: "{{ services.site.url }}"
        HTTPS_PROXY: "{{ services.site.url }}"
        NO_PROXY: 127.0.0.1
      HANZO_MCP_ENABLED_TOOLS: think,memory,todo
    failsWhen:
      - json: { ok: false }
      - json: { data: { status: failed } }
      - text: { matches: "^Error: |^Mode '.*' not found$" }
    rename:
      tasks: { tool: todo, args: { text: content } }
      git: { args: { path: cwd, count: limit } }
      fetch: { args: { output: dest } }
      memory: { args: { statement: content } }

  rust:
    name: hanzo-mcp on crates.io
    language: rust
    requires: [cargo, git]
    cwd: ../fixtures/published/hanzo-rust
    prepare: ./prepare
    command: ../hanzo/start
    args: [installed/bin/hanzo-mcp, --transport, stdio, --project-dir, "{{ workspace }}"]
    inheritEnv: false
    env: *private
    failsWhen:
      - json: { ok: false }
      - json: { status: failed }
