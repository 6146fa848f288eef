tool: git
category: actions
description: Works on a local repository.
setup:
  - run:
      - sh
      - -ec
      - |
        export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
        git init -q -b main --template=
        commit() { echo "$1" > a.txt; git add a.txt; git -c user.name=test -c user.email=test@example.com commit -qm "$2"; }
        commit one First
        commit two Second
compare: { ignoreFiles: [.git/] }
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: tells a clean tree from a changed one
    <<: *loose
    quick: true
    steps:
      - input: { action: status, path: "{{ dir }}" }
        expect: { json: { data: { branch: main, clean: true } } }
      - write: { path: new.txt }
      - input: { action: status, path: "{{ dir }}" }
        expect: { json: { data: { clean: false } }, text: { contains: new.txt } }
  - name: lists branches
    <<: *loose
    input: { action: branch, path: "{{ dir }}" }
    expect: { text: { contains: main } }
  - name: limits the log
    <<: *loose
    input: { action: log, path: "{{ dir }}", count: 1 }
    expect: { text: { contains: Second, not: { contains: First } } }
  - name: shows a change
    <<: *loose
    setup: { write: { path: a.txt, text: "three\n" } }
    input: { action: diff, path: "{{ dir }}" }
    expect: { paths: { $.json.data.diff: { contains: ["-two", "+three"] } } }
  - name: refuses a folder that is no repository
    <<: *loose
    setup: { remove: .git }
    input: { action: status, path: "{{ dir }}" }
    expect: { success: false }
  - name: lays out its answer
    input: { action: status, path: "{{ dir }}" }
