#!/bin/sh
# Builds kube-apiserver and etcd from their Go modules into the folder given.
set -eu

if [ $# -ne 1 ]; then
	echo "usage: $0 DIR" >&2
	exit 2
fi
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/../.."

# Built from the main module, it shares its compiled packages with the embedded server.
version=$(go list -m -f '{{.Version}}' k8s.io/kubernetes)
minor=$(echo "$version" | cut -d. -f2)
stamp="-s -w"
for package in k8s.io/component-base/version k8s.io/client-go/pkg/version; do
	stamp="$stamp -X $package.gitVersion=$version -X $package.gitMajor=1 -X $package.gitMinor=$minor"
done
go build -ldflags "$stamp" -o "$out/kube-apiserver" k8s.io/kubernetes/cmd/kube-apiserver

go build -C hack/envtest/etcd -ldflags "-s -w" -o "$out/etcd" .
