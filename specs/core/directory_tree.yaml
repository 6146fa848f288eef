tool: directory_tree
category: files
description: Draws a folder as a tree.
cases:
  - name: draws nested folders
    quick: true
    setup:
      - write: { path: a/b/one.txt, text: "" }
      - write: { path: a/two.txt, text: "" }
      - write: { path: m.txt, text: "" }
      - write: { path: z/y/three.txt, text: "" }
    input: { path: "{{ dir }}" }
    expect:
      text: |
        .
        ├── a/
        │   ├── b/
        │   │   └── one.txt
        │   └── two.txt
        ├── m.txt
        └── z/
            └── y/
                └── three.txt

  - name: draws an empty folder
    input: { path: "{{ dir }}" }
    expect: { text: ".\n" }

  - name: takes a relative path
    quick: true
    input: { path: data/ }
    expect: { text: ".\n├── settings.json\n└── towers.csv\n" }

  - name: descends three levels by default
    setup:
      - mkdir: a/b/c/d
    input: { path: "{{ dir }}" }
    expect: { text: ".\n└── a/\n    └── b/\n        └── c/\n" }

  - name: "stops at depth {{ depth }}"
    each:
      - { depth: 1, tree: ".\n└── a/\n" }
      - { depth: 2, tree: ".\n└── a/\n    └── b/\n" }
    setup:
      - mkdir: a/b/c
    input: { path: "{{ dir }}", maxDepth: "{{ depth }}" }
    expect: { text: "{{ tree }}" }

  - name: leaves hidden names out before choosing the last branch
    setup:
      - write: { path: "+a/.inner", text: "" }
      - write: { path: .last, text: "" }
    steps:
      - input: { path: "{{ dir }}" }
        expect: { text: ".\n└── +a/\n" }
      - input: { path: "{{ dir }}", showHidden: true }
        expect: { text: ".\n├── +a/\n│   └── .inner\n└── .last\n" }

  - name: does not follow a symlink
    setup:
      - symlink: { path: again, target: . }
    input: { path: "{{ dir }}", maxDepth: 20 }
    expect: { text: ".\n└── again@\n" }

  - name: orders by code point
    setup:
      - run: [touch, "😀", "\uFF5E", a, B]
    input: { path: "{{ dir }}" }
    expect: { text: ".\n├── B\n├── a\n├── \uFF5E\n└── 😀\n" }

  - name: "refuses a depth of {{ depth }}"
    each: [{ depth: 0 }, { depth: 21 }]
    input: { path: "{{ dir }}", maxDepth: "{{ depth }}" }
    expect: { errorPattern: maxDepth }

  - name: refuses a file
    input: { path: README.md }
    expect: { errorPattern: "not_directory:" }

  - name: refuses a folder outside the root
    input: { path: "{{ state }}" }
    expect: { errorPattern: "outside_root:" }
