name: sampling
category: questions
description: A tool asks the client's model.
accept:
  - case: sampling/does not ask a client that cannot answer
    implementations: [typescript]
    revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]
    kind: channel
    value: tool error
    reason: In a session the TypeScript SDK answers with isError; the others, with error -32021
  - case: sampling/fails if the client refuses
    implementations: [python, go]
    kind: channel
    value: JSON-RPC error -1
    reason: These SDKs pass the client's error on as their own; the others answer with isError
cases:
  - name: passes the question and the answer on
    quick: true
    steps:
      - call: ask_model
        input: { question: "Window or aisle?" }
        answer: { sampling: "A window seat 😀" }
        expect:
          text: "The model said: A window seat 😀"
          asked:
            sampling:
              - messages: [{ role: user, content: { type: text, text: "Window or aisle?" } }]
                systemPrompt: Answer briefly.
                maxTokens: 100
      - name: an answer that is no text
        call: ask_model
        input: { question: Draw it. }
        answer:
          sampling:
            result: { role: assistant, model: any, content: { type: image, mimeType: image/png, data: AAAA } }
        expect: { errorPattern: "not_text:" }

  - name: fails if the client refuses
    call: ask_model
    input: { question: "Window or aisle?" }
    answer: { sampling: { error: { code: -1, message: The user said no } } }
    expect: { errorPattern: The user said no }

  - name: does not ask a client that cannot answer
    call: ask_model
    input: { question: "Window or aisle?" }
    expect: { errorPattern: sampling|capabilit }
