#!/usr/bin/env bash
# A step of action.yml: puts the released command on the PATH of the later steps.
set -euo pipefail

case "$RUNNER_OS/$RUNNER_ARCH" in
Linux/X64) platform=linux_amd64 ;;
Linux/ARM64) platform=linux_arm64 ;;
macOS/X64) platform=darwin_amd64 ;;
macOS/ARM64) platform=darwin_arm64 ;;
*) echo "settle has no build for $RUNNER_OS on $RUNNER_ARCH: use a Linux runner" >&2; exit 2 ;;
esac
archive=settle_$platform.tar.gz

mkdir -p "$RUNNER_TEMP/settle-bin"
cd "$RUNNER_TEMP/settle-bin"
gh release download ${VERSION:+"$VERSION"} --repo settle/settle --pattern "$archive" --pattern checksums.txt --clobber
grep " $archive\$" checksums.txt | shasum -a 256 --check
tar -xzf "$archive" settle
pwd >>"$GITHUB_PATH"
