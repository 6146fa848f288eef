tool: file_issue
category: api
upstream:
  replies:
    - when: { method: GET, path: /v1/issues, query: { title: Known* } }
      reply: { json: [{ number: 7 }, { number: 3 }] }
    - when: { method: GET, path: /v1/issues }
      reply: { json: [] }
    - when: { method: POST, path: /v1/issues }
      reply: { status: 201, json: { number: 8 } }
cases:
  - name: looks the title up, then files it
    quick: true
    input: { title: "a & b = 100% é/€+" }
    expect:
      text: Filed issue 8
      requests:
        - { method: GET, host: tracker.example, query: { title: "a & b = 100% é/€+" } }
        - { method: POST, json: { title: "a & b = 100% é/€+", urgent: false } }
  - name: files nothing twice
    input: { title: Known already, urgent: true }
    expect:
      text: Known as issue 7
      requests: [{ method: GET }]
  - name: sends nothing without a title
    input: { urgent: true }
    expect: { success: false, requests: [] }
  - name: "fails on {{ status }}, and does not try again"
    each: [{ status: 401 }, { status: 429 }, { status: 500 }]
    upstream:
      replies: [{ when: { method: POST }, reply: { status: "{{ status }}" } }]
    input: { title: a }
    expect:
      errorPattern: "api_error: status {{ status }}"
      requests: [{ method: GET }, { method: POST }]
  - name: fails on a dropped connection
    upstream:
      replies: [{ reply: { drop: true } }]
    input: { title: a }
    expect: { errorPattern: "api_error: no usable reply" }
  - name: fails on a page of HTML
    upstream:
      replies: [{ reply: { text: <h1>Down for maintenance</h1> } }]
    input: { title: a }
    expect: { errorPattern: "api_error: no usable reply" }
