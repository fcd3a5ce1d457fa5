# Rules for the lines that have been written or changed since this file was added.
version: "2"

linters:
  default: none
  enable:
    - lll
  settings:
    lll:
      line-length: 120
      tab-width: 1
  exclusions:
    rules:
      # A case in a table, or a line of a fixture, reads best whole.
      - path: _test\.go
        linters: [lll]
      # So does a sentence with its translation.
      - path: phrase/chinese\.go
        linters: [lll]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
