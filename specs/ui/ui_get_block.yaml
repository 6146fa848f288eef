tool: ui_get_block
category: ui
description: Gives a block's source, and all that it needs.
cases:
  - name: styles the source
    input: { name: sign-in, style: square }
    expect:
      json:
        name: sign-in
        category: accounts
        description: A form with an input and a button.
        components: [card, input, button]
        source: |
          <ui-card><ui-input></ui-input><ui-button style="color: black">Sign in</ui-button></ui-card>

  - name: follows needs depth first, each once, through a component of its own name
    input: { name: dialog }
    expect: { json: { category: prompts, components: [icon, button, icon-button, card, dialog] } }

  - name: gives an empty list if it needs nothing
    input: { name: goodbye }
    expect: { json: { components: [] } }

  - name: refuses {{ what }}
    each:
      - { what: a component, name: button, style: default }
      - { what: an unknown style, name: goodbye, style: neon }
    input: { name: "{{ name }}", style: "{{ style }}" }
    expect: { errorPattern: "not_found:" }
