name: pull-request

on:
  pull_request:
  # A pull request can use only the build cache that main has saved.
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # A fixed seed: a change should fail for its own faults, and the night looks for the rest.
      SEED: 0
      DURATION: 1m
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: hack/nightly.sh build
      - run: go test -timeout 1h ./...
      - name: Run a short campaign on each reference operator
        run: hack/nightly.sh
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('out/nightly/0/report/report.md') != '' }}
        run: cat out/nightly/0/report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: report
          path: out/nightly/0/report
          if-no-files-found: ignore
