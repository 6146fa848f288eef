tool: ui_search_registry
category: ui
description: Searches names and descriptions.
cases:
  - name: ranks names before descriptions, and lists each once
    input: { query: Button }
    expect:
      json:
        total: 4
        results:
          - { kind: component, name: button }
          - { kind: component, name: icon-button }
          - { kind: component, name: dialog }
          - { kind: block, name: sign-in }

  - name: puts a block before a component of the same name
    input: { query: dialog }
    expect: { json: { results: [{ kind: block, name: dialog }, { kind: component, name: dialog }] } }

  - name: ranks before it cuts
    input: { query: input, maxResults: 1 }
    expect: { json: { total: 2, results: [{ name: input }] } }

  - name: matches all with an empty query, mixing the kinds
    input: { query: "", maxResults: 4 }
    expect:
      json:
        total: 10
        results: [{ name: QRCode }, { name: button }, { name: card }, { kind: block, name: dialog }]

  - name: "{{ what }}"
    each:
      - { what: folds names, query: qrcode, found: [{ name: QRCode }] }
      - { what: folds descriptions, query: label, found: [{ name: icon-button }, { name: input }] }
      - { what: finds é, query: CAFé, found: [{ name: card }] }
      - { what: does not fold É, query: CAFÉ, found: [] }
      - { what: takes a bracket literally, query: (submit, found: [{ name: button }] }
      - { what: has no wildcards, query: b.tton, found: [] }
      - { what: does not trim, query: "dialog ", found: [] }
      - { what: does not search categories, query: overlays, found: [] }
    input: { query: "{{ query }}" }
    expect: { json: { results: "{{ found }}" } }

  - name: refuses maxResults 0
    input: { query: button, maxResults: 0 }
    expect: { errorPattern: maxResults }
