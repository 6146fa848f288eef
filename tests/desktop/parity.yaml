# The AutoGUI servers without a display of their own, and a private one in the place of the user's.
version: 1
specs: [inherited.yaml]

services:
  display:
    requires: [Xvfb]
    command: Xvfb :{{ port }} -displayfd 1 -nolisten tcp -noreset -screen 0 400x300x24
    ready: { output: '^\d+$' }
  window:
    requires: [python3]
    cwd: ../../fixtures/desktop
    command: [python3, window.py, ":{{ services.display.port }}", "{{ state }}/window"]
    ready: { file: "{{ state }}/window" }

x-server: &server
  prepare: ./prepare
  args: [--root, "{{ workspace }}", --display=]
  env: { DISPLAY: ":{{ services.display.port }}" }

implementations:
  python:
    <<: *server
    cwd: ../../fixtures/servers/python
    command: [.venv/bin/python, -m, reference_server]
  go:
    <<: *server
    cwd: ../../fixtures/servers/go
    command: [bin/reference-server]

accept:
  - tool: "*"
    implementations: [go]
    kind: schema
    path: $..type
    value: [array, "null"]
    others: array
    reason: A Go slice may be nil, so the inferred schema allows null
