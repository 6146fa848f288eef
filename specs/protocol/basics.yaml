name: basics
category: basics
description: A plain conversation, from the first list to the last answer.
cases:
  - name: writes a file and reads it back
    quick: true
    steps:
      - call: write_file
        input: { path: "{{ dir }}/a.txt", content: "größe 😀\r\n\ndata: x\n\n" }
        expect: { json: { bytes: 24 } }
      - call: read_file
        input: { path: "{{ dir }}/a.txt" }
        expect: { text: "größe 😀\r\n\ndata: x\n\n" }

  - name: carries a large message both ways
    steps:
      - call: write_file
        input: { path: "{{ dir }}/a.txt", content: "{{ 'é' * 200000 }}" }
      - call: read_file
        input: { path: "{{ dir }}/a.txt" }
        expect: { text: "{{ 'é' * 200000 }}" }

  - name: gets a prompt
    prompt: review_file
    input: { path: README.md }
    expect: { text: Read README.md and review it for correctness. }
