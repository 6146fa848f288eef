tool: delete_file
category: edit
description: Deletes a file, folder or symlink.
setup:
  - write: { path: a.txt, text: one }
  - write: { path: full/inner/b.txt, text: two }
cases:
  - name: deletes a file
    quick: true
    input: { path: "{{ dir }}/a.txt" }
    expect:
      text: "Deleted {{ dir }}/a.txt"
      files: { a.txt: { exists: false }, full/inner/b.txt: two }

  - name: deletes a read-only file
    setup:
      - write: { path: locked, text: one, mode: "444" }
    input: { path: "{{ dir }}/locked" }
    expect: { files: { locked: { exists: false } } }

  - name: deletes an empty folder but not its parent
    setup:
      - mkdir: outer/empty
    input: { path: "{{ dir }}/outer/empty/" }
    expect: { files: { outer/empty: { exists: false }, outer: { kind: dir } } }

  - name: refuses a folder that holds only a hidden file
    quick: true
    setup:
      - write: { path: folder/.keep, text: "" }
    input: { path: "{{ dir }}/folder" }
    expect: { errorPattern: "not_empty:", files: { folder/.keep: { size: 0 } } }

  - name: deletes a folder with its contents on request
    input: { path: "{{ dir }}/full", recursive: true }
    expect: { files: { full: { exists: false }, a.txt: one } }

  - name: deletes a file when recursive
    input: { path: "{{ dir }}/a.txt", recursive: true }
    expect: { files: { a.txt: { exists: false } } }

  - name: "deletes a symlink {{ what }}, not its target"
    each:
      - { what: to a file, target: a.txt }
      - { what: to a folder, target: full }
      - { what: that dangles, target: none }
    setup:
      - symlink: { path: link, target: "{{ target }}" }
    input: { path: "{{ dir }}/link", recursive: true }
    expect: { files: { link: { exists: false }, a.txt: one, full/inner/b.txt: two } }

  - name: does not follow a symlink inside the folder
    setup:
      - run: "mkdir {{ state }}/kept && touch {{ state }}/kept/a.txt"
      - symlink: { path: full/out, target: "{{ state }}/kept" }
    steps:
      - input: { path: "{{ dir }}/full", recursive: true }
        expect: { files: { full: { exists: false } } }
      - run: [test, -e, "{{ state }}/kept/a.txt"]
    teardown:
      - run: [rm, -rf, "{{ state }}/kept"]

  - name: "refuses {{ what }}"
    each:
      - { what: a missing file, path: none, recursive: false }
      - { what: a missing folder when recursive, path: none, recursive: true }
      - { what: a glob, path: "*.txt", recursive: false }
    input: { path: "{{ dir }}/{{ path }}", recursive: "{{ recursive }}" }
    expect: { errorPattern: "not_found:", files: { a.txt: one } }

  - name: refuses the root
    input: { path: docs/.. }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses a file outside the root
    setup:
      - run: [touch, "{{ state }}/delete.txt"]
      - symlink: { path: out, target: "{{ state }}" }
    steps:
      - input: { path: "{{ dir }}/out/delete.txt" }
        expect: { errorPattern: "outside_root:" }
      - run: [test, -e, "{{ state }}/delete.txt"]
