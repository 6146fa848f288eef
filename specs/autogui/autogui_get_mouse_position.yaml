tool: autogui_get_mouse_position
category: autogui
description: Asks the display where the pointer is.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: sees a move that was not its own
    steps:
      - call: autogui_move_mouse
        input: { x: 310, y: 220 }
      - input: {}
        expect: { json: { x: 310, y: 220 } }
      # The window now puts the pointer back.
      - run: *received
      - input: {}
        expect: { json: { x: 50, y: 40 } }
