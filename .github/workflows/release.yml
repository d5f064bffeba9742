# Builds the release files. For a tag such as v0.1.1 it attaches them to a draft release; started by
# hand, it leaves them as the run's artifacts.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The manual's figures for flash come from this compiler.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  packages:
    name: The C packages, and wheels for x86-64 Linux
    # A wheel needs a glibc as new as the one that it was built with, so this is the oldest runner.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install Rust
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          grep -v '^#' packaging/targets.txt | xargs rustup target add
      - run: scripts/dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist/mcpline*

  wheels:
    name: The command and wheels for ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install maturin==1.16.0
      - run: python packaging/wheels.py
      - name: Try them
        run: |
          python -m pip install target/dist/*.whl
          mcpline demo
          mcpline call echo text=hello -- python bindings/python/examples/echo_server.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: target/dist/mcpline*

  release:
    if: github.ref_type == 'tag'
    needs: [packages, wheels]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum mcpline* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes mcpline* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
