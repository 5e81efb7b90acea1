name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - name: Build the two programs, and try them
        run: |
          cargo install --locked --root built --target-dir target --path emu/cli
          cargo install --locked --root built --target-dir target --path hil/cli
          built/bin/mino-emu --version
          built/bin/mino-hil run snapshots/scenarios
      - name: Pack them
        run: |
          cp README.md LICENSE-* built/bin
          tar -czf "mino-$(rustc --print host-tuple).tar.gz" -C built/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: programs-${{ matrix.os }}
          path: mino-*.tar.gz

  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag mino-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
