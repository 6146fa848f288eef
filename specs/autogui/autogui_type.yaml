tool: autogui_type
category: autogui
description: Types ASCII text.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: holds Shift around each shifted character
    steps:
      - input: { text: "H!ii" }
        expect: { json: { typed: 4 } }
      - run: *received
        expect:
          files:
            received: |
              down Shift_L
              down H
              up H
              up Shift_L
              down Shift_L
              down exclam
              up exclam
              up Shift_L
              down i
              up i
              down i
              up i
              text "H!ii"

  - name: spells {{ what }}
    each:
      - { what: letters and digits, text: The quick brown fox jumps over a lazy dog 0123456789 }
      - { what: signs, text: " !#$%&'()*+,-./:;<=>?@[]^_`{|}~" }
      - { what: the name of a key, text: "{enter}" }
    steps:
      - input: { text: "{{ text }}" }
        expect: { json: { typed: "{{ text | length }}" } }
      - run: *received
        expect: { files: { received: { contains: "\ntext \"{{ text }}\"\n" } } }

  - name: takes a backslash and a quote literally
    steps:
      - input: { text: '\n"' }
      - run: *received
        expect: { files: { received: { contains: 'text "\\n\""' } } }

  - name: sends Return for LF, and Tab
    steps:
      - input: { text: "\n\t" }
      - run: *received
        expect:
          files: { received: "down Return\nup Return\ndown Tab\nup Tab\ntext \"\\r\\t\"\n" }

  - name: types nothing for the empty text
    steps:
      - input: { text: "" }
        expect: { json: { typed: 0 } }
      - run: *received
        expect: { files: { received: "" } }

  - name: waits between characters
    steps:
      - input: { text: abc, interval: 0.1 }
        expect: { assert: duration >= 200 }
      - run: *received
        expect: { files: { received: { contains: 'text "abc"' } } }

  - name: types none of a text that ends with {{ what }}
    each:
      - { what: é, text: café }
      - { what: CRLF, text: "a\r\n" }
      - { what: a character whose code is Return's keysym, text: "a\uFF0D" }
    steps:
      - input: { text: "{{ text }}" }
        expect: { errorPattern: "unknown_key:" }
      - run: *received
        expect: { files: { received: "" } }
