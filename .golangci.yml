version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - errorlint
    - funlen
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      # Deferred closes of things only read, and prints to a person's terminal.
      exclude-functions:
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (net.Listener).Close
        - (net.Conn).Close
        - (*net.conn).Close
        - syscall.Close
        - golang.org/x/sys/unix.Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    funlen:
      lines: 60
      statements: -1
    gocognit:
      min-complexity: 30
    gocritic:
      disabled-checks:
        - appendAssign
        - argOrder
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # A table of cases is long, not complex.
      - path: _test\.go
        linters: [funlen]
      # These methods only name their type, as the interface documents.
      - source: '^func \(\w* ?\w+\) (Block|Chunk)?Type\(\) string'
        linters: [revive]

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/deepseek/deepseek

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
