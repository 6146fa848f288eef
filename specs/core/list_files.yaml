tool: list_files
category: files
description: Lists one folder.
cases:
  - name: marks folders and symlinks
    quick: true
    setup:
      - write: { path: a.txt, text: "" }
      - write: { path: b/inner.txt, text: "" }
      - symlink: { path: c, target: b }
      - symlink: { path: d, target: none }
    input: { path: "{{ dir }}" }
    expect: { text: "a.txt\nb/\nc@\nd@\n" }

  - name: lists the root by default
    serial: true
    input: { pattern: "README.*" }
    expect: { text: "README.md\n" }

  - name: lists an empty folder
    input: { path: "{{ dir }}" }
    expect: { content: [{ type: text }], text: "" }

  - name: orders by code point, not by locale or number
    quick: true
    setup:
      - run: [touch, a, B, _, "10", "9", ß, z]
    input: { path: "{{ dir }}" }
    expect: { text: "10\n9\nB\n_\na\nz\nß\n" }

  - name: orders by code point, not by UTF-16 unit
    setup:
      - write: { path: "😀", text: "" }
      - write: { path: "\uFF5E", text: "" }
    input: { path: "{{ dir }}" }
    expect: { text: "\uFF5E\n😀\n" }

  - name: orders names before marking them
    setup:
      - mkdir: a
      - write: { path: a.txt, text: "" }
    input: { path: "{{ dir }}" }
    expect: { text: "a/\na.txt\n" }

  - name: shows hidden names only on request
    setup:
      - run: [touch, .hidden, shown]
    steps:
      - input: { path: "{{ dir }}" }
        expect: { text: "shown\n" }
      - input: { path: "{{ dir }}", showHidden: true }
        expect: { text: ".hidden\nshown\n" }

  - name: "a glob {{ what }}"
    each:
      - { what: matches an extension, pattern: "*.md", names: "[a].md\na.md\n😀.md\n" }
      - { what: takes an astral character for one, pattern: "?.md", names: "a.md\n😀.md\n" }
      - { what: takes brackets literally, pattern: "[a].md", names: "[a].md\n" }
      - { what: takes a dot literally and matches whole names, pattern: a.md, names: "a.md\n" }
      - { what: minds case, pattern: "*.MD", names: "b.MD\n" }
      - { what: that is empty matches nothing, pattern: "", names: "" }
    setup:
      - run: [touch, a.md, a.mdx, a_md, b.MD, "[a].md", "😀.md"]
    input: { path: "{{ dir }}", pattern: "{{ pattern }}" }
    expect: { text: "{{ names }}" }

  - name: lists a large folder
    setup:
      - run: "seq 1000 1299 | xargs touch"
    input: { path: "{{ dir }}" }
    expect: { text: { matches: '^1000\n(\d+\n){298}1299\n$' } }

  - name: "refuses {{ what }}"
    each:
      - { what: a missing folder, path: none, cause: not_found }
      - { what: a file, path: a.txt, cause: not_directory }
      - { what: a symlink that leaves the root, path: out, cause: outside_root }
    setup:
      - write: { path: a.txt, text: "" }
      - symlink: { path: out, target: "{{ state }}" }
    input: { path: "{{ dir }}/{{ path }}" }
    expect: { errorPattern: "{{ cause }}:" }
