tool: ui_list_components
category: ui
description: Lists components, by type and category.
cases:
  - name: orders all by code point
    input: {}
    expect:
      json:
        components:
          - { name: QRCode }
          - { name: button }
          - { name: card, description: "A framed box, like a café menu." }
          - { name: dialog }
          - { name: icon }
          - { name: icon-button }
          - { name: input }

  - name: filters by {{ what }}
    each:
      - { what: type, type: layout, category: "", found: [{ name: card }, { name: dialog }] }
      - { what: category, type: any, category: media, found: [{ name: QRCode }, { name: icon }] }
      - { what: both at once, type: control, category: forms, found: [{ name: input }] }
    input: { type: "{{ type }}", category: "{{ category }}" }
    expect: { json: { components: "{{ found }}" } }

  - name: gives an empty list for {{ what }}
    each:
      - { what: a category of another type, category: media }
      - { what: part of a category, category: form }
      - { what: a category in capitals, category: FORMS }
    input: { type: control, category: "{{ category }}" }
    expect: { json: { components: [] } }

  - name: refuses an unknown type
    input: { type: block }
    expect: { errorPattern: layout }
