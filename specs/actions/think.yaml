tool: think
category: actions
description: Notes a thought. No case uses an action that asks a model.
# The servers lay out every answer differently. The `loose` cases compare only
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: records a thought
    <<: *loose
    quick: true
    input: { action: think, thought: Check the edge cases first. }
    expect: { text: { contains: recorded } }
  - name: takes a thought with no action
    input: { thought: Check the edge cases first. }
  - name: refuses a call with no thought
    <<: *loose
    input: { action: think }
    expect: { errorPattern: thought }
  - name: lays out its answer
    isolate: true
    input: { action: think, thought: One. }
