tool: read_multiple_files
category: read
description: Returns the text of several files.
setup:
  - write: { path: a.txt, text: "alpha\n" }
  - write: { path: b.txt, text: "beta\n" }
cases:
  - name: returns files in the order asked for
    input: { paths: ["{{ dir }}/b.txt", "{{ dir }}/a.txt"] }
    expect: { text: { matches: '(?s)b\.txt.*beta.*a\.txt.*alpha' } }

  - name: goes on after a missing file
    input: { paths: ["{{ dir }}/none.txt", "{{ dir }}/a.txt"] }
    expect: { text: { matches: '(?s)Error.*alpha' } }
    # The text quotes each language's own error, and the case above compares the layout.
    compare: { ignore: [$.content] }

  - name: is given no paths
    input: { paths: [] }
    expect: { success: any }
