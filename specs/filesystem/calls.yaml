tool: calls
category: calls
description: How a call is answered, whichever tool it names.
cases:
  - name: confirms a change
    steps:
      - call: create_directory
        input: { path: "{{ dir }}/new" }
        expect: { content: [{ type: text, textPattern: Successfully created }] }

  - name: refuses a missing argument
    steps:
      - call: read_text_file
        input: {}
        expect: { errorPattern: path }

  - name: refuses an argument of the wrong type
    steps:
      - call: read_text_file
        input: { path: 5 }
        expect: { errorPattern: "string|'int'" }

  - name: is given an unknown argument
    setup:
      - write: { path: a.txt, text: hello }
    steps:
      - call: read_text_file
        input: { path: "{{ dir }}/a.txt", colour: blue }
        expect: { success: any }

  - name: refuses an unknown tool
    steps:
      - call: no_such_tool
        unlisted: true
        expect: { errorPattern: not found|unknown tool }
