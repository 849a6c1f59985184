package kustomize

import (
	"io"
	"log"
	"os"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/probesmith/probesmith/internal/support/parallel"
)

// library guards what kustomize keeps for the whole process: its OpenAPI schema, and where its warnings go.
var library sync.Mutex

// fewestInParallel is the number of builds that pays for loading the schema, which many builds never need.
const fewestInParallel = 8

// runAll calls work for each build, side by side where kustomize allows that. Only work may call [plan.run].
func runAll(builds []*build, work func(*build)) {
	if len(builds) == 0 {
		return
	}
	library.Lock()
	defer library.Unlock()
	defer silence()()
	var together []*build
	for _, b := range builds {
		if b.plan.hasSchema || len(builds) < fewestInParallel {
			work(b)
		} else {
			together = append(together, b)
		}
	}
	if together != nil {
		openapi.Schema() // kustomize loads it on first use, which is not safe beside another build
		parallel.For(len(together), func(i int) { work(together[i]) })
	}
}

// silence drops kustomize's warnings of deprecated fields and unused vars, for which it has no option.
// Reports are not lost, since the command holds its own standard error.
func silence() (restore func()) {
	stderr, logged := os.Stderr, log.Writer()
	os.Stderr = nil // a write to a nil file fails, and does no more
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logged)
	}
}

// run has kustomize build a plan that has no fault. Plugins and Helm are off, as they are by default.
func (p *plan) run(files *server) (_ resmap.ResMap, err error) {
	defer recoverAs(&err)
	if p.hasSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	if p.hasSchema && p.top.isComposed {
		openapi.Schema() // Flux adds a kustomization's schema to the built-in one, where the command replaces that
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = p.restrictions()
	if !p.top.isComposed {
		options.Reorder = krusty.ReorderOptionUnspecified // as the command has it; Flux does not sort
	}
	return krusty.MakeKustomizer(options).Run(files, p.top.folder)
}
