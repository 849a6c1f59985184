version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error for Flush, which is checked.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteString
        - (*bufio.Writer).WriteByte
    gocritic:
      enabled-checks: [initClause]
    lll: {line-length: 140, tab-width: 4}
    misspell:
      ignore-rules: [mosquitto]
    thelper:
      test: {begin: false}
      tb: {begin: false, name: false}
  exclusions:
    presets: [std-error-handling]
    rules:
      # A marker for controller-gen cannot be continued on another line.
      - {linters: [lll], source: '^\s*// \+kubebuilder:'}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/probesmith/probesmith]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
