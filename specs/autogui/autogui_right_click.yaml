tool: autogui_right_click
category: autogui
description: Clicks the right button.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: clicks button 3
    steps:
      - input: { x: 130, y: 60 }
        expect: { json: { x: 130, y: 60 } }
      - run: *received
        expect: { files: { received: "move 130,60\npress 3 at 130,60\nrelease 3 at 130,60\n" } }

  - name: clicks nowhere for a negative y
    steps:
      - input: { x: 130, y: -1 }
        expect: { errorPattern: "off_screen:" }
      - run: *received
        expect: { files: { received: "" } }
