name: streaming
category: streaming
description: Progress and logs, sent while a call runs.
cases:
  - name: reports each step
    quick: true
    call: count
    input: { to: 3 }
    expect:
      text: Counted to 3
      progress:
        - { progress: 1, total: 3, message: Step 1 }
        - { progress: 2, total: 3, message: Step 2 }
        - { progress: 3, total: 3, message: Step 3 }

  - name: reports nothing without a token
    steps:
      - { call: count, input: { to: 3 }, expect: { text: Counted to 3 } }
      - quiet: progress

  - name: keeps a burst whole and in order
    call: count
    input: { to: 100 }
    progress: true
    expect:
      paths:
        $.progress: { minLength: 100, maxLength: 100 }
        $.progress[0].progress: 1
        $.progress[99].progress: 100

  - name: logs beside progress
    call: count
    input: { to: 2, delay: 10 }
    logLevel: debug
    expect:
      progress: [{ progress: 1 }, { progress: 2 }]
      logs:
        - { level: info, logger: count, data: Counting to 2 }
        - { level: debug, logger: count, data: Step 1 }
        - { level: debug, logger: count, data: Step 2 }
        - { level: notice, logger: count, data: Done }

  - name: follows the level as it changes
    steps:
      - call: count
        input: { to: 1 }
        logLevel: notice
        expect: { logs: [{ level: notice }] }
      - call: count
        input: { to: 1 }
        logLevel: error
        expect: { logs: [] }
      - call: count
        input: { to: 1 }
        logLevel: info
        expect: { logs: [{ level: info }, { level: notice }] }

  - name: forgets the level of a stateless request
    needs: { since: 2026-07-28 }
    steps:
      - { call: count, input: { to: 1 }, logLevel: debug, expect: { logs: { minLength: 3 } } }
      - { call: count, input: { to: 1 } }
      - quiet: message
