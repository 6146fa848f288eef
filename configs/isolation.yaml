# One server as it is, under bubblewrap and in a container. They must not differ:
#   parity diff --config configs/isolation.yaml plain jailed boxed
version: 1
fixture: ../fixtures/twin/files

implementations:
  plain:
    requires: [python3]
    command: python3 ../fixtures/twin/serve.py {{ workspace }}
  jailed:
    requires: [python3, bwrap]
    wrapper: >-
      bwrap --unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc
      --bind {{ workspace }} {{ workspace }} --bind {{ state }} {{ state }}
    command: python3 ../fixtures/twin/serve.py {{ workspace }}
  boxed:
    container:
      image: python:3.11-slim
      mounts: [{ source: ../fixtures/twin, target: /twin }]
    command: python3 /twin/serve.py {{ workspace }}
