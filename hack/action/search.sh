#!/usr/bin/env bash
# A step of action.yml: runs a campaign, annotates the lines to blame, and writes the job's summary.
set -euo pipefail

out=$RUNNER_TEMP/settle-report
read -r -a args <<<"${ARGS//$'\n'/ }"
# The first push of a branch comes after a commit of all zeros.
if [ -n "${SINCE//0/}" ]; then
	if ! since=$(git rev-parse --verify --quiet --end-of-options "$SINCE^{commit}"); then
		git fetch --quiet --no-tags --depth 1 origin -- "$SINCE"
		since=$(git rev-parse FETCH_HEAD)
	fi
	args+=(--since "$since")
fi

rm -rf "$out"
# The output quotes the operator, whose words must not be taken for the runner's commands.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
status=0
settle fuzz --out "$out" ${args[@]+"${args[@]}"} 2>&1 || status=$?
echo "::$resume::"

if [ -f "$out/report.json" ]; then
	cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
	jq -r --arg folder "$(git rev-parse --show-prefix)" '
		def text: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
		def value: text | gsub(":"; "%3A") | gsub(","; "%2C");
		.findings[] | "::error "
			+ if .source then "file=\($folder + .source.file | value),line=\(.source.line)," else "" end
			+ "title=\("settle " + .id | value)::\([.summary, .remedy // empty] | join("\n") | text)"' "$out/report.json"
fi
exit "$status"
