#!/bin/sh
# Checks that a project outside the checkout can add settle with go get and go mod
# tidy, with no replace for Kubernetes, and find the bug planted in the example.
#
# usage: check-install.sh zip|git [PROJECT]
#
# zip serves the committed tree from a module proxy in a folder, and git from a
# local clone. PROJECT is an operator with the example's API; the default is a copy of the example.
set -eu
source=$1
project=$(cd "${2:-$(dirname "$0")/../examples/website}" && pwd)
cd "$(dirname "$0")/.."
root=$PWD
module=$(go list -m)
work=$(mktemp -d)
# A version of its own, since the module cache never forgets one.
version=v0.0.1-$source$(git rev-parse --short=12 HEAD)
trap 'rm -rf "$work"' EXIT
export GONOSUMDB="$module"

case $source in
zip)
	folder=$work/proxy/$module/@v
	mkdir -p "$folder"
	# A module's zip leaves out the modules below it.
	git ls-files '*/go.mod' | sed 's|^|:!|; s|/go.mod$||' | xargs git archive --format=zip --prefix="$module@$version/" -o "$folder/$version.zip" HEAD -- .
	git show HEAD:go.mod >"$folder/$version.mod"
	echo "{\"Version\":\"$version\"}" >"$folder/$version.info"
	GOPROXY="file://$work/proxy,$(go env GOPROXY)"
	export GOPROXY
	;;
git)
	git clone -q "$root" "$work/settle"
	git -C "$work/settle" tag "$version"
	export GONOPROXY="$module" GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
	export GIT_CONFIG_KEY_0="url.file://$work/settle.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
	;;
*)
	echo "usage: $0 zip|git [PROJECT]" >&2
	exit 2
	;;
esac

cp -R "$project" "$work/website"
rm -rf "$work/website/test/settle"
mkdir -p "$work/website/test/settle"
cd "$work/website/test/settle"
cp "$root/examples/website/test/settle/planted_test.go" .

go mod init example.com/website/test/settle
go mod edit -require example.com/website@v0.0.0 -replace example.com/website=../..
go get "$module@$version"
go mod tidy
cmp "$project/go.mod" ../../go.mod
go test -vet=off -v .
