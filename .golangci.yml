version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, wastedassign]
  settings:
    misspell:
      ignore-rules: [cancelled]
    staticcheck:
      # ST1005: errors here are sentences for people, and some must match other programs'.
      checks: [all, -ST1005, -ST1003, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
