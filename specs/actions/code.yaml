tool: code
category: actions
description: Reads and changes source code. No case parses it, which would download a grammar.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: outlines a file
    <<: *loose
    quick: true
    setup: { write: { path: a.py, text: "class Shape:\n    pass\n\ndef area(shape):\n    return 0\n" } }
    input: { action: outline, path: "{{ dir }}/a.py" }
    expect: { json: { data: { symbols: [{ name: Shape, line: 1 }, { name: area, line: 4 }] } } }
  - name: refuses to outline a missing file
    <<: *loose
    input: { action: outline, path: "{{ dir }}/none.py" }
    expect: { errorPattern: not found|no such file }
  - name: renames a symbol and no longer word
    <<: *loose
    setup: { write: { path: a.py, text: "area = 1\nareas = [area]\n" } }
    input: { action: rename, path: "{{ dir }}", query: area, new_name: size }
    expect: { files: { a.py: "size = 1\nareas = [size]\n" } }
  - name: renames in a file that is not UTF-8
    <<: *loose
    setup: { write: { path: a.py, base64: YXJlYSA9IDEgIyBjYWbpCg== } }
    input: { action: rename, path: "{{ dir }}", query: area, new_name: size }
  - name: renames in a file with CRLF
    <<: *loose
    setup: { write: { path: a.py, text: "area = 1\r\n" } }
    input: { action: rename, path: "{{ dir }}", query: area, new_name: size }
    expect: { files: { a.py: "size = 1\r\n" } }
  - name: summarizes a text
    <<: *loose
    input: { action: summarize, text: "One line.\nAnother line." }
    expect: { paths: { $.json.data.summary: { minLength: 1 } } }
  - name: lays out its answer
    setup: { write: { path: a.py, text: "def area():\n    return 0\n" } }
    input: { action: outline, path: "{{ dir }}/a.py" }
