#!/bin/sh
# Runs golangci-lint on every module, installing it into bin if it is not on the PATH.
set -eu
cd "$(dirname "$0")/.."

version=2.12.2
PATH="$PWD/bin:$PWD/bin/lint/bin:$PATH"
if ! command -v golangci-lint >/dev/null; then
	# A built package saves several minutes of compiling.
	if ! { command -v micromamba >/dev/null && micromamba create -q -y -p "$PWD/bin/lint" -c conda-forge "golangci-lint=$version"; }; then
		GOBIN="$PWD/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi
# Cached results name files by their full paths, so those of another checkout escape the nolint comments here.
export GOLANGCI_LINT_CACHE="$PWD/bin/lint-cache"
golangci-lint run ./...
# Two linters analyse every dependency anew for each module, at eight minutes a time.
for module in $(find examples hack -name go.mod); do
	(cd "$(dirname "$module")" && golangci-lint run --disable staticcheck,govet ./...)
done
