# Builds, packs and attests a release. The files stay with the run: nothing is published.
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
      matrix:
        include:
          - { platform: windows-x64, runner: windows-latest, target: x86_64-pc-windows-msvc, file: quiethand.exe }
          - { platform: windows-arm64, runner: windows-11-arm, target: aarch64-pc-windows-msvc, file: quiethand.exe }
          # Debian 12, so that the program needs no newer glibc than that has.
          - platform: linux-x64
            runner: ubuntu-latest
            container: buildpack-deps:bookworm
            target: x86_64-unknown-linux-gnu
            file: quiethand
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - run: cargo build --locked --release --package quiethand --target "$TARGET"
      - run: cargo run --locked --release --package quiethand --target "$TARGET" -- --version
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.platform }}
          path: target/${{ matrix.target }}/release/${{ matrix.file }}
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with:
          pattern: program-*
          path: programs
      # An artifact loses its permissions.
      - run: chmod +x programs/*/*
      - name: The tag names the program's version
        if: github.ref_type == 'tag'
        run: test "$(programs/program-linux-x64/quiethand --version)" = "quiethand ${GITHUB_REF_NAME#v}"
      - run: cargo xtask dist programs/*/*
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: target/dist/SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: target/dist
