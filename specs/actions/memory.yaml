tool: memory
category: actions
description: Keeps notes under its home folder.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: recalls what it was told
    <<: *loose
    quick: true
    steps:
      - input: { action: create, statement: The kettle is blue. }
      - input: { action: recall, query: kettle }
        expect: { text: { contains: The kettle is blue. } }
      - input: { action: list }
        expect: { text: { contains: The kettle is blue. } }
  - name: recalls after a restart
    <<: *loose
    steps:
      - input: { action: create, statement: The ladder is tall. }
      - restart: true
      - input: { action: recall, query: ladder }
        expect: { text: { contains: The ladder is tall. } }
  - name: recalls nothing for an unknown word
    <<: *loose
    setup: { call: memory, input: { action: create, statement: The door is open. } }
    input: { action: recall, query: zeppelin }
    expect: { text: { not: { contains: door } } }
  - name: refuses to create nothing
    <<: *loose
    input: { action: create }
    expect: { success: false }
  - name: lays out its answer
    input: { action: recall, query: zeppelin }
