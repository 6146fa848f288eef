tool: autogui_double_click
category: autogui
description: Clicks the left button twice.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: releases between the clicks
    steps:
      - input: { x: 120, y: 90 }
        expect: { json: { x: 120, y: 90 } }
      - run: *received
        expect:
          files:
            received: |
              move 120,90
              press 1 at 120,90
              release 1 at 120,90
              press 1 at 120,90
              release 1 at 120,90

  - name: clicks nowhere for the screen's width
    steps:
      - input: { x: 400, y: 90 }
        expect: { errorPattern: "off_screen:" }
      - run: *received
        expect: { files: { received: "" } }
