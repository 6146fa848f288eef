tool: get_file_info
category: read
description: Returns the size, times, kind and mode of a file.
setup:
  - write: { path: a.txt, text: "héllo", mode: "640" }
cases:
  - name: gives the size in bytes, the kind and the mode
    input: { path: "{{ dir }}/a.txt" }
    expect:
      text: { matches: '(?is)size: 6\b.*isFile: true.*permissions: 0?640' }
    # Each port lays the facts out in its own way, which the next case compares.
    compare: { ignore: [$.content] }

  - name: lays out the facts
    input: { path: "{{ dir }}/a.txt" }
    compare:
      # The files were made at different moments.
      mask: ['\d\d:\d\d:\d\d(\.\d+)?']
      strip: ['\n$']
      # Go's extra resource block is compared once, in calls.yaml.
      ignore: ["$.content[1]"]

  - name: refuses a missing file
    input: { path: "{{ dir }}/none.txt" }
    expect: { errorPattern: no such file|does not exist }
