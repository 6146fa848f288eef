tool: read_media_file
category: media
description: Returns an image or a sound as base64.
cases:
  - name: returns a PNG
    setup:
      - write:
          path: dot.png
          base64: &png iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==
    input: { path: "{{ dir }}/dot.png" }
    expect:
      content: [{ type: image, mimeType: image/png }]
      paths: { "$.content[0].data": *png }

  - name: reads a PNG that is named .jpg
    setup:
      - write: { path: dot.jpg, base64: *png }
    input: { path: "{{ dir }}/dot.jpg" }
    expect:
      content: [{ type: image }]

  - name: reads a text file
    setup:
      - write: { path: a.txt, text: "not a picture\n" }
    input: { path: "{{ dir }}/a.txt" }
    expect: { success: any }
