tool: autogui_wait
category: autogui
description: Waits.
cases:
  - name: waits a fraction of a second
    input: { seconds: 0.25 }
    expect: { text: Waited, assert: duration >= 250 }

  - name: takes 0
    input: { seconds: 0 }
    expect: { text: Waited }

  - name: refuses {{ seconds }}
    each: [{ seconds: -0.5 }, { seconds: 10.5 }]
    input: { seconds: "{{ seconds }}" }
    expect: { errorPattern: '\bseconds\b' }
