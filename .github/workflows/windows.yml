# The conformance suite on real Windows. The lab runs the same tasks under Wine.
name: Windows

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conformance:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The forms' runtimes are x64 packages. Windows on Arm runs them in emulation.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-url: https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-win-64
      - name: Close the first-run windows, which hold the foreground
        if: ${{ matrix.runner == 'windows-11-arm' }}
        shell: pwsh
        run: Get-Process | Where-Object Name -in 'WWAHost', 'wsl' | Stop-Process -Force
      # In a folder of its own, since the tests build xtask again and Windows cannot replace a running program.
      - name: The suite
        run: >-
          cargo run --target-dir target/runner --package xtask --
          test unit windows-unit conformance-win32 conformance-toolkits uia-client
      - name: Calculator and Notepad
        if: ${{ !cancelled() }}
        run: lab/windows-apps.sh target/debug/quiethand.exe
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance-${{ matrix.runner }}
          path: target/conformance
