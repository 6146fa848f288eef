tool: fs
category: actions
description: Reads and changes files.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: reads a file
    <<: *loose
    quick: true
    setup: { write: { path: a.txt, text: "one\ntwo\n" } }
    input: { action: read, path: "{{ dir }}/a.txt" }
    expect: { text: { matches: 'one.*two' } }
  - name: reads a window of lines
    <<: *loose
    setup: { write: { path: a.txt, text: "alpha\nbeta\ngamma\n" } }
    input: { action: read, path: "{{ dir }}/a.txt", offset: 1, limit: 1 }
    expect: { text: { contains: beta, not: { matches: alpha|gamma } } }
  - name: refuses a missing file
    <<: *loose
    input: { action: read, path: "{{ dir }}/none.txt" }
    expect: { errorPattern: not found|no such file }
  - name: reads a file that is not UTF-8
    <<: *loose
    setup: { write: { path: a.txt, base64: Y2Fm6Qo= } }
    input: { action: read, path: "{{ dir }}/a.txt" }
    expect: { success: any }
  - name: reads an image
    <<: *loose
    setup: { copy: { from: ../../fixtures/images/scene.png, to: a.png } }
    input: { action: read, path: "{{ dir }}/a.png" }
    expect: { success: any }
  - name: writes a new file and its parents
    <<: *loose
    input: { action: write, path: "{{ dir }}/deep/a.txt", content: "café\n" }
    expect: { files: { deep/a.txt: "café\n" } }
  - name: writes over a file
    <<: *loose
    setup: { write: { path: a.txt, text: old } }
    input: { action: write, path: "{{ dir }}/a.txt", content: new }
    expect: { success: any }
  - name: refuses to write outside its root
    <<: *loose
    input: { action: write, path: "{{ state }}/outside.txt", content: x }
    expect: { success: false }
  - name: tells the size of a file
    <<: *loose
    setup: { write: { path: a.txt, text: "12345" } }
    input: { action: stat, path: "{{ dir }}/a.txt" }
    expect: { paths: { $.json..size: 5 } }
  - name: lists a folder
    <<: *loose
    setup: { write: { path: a.txt } }
    input: { action: list, path: "{{ dir }}" }
    expect: { success: any }
  - name: searches text
    <<: *loose
    setup: { write: { path: a.txt, text: "needle\n" } }
    input: { action: search_text, path: "{{ dir }}", pattern: needle }
    expect: { success: any }
  - name: makes a folder
    <<: *loose
    input: { action: mkdir, path: "{{ dir }}/a/b" }
    expect: { files: { a/b: { kind: dir } } }
  - name: moves a file
    <<: *loose
    setup: { write: { path: a.txt, text: moved } }
    input: { action: mv, path: "{{ dir }}/a.txt", destination: "{{ dir }}/b.txt" }
    expect: { files: { a.txt: { exists: false }, b.txt: moved } }
  - name: removes only when confirmed
    <<: *loose
    setup: { write: { path: a.txt, text: kept } }
    steps:
      - input: { action: rm, path: "{{ dir }}/a.txt" }
        expect: { success: false, files: { a.txt: kept } }
      - input: { action: rm, path: "{{ dir }}/a.txt", confirm: true }
        expect: { files: { a.txt: { exists: false } } }
  - name: lays out its answer
    setup: { write: { path: a.txt, text: "one\n" } }
    input: { action: read, path: "{{ dir }}/a.txt" }
