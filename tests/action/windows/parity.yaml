# For the `windows` job of ci.yml. Each script means the same to cmd and to sh.
specs: [hooks.yaml]
implementations:
  hello:
    prepare: node -e "assert.equal(process.argv[1], 'is hello')" "is {{ implementation }}"
    command: node ../../npm/server.js
