#!/bin/sh
# Vets and tests each module under examples.
set -eu
cd "$(dirname "$0")/.."

for module in $(find examples -name go.mod | sort); do
	go -C "$(dirname "$module")" vet ./...
	go -C "$(dirname "$module")" test ./...
done
