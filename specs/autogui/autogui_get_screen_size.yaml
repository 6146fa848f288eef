tool: autogui_get_screen_size
category: autogui
description: Asks the display for its size.
cases:
  - name: is the size of the screen, not of the window
    input: {}
    expect: { json: { width: 400, height: 300 } }
