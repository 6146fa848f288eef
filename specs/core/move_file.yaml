tool: move_file
category: edit
description: Moves or renames a file, folder or symlink.
setup:
  - write: { path: a.txt, text: "one\r\n", mode: "750" }
  - write: { path: b.txt, text: two }
  - write: { path: folder/inner.txt, text: three }
cases:
  - name: renames a file and keeps its mode
    quick: true
    input: { source: "{{ dir }}/a.txt", destination: "{{ dir }}/😀.txt" }
    expect:
      text: "Moved {{ dir }}/a.txt to {{ dir }}/😀.txt"
      files:
        a.txt: { exists: false }
        😀.txt: { equals: "one\r\n", mode: "750" }

  - name: makes parent folders
    input: { source: "{{ dir }}/b.txt", destination: "{{ dir }}/x/y/b.txt" }
    expect: { files: { x/y: { kind: dir, mode: "755" }, x/y/b.txt: two } }

  - name: moves a folder to a name that starts like its own
    input: { source: "{{ dir }}/folder", destination: "{{ dir }}/folder2" }
    expect: { files: { folder: { exists: false }, folder2/inner.txt: three } }

  - name: moves a symlink, not its target
    setup:
      - symlink: { path: link, target: b.txt }
    input: { source: "{{ dir }}/link", destination: "{{ dir }}/moved" }
    expect: { files: { moved: { kind: symlink, target: b.txt }, b.txt: two } }

  - name: overwrites a file on request
    quick: true
    input: { source: "{{ dir }}/a.txt", destination: "{{ dir }}/b.txt", overwrite: true }
    expect: { files: { a.txt: { exists: false }, b.txt: { equals: "one\r\n", mode: "750" } } }

  - name: overwrites a symlink, not its target
    setup:
      - symlink: { path: link, target: folder }
    input: { source: "{{ dir }}/b.txt", destination: "{{ dir }}/link", overwrite: true }
    expect: { files: { link: { kind: file, equals: two }, folder/inner.txt: three } }

  - name: "refuses {{ what }}"
    each:
      - { what: an existing file, from: a.txt, to: b.txt, overwrite: false, cause: already_exists }
      - { what: an existing dangling symlink, from: a.txt, to: dangling, overwrite: false, cause: already_exists }
      - { what: to overwrite a folder, from: a.txt, to: folder, overwrite: true, cause: is_directory }
      - { what: to overwrite a file with a folder, from: folder, to: b.txt, overwrite: true, cause: not_directory }
      - { what: a file as the parent, from: a.txt, to: b.txt/a.txt, overwrite: false, cause: not_directory }
      - { what: a missing source, from: none, to: new/none, overwrite: false, cause: not_found }
      - { what: to move a file onto itself, from: a.txt, to: ./a.txt, overwrite: true, cause: invalid_argument }
      - { what: to move a folder into itself, from: folder, to: folder/sub, overwrite: false, cause: invalid_argument }
    setup:
      - symlink: { path: dangling, target: none }
    input: { source: "{{ dir }}/{{ from }}", destination: "{{ dir }}/{{ to }}", overwrite: "{{ overwrite }}" }
    expect:
      errorPattern: "{{ cause }}:"
      files: { a.txt: "one\r\n", b.txt: two, folder/inner.txt: three, new: { exists: false } }

  - name: refuses a destination outside the root
    input: { source: "{{ dir }}/b.txt", destination: "{{ state }}/moved.txt" }
    expect: { errorPattern: "outside_root:", files: { b.txt: two } }

  - name: refuses a source outside the root
    setup:
      - run: [touch, "{{ state }}/move.txt"]
    input: { source: "{{ state }}/move.txt", destination: "{{ dir }}/c.txt" }
    expect: { errorPattern: "outside_root:", files: { c.txt: { exists: false } } }

  - name: refuses a missing destination argument
    input: { source: "{{ dir }}/b.txt" }
    expect: { errorPattern: destination, files: { b.txt: two } }
