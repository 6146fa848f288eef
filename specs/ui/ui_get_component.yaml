tool: ui_get_component
category: ui
description: Describes one component.
cases:
  - name: keeps the order of what it needs
    input: { name: dialog }
    expect:
      json:
        name: dialog
        type: layout
        category: overlays
        description: A modal card with a close button.
        needs: [icon-button, card, button]
        neededBy: []

  - name: orders what needs it, and leaves out blocks
    input: { name: button }
    expect: { json: { needs: [], neededBy: [dialog, icon-button] } }

  - name: counts only what needs it directly
    input: { name: icon }
    expect: { json: { name: icon, neededBy: [icon-button] } }

  - name: refuses {{ what }}
    each:
      - { what: another case, name: qrcode }
      - { what: a block, name: sign-in }
      - { what: the empty name, name: "" }
      - { what: a member of every JavaScript object, name: constructor }
    input: { name: "{{ name }}" }
    expect: { errorPattern: "not_found:" }

  - name: needs a name
    input: {}
    expect: { errorPattern: '\bname\b' }
