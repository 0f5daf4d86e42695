#!/bin/sh
# The nightly campaign. The workflow runs one step in each job; with no step, this runs them all here.
#
#   hack/nightly.sh [build | shard OPERATOR I/N | merge]
set -eu
cd "$(dirname "$0")/.."

: "${OPERATORS:=jenkins rbg gitops}"
: "${SHARDS:=1}"
: "${DURATION:=10m}" # of each shard
: "${SEED:=$(date -u +%Y%m%d)}"
: "${OUT:=out/nightly}"
: "${KNOWN:=}" # a file of findings that do not fail the night
night=$OUT/$SEED
PATH=$PWD/bin:$PATH

build() {
	go build -o bin/settle ./cmd/settle
	if [ -z "${KUBEBUILDER_ASSETS:-}" ] && [ ! -x bin/envtest/etcd ]; then
		hack/envtest/build.sh bin/envtest
	fi
}

# A shard's verdict is left to merge. Bad input or a crash fails the step, and merge then finds the shard missing or unfinished.
shard() {
	status=0
	settle fuzz --operator "$1" --shard "$2" --seed "$SEED" --duration "$DURATION" --known "$KNOWN" \
		--corpus "$OUT/corpus" --out "$night/shards/$1-${2%/*}" || status=$?
	case $status in
	0 | 1 | 3) ;;
	*) return $status ;;
	esac
}

merge() {
	status=0
	rm -rf "$night/report"
	settle report "$night/shards" --known "$KNOWN" --out "$night/report" || status=$?
	# No report can tell of an operator that has no shard at all.
	for operator in $OPERATORS; do
		if [ $status = 0 ] && ! ls "$night/shards/$operator"-*/campaign.json >/dev/null 2>&1; then
			echo "no shard of $operator has run" >&2
			status=3
		fi
	done
	if [ -d "$night/report/corpus" ]; then
		rm -rf "$OUT/corpus"
		cp -R "$night/report/corpus" "$OUT/corpus"
	fi
	exit $status
}

case ${1:-all}/$# in
build/1 | merge/1 | shard/3) "$@" ;;
all/0)
	trap 'exit 130' INT TERM
	build
	for operator in $OPERATORS; do
		for index in $(seq 0 $((SHARDS - 1))); do
			shard "$operator" "$index/$SHARDS" || true
		done
	done
	merge
	;;
*)
	echo "usage: $0 [build | shard OPERATOR I/N | merge]" >&2
	exit 2
	;;
esac
