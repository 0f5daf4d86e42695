# Builds the command for each platform when a version is tagged, so that whoever uses --exec compiles nothing.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        os: [linux, darwin]
        arch: [amd64, arm64]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # go.mod names the oldest patch that works. A release needs the newest, for its fixes.
          go-version: "1.26"
          check-latest: true
          cache: false
      - name: Build
        env:
          CGO_ENABLED: "0"
          GOOS: ${{ matrix.os }}
          GOARCH: ${{ matrix.arch }}
        run: |
          go build -trimpath -ldflags='-s -w' -o "$RUNNER_TEMP/settle" ./cmd/settle
          tar -czf "$RUNNER_TEMP/settle_${GOOS}_${GOARCH}.tar.gz" LICENSE -C "$RUNNER_TEMP" settle
      - name: Try it
        if: matrix.os == 'linux' && matrix.arch == 'amd64'
        run: |
          "$RUNNER_TEMP/settle" replay operator/rbg/config/samples/single.yaml
      - uses: actions/upload-artifact@v6
        with:
          name: settle_${{ matrix.os }}_${{ matrix.arch }}
          path: ${{ runner.temp }}/settle_*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum settle_*.tar.gz > checksums.txt
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes settle_*.tar.gz checksums.txt
