tool: autogui_screenshot
category: autogui
description: Takes a PNG of the screen. The servers' encoders differ, so their pixels are compared.
cases:
  - name: takes the whole screen
    input: {}
    expect:
      content: [{ type: image, mimeType: image/png, image: { format: png, width: 400, height: 300 } }]

  - name: takes a region of odd width
    input: { x: 85, y: 35, width: 51, height: 7 }
    expect: { content: [{ image: { width: 51, height: 7 } }] }

  - name: reaches the edge where a size is 0
    input: { x: 220, y: 110, height: 4 }
    expect: { content: [{ image: { width: 180, height: 4 } }] }

  - name: takes the last pixel
    input: { x: 399, y: 299, width: 1, height: 1 }
    expect: { content: [{ image: { width: 1, height: 1 } }] }

  - name: saves a region that is found where it was taken
    steps:
      - input: { x: 48, y: 38, width: 45, height: 5, path: "{{ dir }}/new/shot.jpg" }
        expect:
          text: "Saved 45x5 to {{ dir }}/new/shot.jpg"
          files: { new/shot.jpg: { image: { format: png, width: 45, height: 5 } } }
      - call: autogui_locate_on_screen
        input: { imagePath: "{{ dir }}/new/shot.jpg" }
        expect: { json: { x: 48, y: 38 } }

  - name: does not clip a region that {{ what }}
    each:
      - { what: is a pixel too wide, x: 391, y: 0, width: 10 }
      - { what: starts at the right edge, x: 400, y: 0, width: 0 }
      - { what: starts below the screen, x: 0, y: 310, width: 0 }
    input: { x: "{{ x }}", y: "{{ y }}", width: "{{ width }}", path: "{{ dir }}/shot.png" }
    expect: { errorPattern: "off_screen:", files: { shot.png: { exists: false } } }

  - name: refuses a negative width
    input: { x: 100, width: -10 }
    expect: { errorPattern: width }

  - name: refuses to write {{ where }}
    each:
      - { where: outside the root, path: "{{ state }}/shot.png", cause: outside_root }
      - { where: over a folder, path: "{{ dir }}", cause: is_directory }
    input: { path: "{{ path }}" }
    expect: { errorPattern: "{{ cause }}:" }
