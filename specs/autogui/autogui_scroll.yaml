tool: autogui_scroll
category: autogui
description: Turns the wheel at a point.
serial: true
x-received: &received cat {{ services.window.pipe }} > received
setup:
  - run: *received
cases:
  - name: scrolls {{ direction }} with button {{ n }}
    each:
      - { direction: up, n: 4 }
      - { direction: down, n: 5 }
      - { direction: left, n: 6 }
      - { direction: right, n: 7 }
    steps:
      - input: { x: 90, y: 80, direction: "{{ direction }}" }
        expect: { json: { x: 90, y: 80 } }
      - run: *received
        expect: { files: { received: "move 90,80\npress {{ n }} at 90,80\nrelease {{ n }} at 90,80\n" } }

  - name: sends each notch
    steps:
      - input: { x: 50, y: 40, direction: down, clicks: 10 }
      - run: *received
        expect: { files: { received: { matches: '^(press 5 at 50,40\nrelease 5 at 50,40\n){10}$' } } }

  - name: refuses {{ what }}
    each:
      - { what: an unknown direction, x: 50, direction: UP, clicks: 1, cause: direction }
      - { what: negative clicks, x: 50, direction: up, clicks: -1, cause: clicks }
      - { what: a point off the screen, x: 400, direction: up, clicks: 1, cause: "off_screen:" }
    steps:
      - input: { x: "{{ x }}", y: 40, direction: "{{ direction }}", clicks: "{{ clicks }}" }
        expect: { errorPattern: "{{ cause }}" }
      - run: *received
        expect: { files: { received: "" } }
