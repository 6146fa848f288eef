tool: directory_tree
category: list
description: Lists a directory and all below it, as JSON.
cases:
  - name: lists a nested file
    setup:
      - write: { path: sub/a.txt, text: "" }
    input: { path: "{{ dir }}" }
    expect:
      json: [{ name: sub, type: directory, children: [{ name: a.txt, type: file }] }]

  # Go's tree has a layout of its own, which the case above shows; these two leave it out.
  - name: lists an empty directory
    skipFor: [go]
    input: { path: "{{ dir }}" }
    expect: { text: "[]" }

  - name: lists a link to a directory
    skipFor: [go]
    setup:
      - write: { path: target/a.txt, text: "" }
      - symlink: { path: sub/link, target: ../target }
    input: { path: "{{ dir }}/sub" }
    expect: { json: [{ name: link }] }

  - name: refuses a file
    setup:
      - write: { path: a.txt, text: "" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { errorPattern: not a directory|must be a directory }
