name: subscriptions
category: subscriptions
description: Updates of a resource reach its subscribers, and nobody else.
accept:
  - implementations: [go]
    revisions: [2026-07-28]
    kind: value
    path: $.cacheScope
    value: public
    reason: The Go SDK marks resources and lists as public by default
cases:
  - name: tells of each update until unsubscribed
    quick: true
    steps:
      - { call: set_note, input: { name: plan, text: one } }
      - subscribe: reference://notes/plan
      - { call: set_note, input: { name: plan, text: two } }
      - { wait: resources/updated, expect: { paths: { $.uri: "reference://notes/plan" } } }
      - { read: "reference://notes/plan", expect: { text: two } }
      - { call: set_note, input: { name: plan, text: three } }
      - { wait: resources/updated, expect: { paths: { $.uri: "reference://notes/plan" } } }
      - unsubscribe: reference://notes/plan
      - { call: set_note, input: { name: plan, text: four } }
      - quiet: resources/updated

  - name: keeps two subscriptions apart
    steps:
      - subscribe: reference://notes/left
      - subscribe: reference://notes/right
      - unsubscribe: reference://notes/left
      - { call: set_note, input: { name: left, text: one } }
      - { call: set_note, input: { name: other, text: one } }
      - { call: set_note, input: { name: right, text: one } }
      - { wait: resources/updated, expect: { paths: { $.uri: "reference://notes/right" } } }
      - quiet: resources/updated

  - name: tells of another client's update
    needs: { transports: http }
    steps:
      - subscribe: reference://notes/board
      - { as: guest, call: set_note, input: { name: board, text: one } }
      - { wait: resources/updated, expect: { paths: { $.uri: "reference://notes/board" } } }
      - { as: guest, quiet: resources/updated }
