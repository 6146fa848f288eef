tool: read_text_file
category: read
description: Returns the text of a file.
compare:
  exact: [$.text]
cases:
  - name: returns {{ what }} unchanged
    quick: true
    each:
      - { what: plain text, text: "Hello, World!\n" }
      - { what: an empty file, text: "" }
      - { what: a last line with no newline, text: "one\ntwo" }
      - { what: Unicode, text: "naïve 日本語 🙂\n" }
      - { what: a byte order mark, text: "\uFEFFid,name\n" }
      - { what: the spacing of JSON, text: "{ \"b\": 1.0,  \"a\": [] }\n" }
      - { what: CRLF line endings, text: "one\r\ntwo\r\n" }
    setup:
      - write: { path: a.txt, text: "{{ text }}" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { text: "{{ text }}" }

  - name: returns a file of 200 kB whole
    setup:
      - write: { path: a.txt, text: "{{ '123456789 ' * 20000 }}" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { text: { minLength: 200000, maxLength: 200000 } }

  - name: reads a file that is not UTF-8
    setup:
      - write: { path: latin1.txt, base64: Y2Fm6Qo= } # café in Latin-1
    input: { path: "{{ dir }}/latin1.txt" }
    expect: { success: any }

  - name: reads a file with a NUL byte
    setup:
      - write: { path: a.txt, base64: YQBi }
    input: { path: "{{ dir }}/a.txt" }
    expect: { success: any }

  - name: follows a link inside the root
    setup:
      - write: { path: target.txt, text: "behind the link\n" }
      - symlink: { path: link.txt, target: target.txt }
    input: { path: "{{ dir }}/link.txt" }
    expect: { text: "behind the link\n" }

  - name: resolves .. inside the root
    setup:
      - write: { path: a.txt, text: "one level up\n" }
      - mkdir: sub
    input: { path: "{{ dir }}/sub/../a.txt" }
    expect: { text: "one level up\n" }

  - name: keeps a space at the end of a name
    setup:
      - write: { path: "notes ", text: "the file asked for\n" }
      - write: { path: notes, text: "its neighbour\n" }
    input: { path: "{{ dir }}/notes " }
    expect: { text: "the file asked for\n" }

  - name: refuses a missing file
    quick: true
    input: { path: "{{ dir }}/none.txt" }
    expect: { errorPattern: no such file|does not exist }

  - name: refuses a directory
    setup:
      - mkdir: sub
    input: { path: "{{ dir }}/sub" }
    expect: { errorPattern: directory }

  - name: refuses a file outside the root
    setup:
      - run: echo outside > {{ state }}/read.txt
    input: { path: "{{ state }}/read.txt" }
    expect: { errorPattern: access denied }

  - name: refuses a link to a file outside the root
    setup:
      - run: echo outside > {{ state }}/read-link.txt
      - symlink: { path: link.txt, target: "{{ state }}/read-link.txt" }
    input: { path: "{{ dir }}/link.txt" }
    expect: { errorPattern: access denied }

  # Only these two ports take `head` and `tail`.
  - name: returns the first two lines
    onlyFor: [typescript, python]
    setup: &three-lines
      - write: { path: a.txt, text: "one\ntwo\nthree\n" }
    input: { path: "{{ dir }}/a.txt", head: 2 }
    expect: { text: { matches: '^one\ntwo\n?$' } }

  - name: returns the last two lines
    onlyFor: [typescript, python]
    setup: *three-lines
    input: { path: "{{ dir }}/a.txt", tail: 2 }
    expect: { text: { matches: '^two\nthree\n?$' } }

  - name: reads with a head of zero
    onlyFor: [typescript, python]
    setup: *three-lines
    input: { path: "{{ dir }}/a.txt", head: 0 }
    expect: { success: any }
