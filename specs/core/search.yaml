tool: search
category: search
description: Finds literal text in names and contents.
cases:
  - name: finds names and lines
    quick: true
    setup:
      - write: { path: docs/lamp.md, text: "one\nthe lamp, a lamp\n" }
      - write: { path: lamp/other.txt, text: Lamp }
    input: { query: lamp, path: "{{ dir }}" }
    expect:
      json:
        files: [docs/lamp.md]
        matches: [{ path: docs/lamp.md, line: 2, column: 5, text: "the lamp, a lamp" }]
        truncated: false

  - name: gives empty lists, not null
    quick: true
    input: { query: absent, path: "{{ dir }}" }
    expect: { json: { files: [], matches: [], truncated: false } }

  - name: "counts the column {{ what }}"
    each:
      - { what: from 1, line: "x", column: 1 }
      - { what: not in bytes, line: "é€x", column: 3 }
      - { what: not in UTF-16 units, line: "😀😀x", column: 3 }
      - { what: not in graphemes, line: "e\u0301x", column: 3 }
      - { what: with a tab and a byte order mark as one each, line: "\uFEFF\tx ", column: 3 }
    setup:
      - write: { path: a, text: "{{ line }}\r\n" }
    input: { query: x, path: "{{ dir }}" }
    expect: { json: { matches: [{ line: 1, column: "{{ column }}", text: "{{ line }}" }] } }

  - name: takes the query literally
    setup:
      - write: { path: a, text: "abc\n<a.*&>\n" }
    input: { query: "a.*", path: "{{ dir }}" }
    expect: { json: { matches: [{ line: 2, column: 2, text: "<a.*&>" }] } }

  - name: does not match across lines
    setup:
      - write: { path: a, text: "one\ntwo\n" }
    input: { query: "one\ntwo", path: "{{ dir }}" }
    expect: { json: { matches: [] } }

  - name: matches the name of a binary file but not its content
    setup:
      - write: { path: hit.bin, base64: aGl0Cv8= }
    input: { query: hit, path: "{{ dir }}" }
    expect: { json: { files: [hit.bin], matches: [] } }

  - name: searches one file
    input: { query: Kõpu, path: data/towers.csv }
    expect: { json: { matches: [{ path: towers.csv, line: 4, column: 1 }] } }

  - name: cuts the lines to the limit
    setup:
      - write: { path: a, text: "x\nx\n" }
    steps:
      - input: { query: x, path: "{{ dir }}", maxResults: 1 }
        expect: { json: { matches: [{ line: 1 }], truncated: true } }
      - input: { query: x, path: "{{ dir }}", maxResults: 2 }
        expect: { json: { matches: [{ line: 1 }, { line: 2 }], truncated: false } }

  - name: cuts the names to 50 by default
    setup:
      - run: "seq 100 150 | xargs touch"
    input: { query: "1", path: "{{ dir }}" }
    expect:
      json: { matches: [], truncated: true }
      assert: ["json.files | length == 50", "json.files | last == '149'"]

  - name: refuses an empty query
    input: { query: "", path: "{{ dir }}" }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses a limit of 1001
    input: { query: x, path: "{{ dir }}", maxResults: 1001 }
    expect: { errorPattern: maxResults }

  - name: refuses a folder outside the root
    input: { query: x, path: "{{ state }}" }
    expect: { errorPattern: "outside_root:" }
