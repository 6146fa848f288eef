name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  PARITY_BIN: ${{ github.workspace }}/bin/parity

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      implementations: ${{ steps.matrix.outputs.implementations }}
      revisions: ${{ steps.matrix.outputs.revisions }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --locked --release --package mcp-parity
      - uses: actions/upload-artifact@v4
        with:
          name: parity
          path: target/release/parity
          retention-days: 1
      - id: matrix
        run: scripts/nightly matrix >>"$GITHUB_OUTPUT"

  run:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        sdks: [pinned, newest]
        implementation: ${{ fromJSON(needs.build.outputs.implementations) }}
        revision: ${{ fromJSON(needs.build.outputs.revisions) }}
    env:
      SDKS: ${{ matrix.sdks }}
      IMPLEMENTATION: ${{ matrix.implementation }}
      REVISION: ${{ matrix.revision }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: matrix.implementation == 'rust'
        run: rustup default "$TOOLCHAIN"
        env:
          TOOLCHAIN: ${{ matrix.sdks == 'pinned' && '1.95.0' || 'stable' }}
      - if: matrix.implementation == 'typescript'
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: matrix.implementation == 'python'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.implementation == 'go'
        uses: actions/setup-go@v6
        with:
          go-version: ${{ matrix.sdks == 'pinned' && '1.26' || 'stable' }}
          cache-dependency-path: fixtures/servers/go/go.sum
      - uses: actions/download-artifact@v5
        with:
          name: parity
          path: bin
      - if: matrix.implementation == 'python' || matrix.implementation == 'go'
        run: command -v Xvfb || (sudo apt-get update -qq && sudo apt-get install -y -qq xvfb)
      - run: chmod +x "$PARITY_BIN" && scripts/nightly run "$SDKS" "$IMPLEMENTATION" "$REVISION"
      - uses: actions/upload-artifact@v4
        with:
          name: run-${{ matrix.sdks }}-${{ matrix.implementation }}-${{ matrix.revision }}
          path: reports/nightly/
          retention-days: 7
          overwrite: true

  # A server under Docker must behave as it does outside, and leave no container behind.
  container:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v5
        with:
          name: parity
          path: bin
      - run: chmod +x "$PARITY_BIN" && "$PARITY_BIN" diff --config configs/isolation.yaml plain boxed
      - run: test -z "$(docker ps --all --quiet --filter label=parity)"

  # The self-check must pass there, and a server from npx must work inside the seal.
  macos-seal:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo build --locked
      - run: |
          server='npx -y @modelcontextprotocol/server-memory@2026.8.31'
          target/debug/parity diff --seal --max-calls 40 --output-dir out "a=$server" "b=$server"
          jq -e '[.runs[0].servers[].seal] == ["sandbox-exec", "sandbox-exec"]' out/report.json
          jq -e '[.exploration.tools[].succeeded[]] | min > 0' out/report.json
          test -z "$(find ~/.npm/_npx -name 'memory.json*')"

  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install nightly --profile minimal
      - run: cargo install --locked --debug cargo-fuzz@0.13.2
      - run: scripts/fuzz 120
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: target/fuzz/findings/
          overwrite: true

  report:
    needs: [build, run]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        sdks: [pinned, newest]
    env:
      SDKS: ${{ matrix.sdks }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: parity
          path: bin
      - uses: actions/download-artifact@v5
        with:
          pattern: run-${{ matrix.sdks }}-*
          path: reports/nightly
          merge-multiple: true
      - run: chmod +x "$PARITY_BIN" && scripts/nightly merge "$SDKS"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.sdks }}
          path: reports/nightly/${{ matrix.sdks }}/merged/
          overwrite: true
