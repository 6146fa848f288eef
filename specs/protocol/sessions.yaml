name: sessions
category: sessions
description: What belongs to one conversation, and what outlives it.
accept:
  - case: sessions/notes outlive*
    implementations: [go]
    revisions: [2026-07-28]
    kind: value
    path: $.cacheScope
    value: public
    reason: The Go SDK marks resources and lists as public by default
cases:
  - name: each session has its own state
    needs: { until: 2025-11-25 }
    steps:
      - { call: next_number, expect: { text: "1" } }
      - { call: next_number, expect: { text: "2" } }
      - { as: guest, call: next_number, expect: { text: "1" } }
      - { as: guest, session: end }
      - { call: next_number, expect: { text: "3" } }
      - session: reconnect
      - { call: next_number, expect: { text: "1" } }

  - name: a stateless revision has no session
    needs: { since: 2026-07-28 }
    call: next_number
    expect: { errorPattern: "no_session:" }

  - name: files outlive a session
    quick: true
    steps:
      - { call: write_file, input: { path: "{{ dir }}/a.txt", content: one } }
      - session: end
      - session: reconnect
      - { call: read_file, input: { path: "{{ dir }}/a.txt" }, expect: { text: one } }

  - name: notes outlive a session, and subscriptions do not
    needs: { transports: http }
    steps:
      - { call: set_note, input: { name: kept, text: one } }
      - subscribe: reference://notes/kept
      - session: end
      - session: reconnect
      - { read: "reference://notes/kept", expect: { text: one } }
      - { call: set_note, input: { name: kept, text: two } }
      - quiet: resources/updated
