tool: find_files
category: search
description: Finds files and folders by name.
setup:
  - write: { path: a/b/deep.txt, text: "" }
  - write: { path: a/note.md, text: "" }
  - write: { path: a.txt, text: "" }
  - write: { path: .hidden/inner.txt, text: "" }
  - symlink: { path: link, target: a }
cases:
  - name: finds by extension at any depth
    quick: true
    input: { pattern: "*.txt", path: "{{ dir }}" }
    expect: { text: "a/b/deep.txt\na.txt\n" }

  - name: walks depth first instead of sorting whole paths
    quick: true
    input: { pattern: "*", path: "{{ dir }}" }
    expect: { text: "a/\na/b/\na/b/deep.txt\na/note.md\na.txt\nlink@\n" }

  - name: "finds only type {{ type }}"
    each:
      - { type: file, paths: "a/b/deep.txt\na/note.md\na.txt\n" }
      - { type: directory, paths: "a/\na/b/\n" }
    input: { pattern: "*", path: "{{ dir }}", type: "{{ type }}" }
    expect: { text: "{{ paths }}" }

  - name: "stops at depth {{ depth }}"
    each:
      - { depth: 1, paths: "a.txt\n" }
      - { depth: 2, paths: "a/note.md\na.txt\n" }
    input: { pattern: "*.*", path: "{{ dir }}", maxDepth: "{{ depth }}" }
    expect: { text: "{{ paths }}" }

  - name: "finds nothing for {{ what }}"
    each:
      - { what: part of a name, pattern: note }
      - { what: a glob with a slash, pattern: "a/*" }
      - { what: braces, pattern: "*.{md,txt}" }
      - { what: a hidden name, pattern: ".*" }
    input: { pattern: "{{ pattern }}", path: "{{ dir }}" }
    expect: { text: "" }

  - name: starts from a symlink to a folder
    input: { pattern: "*.md", path: "{{ dir }}/link" }
    expect: { text: "note.md\n" }

  - name: counts code points and orders by them
    setup:
      - run: [touch, "😀.x", "\uFF5E.x", "q\u0301.x"]
    input: { pattern: "?.x", path: "{{ dir }}" }
    expect: { text: "\uFF5E.x\n😀.x\n" }

  - name: refuses a type in capitals
    input: { pattern: "*", path: "{{ dir }}", type: FILE }
    expect: { errorPattern: directory }

  - name: refuses a missing pattern
    input: { path: "{{ dir }}" }
    expect: { errorPattern: pattern }

  - name: refuses a file
    input: { pattern: "*", path: "{{ dir }}/a.txt" }
    expect: { errorPattern: "not_directory:" }

  - name: refuses a folder outside the root
    input: { pattern: "*", path: "{{ state }}" }
    expect: { errorPattern: "outside_root:" }
