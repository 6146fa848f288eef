tool: autogui_click
cases:
  - name: no tool falls back to DISPLAY
    steps:
      - input: { x: 100, y: 70 }
        expect: &refused { errorPattern: "no_display:" }
      - call: autogui_type
        input: { text: a }
        expect: *refused
      - call: autogui_screenshot
        input: {}
        expect: *refused
      - run: cat {{ state }}/window > received
        expect: { files: { received: "" } }
