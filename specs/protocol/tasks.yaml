name: tasks
category: tasks
description: A call runs as a task, which the client follows.
needs: { since: 2026-07-28, capabilities: tasks }
cases:
  - name: gives the result of the tool
    quick: true
    steps:
      - call: echo_later
        input: { text: done, delay: 30 }
        task: true
        expect: { text: done, paths: { $.task.status: completed } }
      - name: a tool error
        call: echo_later
        input: { text: "" }
        task: true
        expect: { errorPattern: "invalid_argument:", paths: { $.task.status: completed } }

  - name: cancels one task and finishes another
    steps:
      - { call: echo_later, input: { text: slow, delay: 600000 }, startTask: slow }
      - { call: echo_later, input: { text: fast }, startTask: fast }
      - { awaitTask: fast, expect: { text: fast } }
      - { pollTask: slow, expect: { paths: { $.task.status: working } } }
      - cancelTask: slow
      - { pollTask: slow, expect: { paths: { $.task.status: cancelled } } }
      - { pollTask: fast, expect: { paths: { $.task.status: completed } } }
