tool: ui_init
category: ui
description: Writes a project's components.json.
cases:
  - name: writes the defaults, and nothing else
    input: { path: "{{ dir }}" }
    expect:
      json: { style: default, framework: html, folder: components }
      files:
        components.json: "{\n  \"style\": \"default\",\n  \"framework\": \"html\"\n}\n"
        components: { exists: false }

  - name: makes the project's folders
    input: { path: "{{ dir }}/größe/site", style: square, framework: django }
    expect:
      json: { style: square, framework: django, folder: templates/ui }
      files:
        größe/site/components.json: "{\n  \"style\": \"square\",\n  \"framework\": \"django\"\n}\n"

  - name: replaces the file only on request, and wholly
    setup:
      - write: { path: components.json, text: "{{ 'old' * 50 }}" }
    steps:
      - input: { path: "{{ dir }}" }
        expect: { errorPattern: "already_exists:", files: { components.json: { size: 150 } } }
      - input: { path: "{{ dir }}", overwrite: true }
        expect: { files: { components.json: { size: 48 } } }

  - name: makes no folder for an unknown {{ what }}
    each:
      - { what: style, style: neon, framework: html }
      - { what: framework, style: default, framework: rails }
    input: { path: "{{ dir }}/site", style: "{{ style }}", framework: "{{ framework }}" }
    expect: { errorPattern: "not_found:", files: { site: { exists: false } } }

  - name: refuses {{ what }}
    each:
      - { what: a file as the project, path: "{{ dir }}/a.txt", cause: not_directory }
      - { what: the empty path, path: "", cause: invalid_argument }
      - { what: a project outside the root, path: "{{ state }}/site", cause: outside_root }
      - { what: settings that link out of the root, path: "{{ dir }}", cause: outside_root }
    setup:
      - write: { path: a.txt }
      - symlink: { path: components.json, target: "{{ state }}/components.json" }
    input: { path: "{{ path }}", overwrite: true }
    expect: { errorPattern: "{{ cause }}:" }
