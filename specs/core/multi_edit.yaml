tool: multi_edit
category: edit
description: Makes several edits to one file, all or none.
setup:
  - write: { path: a.txt, text: "one two two\r\n", mode: "600" }
cases:
  - name: sums the replacements and keeps the mode
    quick: true
    input:
      path: "{{ dir }}/a.txt"
      edits:
        - { oldText: one, newText: "😀" }
        - { oldText: two, newText: $&, replaceAll: true }
    expect:
      json: { path: "{{ dir }}/a.txt", replacements: 3 }
      files: { a.txt: { equals: "😀 $& $&\r\n", mode: "600" } }

  - name: applies each edit to the result of the one before
    input:
      path: "{{ dir }}/a.txt"
      edits:
        - { oldText: one, newText: uno }
        - { oldText: uno two, newText: eins }
        - { oldText: two, newText: zwei }
    expect: { files: { a.txt: "eins zwei\r\n" } }

  - name: "writes nothing when a later edit {{ what }}"
    quick: true
    each:
      - { what: matches only the original, old: one, cause: no_match }
      - { what: is ambiguous, old: two, cause: ambiguous_match }
      - { what: is empty, old: "", cause: invalid_argument }
    input:
      path: "{{ dir }}/a.txt"
      edits:
        - { oldText: one, newText: uno, replaceAll: true }
        - { oldText: "{{ old }}", newText: x }
    expect:
      errorPattern: "{{ cause }}:"
      files: { a.txt: "one two two\r\n" }

  - name: refuses an empty list
    input: { path: "{{ dir }}/a.txt", edits: [] }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses an edit without its new text
    input: { path: "{{ dir }}/a.txt", edits: [{ oldText: one }] }
    expect:
      errorPattern: newText
      files: { a.txt: "one two two\r\n" }

  - name: refuses a folder
    input: { path: "{{ dir }}", edits: [{ oldText: one, newText: uno }] }
    expect: { errorPattern: "is_directory:" }

  - name: refuses a file outside the root
    setup:
      - run: "echo one > {{ state }}/multi.txt"
    input: { path: "{{ state }}/multi.txt", edits: [{ oldText: one, newText: uno }] }
    expect: { errorPattern: "outside_root:" }
