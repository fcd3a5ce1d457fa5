# Builds a release and tries its packages. It publishes nothing: the files are an artifact of the run.
# This workflow passes actionlint, but has never run on GitHub.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      stand-in:
        description: A version of Harness's Python client to build a stand-in runtime for, such as 0.2.1rc2

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The version comes from the tags.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: go run ./cmd/internal/release -stand-in "$STAND_IN"
        env:
          STAND_IN: ${{ inputs.stand-in }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          compression-level: 0
          if-no-files-found: error

  install:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: The wheel
        run: |
          pip install --no-index --find-links dist --pre deepseek-dsh
          deepseek --version
          dsh --version
          python -c 'import deepseek_dsh; print(deepseek_dsh.dsh_bin())'
      - name: The npm packages
        run: |
          platform=$(node -p 'process.platform + "-" + process.arch')
          npm install --offline ./dist/*-deepseek-[0-9]*.tgz ./dist/*-deepseek-"$platform"-*.tgz
          node_modules/.bin/deepseek --version
          node_modules/.bin/dsh --version
