#!/usr/bin/env bash
# Times what every user pays: building a test that holds the API server with an empty cache, and linking it again.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go mod download

# go test strips a binary that it only runs.
build() { GOCACHE=$scratch/cache go test -vet=off -ldflags='-s -w' -c -o "$scratch/$1" ./properties; }
TIMEFORMAT='cold build: %0R s' && time build cold
TIMEFORMAT='relink: %1R s' && time build again
