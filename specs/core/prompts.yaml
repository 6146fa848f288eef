name: prompts
category: prompts
description: The `review_file` prompt.
accept:
  - case: prompts/lists the prompt
    implementations: [rust, go]
    kind: value
    path: $.cacheScope
    value: public
    reason: These SDKs mark the list as public by default; the others, as private
cases:
  - name: lists the prompt
    request: prompts/list
    expect:
      paths:
        $.prompts: { minLength: 1, maxLength: 1 }
        $.prompts[0].name: review_file

  - name: fills in the default focus
    quick: true
    prompt: review_file
    input: { path: README.md }
    expect:
      paths:
        $.messages: { minLength: 1, maxLength: 1 }
        $.messages[0].role: user
        $.messages[0].content.text: Read README.md and review it for correctness.

  - name: "takes a focus {{ what }}"
    each:
      - { what: with Unicode, focus: "größe 😀", shown: "größe 😀" }
      - { what: that looks like a placeholder, focus: "{path} %s <$&>", shown: "{path} %s <$&>" }
      - { what: that is empty as left out, focus: "", shown: correctness }
    prompt: review_file
    input: { path: a.txt, focus: "{{ focus }}" }
    expect:
      paths:
        $.messages[0].content.text: "Read a.txt and review it for {{ shown }}."

  - name: refuses a missing path
    prompt: review_file
    input: { focus: style }
    expect: { error: { code: -32602 }, errorPattern: path }

  - name: refuses an unknown prompt
    request: prompts/get
    params: { name: nothing }
    expect: { error: { code: -32602 }, errorPattern: not found|unknown prompt }
