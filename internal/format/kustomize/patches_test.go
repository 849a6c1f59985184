package kustomize_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

// restate returns the patches that make some settings in a manifest, or else the error.
func restate(t *testing.T, manifest string, settings ...string) string {
	t.Helper()
	return restateInput(t, pipeline.New(formats, pipelinetest.File("web.yaml", manifest)), settings...)
}

func restateInput(t *testing.T, in *pipeline.Input, settings ...string) string {
	t.Helper()
	type restated struct {
		resources []kustomize.Resource
		err       error
	}
	applier := pipelinetest.Set(t, settings...)
	units, _, err := pipeline.Visit(in, "", func(unit *format.Unit) (r restated) {
		r.resources, r.err = kustomize.Restate(unit, applier.Edit(unit).Edits)
		return r
	})
	if err != nil {
		t.Fatal(err)
	}
	var all []kustomize.Resource
	for _, unit := range units {
		if unit.err != nil {
			return unit.err.Error()
		}
		all = append(all, unit.resources...)
	}
	return kustomize.Patches(all)
}

// rollout is a kind whose containers kustomize cannot merge by name.
var rollout = strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout").Replace(deployment)

func TestABuiltInKindGetsAMergePatchThatKeepsTheOrderOfContainers(t *testing.T) {
	manifest := strings.Replace(deployment, "{name: web}", "{name: web, namespace: shop}", 1)
	testkit.Equal(t, "the patches", `patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        namespace: shop
      spec:
        template:
          spec:
            containers:
              - name: proxy
              - name: app
                livenessProbe:
                  grpc:
                    port: 8080
                  httpGet: null
`, restate(t, manifest, "liveness.grpc={}"))
}

func TestAnotherKindGetsAJSONPatchThatTestsTheContainersName(t *testing.T) {
	testkit.Equal(t, "the patches", `patches:
  - target:
      group: argoproj\.io
      kind: Rollout
      name: web
    patch: |
      - op: test
        path: /spec/template/spec/containers/1/name
        value: app
      - op: remove
        path: /spec/template/spec/containers/1/livenessProbe/httpGet
      - op: add
        path: /spec/template/spec/containers/1/livenessProbe/grpc
        value:
          port: 8080
`, restate(t, rollout, "liveness.grpc={}"))
}

func TestAQuotedNumberNeedsAJSONPatchToLoseItsQuotes(t *testing.T) {
	manifest := strings.Replace(deployment, "timeoutSeconds: 1", `timeoutSeconds: "1"`, 1)
	testkit.Contains(t, restate(t, manifest, "liveness.timeoutSeconds=5"), "- target:", "livenessProbe/timeoutSeconds\n        value: 5\n")
}

func TestHeadersAreReplacedAsAWhole(t *testing.T) {
	manifest := strings.Replace(rollout, "{port: 8080}", "{port: 8080, httpHeaders: [{name: A, value: a}]}", 1)
	testkit.Contains(t, restate(t, manifest, "liveness.httpGet.httpHeaders=[{name: B, value: b}]"), "httpGet/httpHeaders\n")
}

func TestAnAliasIsWrittenOutForEachContainer(t *testing.T) {
	manifest := strings.Replace(deployment, "livenessProbe:", "livenessProbe: &probe", 1) +
		"        - {name: twin, image: app, livenessProbe: *probe}\n"
	patches := restate(t, manifest, "liveness.timeoutSeconds=5")
	testkit.Equal(t, "timeouts in "+patches, 2, strings.Count(patches, "timeoutSeconds: 5"))
	testkit.Equal(t, "has an anchor or an alias", false, strings.ContainsAny(patches, "&*"))
}

func TestATargetWithNoNamespaceDoesNotTakeItsNamesake(t *testing.T) {
	inShop := strings.Replace(rollout, "{name: web}", "{name: web, namespace: shop}", 1)
	patches := restate(t, rollout+"---\n"+inShop, "liveness.timeoutSeconds=5")
	testkit.Contains(t, patches, "namespace: default", "namespace: shop")
}

func TestTheItemsOfAListAreResources(t *testing.T) {
	list := "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(deployment, "\n", "\n  ")
	testkit.Equal(t, "the patches", restate(t, deployment, "liveness.periodSeconds=5"), restate(t, list, "liveness.periodSeconds=5"))
}

func TestNoChangeGivesAnEmptyList(t *testing.T) {
	testkit.Equal(t, "the patches", "patches: []\n", restate(t, deployment, "liveness.timeoutSeconds=1"))
}

func TestAnObjectWithNoNameCannotBePatched(t *testing.T) {
	manifest := strings.Replace(deployment, "{name: web}", "{generateName: web-}", 1)
	got := restate(t, manifest, "liveness.timeoutSeconds=5")
	testkit.Equal(t, "the error", "web.yaml:1:1: kustomize needs the object to have a name", got)
}

func TestUnderASchemaOfItsOwnABuildGetsAJSONPatch(t *testing.T) {
	repository := withBase(files{"prod/kustomization.yaml": onBase + "openapi: {path: a.json}", "prod/a.json": `{"definitions": {}}`})
	testkit.Contains(t, restateInput(t, repository.Load(t, formats), "liveness.timeoutSeconds=5"), "op: add")
}
