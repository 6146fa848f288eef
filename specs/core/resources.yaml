name: resources
category: resources
description: The `about` resource and the `file` template.
accept:
  - implementations: [go]
    kind: value
    path: $.cacheScope
    value: public
    reason: The Go SDK marks resources as public by default; the others, as private
cases:
  - name: lists the resource
    request: resources/list
    expect:
      paths:
        $.resources: { minLength: 1, maxLength: 1 }
        $.resources[0].uri: reference://about
        $.resources[0].mimeType: text/plain

  - name: lists the template
    request: resources/templates/list
    expect:
      paths:
        $.resourceTemplates[0].uriTemplate: reference://files/{path}

  - name: reads the resource
    quick: true
    read: reference://about
    expect:
      paths:
        $.contents[0].uri: reference://about
        $.contents[0].mimeType: text/plain
        $.contents[0].text: "Files, search, shell and edit tools, confined to one folder.\n"

  - name: reads a file through the template
    quick: true
    read: reference://files/data%2Fsettings.json
    compare: { exact: ["$.contents[0].text"] }
    expect:
      paths:
        $.contents[0].uri: reference://files/data%2Fsettings.json
        $.contents[0].text: "{\n  \"lamp\": \"on\",\n  \"period\": 7.5\n}\n"

  - name: "reads a file {{ what }}"
    each:
      - { what: with a blank and Unicode in its name, file: "ß 😀", encoded: "%C3%9F%20%F0%9F%98%80", content: "a\r\n" }
      - { what: "with a percent sign in its name, decoding once", file: "%41", encoded: "%2541", content: once }
    setup:
      - write: { path: "{{ file }}", text: "{{ content }}" }
    read: "reference://files/{{ dir | replace(workspace ~ '/', '') | replace('/', '%2F') }}%2F{{ encoded }}"
    expect:
      paths:
        $.contents[0].text: "{{ content }}"

  - name: "refuses {{ what }}"
    each:
      - { what: a missing file, path: none.txt, cause: not_found }
      - { what: a folder, path: docs, cause: is_directory }
    read: "reference://files/{{ path }}"
    expect: { error: { code: -32602 }, errorPattern: "{{ cause }}:" }

  - name: refuses a symlink that leaves the root
    setup:
      - run: "echo secret > {{ state }}/resource.txt"
      - symlink: { path: link, target: "{{ state }}/resource.txt" }
    read: "reference://files/{{ dir | replace(workspace ~ '/', '') | replace('/', '%2F') }}%2Flink"
    expect: { error: { code: -32602 }, errorPattern: "outside_root:" }

  - name: refuses an unknown address
    read: reference://nothing
    expect: { errorPattern: not found|unknown resource }
