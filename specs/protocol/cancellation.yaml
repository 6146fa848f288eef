name: cancellation
category: cancellation
description: A cancelled call stops its work, and the server goes on.
cases:
  - name: stops the work
    quick: true
    steps:
      - call: count
        input: { to: 2, delay: 600000 }
        cancel: progress
        expect: { progress: [{ progress: 1, total: 2 }] }
      - { call: last_count, expect: { text: cancelled } }
      - quiet: progress
      - { call: count, input: { to: 1 }, expect: { text: Counted to 1 } }
      - { call: last_count, expect: { text: finished } }

  - name: cancels after a time
    steps:
      - call: count
        input: { to: 1, delay: 600000 }
        cancel: 100ms
        expect: { paths: { $.cancelled: true } }
      - { call: count, input: { to: 1 }, expect: { text: Counted to 1 } }

  - name: ignores the cancellation of an unknown request
    needs: { until: 2025-11-25 }
    steps:
      - { notify: notifications/cancelled, params: { requestId: never-sent } }
      - { call: count, input: { to: 1 }, expect: { text: Counted to 1 } }
