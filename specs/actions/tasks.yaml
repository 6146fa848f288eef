tool: tasks
category: actions
description: Keeps a list of things to do.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: lists what was added
    <<: *loose
    quick: true
    steps:
      - input: { action: add, text: Water the plants, priority: high }
      - input: { action: list }
        expect: { text: { contains: Water the plants } }
  - name: clears the list
    <<: *loose
    steps:
      - input: { action: add, text: Sweep the floor }
      - input: { action: clear }
      - input: { action: list }
        expect: { text: { matches: 'No todos|"count":0' } }
  - name: refuses a task with no text
    <<: *loose
    input: { action: add }
    expect: { errorPattern: required }
  - name: takes an unknown priority
    <<: *loose
    input: { action: add, text: Fix the roof, priority: someday }
    expect: { success: any }
  - name: lays out its answer
    isolate: true
    input: { action: list }
