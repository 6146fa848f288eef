name: basics
category: basics
description: A plain conversation, from the first list to the last answer.
accept:
  - implementations: [go]
    revisions: [2026-07-28]
    kind: value
    path: $.cacheScope
    value: public
    reason: The Go SDK marks resources and lists as public by default
  - case: basics/lists its prompts
    implementations: [rust]
    revisions: [2026-07-28]
    kind: value
    path: $.cacheScope
    value: public
    reason: The macros of rmcp mark the list of prompts as public
cases:
  - name: writes a file and reads it back
    quick: true
    steps:
      - call: write_file
        input: { path: "{{ dir }}/a.txt", content: "größe 😀\r\n\ndata: x\n\n" }
        expect: { json: { bytes: 24 } }
      - call: read_file
        input: { path: "{{ dir }}/a.txt" }
        expect: { text: "größe 😀\r\n\ndata: x\n\n" }

  - name: carries a large message both ways
    steps:
      - call: write_file
        input: { path: "{{ dir }}/a.txt", content: "{{ 'é' * 200000 }}" }
      - call: read_file
        input: { path: "{{ dir }}/a.txt" }
        expect: { text: "{{ 'é' * 200000 }}" }

  - name: gets a prompt
    prompt: review_file
    input: { path: README.md }
    expect: { text: Read README.md and review it for correctness. }

  - name: reads a resource
    read: reference://about
    expect: { text: "Files, search, shell and edit tools, confined to one folder.\n" }

  - name: "lists its {{ list }}"
    each:
      - { list: prompts, method: prompts/list, names: [plan_trip, review_file] }
      - { list: resources, method: resources/list, names: [about] }
      - { list: resourceTemplates, method: resources/templates/list, names: [file, note] }
    request: "{{ method }}"
    expect: { assert: "result[list] | map(attribute='name') | sort == names" }

  - name: answers a ping
    needs: { until: 2025-11-25 }
    request: ping
