tool: ui_get_component_source
category: ui
description: Gives a component's source, in a style.
cases:
  - name: fills every slot from the default style
    input: { name: button }
    expect:
      text: |
        <button style="border-radius: 6px; border: 1px solid #2457c5; color: #2457c5">Save</button>

  - name: keeps CRLF, and adds no final LF
    input: { name: card, style: square }
    expect: { text: "<section style=\"border-radius: 0\">\r\n  <slot>Café 😀</slot>\r\n</section>" }

  - name: puts a value in literally and once, and leaves unknown slots
    input: { name: icon, style: square }
    expect:
      text: |
        <span style="height: 100%" data-slots="[[constructor]] [[]]">$& $1 [[radius]]</span>

  - name: refuses {{ what }}
    each:
      - { what: an unknown component, name: slider, style: default }
      - { what: a path in place of a name, name: ../demos/button, style: default }
      - { what: an unknown style, name: button, style: Square }
      - { what: the empty style, name: button, style: "" }
    input: { name: "{{ name }}", style: "{{ style }}" }
    expect: { errorPattern: "not_found:" }
