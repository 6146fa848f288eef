tool: create_file
category: edit
description: Creates a file with a given mode.
cases:
  - name: creates an empty file by default
    quick: true
    input: { path: "{{ dir }}/a.txt" }
    expect:
      json: { path: "{{ dir }}/a.txt", bytes: 0 }
      files: { a.txt: { size: 0, mode: "644" } }

  - name: makes parent folders, which do not get the mode
    input: { path: "{{ dir }}/größe/😀/a.txt", content: "é😀\r\n", mode: "600" }
    expect:
      json: { bytes: 8 }
      files:
        größe/😀: { kind: dir, mode: "755" }
        größe/😀/a.txt: { equals: "é😀\r\n", mode: "600" }

  - name: "sets mode {{ mode }} whatever the umask"
    each: [{ mode: "755" }, { mode: "666" }, { mode: "400" }]
    input: { path: "{{ dir }}/a.txt", content: one, mode: "{{ mode }}" }
    expect: { files: { a.txt: { equals: one, mode: "{{ mode }}" } } }

  - name: refuses an existing file
    quick: true
    setup:
      - write: { path: a.txt, text: old }
    input: { path: "{{ dir }}/a.txt", content: new }
    expect: { errorPattern: "already_exists:", files: { a.txt: old } }

  - name: overwrites content and mode on request
    setup:
      - write: { path: a.txt, text: longer than the new, mode: "700" }
    input: { path: "{{ dir }}/a.txt", content: new, overwrite: true }
    expect: { files: { a.txt: { equals: new, mode: "644" } } }

  - name: creates the target of a dangling symlink
    setup:
      - symlink: { path: link, target: real.txt }
    input: { path: "{{ dir }}/link", content: new }
    expect: { files: { real.txt: new, link: { kind: symlink } } }

  - name: never overwrites a folder
    setup:
      - mkdir: folder
    input: { path: "{{ dir }}/folder", overwrite: true }
    expect: { errorPattern: "is_directory:", files: { folder: { kind: dir } } }

  - name: "refuses a mode {{ what }}"
    each:
      - { what: with an 8, mode: "648" }
      - { what: of four digits, mode: "0644" }
      - { what: with a sign, mode: "+64" }
      - { what: with a final LF, mode: "644\n" }
      - { what: in full-width digits, mode: "６４４" }
    input: { path: "{{ dir }}/a.txt", mode: "{{ mode }}" }
    expect:
      errorPattern: "invalid_argument:"
      files: { a.txt: { exists: false } }

  - name: refuses a number as the mode
    input: { path: "{{ dir }}/a.txt", mode: 644 }
    expect: { errorPattern: string }

  - name: refuses a parent that leaves the root
    setup:
      - symlink: { path: out, target: "{{ state }}" }
    steps:
      - input: { path: "{{ dir }}/out/create/a.txt" }
        expect: { errorPattern: "outside_root:" }
      - run: [test, "!", -e, "{{ state }}/create"]
