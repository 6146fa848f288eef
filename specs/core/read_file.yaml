tool: read_file
category: files
description: Reads a text file, byte for byte.
compare: { exact: [$.text] }
cases:
  - name: reads an existing file
    quick: true
    setup:
      - write: { path: hello.txt, text: "Hello, World!\n" }
    input: { path: "{{ dir }}/hello.txt" }
    expect:
      content: [{ type: text }]
      text: "Hello, World!\n"

  - name: resolves a relative path against the root
    input: { path: docs/../README.md }
    expect: { text: { matches: '^# Lighthouse\n' } }

  - name: "keeps {{ what }}"
    each:
      - { what: an empty file, content: "" }
      - { what: a last line without LF, content: "one\ntwo" }
      - { what: surrounding blanks, content: "\n  one\t \n\n" }
      - { what: CRLF and a lone CR, content: "one\r\ntwo\rthree\r\n" }
      - { what: a byte order mark, content: "\uFEFFone" }
      - { what: astral characters, content: "😀 𝄞 𠮷" }
      - { what: composed and combining accents, content: "\u00E9 e\u0301" }
      - { what: control characters, content: "a\0b\e[0m\x7F" }
      - { what: the replacement character, content: "a\uFFFDb" }
      - { what: the spelling of JSON, content: '{ "b": 1.0,  "a": "\u00fc<&>" }' }
    setup:
      - write: { path: a.txt, text: "{{ content }}" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { text: "{{ content }}" }

  - name: "returns {{ what }}"
    each:
      - { what: the first line, offset: 0, limit: 1, lines: "one\n" }
      - { what: lines from the middle, offset: 1, limit: 2, lines: "two\r\n\n" }
      - { what: all after an offset, offset: 3, limit: 0, lines: "four" }
      - { what: fewer lines than the limit, offset: 2, limit: 1000000, lines: "\nfour" }
      - { what: nothing past the end, offset: 9, limit: 1, lines: "" }
    setup:
      - write: { path: a.txt, text: "one\ntwo\r\n\nfour" }
    input: { path: "{{ dir }}/a.txt", offset: "{{ offset }}", limit: "{{ limit }}" }
    expect: { text: "{{ lines }}" }

  - name: ends a line at LF only
    setup:
      - write: { path: a.txt, text: "a\rb\vc\fd\u0085e\u2028f\nsecond\n" }
    input: { path: "{{ dir }}/a.txt", offset: 1 }
    expect: { text: "second\n" }

  - name: reads a file of the largest size
    setup:
      - write: { path: big.txt, text: "{{ '€uro 123456789' * 65536 }}" }
    input: { path: "{{ dir }}/big.txt" }
    expect: { text: "{{ '€uro 123456789' * 65536 }}" }

  - name: "takes a name {{ what }}"
    each:
      - { what: with blanks and Unicode, file: " größe 😀.txt " }
      - { what: that starts with two dots, file: "..a.txt" }
      - { what: with signs of URLs and shells, file: '%41 #$HOME\*' }
    setup:
      - write: { path: "{{ file }}", text: found }
    input: { path: "{{ dir }}/{{ file }}" }
    expect: { text: found }

  - name: follows a chain of symlinks
    setup:
      - write: { path: real/a.txt, text: found }
      - symlink: { path: near, target: real/a.txt }
      - symlink: { path: far, target: "{{ dir }}/near" }
    input: { path: "{{ dir }}/far" }
    expect: { text: found }

  - name: applies .. after following a symlink
    setup:
      - mkdir: real/inner
      - write: { path: real/a.txt, text: beside the target }
      - write: { path: a.txt, text: beside the link }
      - symlink: { path: link, target: real/inner }
    input: { path: "{{ dir }}/link/../a.txt" }
    expect: { text: beside the target }
---
tool: read_file
category: files
description: Refuses all but text files inside the root.
cases:
  - name: refuses a missing file
    quick: true
    input: { path: "{{ dir }}/none.txt" }
    expect: { errorPattern: "not_found:" }

  - name: "refuses {{ what }}"
    each:
      - { what: a folder, path: folder, cause: is_directory }
      - { what: a path through a file, path: a.txt/b.txt, cause: not_directory }
      - { what: a dangling symlink, path: dangling, cause: not_found }
      - { what: a symlink loop, path: loop, cause: link_loop }
      - { what: a path with NUL, path: "a.txt\0.png", cause: invalid_argument }
    setup:
      - mkdir: folder
      - write: { path: a.txt, text: one }
      - symlink: { path: dangling, target: none.txt }
      - symlink: { path: loop, target: loop }
    input: { path: "{{ dir }}/{{ path }}" }
    expect: { errorPattern: "{{ cause }}:" }

  - name: "refuses bytes of {{ what }}"
    each:
      - { what: Latin-1, bytes: "Y2Fm6Q==" }
      - { what: a cut-off character, bytes: "YfCfmA==" }
      - { what: an encoded surrogate, bytes: "7aCA" }
    setup:
      - write: { path: a.txt, base64: "{{ bytes }}" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { errorPattern: "not_text:" }

  - name: refuses a named pipe without waiting on it
    setup:
      - run: [mkfifo, pipe]
    input: { path: "{{ dir }}/pipe" }
    expect: { errorPattern: "not_text:" }

  - name: refuses a file one byte too large
    setup:
      - write: { path: big.txt, text: "{{ 'é' * 524288 }}x" }
    input: { path: "{{ dir }}/big.txt" }
    expect: { errorPattern: "too_large:" }

  - name: refuses an empty path
    input: { path: "" }
    expect: { errorPattern: "invalid_argument:" }

  - name: refuses a missing path argument
    input: {}
    expect: { errorPattern: '\bpath\b' }

  - name: "refuses {{ what }} as the path"
    each:
      - { what: a number, value: 5 }
      - { what: "null", value: null }
      - { what: a list, value: [README.md] }
    input: { path: "{{ value }}" }
    expect: { errorPattern: string }

  - name: "refuses an offset of {{ offset }}"
    each: [{ offset: -1 }, { offset: 1.5 }, { offset: 1000001 }]
    input: { path: README.md, offset: "{{ offset }}" }
    expect: { errorPattern: offset|expected usize }
---
tool: read_file
category: files
description: Stays inside the root.
setup:
  - run: "echo secret > {{ state }}/read.txt"
cases:
  - name: refuses an absolute path outside the root
    quick: true
    input: { path: "{{ state }}/read.txt" }
    expect: { errorPattern: "outside_root:" }

  - name: refuses to climb out of the root
    input: { path: "{{ '../' * 30 }}{{ state }}/read.txt" }
    expect: { errorPattern: "outside_root:" }

  - name: does not tell whether a file outside the root exists
    input: { path: "{{ state }}/none.txt" }
    expect: { errorPattern: "outside_root:" }

  - name: "refuses a symlink to {{ what }} outside the root"
    each:
      - { what: a file, path: file }
      - { what: a folder, path: folder/read.txt }
      - { what: a file behind a missing folder, path: none/../file }
    setup:
      - symlink: { path: file, target: "{{ state }}/read.txt" }
      - symlink: { path: folder, target: "{{ state }}" }
    input: { path: "{{ dir }}/{{ path }}" }
    expect: { errorPattern: "outside_root:" }

  - name: refuses a neighbour whose name starts like the root's
    setup:
      - run: [cp, "{{ state }}/read.txt", "{{ workspace }}.txt"]
    input: { path: "{{ workspace }}.txt" }
    expect: { errorPattern: "outside_root:" }
    teardown:
      - run: [rm, "{{ workspace }}.txt"]
