# Each input tells the servers `a`, `b` and `c` what to answer; `all` is for the rest.
tool: say
category: text
accept:
  - { case: say/is excused, implementations: [c], reason: It has always said so }
  - { case: say/agrees, implementations: [b], reason: No longer true }
cases:
  - name: agrees
    input: { all: { text: same } }
  - name: is excused
    input: { all: { text: old }, c: { text: new } }
  - name: is skipped
    skip: Not written yet
    input: { all: {} }
  - name: words an error differently
    input: { all: { text: no such thing, fail: true }, c: { text: not found, fail: true } }
    expect: { success: false }
  - name: differs in a word
    input: { all: { text: the quick brown fox }, c: { text: the quick red fox } }
  - name: differs unseen
    input: { a: { text: "one two\nend\n" }, b: { text: "one two\r\nend\n" }, c: { text: "one\u00a0two\nend" } }
  - name: differs in an accent
    input: { all: { text: "caf\u00e9" }, c: { text: "cafe\u0301" } }
  - name: differs far in
    input:
      all: { text: "{{ 'word ' * 20000 }}needle{{ ' word' * 20000 }}" }
      c: { text: "{{ 'word ' * 20000 }}thread{{ ' word' * 20000 }}" }
  - name: sends markup
    input:
      all: { text: "</script><img src=x onerror=alert(1)><!--", log: "<b>logged</b>" }
      c: { text: "<script>alert(2)</script>", stray: "<h1>stray</h1>" }
---
tool: say
category: data
cases:
  - name: differs in type
    input: { a: { json: '{"n":5,"m":null}' }, b: { json: '{"n":"5","m":null}' }, c: { json: '{"n":5}' } }
  - name: differs in a large number
    input: { a: { json: '{"n":9007199254740993}' }, b: { json: '{"n":9007199254740992}' }, c: { json: '{"n":2.0}' } }
  - name: leaves another file
    input: { dir: "{{ dir }}", all: { file: first }, c: { file: second } }
  - name: fails everywhere
    input: { all: { text: good night } }
    expect: { text: good morning }
