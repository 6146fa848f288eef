tool: hello
cases:
  - name: a hook gets {{ value }} whole
    each: [{ value: two words }, { value: it's a & b }]
    steps:
      - run: node -e "fs.writeFileSync(process.argv[1], process.argv[2])" "{{ dir }}/a b.txt" {{ value }}
      - expect: { files: { a b.txt: "{{ value }}" } }
