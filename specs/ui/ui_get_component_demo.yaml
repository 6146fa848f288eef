tool: ui_get_component_demo
category: ui
description: Gives an example of a component in use.
cases:
  - name: styles the demo, and escapes nothing
    input: { name: button, style: square }
    expect: { text: "<ui-button style=\"color: black\">Save & close</ui-button>\n" }

  - name: is not the block of the same name
    input: { name: dialog }
    expect: { text: "<ui-dialog open>Saved.</ui-dialog>\n" }

  - name: refuses {{ what }}
    each:
      - { what: a component without a demo, name: card, style: default, cause: no_demo }
      - { what: an unknown component, name: slider, style: default, cause: not_found }
      - { what: a path in place of a name, name: ../components/card, style: default, cause: not_found }
      - { what: an unknown style first, name: card, style: neon, cause: not_found }
    input: { name: "{{ name }}", style: "{{ style }}" }
    expect: { errorPattern: "{{ cause }}:" }
