package kustomize_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// The fuzzer writes an overlay, the file beside it, and the base's workload. It runs on the whole repository or on the overlay alone.
func FuzzAnEditOfAnOverlayChangesOnlyTheProbe(f *testing.F) {
	operations := "- op: replace\n  path: " + timeoutPointer + "\n  value: 9\n"
	const replacement = "replacements:\n- source: {kind: Deployment, fieldPath: metadata.name}\n  targets:\n" +
		"  - select: {kind: Deployment}\n    fieldPaths: [spec.template.spec.containers.1.livenessProbe.httpGet.path]\n" +
		"    options: {create: true}\n"
	flux := fluxObject("web", "./base", slowInFlux, "targetNamespace: prod", `postBuild: {substitute: {A: "1"}}`)
	for _, isWhole := range []bool{true, false} {
		f.Add(onBase+"namePrefix: a-\n", "", deployment, isWhole)
		f.Add(onBase+"patches: [{path: p.yaml}]\n", slowPatch, deployment, isWhole)
		f.Add(onBase+"patches:\n- path: p.yaml\n  target: {name: web}\n", operations, deployment, isWhole)
		f.Add(onBase+"patchesStrategicMerge:\n- |-\n"+indented("  ", slowPatch), "", deployment, isWhole)
		f.Add(onBase+replacement, "", deployment, isWhole)
		f.Add("resources: [p.yaml]\n", flux, replaced(deployment, "8080", "'808${A}'"), isWhole)
	}
	f.Fuzz(func(t *testing.T, overlay, beside, workload string, isWhole bool) {
		path := "prod"
		if isWhole {
			path = "."
		}
		clitest.CheckEdit(t, withBase(files{"prod/kustomization.yaml": overlay, "prod/p.yaml": beside, "base/web.yaml": workload}), path)
	})
}
