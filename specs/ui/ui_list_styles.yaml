tool: ui_list_styles
category: ui
description: Lists the styles of fixtures/registry.
cases:
  - name: lists them by name, without their values
    input: {}
    expect:
      paths:
        $.json.styles:
          - { name: default, description: "Round corners, in blue." }
          - { name: square, description: "Sharp corners, in black." }
