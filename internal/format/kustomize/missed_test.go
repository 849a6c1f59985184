package kustomize_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAPatchThatReachesNoContainerIsUnread(t *testing.T) {
	aimedAt := func(name string) string { return "patches: [{path: patch.yaml, target: {name: " + name + "}}]\n" }
	const deletesWeb = "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, $patch: delete}'}]"
	for name, tt := range map[string]struct {
		others files
		want   []string
	}{
		"the right target": {files{"prod/kustomization.yaml": onBase + aimedAt("web")}, nil},
		"the name after the prefix": {
			files{"prod/kustomization.yaml": onBase + aimedAt("a-web") + "namePrefix: a-"},
			[]string{"prod/patch.yaml:1 patch: a patch"},
		},
		"an object that is deleted later": {
			files{"prod/kustomization.yaml": onBase + aimedAt("web"), "dr/kustomization.yaml": "resources: [../prod]\n" + deletesWeb},
			nil,
		},
		"a delete of another object": {
			files{
				"prod/kustomization.yaml": onBase + aimedAt("api"),
				"dr/kustomization.yaml":   "resources: [../prod, other.yaml]\n" + deletesWeb,
				"dr/other.yaml":           replaced(deployment, "name: web", "name: other"),
			},
			[]string{"prod/patch.yaml:1 patch: a patch"},
		},
		"a probe in a comment": {
			files{"prod/kustomization.yaml": onBase + aimedAt("api"), "prod/patch.yaml": "# no livenessProbe\n" + patchOfApp("image: a")},
			nil,
		},
		"a kind that a reading build leaves out": {
			files{
				"prod/kustomization.yaml": "resources: [../base, crd.yaml]\n" + aimedAt("shops.example.com"),
				"prod/patch.yaml":         "- {op: add, path: /spec/livenessProbe, value: {}}",
				"prod/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
					"metadata: {name: shops.example.com}\nspec: {}\n",
			},
			nil,
		},
		"a component": {
			files{
				"prod/kustomization.yaml": "kind: Component\n" + aimedAt("api"),
				"dr/kustomization.yaml":   onBase + "components: [../prod]",
			},
			nil,
		},
		"a misspelt container": {
			files{
				"prod/kustomization.yaml": onBase + "patches: [{path: patch.yaml}]",
				"prod/patch.yaml":         replaced(slowPatch, "name: app", "name: ap"),
			},
			[]string{"prod/patch.yaml:9 patch: the container ap"},
		},
	} {
		repository := withBase(tt.others)
		if repository["prod/patch.yaml"] == "" {
			repository["prod/patch.yaml"] = slowPatch
		}
		in := repository.Load(t, formats)
		in.OnlyReads = true
		_, coverage := pipelinetest.Read(t, in)
		testkit.Equal(t, name, tt.want, pipelinetest.Unread(coverage.Unread))
	}
}
