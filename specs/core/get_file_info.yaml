tool: get_file_info
category: files
description: Tells the type, size and mode of a path.
cases:
  - name: describes a file
    quick: true
    setup:
      - write: { path: a.txt, text: "é😀\r\n", mode: "644" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { json: { path: "{{ dir }}/a.txt", type: file, size: 8, mode: "644" } }

  - name: describes a folder
    quick: true
    setup:
      - write: { path: folder/a.txt, text: one }
      - run: [chmod, "750", folder]
    input: { path: "{{ dir }}/folder" }
    expect: { json: { type: directory, size: 0, mode: "750" } }

  - name: describes the root
    input: { path: . }
    expect: { json: { path: ., type: directory } }

  - name: "shows mode {{ mode }} as {{ shown }}"
    each:
      - { mode: "400", shown: "400" }
      - { mode: "755", shown: "755" }
      - { mode: "044", shown: "044" }
      - { mode: "4711", shown: "711" }
    setup:
      - write: { path: a.txt, text: "" }
      - run: [chmod, "{{ mode }}", a.txt]
    input: { path: "{{ dir }}/a.txt" }
    expect: { json: { size: 0, mode: "{{ shown }}" } }

  - name: "does not follow a symlink {{ what }}"
    each:
      - { what: to a file, path: inside }
      - { what: that dangles, path: dangling }
      - { what: that leaves the root, path: out }
    setup:
      - write: { path: a.txt, text: one }
      - symlink: { path: inside, target: a.txt }
      - symlink: { path: dangling, target: none }
      - symlink: { path: out, target: "{{ state }}" }
    input: { path: "{{ dir }}/{{ path }}" }
    expect: { json: { type: symlink, size: 0 } }

  - name: describes a named pipe
    setup:
      - run: [mkfifo, -m, "600", pipe]
    input: { path: "{{ dir }}/pipe" }
    expect: { json: { type: other, size: 0, mode: "600" } }

  - name: refuses a missing file
    input: { path: "{{ dir }}/none" }
    expect: { errorPattern: "not_found:" }

  - name: refuses a parent that leaves the root
    setup:
      - run: [touch, "{{ state }}/info.txt"]
      - symlink: { path: out, target: "{{ state }}" }
    input: { path: "{{ dir }}/out/info.txt" }
    expect: { errorPattern: "outside_root:" }
