# A tag such as v0.1.0 builds the packages, runs each on its platform, and publishes a release.
# scripts/action/install downloads parity-TARGET.tar.gz and SHA256SUMS from it, and cannot see a draft.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, os: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, os: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      CARGO_BUILD_TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_STRIP: "true"
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "version = \"${GITHUB_REF_NAME#v}\"" <(grep '^version' Cargo.toml)
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup default 1.95.0 && rustup target add "$TARGET" && pip install 'maturin>=1.9,<2'
      - name: Link statically, to run on any Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
          echo "MATURIN_FLAGS=--compatibility manylinux2014 musllinux_1_2" >>"$GITHUB_ENV"
      - run: scripts/package dist dist
      - name: Collect the binary
        run: |
          name=parity
          [[ $PLATFORM != win32-* ]] || name=parity.exe
          mkdir -p "native/$PLATFORM"
          cp "target/$TARGET/dist/$name" LICENSE "native/$PLATFORM"
          tar -czf "dist/parity-$TARGET.tar.gz" -C "native/$PLATFORM" "$name" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            dist/*.whl
            dist/*.tar.gz
            native/*/parity*

  collect:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Pack one npm tarball for all platforms
        run: |
          binaries=()
          for binary in native/*/parity*; do
            binaries+=("$(basename "$(dirname "$binary")")=$binary")
          done
          scripts/try-package "$(scripts/package-npm dist "${binaries[@]}")"
          cd dist && sha256sum -- *.whl *.tar.gz *.tgz >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
