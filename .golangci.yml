version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [misspell, unconvert]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
