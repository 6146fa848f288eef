tool: ui_get_installation_guide
category: ui
description: Tells how to use the components with a framework.
cases:
  - name: is for html by default
    input: {}
    expect:
      text: |
        1. Call ui_init with the framework html.
        2. Call ui_add_component, which writes to components/.
        3. Paste a component where you need it.

  - name: keeps the per cent signs of a guide
    input: { framework: django }
    expect:
      text: |
        1. Call ui_init with the framework django.
        2. Call ui_add_component, which writes to templates/ui/.
        3. Add `templates` to DIRS, then write {% include "ui/button.html" %}.

  - name: refuses an unknown framework
    input: { framework: rails }
    expect: { errorPattern: "not_found:" }
