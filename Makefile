# Binaries are static, and every target shares one build cache.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X github.com/probesmith/probesmith/internal/support/version.release=$(VERSION)

# Pinned programs from conda-forge, one environment for each target that needs some.
TOOLS := $(CURDIR)/.tools
PINS_lint := golangci-lint=2.12.2
PINS_tofu := opentofu=1.11.5 terraform-provider-azurerm=4.74.0 terraform-provider-kubernetes=3.1.0 terraform-provider-google=7.33.0
PINS_e2e := kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0 kustomize=5.8.1 go-sops=3.13.1 age=1.3.1 bicep=0.29.47 dotnet-runtime=8 $(PINS_tofu)
PINS_fronts := kubernetes-helm=3.19.0 pre-commit=4.7.0 actionlint=1.7.12
PINS_prometheus := prometheus=2.34.0
PINS_dist := kubernetes-helm=4.2.0
PINS_bench := go-yq=4.53.2
LAB_PACKAGES := containerd runc containernetworking-plugins busybox-static iproute2 openssl procps
CONTROLLER_GEN := $(TOOLS)/controller-gen-v0.23.0/controller-gen
KREW := $(TOOLS)/krew-v0.4.3/krew
E2E_PATH := FRONTS=$(TOOLS)/fronts/bin PATH="$(CURDIR)/bin:$(TOOLS)/e2e/bin:$(TOOLS)/prometheus/bin:$(dir $(CONTROLLER_GEN)):$(dir $(KREW)):$$PATH"

.PHONY: build image dist library test cover lint e2e e2e-kubelet bench charts generate profile fuzz clean

build: ## Build bin/probesmith
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/probesmith

IMAGE ?= localhost/probesmith-controller:0.2.0
image: ## Build the controller's image, as the OCI archive bin/image.tar
	GOOS=linux go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/probesmith-controller
	go run ./hack/image $(IMAGE) bin/image.tar $$(go env GOARCH)=bin/probesmith-controller

PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
dist: tools-dist ## Write the files of a release into dist/
	PATH="$(TOOLS)/dist/bin:$$PATH" hack/dist '$(VERSION)' '$(LDFLAGS)' $(PLATFORMS)

library: ## Write dist/library, the package probe as a module of its own
	hack/library dist/library

# The tests record what they reach only if "cover" is among the goals. "make test cover" runs them once.
COVER_PROFILE := bin/cover.out
COVER_FLAGS := $(if $(filter cover,$(MAKECMDGOALS)),-count=1 -coverpkg=./... -coverprofile=$(COVER_PROFILE))

test: ## Run the tests that need only Go
	@mkdir -p $(dir $(COVER_PROFILE))
	go test -pgo=off $(COVER_FLAGS) ./...

cover: test ## Print the share of statements that "make test" reaches, and fail below 85%
	go run ./hack/cover -at-least 85 $(COVER_PROFILE)

# The linter's cache is this clone's own, since it holds absolute paths and another clone's would give false findings.
lint: tools-lint ## Vet and lint all code, tests too, and check that generated files are fresh
	hack/unchanged-by $(MAKE) generate
	go mod tidy -diff
	go vet -tags e2e ./...
	GOLANGCI_LINT_CACHE=$(TOOLS)/lint-cache $(TOOLS)/lint/bin/golangci-lint run

E2E_TEST := $(E2E_PATH) go test -tags e2e -count=1 -p 1 -parallel 8 -timeout 25m

e2e: build tools-e2e tools-fronts $(CONTROLLER_GEN) $(KREW) ## Test against a real kube-apiserver, Helm, OpenTofu and Chromium
	@hack/install-packages chromium
	$(E2E_TEST) $$(go list -tags e2e ./test/... | grep -v /test/cluster)
	cd test/knative && $(E2E_TEST) ./...

# This starts hack/lab-cluster, which needs root and cgroup v1, unless a throw-away cluster is named. See test/cluster/main_test.go.
e2e-kubelet: build image tools-e2e tools-prometheus ## Test the chart and the command against a real kubelet
	$(if $(PROBESMITH_TEST_KUBECONFIG),,@hack/install-packages $(LAB_PACKAGES))
	$(E2E_TEST) ./test/cluster

bench: build image tools-bench tools-e2e ## Print the tables of docs/performance.md
	go build -o $(TOOLS)/bench/bin/bare-parse ./hack/bench/parse
	PATH="$(CURDIR)/bin:$(TOOLS)/bench/bin:$(TOOLS)/e2e/bin:$$PATH" go run ./hack/bench $(SUITES)
	$(if $(filter live,$(or $(SUITES),live)),$(E2E_PATH) go test -tags e2e ./test/e2e -run '^$$' -bench Live -benchtime 5x)
	$(if $(filter diagnose,$(or $(SUITES),diagnose)),$(E2E_PATH) go test -tags e2e ./test/e2e -run '^$$' -bench Diagnose -benchtime 5x)
	$(if $(filter cluster,$(or $(SUITES),cluster)),hack/install-packages $(LAB_PACKAGES) && $(E2E_PATH) go test -tags e2e ./test/cluster -run '^$$' -bench . -benchtime 5x -timeout 20m)
	$(if $(filter library,$(or $(SUITES),library)),go test ./probe -run '^$$' -bench . -benchtime 31x)

charts: build tools-e2e ## Print the rates and times of docs/performance.md for the folder of charts CHARTS
	PATH="$(CURDIR)/bin:$(TOOLS)/e2e/bin:$$PATH" go run ./hack/charts $(CHARTS_FLAGS) $(CHARTS)

$(CONTROLLER_GEN):
	GOBIN=$(@D) go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(subst controller-gen-,,$(notdir $(@D)))

$(KREW):
	GOBIN=$(@D) go install sigs.k8s.io/krew/cmd/krew@$(subst krew-,,$(notdir $(@D)))

generate: $(CONTROLLER_GEN) ## Rewrite the generated files
	$(CONTROLLER_GEN) object paths='./probe/...;./api/...;./examples/operator/api'
	$(CONTROLLER_GEN) crd paths=./api/... output:crd:dir=$(TOOLS)/crds
	go run ./hack/crdgen -json-schema docs/policy.schema.json $(TOOLS)/crds/*.yaml > charts/probesmith/templates/crds.yaml
	$(CONTROLLER_GEN) crd paths=./examples/operator/api output:crd:dir=examples/operator/config
	UPDATE=1 PROBESMITH_UPDATE=1 go test -count=1 -run Generated ./internal/... ./examples/...

profile: ## Rewrite the profile that the compiler optimises the command with
	python3 $${PROBESMITH_SHARED:-../shared}/bin/make-streams $(TOOLS)/streams
	GOGC=400 go run -trimpath ./hack/profile cmd/probesmith/default.pgo $(TOOLS)/streams/5000.yaml

FUZZTIME ?= 1m
fuzz: ## Run each fuzz target for FUZZTIME
	hack/fuzz $(FUZZTIME)

clean:
	rm -rf bin dist $(TOOLS)

tools-%:
	@hack/install-tools $(TOOLS)/$* $(PINS_$*)
