tool: edit_file
category: edit
description: Replaces literal text in a file.
cases:
  - name: replaces one occurrence and keeps the mode
    quick: true
    setup:
      - write: { path: run.sh, text: "echo old\n", mode: "755" }
    input: { path: "{{ dir }}/run.sh", oldText: old, newText: new }
    expect:
      json: { path: "{{ dir }}/run.sh", replacements: 1 }
      files: { run.sh: { equals: "echo new\n", mode: "755" } }

  - name: "{{ what }}"
    each:
      - { what: spans lines, before: "a\nb\nc\n", old: "a\nb", new: x, after: "x\nc\n" }
      - { what: empties the file, before: all, old: all, new: "", after: "" }
      - { what: keeps CRLF and a byte order mark, before: "\uFEFFa\r\nb\r\n", old: b, new: "c\n", after: "\uFEFFa\r\nc\n\r\n" }
      - { what: takes the old text literally, before: "abc a.c", old: a.c, new: x, after: "abc x" }
      - { what: takes the new text literally, before: "<a>", old: a, new: '$& $1 $$ \1', after: '<$& $1 $$ \1>' }
      - { what: edits beside astral characters, before: "😀😁😂", old: "😁", new: é, after: "😀é😂" }
      - { what: does not count overlaps, before: aaa, old: aa, new: b, after: ba }
      - { what: replaces a text with itself, before: same, old: same, new: same, after: same }
    setup:
      - write: { path: a.txt, text: "{{ before }}" }
    input: { path: "{{ dir }}/a.txt", oldText: "{{ old }}", newText: "{{ new }}" }
    expect:
      json: { replacements: 1 }
      files: { a.txt: "{{ after }}" }

  - name: replaces all, without looking at what it wrote
    quick: true
    setup:
      - write: { path: a.txt, text: "a-a\na" }
    input: { path: "{{ dir }}/a.txt", oldText: a, newText: aa, replaceAll: true }
    expect:
      json: { replacements: 3 }
      files: { a.txt: "aa-aa\naa" }

  - name: edits a large file
    setup:
      - write: { path: a.txt, text: "{{ 'one\n' * 100000 }}" }
    input: { path: "{{ dir }}/a.txt", oldText: one, newText: three, replaceAll: true }
    expect:
      json: { replacements: 100000 }
      files: { a.txt: { size: 600000 } }

  - name: edits through a symlink and keeps it
    setup:
      - write: { path: a.txt, text: old }
      - symlink: { path: link, target: a.txt }
    input: { path: "{{ dir }}/link", oldText: old, newText: new }
    expect: { files: { a.txt: new, link: { kind: symlink } } }

  - name: "refuses {{ what }}"
    each:
      - { what: text in another case, old: ONE, cause: no_match }
      - { what: LF for CRLF, old: "one\ntwo", cause: no_match }
      - { what: a composed accent for a combining one, old: "\u00E9", cause: no_match }
      - { what: text that occurs twice, old: two, cause: ambiguous_match }
      - { what: an empty old text, old: "", cause: invalid_argument }
    setup:
      - write: { path: a.txt, text: "one\r\ntwo two e\u0301" }
    input: { path: "{{ dir }}/a.txt", oldText: "{{ old }}", newText: x }
    expect:
      errorPattern: "{{ cause }}:"
      files: { a.txt: "one\r\ntwo two e\u0301" }

  - name: refuses to replace all of nothing
    setup:
      - write: { path: a.txt, text: one }
    input: { path: "{{ dir }}/a.txt", oldText: two, newText: x, replaceAll: true }
    expect: { errorPattern: "no_match:" }

  - name: leaves a binary file alone
    setup:
      - write: { path: a.bin, base64: aGl0Cv8= }
    input: { path: "{{ dir }}/a.bin", oldText: hit, newText: x }
    expect:
      errorPattern: "not_text:"
      files: { a.bin: { base64: aGl0Cv8= } }

  - name: refuses a missing file
    input: { path: "{{ dir }}/a.txt", oldText: a, newText: b }
    expect:
      errorPattern: "not_found:"
      files: { a.txt: { exists: false } }

  - name: refuses a missing new text
    setup:
      - write: { path: a.txt, text: one }
    input: { path: "{{ dir }}/a.txt", oldText: one }
    expect: { errorPattern: newText, files: { a.txt: one } }

  - name: refuses a symlink that leaves the root
    setup:
      - run: "echo old > {{ state }}/edit.txt"
      - symlink: { path: link, target: "{{ state }}/edit.txt" }
    steps:
      - input: { path: "{{ dir }}/link", oldText: old, newText: new }
        expect: { errorPattern: "outside_root:" }
      - run: [grep, -qx, old, "{{ state }}/edit.txt"]
