tool: autogui_hotkey
category: autogui
description: Presses keys together.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: presses in order, and releases in reverse
    steps:
      - input: { keys: [ctrl, shift, t] }
        expect: { text: Pressed ctrl+shift+t }
      - run: *received
        expect:
          files:
            received: |
              down Control_L
              down Shift_L
              down T
              up T
              up Shift_L
              up Control_L
              text "\u0014"

  - name: does not move a modifier to the front
    steps:
      - input: { keys: [a, shift] }
      - run: *received
        expect: { files: { received: "down a\ndown Shift_L\nup Shift_L\nup a\ntext \"a\"\n" } }

  - name: knows {{ what }}
    each:
      - { what: the other modifiers, keys: [alt, super], symbols: "Alt_L\ndown Super_L" }
      - { what: the arrows, keys: [left, up, right, down], symbols: "Left\ndown Up\ndown Right\ndown Down" }
      - { what: the function keys, keys: [f1, f10, f12], symbols: "F1\ndown F10\ndown F12" }
      - what: the editing keys
        keys: [backspace, delete, home, end, escape, enter, tab, space, "7"]
        symbols: "BackSpace\ndown Delete\ndown Home\ndown End\ndown Escape\ndown Return\ndown Tab\ndown space\ndown 7"
    steps:
      - input: { keys: "{{ keys }}" }
      - run: *received
        expect: { files: { received: { matches: '^down {{ symbols }}\nup ' } } }

  - name: presses nothing for {{ what }}
    each:
      - { what: an unknown key after a known one, keys: [ctrl, f13], cause: unknown_key }
      - { what: a capital, keys: [ctrl, C], cause: unknown_key }
      - { what: keys joined by a plus, keys: [ctrl+c], cause: unknown_key }
      - { what: a key twice, keys: [ctrl, a, ctrl], cause: invalid_argument }
      - { what: no keys, keys: [], cause: invalid_argument }
    steps:
      - input: { keys: "{{ keys }}" }
        expect: { errorPattern: "{{ cause }}:" }
      - run: *received
        expect: { files: { received: "" } }
