tool: fetch
category: actions
description: Fetches from the config's `site` service.
# The servers lay out every answer differently. The last case compares that; the others compare
# how a call ends and which files it leaves.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: fetches a text
    <<: *loose
    quick: true
    input: { action: fetch, url: "{{ services.site.url }}/hello.txt" }
    expect: { json: { data: { status: 200, text: "Hello from the local site.\n" } } }
  - name: follows a redirect
    <<: *loose
    input: { action: fetch, url: "{{ services.site.url }}/folder" }
    expect: { paths: { $.json.data.text: { contains: Inside the folder } } }
  - name: tells the status of a missing page
    <<: *loose
    input: { action: fetch, url: "{{ services.site.url }}/none" }
    expect: { json: { data: { status: 404 } } }
  - name: reads only the headers
    <<: *loose
    input: { action: head, url: "{{ services.site.url }}/hello.txt" }
    expect: { json: { data: { status: 200 } }, text: { not: { contains: Hello } } }
  - name: parses JSON
    <<: *loose
    input: { action: request, url: "{{ services.site.url }}/data.json" }
    expect: { json: { data: { body: { answer: 42 } } } }
  - name: downloads a file
    <<: *loose
    input: { action: download, url: "{{ services.site.url }}/hello.txt", output: "{{ dir }}/a.txt" }
    expect: { files: { a.txt: "Hello from the local site.\n" } }
  - name: refuses to download a missing page
    <<: *loose
    setup: { write: { path: a.txt, text: kept } }
    input: { action: download, url: "{{ services.site.url }}/none", output: "{{ dir }}/a.txt" }
    expect: { success: false, files: { a.txt: kept } }
  - name: lays out its answer
    compare: { ignore: [$.json.data.headers.date] }
    input: { action: fetch, url: "{{ services.site.url }}/hello.txt" }
