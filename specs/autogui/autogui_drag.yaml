tool: autogui_drag
category: autogui
description: Moves with a button held.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: presses at the start and releases at the end
    steps:
      - input: { fromX: 60, fromY: 70, toX: 200, toY: 150 }
        expect: { json: { x: 200, y: 150 } }
      - run: *received
        expect:
          files: { received: "move 60,70\npress 1 at 60,70\nmove 200,150\nrelease 1 at 200,150\n" }

  - name: holds the button beyond the window
    steps:
      - input: { fromX: 50, fromY: 40, toX: 399, toY: 0, button: right }
      - run: *received
        expect: { files: { received: "press 3 at 50,40\nmove 399,0\nrelease 3 at 399,0\n" } }

  - name: glides from the start, not from where the pointer was
    steps:
      - input: { fromX: 100, fromY: 100, toX: 97, toY: 100, duration: 0.1 }
        expect: { assert: duration >= 100 }
      - run: *received
        expect:
          files:
            received: |
              move 100,100
              press 1 at 100,100
              move 99,100
              move 98,100
              move 97,100
              release 1 at 97,100

  - name: presses nothing if the {{ end }} is off the screen
    each: [{ end: start, from: -1, to: 60 }, { end: end, from: 60, to: 400 }]
    steps:
      - input: { fromX: "{{ from }}", fromY: 70, toX: "{{ to }}", toY: 70 }
        expect: { errorPattern: "off_screen:" }
      - run: *received
        expect: { files: { received: "" } }
