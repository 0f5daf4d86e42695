CONTROLLER_GEN_VERSION := v0.23.0

.PHONY: test race build envtest lint generate examples bench track-record nightly

test:
	go test -timeout 1h ./...

# The detector makes a case many times slower, so the searches are shorter.
race:
	SETTLE_CASES=5 go test -race -timeout 3h ./...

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

# Every figure of speed in docs/performance.md. Run it on an idle machine; the two cold builds and the reports' real delays take most of an hour.
BENCH := go test -vet=off -timeout 2h -run '^$$' -bench
bench: envtest
	$(BENCH) Generated -benchtime 12x ./sim/cluster/internal/baseline
	$(BENCH) Cases -benchtime 40x ./properties
	$(BENCH) TenTimes -benchtime 3x ./properties
	$(BENCH) Start -benchtime 3x ./sim/server/embedded
	$(BENCH) Workers -benchtime 1x ./cmd/settle
	$(BENCH) LockstepAgainst -benchtime 12x ./internal/input/external
	$(BENCH) LockstepReplay -benchtime 1x ./internal/input/external
	hack/build-time.sh
	$(BENCH) Reports -benchtime 1x ./sim/cluster/internal/baseline

track-record:
	rm -rf out/track-record
	go run ./internal/command/trackrecord

nightly:
	hack/nightly.sh
