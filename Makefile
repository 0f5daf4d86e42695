CONTROLLER_GEN_VERSION := v0.23.0

.PHONY: test build envtest lint generate examples bench track-record nightly

test:
	go test -timeout 30m ./...

build:
	go build -o bin/settle ./cmd/settle

# The stock kube-apiserver and etcd, built from their Go modules.
envtest: bin/envtest/kube-apiserver

bin/envtest/kube-apiserver: go.mod hack/envtest/build.sh
	hack/envtest/build.sh bin/envtest

lint:
	hack/lint.sh

generate:
	GOBIN=$(CURDIR)/bin go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)
	PATH=$(CURDIR)/bin:$$PATH go generate ./operator/...

examples:
	hack/examples.sh

bench: envtest
	go test ./properties -run '^$$' -bench Cases -benchtime 40x
	go test ./sim/server/embedded -run '^$$' -bench 'Start|Request'

track-record:
	rm -rf out/track-record
	go run ./internal/cmd/trackrecord

nightly:
	hack/nightly.sh
