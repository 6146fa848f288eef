tool: autogui_click
category: autogui
description: Clicks at a point. fixtures/desktop/window.py says what `received` holds.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: moves, and then clicks the left button once
    steps:
      - input: { x: 100, y: 70 }
        expect: { json: { x: 100, y: 70 } }
      - run: *received
        expect: { files: { received: "move 100,70\npress 1 at 100,70\nrelease 1 at 100,70\n" } }

  - name: clicks the {{ button }} button
    each: [{ button: middle, n: 2 }, { button: right, n: 3 }]
    steps:
      - input: { x: 50, y: 40, button: "{{ button }}" }
      - run: *received
        expect: { files: { received: "press {{ n }} at 50,40\nrelease {{ n }} at 50,40\n" } }

  - name: hits the window's {{ which }} pixel
    each: [{ which: first, x: 40, y: 30 }, { which: last, x: 279, y: 189 }]
    steps:
      - input: { x: "{{ x }}", y: "{{ y }}" }
      - run: *received
        expect: { files: { received: { contains: "press 1 at {{ x }},{{ y }}\n" } } }

  - name: misses the window by a pixel
    steps:
      - input: { x: 280, y: 189 }
      - run: *received
        expect: { files: { received: "" } }

  - name: waits between clicks
    steps:
      - input: { x: 50, y: 40, clicks: 3, interval: 0.1 }
        expect: { assert: duration >= 200 }
      - run: *received
        expect: { files: { received: { matches: '^(press 1 at 50,40\nrelease 1 at 50,40\n){3}$' } } }

  - name: does not wait around a single click
    timeout: 9s
    input: { x: 50, y: 40, interval: 10 }

  - name: clicks nowhere for {{ what }}
    each:
      - { what: a negative x, x: -1, y: 70 }
      - { what: the screen's height, x: 100, y: 300 }
      - { what: an x that is in the window modulo 65536, x: 65636, y: 70 }
    steps:
      - input: { x: "{{ x }}", y: "{{ y }}" }
        expect: { errorPattern: "off_screen:" }
      - run: *received
        expect: { files: { received: "" } }

  - name: refuses {{ what }}
    each:
      - { what: an unknown button, x: 50, button: back, clicks: 1, cause: middle }
      - { what: no clicks, x: 50, button: left, clicks: 0, cause: clicks }
      - { what: half a pixel, x: 50.5, button: left, clicks: 1, cause: integer }
    input: { x: "{{ x }}", y: 40, button: "{{ button }}", clicks: "{{ clicks }}" }
    expect: { errorPattern: "{{ cause }}" }
