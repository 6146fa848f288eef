tool: create_directory
category: write
description: Makes sure that a directory exists.
compare:
  # Go's extra resource block is compared once, in calls.yaml.
  ignore: ["$.content[1]"]
cases:
  - name: creates a directory
    quick: true
    input: { path: "{{ dir }}/new" }
    expect: { files: { new: { kind: dir } } }

  - name: creates missing parents
    input: { path: "{{ dir }}/a/b/c" }
    expect: { success: any }

  - name: leaves an existing directory alone
    setup:
      - write: { path: sub/a.txt, text: kept }
    input: { path: "{{ dir }}/sub" }
    expect: { files: { sub/a.txt: kept } }
    # Two wordings of "done".
    compare: { mask: ["Successfully created directory|Directory already exists:"] }

  - name: refuses the name of a file
    setup:
      - write: { path: taken, text: kept }
    input: { path: "{{ dir }}/taken" }
    expect:
      errorPattern: exists
      files: { taken: kept }

  - name: refuses a path outside the root
    input: { path: "{{ state }}/created" }
    expect: { errorPattern: access denied }
