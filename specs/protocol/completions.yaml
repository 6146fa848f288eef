name: completions
category: completions
description: Completes the arguments of a prompt and of a resource template.
accept:
  - implementations: [go]
    kind: missing
    path: $.completion.hasMore
    reason: The Go SDK leaves out a hasMore of false
  - case: completions/*nothing*
    implementations: [go]
    kind: missing
    path: $.completion.total
    reason: The Go SDK leaves out a total of 0
  - case: completions/has nothing for a free argument
    implementations: [typescript]
    kind: missing
    path: $.completion.total
    reason: The TypeScript SDK gives no total for an argument that is not completable
cases:
  - name: "completes {{ what }}"
    each:
      - { what: an empty value, argument: country, value: "", values: [Spain, Sweden, Togo] }
      - { what: a prefix, argument: country, value: S, values: [Spain, Sweden] }
      - { what: a prefix beyond ASCII, argument: city, value: Má, values: [Málaga] }
      - { what: a city of any country, argument: city, value: L, values: [Lund, Lomé] }
      - { what: nothing for another case, argument: country, value: s, values: [] }
    complete: { prompt: plan_trip, argument: "{{ argument }}", value: "{{ value }}" }
    expect:
      paths:
        $.completion.values: "{{ values }}"
      assert: result.completion.total | default(0) == values | length

  - name: uses the settled arguments
    quick: true
    needs: { since: 2025-06-18 }
    steps:
      - complete: { prompt: plan_trip, argument: city, value: Ma, context: { country: Sweden } }
        expect: { paths: { $.completion.values: [Malmö] } }
        capture: { city: "$.completion.values[0]" }
      - prompt: plan_trip
        input: { country: Sweden, city: "{{ city }}", day: "7" }
        expect: { text: "Plan a trip to Malmö, Sweden, on day 7." }

  - name: sends the first hundred
    complete: { prompt: plan_trip, argument: day }
    expect:
      paths:
        $.completion.values: { minLength: 100, maxLength: 100 }
        $.completion.values[99]: "100"
        $.completion.total: 365
        $.completion.hasMore: true

  - name: completes the variable of a template
    setup:
      - { call: set_note, input: { name: zinc, text: one } }
      - { call: set_note, input: { name: zebra, text: two } }
    complete: { resource: "reference://notes/{name}", argument: name, value: z }
    expect: { paths: { $.completion.values: [zebra, zinc] } }

  - name: has nothing for a free argument
    complete: { prompt: review_file, argument: focus }
    expect: { paths: { $.completion.values: [] } }

  - name: refuses an unknown prompt
    complete: { prompt: no_such_prompt, argument: country }
    expect: { error: { code: -32602 } }
