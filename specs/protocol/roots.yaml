name: roots
category: questions
description: A tool asks for the client's roots.
accept:
  - case: roots/does not ask a client that cannot answer
    implementations: [typescript]
    revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]
    kind: channel
    value: tool error
    reason: In a session the TypeScript SDK answers with isError; the others, with error -32021
cases:
  - name: asks anew on each call
    quick: true
    steps:
      - call: ask_roots
        answer: { roots: ["file:///projects/b", "file:///projects/a%20a"] }
        expect: { text: "file:///projects/b\nfile:///projects/a%20a\n" }
      - call: ask_roots
        answer: { roots: [] }
        expect: { text: "" }

  - name: does not ask a client that cannot answer
    call: ask_roots
    expect: { errorPattern: roots|capabilit }
