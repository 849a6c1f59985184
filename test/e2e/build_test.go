//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

const onBase = "resources: [../base]\n"

// layouts returns, for each way of using a patch, the files of the overlay prod.
func layouts(patch string) []pipelinetest.Files {
	// A block would take a line separator in a command for the end of a line.
	patch = strings.NewReplacer("\u2028", "", "\u2029", "").Replace(patch)
	inline := "    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n"
	return []pipelinetest.Files{
		{"prod/kustomization.yaml": onBase + "patches: [{path: web.yaml}]\n", "prod/web.yaml": patch},
		{"prod/kustomization.yaml": onBase + "patches:\n- patch: |\n" + inline + "namePrefix: prod-\nnamespace: shop\n"},
		{"prod/kustomization.yaml": onBase + "patchesStrategicMerge:\n- |-\n" + inline},
		{
			"prod/kustomization.yaml": onBase + "components: [../slow]\n",
			"slow/kustomization.yaml": "kind: Component\npatches: [{path: web.yaml}]\n",
			"slow/web.yaml":           patch,
		},
	}
}

func TestPatchingAnOverlayEqualsPatchingItsBuild(t *testing.T) {
	build := func(folder string) string { return testkit.Run(t, "", "kustomize", "build", folder) }
	patch := func(stdin string, args ...string) testkit.Outcome {
		return testkit.Try(t, stdin, "probesmith", slices.Concat([]string{"patch", "--allow-unmatched", "-p", ".policy"}, args)...)
	}
	changed := 0
	for i := range 64 {
		o := rapid.Custom(drawOverlay).Example(i)
		repository := pipelinetest.Files{
			"base/kustomization.yaml": "resources: [web.yaml]\n",
			"base/web.yaml":           o.base,
			"dev/kustomization.yaml":  onBase,
		}
		maps.Copy(repository, layouts(o.patch)[i/2%4])
		repository.Enter(t)
		path := []string{".", "prod"}[i%2]
		// The second policy meets what the first has written.
		for _, policy := range []string{o.policy, rapid.Custom(drawPolicy).Example(i)} {
			testkit.Write(t, ".policy", policy)
			before := map[string]string{"dev": build("dev"), "prod": build("prod")}
			want := maps.Clone(before)
			isRefused := false
			for folder := range before {
				if path == "." || folder == path {
					piped := patch(before[folder])
					want[folder] = piped.Stdout
					isRefused = isRefused || piped.Code != 0
				}
			}
			outcome := patch("", "-w", path)
			written := testkit.Read(t, "prod/kustomization.yaml")
			story := strings.Join([]string{path, written, o.base, o.patch, policy, outcome.Stderr}, "\n---\n")
			testkit.Equal(t, "it is refused only if the build is:\n"+story, isRefused, outcome.Code != 0)
			if isRefused {
				want = before
			}
			for folder := range before {
				if want[folder] != before[folder] {
					changed++
				}
				testkit.Equal(t, folder+" in "+story, canonical(t, want[folder]), canonical(t, build(folder)))
			}
			if t.Failed() {
				return
			}
		}
	}
	t.Logf("%d builds were changed", changed)
	testkit.Equal(t, "enough were changed", true, changed > 40)
}

// canonical returns one object with its keys in order.
func canonical(t *testing.T, manifest string) string {
	var object tree
	if err := yaml.Unmarshal([]byte(manifest), &object); err != nil {
		t.Fatalf("%v in\n%s", err, manifest)
	}
	return toYAML(object)
}

func TestWhatPatchPrintsIsTheBuild(t *testing.T) {
	pipelinetest.Files{
		"base/kustomization.yaml": `
resources: [all.yaml]
commonLabels: {app: web}
configMapGenerator: [{name: settings, literals: [timeout=7], files: [all.yaml]}]
secretGenerator: [{name: token, literals: [a=b]}]
vars: [{name: SERVICE, objref: {apiVersion: v1, kind: Service, name: web}}]`,
		"base/all.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      serviceAccountName: web
      containers:
        - name: app
          image: app
          args: [$(SERVICE)]
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: token}}]
          readinessProbe: &probe {httpGet: {port: 80}, timeoutSeconds: 1}
          livenessProbe: *probe
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: web}}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
`,
		"prod/kustomization.yaml": onBase + `namePrefix: prod-
namespace: shop
images: [{name: app, newTag: v2}]
patchesJson6902: [{target: {kind: Deployment, name: web}, path: replicas.json}]
replacements:
  - source: {kind: ConfigMap, fieldPath: data.timeout}
    targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.readinessProbe.timeoutSeconds]}]`,
		"prod/replicas.json": `[{"op": "add", "path": "/spec/replicas", "value": 3}]`,
	}.Enter(t)
	const setting = "--set=liveness.periodSeconds=30"
	want := testkit.Run(t, testkit.Run(t, "", "kustomize", "build", "prod"), "probesmith", "patch", setting)
	printed := testkit.Try(t, "", "probesmith", "patch", setting, "prod")
	testkit.Equal(t, "the manifests", want, printed.Stdout)
	testkit.Equal(t, "kustomize's warnings are shown", false, strings.Contains(printed.Stderr, "deprecated"))

	testkit.Run(t, "", "probesmith", "patch", setting, "-w", "prod")
	testkit.Contains(t, testkit.Run(t, "", "kustomize", "build", "prod"), "periodSeconds: 30")
}
