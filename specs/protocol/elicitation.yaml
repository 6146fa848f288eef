name: elicitation
category: questions
description: A tool asks the user to fill in a form.
needs: { since: 2025-06-18 }
x-ask: &ask { call: ask_user, input: { question: "Who travels?" } }
accept:
  - case: elicitation/does not ask a client that cannot answer
    implementations: [typescript]
    revisions: [2025-06-18, 2025-11-25]
    kind: channel
    value: tool error
    reason: In a session the TypeScript SDK answers with isError; the others, with error -32021
  - case: elicitation/refuses an answer that breaks the form
    implementations: [go]
    revisions: [2025-06-18, 2025-11-25]
    kind: channel
    value: JSON-RPC error 0
    reason: In a session the Go SDK checks the form itself, and its error has no code
cases:
  - name: follows the user's answer
    quick: true
    steps:
      - <<: *ask
        name: a full form
        answer: { elicitation: { accept: { name: Zoë, seats: 2 } } }
        expect:
          text: Booked 2 for Zoë
          asked:
            elicitation:
              - message: Who travels?
                requestedSchema:
                  type: object
                  required: [name]
                  properties:
                    name: { type: string }
                    seats: { type: integer, minimum: 1, maximum: 9, default: 1 }
      - <<: *ask
        name: a field left at its default
        answer: { elicitation: { accept: { name: Ada } } }
        expect: { text: Booked 1 for Ada }
      - { <<: *ask, name: declined, answer: { elicitation: decline }, expect: { text: Declined } }
      - { <<: *ask, name: dismissed, answer: { elicitation: cancel }, expect: { text: Cancelled } }

  - name: refuses an answer that breaks the form
    <<: *ask
    answer: { elicitation: { accept: { name: Ada, seats: 10 } } }
    expect: { errorPattern: seats|schema }

  - name: does not ask a client that cannot answer
    <<: *ask
    expect: { errorPattern: elicitation|capabilit }
