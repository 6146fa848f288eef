name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # Ubuntu packages Chromium only as a snap; the runner has Chrome.
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache-dependency-path: fixtures/servers/go/go.sum
      - run: rustup default 1.95.0 && rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            .
            fixtures/servers/rust
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports/

  # cmd reads quotes in its own way, and Git Bash has paths of its own.
  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      # As in the copy of an action that a runner downloads.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --locked
      - uses: ./
        id: parity
        with:
          parity: target/debug/parity.exe
          config: tests/action/windows/parity.yaml
          comment: "false"
      - name: Open the report from outside Git Bash
        shell: pwsh
        env:
          REPORTS: ${{ steps.parity.outputs.report-dir }}
        run: Get-Item -LiteralPath "$env:REPORTS/report.json"
