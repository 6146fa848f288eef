name: list changes
category: subscriptions
description: A tool comes and goes, and the server says so.
teardown:
  - { call: set_extra, input: { listed: false } }
cases:
  - name: announces a tool that comes and goes
    needs: { capabilities: tools.listChanged }
    steps:
      - listen: tools
      - { call: set_extra, input: { listed: true }, expect: { text: changed } }
      - wait: tools/list_changed
      - { call: extra, expect: { text: Here } }
      - { call: set_extra, input: { listed: true }, expect: { text: unchanged } }
      - quiet: tools/list_changed
      - { call: set_extra, input: { listed: false }, expect: { text: changed } }
      - wait: tools/list_changed

  - name: announces another client's change
    needs: { transports: http, capabilities: tools.listChanged }
    steps:
      - listen: tools
      - { as: guest, call: set_extra, input: { listed: true }, expect: { text: changed } }
      - wait: tools/list_changed
      - { call: extra, expect: { text: Here } }
      - { as: guest, call: set_extra, input: { listed: false }, expect: { text: changed } }
      - wait: tools/list_changed
