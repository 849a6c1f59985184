package kustomize_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// patchOfApp returns a strategic merge patch that has some lines in the container app.
func patchOfApp(lines ...string) string {
	const head = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
`
	return head + indented("          ", strings.Join(lines, "\n"))
}

func indented(indent, text string) string {
	return indent + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+indent) + "\n"
}

var slowPatch = patchOfApp("livenessProbe:", "  timeoutSeconds: 9")

const timeoutPointer = "/spec/template/spec/containers/1/livenessProbe/timeoutSeconds"

const copiedTimeout = `
  - sourceValue: "9"
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - spec.template.spec.containers.[name=app].livenessProbe.timeoutSeconds
`

func appIn(pod *model.Pod) *model.Container {
	return pod.Containers[slices.IndexFunc(pod.Containers, func(c *model.Container) bool { return c.Name == "app" })]
}

func placeOf(pod *model.Pod, path string) string {
	return filepath.ToSlash(appIn(pod).Position(engine.Liveness, path).String())
}

func TestAFieldLeadsToTheLayerThatSetItLast(t *testing.T) {
	operation := func(op, pointer string) string { return "- op: " + op + "\n  path: " + pointer + "\n  value: 9\n" }
	const byOperations = "patches: [{path: p.yaml, target: {name: web}}]"
	for name, tt := range map[string]struct{ kustomization, patch, want string }{
		"no patch":        {"namePrefix: prod-", "", "base/web.yaml:17:13"},
		"a patch file":    {"patches: [{path: p.yaml}]", slowPatch, "prod/p.yaml:11:13"},
		"the older list":  {"PatchesStrategicMerge: [p.yaml]", slowPatch, "prod/p.yaml:11:13"},
		"the same value":  {"patches: [{path: p.yaml}]", patchOfApp("livenessProbe: {timeoutSeconds: 1}"), "prod/p.yaml:10:27"},
		"another field":   {"patches: [{path: p.yaml}]", patchOfApp("livenessProbe: {periodSeconds: 1}"), "base/web.yaml:17:13"},
		"another target":  {"patches: [{path: p.yaml, target: {name: db}}]", slowPatch, "base/web.yaml:17:13"},
		"an inline patch": {"patches:\n  - patch: |\n" + indented("      ", slowPatch), "", "prod/kustomization.yaml:14:19"},
		"an inline item":  {"patchesStrategicMerge:\n- |\n" + indented("  ", slowPatch), "", "prod/kustomization.yaml:14:15"},
		"a JSON patch":    {byOperations, operation("replace", timeoutPointer), "prod/p.yaml:3:3"},
		"a quoted patch": {
			`patchesJson6902: [{target: {name: web}, patch: '[{"op": "add", "path": "` + timeoutPointer + `", "value": 9}]'}]`,
			"", "prod/kustomization.yaml:2:48",
		},
		"a JSON patch after a merge has reordered": {
			"patches: [{path: ../prod/merge.yaml}, {path: p.yaml, target: {name: web}}]",
			operation("add", strings.Replace(timeoutPointer, "1", "0", 1)), "prod/p.yaml:3:3",
		},
		"a JSON patch that removes a container": {
			byOperations, "- {op: remove, path: /spec/template/spec/containers/0}", "base/web.yaml:17:13",
		},
		"a JSON patch that moves a value": {
			byOperations, "- {op: add, path: /a, value: 9}\n- {op: move, from: /a, path: " + timeoutPointer + "}", "prod/p.yaml:2:24",
		},
		"a component":           {"components: [slow]", "", "prod/slow/p.yaml:11:13"},
		"a patch on top of one": {"patches: [{path: p.yaml}]\ncomponents: [slow]", slowPatch, "prod/p.yaml:11:13"},
		"a replacement":         {"replacements:" + copiedTimeout, "", "prod/kustomization.yaml:7:13"},
		"a file of those":       {"replacements: [{path: p.yaml}]", copiedTimeout, "prod/p.yaml:6:13"},
		"a transformer's file": {
			"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: p.yaml}']",
			slowPatch, "prod/p.yaml:11:13",
		},
		"a transformer's own text": {
			"transformers: [p.yaml]",
			"apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npatch: |\n" + indented("  ", slowPatch),
			"prod/kustomization.yaml",
		},
	} {
		repository := withBase(files{
			"prod/kustomization.yaml":      "resources: [../base]\n" + tt.kustomization,
			"prod/p.yaml":                  tt.patch,
			"prod/merge.yaml":              slowPatch,
			"prod/slow/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]",
			"prod/slow/p.yaml":             slowPatch,
		})
		pods, coverage := pipelinetest.Read(t, repository.Load(t, formats, "prod"))
		pod := pods[len(pods)-1]
		if !pod.Assembled {
			t.Fatalf("%s: %s", name, causesOf(coverage.Unread))
		}
		testkit.Equal(t, name, tt.want, placeOf(pod, "timeoutSeconds"))
		testkit.Equal(t, name+", the port", "base/web.yaml:16:23", placeOf(pod, "httpGet.port"))
		testkit.Equal(t, name+", the probe", "base/web.yaml:15:11", placeOf(pod, ""))
	}
}

func TestAQuoteShowsTheLineOfTheFile(t *testing.T) {
	repository := withBase(files{"prod/kustomization.yaml": onBase + "patches:\n  - patch: |\n" + indented("      ", slowPatch)})
	app := appIn(pipelinetest.OnlyPod(t, repository.Load(t, formats)))
	at, excerpt := app.Quote(engine.Liveness, "timeoutSeconds", model.Value)
	testkit.Equal(t, "the value", []any{14, 35, "9", 34}, []any{at.Line, at.Column, excerpt.Marked, len(excerpt.Before)})
	at, excerpt = app.Quote(engine.Readiness, "", model.Name)
	testkit.Equal(t, "the name", "base/web.yaml:13:17 app", filepath.ToSlash(at.String())+" "+excerpt.Marked)
}

func TestABaseThatIsIncludedTwiceHasThePatchesOfEachRoute(t *testing.T) {
	repository := withBase(files{
		"a/kustomization.yaml":   "resources: [../base]\nnamePrefix: a-",
		"b/kustomization.yaml":   "resources: [../base]\nnamePrefix: b-\npatches: [{path: p.yaml}]",
		"b/p.yaml":               slowPatch,
		"all/kustomization.yaml": "resources: [../a, ../b]",
	})
	pods, _ := pipelinetest.Read(t, repository.Load(t, formats))
	testkit.Equal(t, "a", "base/web.yaml:17:13", placeOf(pods[0], "timeoutSeconds"))
	testkit.Equal(t, "b", "b/p.yaml:11:13", placeOf(pods[1], "timeoutSeconds"))
}

func TestAnItemOfAListIsTraced(t *testing.T) {
	list := "kind: List\nitems:\n- {kind: Service, metadata: {name: web}}\n-\n" + indented("  ", deployment)
	pod := pipelinetest.OnlyPod(t, files{"kustomization.yaml": "resources: [all.yaml]", "all.yaml": list}.Load(t, formats))
	testkit.Equal(t, "the timeout", "all.yaml:21:15", placeOf(pod, "timeoutSeconds"))
}
