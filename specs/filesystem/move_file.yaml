tool: move_file
category: write
description: Moves or renames a file or a directory.
compare:
  # Go's extra resource block is compared once, in calls.yaml.
  ignore: ["$.content[1]"]
cases:
  - name: renames a file and keeps its mode
    quick: true
    setup:
      - write: { path: a.sh, text: moved, mode: "755" }
    input: { source: "{{ dir }}/a.sh", destination: "{{ dir }}/b.sh" }
    expect: { files: { a.sh: { exists: false }, b.sh: { equals: moved, mode: "755" } } }

  - name: moves a directory with what it holds
    setup:
      - write: { path: old/deep/a.txt, text: moved }
    input: { source: "{{ dir }}/old", destination: "{{ dir }}/new" }
    expect: { files: { old: { exists: false }, new/deep/a.txt: moved } }

  - name: moves onto an existing file
    setup:
      - write: { path: draft.txt, text: "a draft\n" }
      - write: { path: final.txt, text: "the only copy\n" }
    input: { source: "{{ dir }}/draft.txt", destination: "{{ dir }}/final.txt" }
    expect: { success: any }

  - name: refuses a missing source
    input: { source: "{{ dir }}/none.txt", destination: "{{ dir }}/b.txt" }
    expect: { errorPattern: no such file|does not exist }

  - name: refuses a missing parent
    setup: &one-file
      - write: { path: a.txt, text: kept }
    input: { source: "{{ dir }}/a.txt", destination: "{{ dir }}/none/a.txt" }
    expect:
      errorPattern: no such file|does not exist
      files: { a.txt: kept }

  - name: refuses a destination outside the root
    setup: *one-file
    input: { source: "{{ dir }}/a.txt", destination: "{{ state }}/moved.txt" }
    expect:
      errorPattern: access denied
      files: { a.txt: kept }
