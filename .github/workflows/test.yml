# This workflow passes actionlint, but has never run on GitHub; and the tests
# have never run on macOS or Windows.
name: Test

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
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Allow the user namespaces that the sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl --ignore -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Tests, race detector and linters
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Tests
        if: runner.os != 'Linux'
        run: go test ./...
      - name: Build, unpack and run this system's archive
        run: go test ./cmd/internal/release
        env:
          DEEPSEEK_TEST_RELEASE: "1"
