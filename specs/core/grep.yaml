tool: grep
category: search
description: Finds lines by regular expression.
cases:
  - name: finds lines in nested files
    quick: true
    setup:
      - write: { path: a.txt, text: "hit hit\nmiss\n\na hit" }
      - write: { path: sub/b.txt, text: "miss\nhit: two\n" }
    input: { pattern: hit, path: "{{ dir }}" }
    expect: { text: "a.txt:1:hit hit\na.txt:4:a hit\nsub/b.txt:2:hit: two\n" }

  - name: succeeds with no match
    quick: true
    input: { pattern: absent, path: docs }
    expect: { content: [{ type: text }], text: "" }

  - name: searches the root by default
    serial: true
    input: { pattern: clockwork }
    expect: { text: "docs/guide.md:4:Wind the clockwork every four hours.\n" }

  - name: searches one file
    input: { pattern: 日本, path: data/towers.csv }
    expect: { text: "towers.csv:5:犬吠埼,日本,31\n" }

  - name: "matches {{ what }}"
    each:
      - { what: alternatives and counts, pattern: "^(ab){2}$|^[0-9]+$", content: "ab\nabab\n42\n", hits: "a:2:abab\na:3:42\n" }
      - { what: an escaped dot, pattern: 'a\.b', content: "axb\na.b\n", hits: "a:2:a.b\n" }
      - { what: an astral character with one dot, pattern: "^.$", content: "😀\nab\n", hits: "a:1:😀\n" }
      - { what: a range of astral characters, pattern: "[😀-😂]", content: "😁\n😎\n", hits: "a:1:😁\n" }
      - { what: an accent only as it is spelled, pattern: "\u00E9", content: "e\u0301\n\u00E9\n", hits: "a:2:\u00E9\n" }
      - { what: the end of a line before CRLF, pattern: "end$", content: "end\r\nend \r\n", hits: "a:1:end\n" }
      - { what: CR and U+2028 within a line, pattern: "a.b.c", content: "a\rb\u2028c\n", hits: "a:1:a\rb\u2028c\n" }
      - { what: no empty line after the last LF, pattern: "^$", content: "a\n\nb\n", hits: "a:2:\n" }
      - { what: every line with an empty pattern, pattern: "", content: " a \nb", hits: "a:1: a \na:2:b\n" }
      - { what: no line in an empty file, pattern: "", content: "", hits: "" }
    setup:
      - write: { path: a, text: "{{ content }}" }
    input: { pattern: "{{ pattern }}", path: "{{ dir }}" }
    expect: { text: "{{ hits }}" }

  - name: ignores case on request, beyond ASCII too
    setup:
      - write: { path: a, text: "ÄRGER\närger\nΟΔΟΣ\nSTRASSE\n" }
    steps:
      - input: { pattern: "ärger|οδος|straße", path: "{{ dir }}" }
        expect: { text: "a:2:ärger\n" }
      - input: { pattern: "ärger|οδος|straße", path: "{{ dir }}", ignoreCase: true }
        expect: { text: "a:1:ÄRGER\na:2:ärger\na:3:ΟΔΟΣ\n" }

  - name: filters by the name of the file, not its path
    setup:
      - write: { path: a.md/b.txt, text: hit }
      - write: { path: sub/a.md, text: hit }
    input: { pattern: hit, path: "{{ dir }}", filePattern: "a.*" }
    expect: { text: "sub/a.md:1:hit\n" }

  - name: skips hidden, binary, oversized and linked files
    setup:
      - write: { path: .git/a.txt, text: hit }
      - write: { path: binary, base64: aGl0Cv8= }
      - write: { path: large, text: "hit\n{{ 'x' * 1048576 }}" }
      - write: { path: text, text: hit }
      - symlink: { path: link, target: text }
    input: { pattern: hit, path: "{{ dir }}" }
    expect: { text: "text:1:hit\n" }

  - name: "with a limit of {{ limit }} on three hits"
    each:
      - { limit: 2, hits: "a:1:x\na:2:x\n[truncated]\n" }
      - { limit: 3, hits: "a:1:x\na:2:x\nb:1:x\n" }
    setup:
      - write: { path: a, text: "x\nx\n" }
      - write: { path: b, text: "x\n" }
    input: { pattern: x, path: "{{ dir }}", maxResults: "{{ limit }}" }
    expect: { text: "{{ hits }}" }

  - name: stops at 100 hits by default
    setup:
      - write: { path: a, text: "{{ 'x\n' * 5000 }}" }
    input: { pattern: x, path: "{{ dir }}" }
    expect: { text: { matches: 'a:100:x\n\[truncated\]\n$' } }

  - name: "refuses a pattern with {{ what }}"
    each:
      - { what: an open group, pattern: "(a" }
      - { what: a reversed range, pattern: "[z-a]" }
      - { what: nothing to repeat, pattern: "*a" }
    input: { pattern: "{{ pattern }}", path: "{{ dir }}" }
    expect: { errorPattern: "invalid_pattern:" }

  - name: refuses a limit of 0
    input: { pattern: x, path: "{{ dir }}", maxResults: 0 }
    expect: { errorPattern: maxResults }

  - name: refuses a missing folder
    input: { pattern: x, path: "{{ dir }}/none" }
    expect: { errorPattern: "not_found:" }

  - name: does not search outside the root
    setup:
      - run: "echo secret > {{ state }}/grep.txt"
      - symlink: { path: out, target: "{{ state }}" }
    steps:
      - input: { pattern: secret, path: "{{ dir }}" }
        expect: { text: "" }
      - input: { pattern: secret, path: "{{ dir }}/out" }
        expect: { errorPattern: "outside_root:" }
