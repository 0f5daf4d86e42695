#!/usr/bin/env bash
# Times what every user pays to run a test that holds the API server: with an empty build cache, and again.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go mod download

# Runs no test. Its arguments are a label, the name of a cache, and flags.
measure() {
	TIMEFORMAT="$1: %0R s"
	time GOCACHE=$scratch/$2 go test -count 1 -run '^$' "${@:3}" ./properties >/dev/null
}

measure 'cold build' plain -vet=off
measure 'cold vet, which go test adds' plain
measure 'relink' plain
rm -rf "$scratch/plain"
GOGC=400 measure 'cold build, lean' lean -vet=off -gcflags=all=-dwarf=false
GOGC=400 measure 'relink, lean' lean -vet=off -gcflags=all=-dwarf=false
