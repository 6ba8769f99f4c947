# Go and make are all that `demo`, `playground`, `test` and `bench` need.

# Where micromamba is on PATH, programs come from conda-forge in seconds.
# Otherwise they are built from Go modules, Kubernetes at the version in hack/kube/go.mod.
MICROMAMBA ?= $(shell command -v micromamba)
CONDA_KUBERNETES := 1.34.3
CONDA_HELM := 4.2.0
GO_HELM := 4.2.4
GOLANGCI_LINT := 2.12.2
ACTIONLINT := 1.7.12
CONTROLLER_GEN := 0.21.0
KIND := 0.30.0

KIND_NODE ?= kindest/node:v1.34.0
IMAGE ?= zone-agent:v0.1.0
ARCH ?= amd64,arm64

KUBE := $(CURDIR)/bin/kube
TOOLS := $(CURDIR)/bin/tools
CONDA = $(MICROMAMBA) create --quiet --yes --override-channels --channel conda-forge --prefix

.PHONY: build binaries demo playground test soak planted bench generate lint verify image e2e-kind release

build:
	CGO_ENABLED=0 go build -o bin/zone-agent ./cmd/zone-agent

binaries: $(KUBE)/$(CONDA_KUBERNETES)-$(CONDA_HELM)-$(GO_HELM)

$(KUBE)/$(CONDA_KUBERNETES)-$(CONDA_HELM)-$(GO_HELM): hack/kube/go.mod
	rm -rf $(KUBE)
ifneq ($(MICROMAMBA),)
	$(CONDA) $(KUBE) kubernetes-server=$(CONDA_KUBERNETES) kubernetes-client=$(CONDA_KUBERNETES) kubernetes-helm=$(CONDA_HELM)
else
	@echo "Building Kubernetes and Helm from source. This happens once, and takes about ten minutes on two cores."
	cd hack/kube && version=$$(go list -m -f '{{.Version}}' k8s.io/kubernetes) && \
	  go build -ldflags "-X k8s.io/component-base/version.gitVersion=$$version" -o $(KUBE)/bin/ \
	  k8s.io/kubernetes/cmd/kube-apiserver k8s.io/kubernetes/cmd/kube-controller-manager k8s.io/kubernetes/cmd/kubectl
	GOBIN=$(KUBE)/bin go install helm.sh/helm/v4/cmd/helm@v$(GO_HELM)
endif
	cd hack/kube && go build -o $(KUBE)/bin/etcd go.etcd.io/etcd/server/v3
	touch $@

demo: binaries
	go run ./test/demo

playground: binaries
	go run ./test/demo -playground

# One package at a time: each suite's clusters take the whole machine.
test: binaries
	go test -race -p 1 -timeout 25m ./...

soak: binaries
	go test -v -timeout 0 ./test/faults -ginkgo.v -ginkgo.timeout 24h -agent-race=false -seeds 200

planted: binaries
	go test -v -timeout 0 ./test/faults -ginkgo.v -agent-race=false -seeds 20 -planted

bench: binaries
	go run ./test/bench $(BENCH)

# With PUSH=true it also pushes $(IMAGE).
image:
	go run -C hack/image . -tag $(IMAGE) -arch $(ARCH) $(if $(PUSH),-push)

# Needs Docker.
e2e-kind: ARCH = $(shell go env GOARCH)
e2e-kind: binaries build image
	GOBIN=$(TOOLS) go install sigs.k8s.io/kind@v$(KIND)
	PATH="$(TOOLS):$(KUBE)/bin:$$PATH" IMAGE=$(IMAGE) KIND_NODE=$(KIND_NODE) hack/e2e-kind.sh

release: binaries
	PATH="$(KUBE)/bin:$$PATH" IMAGE=$(IMAGE) hack/release.sh

generate: $(TOOLS)/controller-gen-$(CONTROLLER_GEN)
	$</controller-gen object paths=./apis/...
	rm -f config/crd/zoneagent.dev_*.yaml
	$</controller-gen crd paths=./apis/v1alpha1 output:crd:dir=config/crd
	HELM=$(KUBE)/bin/helm hack/kustomize-base.sh

generate: binaries

$(TOOLS)/controller-gen-$(CONTROLLER_GEN):
	GOBIN=$@ go install sigs.k8s.io/controller-tools/cmd/controller-gen@v$(CONTROLLER_GEN)

LINTERS := $(TOOLS)/lint-$(GOLANGCI_LINT)-$(ACTIONLINT)
PROMTOOL ?= $(or $(shell command -v promtool),$(TOOLS)/promtool)

$(TOOLS)/promtool:
	hack/promtool.sh $@

$(LINTERS):
	$(if $(MICROMAMBA),,$(error make lint needs micromamba on PATH))
	$(CONDA) $@ golangci-lint=$(GOLANGCI_LINT) actionlint=$(ACTIONLINT)

lint: $(LINTERS) $(PROMTOOL)
	go vet ./...
	$</bin/golangci-lint run ./...
	cd hack/image && go vet . && $</bin/golangci-lint run .
	$</bin/actionlint
	$(PROMTOOL) test rules test/alerts/*.yaml

# Fails if `make generate` or `go mod tidy` would change anything.
verify:
	@before=$$(hack/checksums.sh) && $(MAKE) generate && [ "$$before" = "$$(hack/checksums.sh)" ] || \
	  { echo "Generated files were stale; commit them as they are now."; exit 1; }
	go mod tidy -diff
