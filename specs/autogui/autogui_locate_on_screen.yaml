tool: autogui_locate_on_screen
category: autogui
description: >
  Finds an image on the screen. The window shows a 5×4 badge at 220,110 and 100,150, and at 60,80 one
  whose last pixel is off by 1 in blue. The images were drawn without a display.
setup:
  - copy: images
cases:
  - name: finds {{ what }}
    each:
      - { what: the topmost of two, file: badge, x: 220, y: 110, width: 5 }
      - { what: a shade of difference, file: flawed, x: 60, y: 80, width: 5 }
      - { what: an image with a palette, file: palette, x: 220, y: 110, width: 5 }
      - { what: the colours under full transparency, file: transparent, x: 220, y: 110, width: 5 }
      - { what: where green meets blue, file: corner, x: 128, y: 38, width: 4 }
    input: { imagePath: "{{ dir }}/{{ file }}.png" }
    expect: { json: { x: "{{ x }}", y: "{{ y }}", width: "{{ width }}", height: 4 } }

  - name: takes the best match, not the first that is good enough
    input: { imagePath: "{{ dir }}/badge.png", confidence: 0.5 }
    expect: { json: { x: 220, y: 110 } }

  - name: accepts exactly the confidence, and no less
    description: 15 of the 20 pixels match, at all three badges.
    steps:
      - input: { imagePath: "{{ dir }}/stained.png", confidence: 0.75 }
        expect: { json: { x: 60, y: 80 } }
      - input: { imagePath: "{{ dir }}/stained.png", confidence: 0.76 }
        expect: { errorPattern: "no_match:" }

  - name: refuses {{ what }}
    each:
      - { what: a missing file, path: "{{ dir }}/none.png", cause: not_found }
      - { what: a folder, path: "{{ dir }}", cause: is_directory }
      - { what: a BMP named .png, path: "{{ dir }}/bitmap.png", cause: not_image }
      - { what: half a PNG, path: "{{ dir }}/cut.png", cause: not_image }
      - { what: 65 pixels of width, path: "{{ dir }}/wide.png", cause: too_large }
      - { what: a file outside the root, path: "{{ state }}/badge.png", cause: outside_root }
    input: { imagePath: "{{ path }}" }
    expect: { errorPattern: "{{ cause }}:" }

  - name: refuses a confidence in per cent
    input: { imagePath: "{{ dir }}/badge.png", confidence: 90 }
    expect: { errorPattern: confidence }
