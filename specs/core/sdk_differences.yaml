# Requests that the SDKs themselves treat differently, before any code of the servers runs.
name: sdk
category: files
description: Where the official SDKs disagree.
setup:
  - write: { path: a.txt, text: "one\ntwo\n" }
accept:
  - case: sdk/an undeclared argument
    implementations: [go]
    kind: outcome
    reason: The Go SDK infers additionalProperties false and enforces it; the others ignore the argument
  - case: sdk/an integer given as a string
    implementations: [python]
    kind: outcome
    reason: Pydantic converts a string to an integer
  - case: sdk/an integer given as a boolean
    implementations: [python]
    kind: outcome
    reason: Pydantic takes true for 1
  - case: sdk/an integer given as a whole float
    implementations: [rust]
    kind: outcome
    reason: Serde refuses 1.0 for an integer, although JSON Schema allows it
  - case: sdk/a boolean given as a string
    implementations: [python]
    kind: outcome
    reason: Pydantic takes "yes" for true
  - case: sdk/a list given as null
    implementations: [go]
    kind: outcome
    reason: A Go slice may be nil, so the inferred schema allows null
  - case: sdk/a list given as JSON text
    implementations: [python]
    kind: outcome
    reason: The Python SDK parses a string given for a list
  - case: sdk/an object given as a list
    implementations: [rust]
    kind: outcome
    reason: Serde fills the fields of a struct from a list, by position
  - case: sdk/arguments given as null
    implementations: [python, go]
    kind: channel
    reason: These SDKs read null as no arguments; the others refuse the request itself
  - case: sdk/an unknown tool
    implementations: [python]
    kind: channel
    reason: The Python SDK answers with isError where the protocol asks for error -32602
  - case: sdk/a template variable that climbs out of the root
    implementations: [python]
    kind: outcome
    path: $.error.cause
    reason: The Python SDK refuses ".." in a template variable itself, as an unknown resource
  - case: sdk/an empty resource
    implementations: [go]
    kind: missing
    path: $.contents[0].text
    reason: The Go SDK leaves out an empty text, which the protocol requires
  - case: sdk/an empty resource
    implementations: [go]
    rule: resources/read-shape
    reason: The Go SDK leaves out an empty text, which the protocol requires
  - case: sdk/an empty resource
    implementations: [go]
    kind: value
    path: $.cacheScope
    value: public
    reason: The Go SDK marks resources as public by default; the others, as private
  - case: sdk/an object given as a list
    implementations: [rust]
    rule: tools/inputs-validated
    reason: rmcp leaves checking arguments to Serde, which does not read the schema
  - case: sdk/* given as *
    implementations: [python]
    rule: tools/inputs-validated
    reason: The Python SDK converts arguments before it checks them
  - case: sdk/arguments given as null
    implementations: [typescript]
    rule: errors/concise-message
    reason: The TypeScript SDK puts Zod's whole report in the message
cases:
  - name: an undeclared argument
    call: read_file
    input: { path: "{{ dir }}/a.txt", colour: red }
    expect: { success: any, assert: "(text == 'one\\ntwo\\n') if success else ('colour' in text)" }

  - name: "an integer given as {{ what }}"
    each:
      - { what: a string, value: "1" }
      - { what: a boolean, value: true }
      - { what: a whole float, value: 1.0 }
    call: read_file
    input: { path: "{{ dir }}/a.txt", offset: "{{ value }}" }
    expect:
      success: any
      assert: "(text == 'two\\n') if success else ('offset' in text or 'expected usize' in text)"

  - name: a boolean given as a string
    call: list_files
    input: { path: "{{ dir }}", showHidden: "yes" }
    expect: { success: any, assert: "(text == 'a.txt\\n') if success else ('boolean' in text)" }

  - name: a list given as null
    call: run_command
    input: { program: "true", args: null }
    expect: { success: any, assert: "(json.exitCode == 0) if success else ('args' in text or 'sequence' in text)" }

  - name: a list given as JSON text
    call: multi_edit
    input: { path: "{{ dir }}/a.txt", edits: '[{"oldText": "one", "newText": "one"}]' }
    expect: { success: any, assert: "(json.replacements == 1) if success else ('edits' in text or 'sequence' in text)" }

  - name: an object given as a list
    call: multi_edit
    input: { path: "{{ dir }}/a.txt", edits: [[one, one]] }
    expect: { success: any, assert: "(json.replacements == 1) if success else ('edits' in text)" }

  - name: arguments given as null
    request: tools/call
    params: { name: get_file_info, arguments: null }
    expect: { errorPattern: invalid parameters|arguments|path }

  - name: an unknown tool
    call: no_such_tool
    unlisted: true
    input: {}
    expect: { errorPattern: not found|unknown tool }

  - name: a template variable that climbs out of the root
    setup:
      - run: "echo secret > {{ state }}/template.txt"
    read: "reference://files/{{ '..%2F' * 30 }}{{ state | replace('/', '%2F') }}%2Ftemplate.txt"
    expect: { error: { code: -32602 }, errorPattern: "outside_root:|unknown resource" }

  - name: an empty resource
    setup:
      - write: { path: empty, text: "" }
    read: "reference://files/{{ dir | replace(workspace ~ '/', '') | replace('/', '%2F') }}%2Fempty"
    expect: { assert: "result.contents[0].text | default('') == ''" }
