tool: autogui_move_mouse
category: autogui
description: Moves the pointer, which each case finds at 50,40.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: jumps
    steps:
      - input: { x: 200, y: 100 }
        expect: { json: { x: 200, y: 100 } }
      - run: *received
        expect: { files: { received: "move 200,100\n" } }

  - name: reaches the corner {{ x }},{{ y }}
    each: [{ x: 0, y: 0 }, { x: 399, y: 299 }]
    input: { x: "{{ x }}", y: "{{ y }}" }
    expect: { json: { x: "{{ x }}", y: "{{ y }}" } }

  - name: adds up relative moves
    steps:
      - input: { x: 30, y: -5, relative: true }
      - input: { x: -1, y: 0, relative: true }
        expect: { json: { x: 79, y: 35 } }
      - run: *received
        expect: { files: { received: "move 80,35\nmove 79,35\n" } }

  - name: glides in ten steps, rounding down in both directions
    steps:
      - input: { x: 75, y: 35, duration: 0.2 }
        expect: { assert: duration >= 200 }
      - run: *received
        expect:
          files:
            received: |
              move 52,39
              move 55,39
              move 57,38
              move 60,38
              move 62,37
              move 65,37
              move 67,36
              move 70,36
              move 72,35
              move 75,35

  - name: does not start a glide that ends off the screen
    steps:
      - input: { x: -51, y: 0, relative: true, duration: 0.1 }
        expect: { errorPattern: "off_screen:" }
      - run: *received
        expect: { files: { received: "" } }

  - name: refuses a negative duration
    input: { x: 60, y: 60, duration: -0.1 }
    expect: { errorPattern: duration }
