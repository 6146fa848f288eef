tool: write_file
category: files
description: Writes a text file, byte for byte.
cases:
  - name: writes a new file
    quick: true
    input: { path: "{{ dir }}/a.txt", content: "one\n" }
    expect:
      json: { path: "{{ dir }}/a.txt", bytes: 4 }
      files: { a.txt: { equals: "one\n", mode: "644" } }

  - name: "writes {{ what }}"
    each:
      - { what: empty content, content: "", bytes: 0 }
      - { what: a line without LF, content: one, bytes: 3 }
      - { what: mixed line endings, content: "a\r\nb\rc\n", bytes: 7 }
      - { what: astral characters, content: "é€😀", bytes: 9 }
      - { what: a combining accent, content: "e\u0301", bytes: 3 }
      - { what: a byte order mark and NUL, content: "\uFEFFa\0", bytes: 5 }
      - { what: text that looks like JSON, content: '{"a":  [1.0]}', bytes: 13 }
      - { what: the word null, content: "null", bytes: 4 }
    input: { path: "{{ dir }}/a.txt", content: "{{ content }}" }
    expect:
      json: { bytes: "{{ bytes }}" }
      files: { a.txt: "{{ content }}" }

  - name: writes a large file
    input: { path: "{{ dir }}/big.txt", content: "{{ '😀 line\n' * 50000 }}" }
    expect:
      json: { bytes: 500000 }
      files: { big.txt: { size: 500000 } }

  - name: makes parent folders
    quick: true
    input: { path: "{{ dir }}/a/b/c.txt", content: deep }
    expect:
      files:
        a: { kind: dir, mode: "755" }
        a/b/c.txt: deep

  - name: replaces longer content and keeps the mode
    setup:
      - write: { path: run.sh, text: a much longer text, mode: "750" }
    input: { path: "{{ dir }}/run.sh", content: short }
    expect: { files: { run.sh: { equals: short, mode: "750" } } }

  - name: appends, making the file first
    steps:
      - input: { path: "{{ dir }}/log.txt", content: one, append: true }
      - input: { path: "{{ dir }}/log.txt", content: "+2", append: true }
        expect:
          json: { bytes: 2 }
          files: { log.txt: one+2 }

  - name: writes through a symlink and keeps it
    setup:
      - write: { path: real.txt, text: old }
      - symlink: { path: link, target: real.txt }
    input: { path: "{{ dir }}/link", content: new }
    expect:
      files:
        real.txt: new
        link: { kind: symlink, target: real.txt }

  - name: reads back what was written, after a restart
    steps:
      - input: { path: "{{ dir }}/./a.txt", content: "Zürich\r\n" }
        capture: { written: $.json.path }
        expect: { json: { path: "{{ dir }}/./a.txt" } }
      - restart: true
      - call: read_file
        input: { path: "{{ written }}" }
        compare: { exact: [$.text] }
        expect: { text: "Zürich\r\n" }

  - name: "refuses {{ what }}"
    each:
      - { what: a folder, path: folder, cause: is_directory }
      - { what: a file as the parent, path: a.txt/b.txt, cause: not_directory }
      - { what: a file as the grandparent, path: a.txt/b/c.txt, cause: not_directory }
    setup:
      - mkdir: folder
      - write: { path: a.txt, text: old }
    input: { path: "{{ dir }}/{{ path }}", content: new }
    expect:
      errorPattern: "{{ cause }}:"
      files: { a.txt: old }

  - name: refuses a name that is too long
    input: { path: "{{ dir }}/{{ 'n' * 300 }}", content: new }
    expect: { errorPattern: "io_error:" }

  - name: refuses a path outside the root
    steps:
      - input: { path: "{{ state }}/write/a.txt", content: new }
        expect: { errorPattern: "outside_root:" }
      - run: [test, "!", -e, "{{ state }}/write"]

  - name: refuses a dangling symlink that leaves the root
    setup:
      - symlink: { path: link, target: "{{ state }}/write.txt" }
    steps:
      - input: { path: "{{ dir }}/link", content: new }
        expect: { errorPattern: "outside_root:" }
      - run: [test, "!", -e, "{{ state }}/write.txt"]

  - name: refuses missing content
    input: { path: "{{ dir }}/a.txt" }
    expect:
      errorPattern: content
      files: { a.txt: { exists: false } }
