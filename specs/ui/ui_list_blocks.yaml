tool: ui_list_blocks
category: ui
description: Lists blocks, by category.
cases:
  - name: lists all by name
    input: {}
    expect:
      json:
        blocks: [{ name: dialog, description: Asks before deleting. }, { name: goodbye }, { name: sign-in }]

  - name: filters by category
    input: { category: accounts }
    expect: { json: { blocks: [{ name: goodbye }, { name: sign-in }] } }

  - name: gives an empty list for a category of components
    input: { category: overlays }
    expect: { json: { blocks: [] } }
