tool: list_directory
category: list
description: Lists the entries of one directory.
compare:
  # Go adds a heading, a URI and a size for each entry, padding, and a resource block.
  # Without them, what is compared is the name and kind of each entry, and their order.
  strip:
    - '^Directory listing for: .*\n\n'
    - ' \(file://.*'
    - ' \B' # the first of the two spaces after [DIR]
    - '\n$'
  ignore: ["$.content[1]"]
cases:
  - name: lists files, hidden files and directories
    quick: true
    setup:
      - write: { path: a.txt, text: "" }
      - write: { path: .hidden, text: "" }
      - write: { path: sub/inner.txt, text: "" }
    input: { path: "{{ dir }}" }
    expect:
      text: { matches: '\[DIR\] +sub' }
      assert: ["'[FILE] a.txt' in text", "'[FILE] .hidden' in text", "'inner.txt' not in text"]
    # Order has its own case.
    compare: { unordered: [$.text] }

  - name: orders names of mixed case
    setup:
      - run: [touch, cherry, Banana, apple, Date]
    input: { path: "{{ dir }}" }

  - name: lists an empty directory
    input: { path: "{{ dir }}" }
    expect: { text: { not: { contains: "[" } } }

  - name: lists a link to a directory
    setup:
      - mkdir: target
      - symlink: { path: sub/link, target: ../target }
    input: { path: "{{ dir }}/sub" }
    expect: { text: { contains: link } }

  - name: refuses a file
    setup:
      - write: { path: a.txt, text: "" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { errorPattern: not a directory }

  - name: refuses a missing directory
    input: { path: "{{ dir }}/none" }
    expect: { errorPattern: no such file|does not exist }

  - name: refuses a directory outside the root
    input: { path: "{{ state }}" }
    expect: { errorPattern: access denied }
