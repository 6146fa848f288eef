tool: mode
category: actions
description: Tells of presets of tools.
# The servers lay out every answer differently. These cases compare how a call ends.
x-loose: &loose { compare: { ignore: [$.content, $.structuredContent] } }
cases:
  - name: lists the modes
    <<: *loose
    quick: true
    input: { action: list }
    expect: { text: { contains: hanzo } }
  - name: shows a mode
    <<: *loose
    input: { action: show, name: hanzo }
    expect: { text: { contains: "Mode: hanzo" } }
  - name: refuses an unknown mode
    <<: *loose
    input: { action: show, name: nobody }
    expect: { errorPattern: not found }
