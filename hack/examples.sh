#!/bin/sh
# Vets and tests each module under examples.
set -eu
cd "$(dirname "$0")/.."

for module in $(find examples -name go.mod | sort); do
	go -C "$(dirname "$module")" vet ./...
	go -C "$(dirname "$module")" test ./...
done

# In a campaign only the workers run the operator, so any coverage of note must have come from them.
covered=$(SETTLE_WORKERS=2 SETTLE_CASES=6 go -C examples/website/test/settle test -run '^TestWebsite$' -coverpkg example.com/website/internal/... .) || true
echo "$covered"
echo "$covered" | grep -Eq '^ok.*coverage: ([5-9][0-9]|100)\.'
