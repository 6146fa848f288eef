name: errors
category: errors
description: Each kind of failure, and a conversation that goes on after it.
x-goes-on: &goes-on { call: count, input: { to: 1 }, expect: { text: Counted to 1 } }
accept:
  - case: errors/an unknown tool
    implementations: [python]
    kind: channel
    value: tool error
    reason: The Python SDK answers with isError where the protocol asks for error -32602
  - case: errors/an unknown log level
    implementations: [go]
    kind: outcome
    value: success
    reason: The Go SDK takes any text for a level
  - case: errors/an unknown log level
    implementations: [rust]
    kind: channel
    path: $.error.code
    value: -32601
    reason: rmcp takes a request that it cannot parse for an unknown method
  - case: errors/an unknown log level
    implementations: [rust, go]
    rule: logging/invalid-level
    reason: Neither SDK refuses an unknown level as invalid params
  - case: errors/an unknown log level
    implementations: [typescript]
    rule: errors/concise-message
    reason: The TypeScript SDK puts Zod's whole report in the message
cases:
  - name: a tool that fails
    quick: true
    steps:
      - call: read_file
        input: { path: "{{ dir }}/none" }
        expect: { errorPattern: "not_found:", paths: { $.isError: true } }
      - *goes-on

  - name: an argument out of range
    steps:
      - call: count
        input: { to: 0 }
        expect: { errorPattern: '\bto\b', progress: [], paths: { $.isError: true } }
      - *goes-on

  - name: an unknown tool
    steps:
      - { call: no_such_tool, unlisted: true, expect: { errorPattern: not found|unknown tool } }
      - *goes-on

  - name: an unknown method
    steps:
      - request: no/such_method
        expect: { success: any, error: { code: -32601 }, assert: not success }
      - *goes-on

  - name: an unknown prompt
    steps:
      - { prompt: no_such_prompt, expect: { error: { code: -32602 } } }
      - *goes-on

  - name: a missing resource
    steps:
      - { read: "reference://notes/none", expect: { error: { code: -32602 }, errorPattern: "not_found:" } }
      - *goes-on

  - name: an unknown log level
    needs: { until: 2025-11-25 }
    steps:
      - request: logging/setLevel
        params: { level: loud }
        expect: { success: any, error: { code: { min: -32602, max: -32601 } } }
      - *goes-on

  - name: an unknown notification
    steps:
      - notify: notifications/no_such_thing
      - *goes-on
