tool: ui_add_component
category: ui
description: Copies a component, and those that it needs, into a project.
setup:
  - write: { path: components.json, text: '{"framework": "html", "style": "square", "more": 1}' }
cases:
  - name: writes all that it needs, in install order and the project's style
    input: { name: dialog, path: "{{ dir }}" }
    expect:
      json:
        written:
          - components/icon.html
          - components/button.html
          - components/icon-button.html
          - components/card.html
          - components/dialog.html
        kept: []
      files:
        components/card.html: "<section style=\"border-radius: 0\">\r\n  <slot>Café 😀</slot>\r\n</section>"
        components/dialog.html: { contains: "border-color: black" }
        components/input.html: { exists: false }

  - name: uses the folder of the framework that ui_init set
    setup:
      - call: ui_init
        input: { path: "{{ dir }}/site", framework: django }
    input: { name: input, path: "{{ dir }}/site" }
    expect:
      json: { written: [templates/ui/input.html] }
      files: { site/templates/ui/input.html: { contains: "border-radius: 6px" } }

  - name: applies a style to what it needs too, and not to the project
    input: { name: icon-button, path: "{{ dir }}", style: default }
    expect:
      files:
        components/icon.html: { contains: ✓ }
        components.json: { contains: square }

  - name: overwrites only the named component
    setup:
      - write: { path: components/button.html, text: mine }
      - write: { path: components/icon-button.html, text: mine }
    input: { name: icon-button, path: "{{ dir }}", overwrite: true }
    expect:
      json:
        written: [components/icon.html, components/icon-button.html]
        kept: [components/button.html]
      files: { components/button.html: mine, components/icon-button.html: { contains: Close } }

  - name: writes nothing if the component is there
    setup:
      - write: { path: components/dialog.html, text: mine }
    input: { name: dialog, path: "{{ dir }}" }
    expect:
      errorPattern: "already_exists:"
      files: { components/dialog.html: mine, components/icon.html: { exists: false } }

  - name: writes nothing if a later file is a folder
    setup:
      - mkdir: components/card.html
    input: { name: dialog, path: "{{ dir }}" }
    expect: { errorPattern: "is_directory:", files: { components/icon.html: { exists: false } } }

  - name: writes nothing if a later file links out of the root
    setup:
      - symlink: { path: components/card.html, target: "{{ state }}/card.html" }
    input: { name: dialog, path: "{{ dir }}" }
    expect: { errorPattern: "outside_root:", files: { components/icon.html: { exists: false } } }

  - name: does not look for a project further up
    setup:
      - mkdir: inner
    input: { name: button, path: "{{ dir }}/inner" }
    expect: { errorPattern: "no_project:" }

  - name: checks the {{ what }} before the project
    each:
      - { what: name, name: sign-in, style: "" }
      - { what: style, name: button, style: neon }
    input: { name: "{{ name }}", style: "{{ style }}", path: "{{ dir }}/none" }
    expect: { errorPattern: "not_found:" }

  - name: refuses settings with {{ what }}
    each:
      - { what: a trailing comma, text: '{"style": "square", "framework": "html",}' }
      - { what: "null", text: "null" }
      - { what: keys in capitals, text: '{"Style": "square", "Framework": "html"}' }
      - { what: an unknown style, text: '{"style": "neon", "framework": "html"}' }
    setup:
      - write: { path: components.json, text: "{{ text }}" }
    input: { name: button, path: "{{ dir }}", style: default }
    expect: { errorPattern: "invalid_project:", files: { components: { exists: false } } }
