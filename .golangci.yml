version: "2"

run:
  tests: true
  # A file behind a new build tag is linted only once its tag is listed here.
  build-tags: [e2e, integration]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*database/sql.Tx).Rollback
        - (*effort/internal/solve/workspace.Backup).Remove
    misspell:
      ignore-rules: [mosquitto, ect]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `.*(Close|os\.Remove|os\.RemoveAll)` is not checked'
    paths:
      - node_modules

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [effort]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
