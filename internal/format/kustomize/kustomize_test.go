package kustomize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var formats = []format.Format{documents.Format{}, kustomize.Format{}}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: proxy
          image: envoy
        - name: app
          image: app
          livenessProbe:
            httpGet: {port: 8080}
            timeoutSeconds: 1
`

const jsonPatch = `[{op: replace, path: /spec/template/spec/containers/1/livenessProbe/timeoutSeconds, value: 9}]`

func TestAFileThatIsListedAsAPatchIsAPart(t *testing.T) {
	const transformer = "kind: PatchStrategicMergeTransformer\npaths: [web.yaml]\n"
	for kustomization, isPart := range map[string]bool{
		"resources: [web.yaml]":                                    false,
		"patches: [{path: web.yaml}]":                              true,
		"PatchesStrategicMerge: [web.yaml]":                        true,
		"transformers: [transformer.yaml]":                         true,
		"transformers: [transformers]":                             true,
		`transformers: ["kind: PatchTransformer\npath: web.yaml"]`: true,
		"patches: [{path: web.yaml}":                               false,
	} {
		files := pipelinetest.Files{
			"kustomization.yaml":              kustomization,
			"web.yaml":                        deployment,
			"transformer.yaml":                transformer,
			"transformers/kustomization.yaml": "resources: [../transformer.yaml, .]",
		}
		// The kustomization is not among the inputs, and counts even so.
		pod := pipelinetest.OnlyPod(t, files.Load(t, formats, "web.yaml"))
		testkit.Equal(t, kustomization, isPart, pod.Part != nil)
	}
}

func TestWhatAKustomizationUsesIsReadThoughAWalkLeavesItOut(t *testing.T) {
	files := pipelinetest.Files{
		".gitignore":               "vendor/\n",
		"kustomization.yaml":       "resources: [.base, vendor/api]",
		".base/kustomization.yaml": "resources: [web.yaml]",
		".base/web.yaml":           deployment,
		"vendor/api":               strings.Replace(deployment, "name: web", "name: api", 1),
		"vendor/unused.yaml":       strings.Replace(deployment, "name: web", "name: unused", 1),
	}
	pods, coverage := pipelinetest.Read(t, files.Load(t, formats))
	testkit.Equal(t, "workloads", []string{"Deployment/api", "Deployment/web"}, slices.Sorted(slices.Values(pipelinetest.Workloads(pods))))
	testkit.Equal(t, "unread", nil, pipelinetest.Unread(coverage.Unread))
}

func TestABrokenKustomizationIsAnErrorInAChartsFolderToo(t *testing.T) {
	files := pipelinetest.Files{
		"Chart.yaml":                 "apiVersion: v2\nname: shop\nversion: 1.0.0",
		"overlay/kustomization.yaml": "patches: [{patch: {livenessProbe: {timeoutSeconds: 5",
	}
	withCharts := []format.Format{documents.Format{}, helm.Format{}, kustomize.Format{}}
	_, coverage := pipelinetest.Read(t, files.Load(t, withCharts, "overlay"))
	testkit.Contains(t, fmt.Sprint(coverage.Unreadable), "overlay/kustomization.yaml:", "invalid YAML")
}

func TestEachUnbuiltKustomizationGivesAPodItsNamespaceLabelsAndLock(t *testing.T) {
	files := pipelinetest.Files{
		"base/web.yaml":           deployment,
		"base/kustomization.yaml": "resources: [web.yaml, absent.yaml]\nnamespace: base\ncommonLabels: {tier: base}",
		"dev/kustomization.yaml":  "resources: [../base]\nlabels: [{pairs: {notOnPods: a}}]",
		"flux/kustomization.yaml": "resources: [../base]\nnamespace: ${TARGET}",
		"prod/kustomization.yaml": `
resources: [../base]
components: [../locked]
namespace: prod
labels: [{pairs: {tier: prod}, includeTemplates: true}]`,
		"locked/kustomization.yaml": "kind: Component\ncommonAnnotations: {probesmith.dev/lock: all}",
	}
	var builds []string
	for _, b := range pipelinetest.OnlyPod(t, files.Load(t, formats)).Builds() {
		builds = append(builds, fmt.Sprintf("%s: namespace %q, %v, lock %q", b.File, b.Namespace, b.PodLabels, b.Lock))
	}
	testkit.Equal(t, "the builds", []string{
		`dev/kustomization.yaml: namespace "base", map[app:web tier:base], lock ""`,
		`flux/kustomization.yaml: namespace "", map[app:web tier:base], lock ""`,
		`prod/kustomization.yaml: namespace "prod", map[app:web tier:prod], lock "all"`,
	}, builds)
}

func TestAnUnbuiltKustomizationListsThePatchesThatNoReaderTakes(t *testing.T) {
	const file = "kustomization.yaml"
	onLiveness := []model.HiddenPatch{{File: file, Probes: [3]bool{engine.Liveness: true}}}
	for patch, want := range map[string][]model.HiddenPatch{
		"{path: json.yaml, target: {kind: Deployment, name: web}}":         onLiveness,
		"{path: json.yaml, target: {name: prod-web}}":                      onLiveness,
		"{path: json.yaml, target: {name: 'w.*'}}":                         onLiveness,
		"{path: json.yaml, target: {name: api}}":                           nil,
		"{path: json.yaml, target: {kind: Job}}":                           nil,
		"{path: absent.yaml, target: {}}":                                  nil,
		"{patch: '[{path: /metadata/labels/a}]', target: {}}":              {{File: file, Labels: true}},
		"{patch: '[{path: /a/probesmith.dev~1lock}]', target: {}}":         {{File: file, Lock: true}},
		"'{kind: Deployment, metadata: {name: web}, livenessProbe: null}'": onLiveness,
	} {
		files := pipelinetest.Files{
			file:        "resources: [web.yaml, absent.yaml]\npatches: [" + patch + "]",
			"web.yaml":  deployment,
			"json.yaml": jsonPatch,
		}
		testkit.Equal(t, patch, want, pipelinetest.OnlyPod(t, files.Load(t, formats)).Builds()[0].Patches)
	}
}

func TestKustomizationsThatIncludeEachOtherComeToAnEnd(t *testing.T) {
	files := pipelinetest.Files{
		"top/kustomization.yaml": "resources: [../a]\nnamespace: shop",
		"a/kustomization.yaml":   "resources: [../b, web.yaml]",
		"b/kustomization.yaml":   "resources: [../a]",
		"a/web.yaml":             deployment,
	}
	testkit.Equal(t, "the namespace", "shop", pipelinetest.OnlyPod(t, files.Load(t, formats)).Builds()[0].Namespace)
}

func TestAPatchThatIsReadAloneMayDeleteAHandler(t *testing.T) {
	files := pipelinetest.Files{
		"kustomization.yaml": "helmCharts: [{name: db}]\npatches: [{path: swap.yaml}]",
		"swap.yaml":          patchOfApp("livenessProbe: {httpGet: {$patch: delete}, tcpSocket: {$patch: replace, port: 1}}"),
	}
	written := pipelinetest.OnlyPod(t, files.Load(t, formats)).Containers[0].Probes[engine.Liveness]
	testkit.Equal(t, "the probe", "tcpSocket port=1", pipelinetest.Written(written))
}
