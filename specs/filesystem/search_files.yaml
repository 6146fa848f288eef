tool: search_files
category: search
description: Finds files whose names match a pattern.
compare:
  # Go adds a count, and a kind, a URI and a size for each path, and has its own words for
  # "none". Without them, what is compared is the set of paths: no port promises an order.
  strip:
    - '^Found \d+ results:\n\n'
    - '^No (matches found|files found matching .*)'
    - '(?m)^\[(FILE|DIR)\] +'
    - ' \(file://.*'
    - '\n$'
  unordered: [$.text]
setup:
  - write: { path: README.md, text: "" }
  - write: { path: top.txt, text: "" }
  - write: { path: src/inner.txt, text: "" }
cases:
  - name: finds a {{ what }} by its name
    quick: true
    each:
      - { what: file, pattern: README.md }
      - { what: directory, pattern: src }
    input: { path: "{{ dir }}", pattern: "{{ pattern }}" }
    expect: { text: { contains: "{{ dir }}/{{ pattern }}" } }

  - name: says that nothing matches
    input: { path: "{{ dir }}", pattern: "*.rs" }
    expect: { text: { matches: "^No (matches|files) found" } }

  - name: searches with {{ what }}
    each:
      - { what: a star, pattern: "*.txt" }
      - { what: a double star, pattern: "**/*.txt" }
      - { what: a folder in the pattern, pattern: "src/*.txt" }
      - { what: braces, pattern: "*.{md,rs}" }
      - { what: part of a name, pattern: READ }
      - { what: the wrong case, pattern: readme.md }
    input: { path: "{{ dir }}", pattern: "{{ pattern }}" }

  - name: refuses a missing directory
    input: { path: "{{ dir }}/none", pattern: "*" }
    expect: { errorPattern: no such file|does not exist }
