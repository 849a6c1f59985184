package helm_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

var formats = []format.Format{documents.Format{}, helm.Format{}}

func pod(name string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec: {containers: [{name: app, image: app}]}\n"
}

var repository = pipelinetest.Files{
	"plain.yaml":                            pod("plain"),
	"shop/Chart.yaml":                       "{apiVersion: v2, name: shop, version: 1.0.0}\n",
	"shop/values.yaml":                      "name: web\nlivenessProbe: {timeoutSeconds: 5}\n",
	"shop/ci/prod.yaml":                     "livenessProbe: {timeoutSeconds: 9}\n",
	"shop/files/crd.yaml":                   "openAPIV3Schema:\n  livenessProbe:\n    timeoutSeconds: {type: integer}\n",
	"shop/templates/web.yaml":               pod(`"{{ .Values.name }}"`),
	"shop/templates/static.yaml":            pod("static"),
	"shop/examples/pod.yaml":                pod("example"),
	"shop/charts/cache/Chart.yaml":          "{apiVersion: v2, name: cache, version: 1.0.0}\n",
	"shop/charts/cache/values.yaml":         "readinessProbe: {timeoutSeconds: 5}\n",
	"shop/charts/cache/templates/pods.yaml": pod("cache"),
}

func TestAChartIsRenderedInThePlaceOfItsFiles(t *testing.T) {
	rendered := []string{"Pod/cache", "Pod/static", "Pod/web"}
	otherValues := []string{"shop/ci/prod.yaml:1 other-values: prod.yaml"}
	for path, want := range map[string]struct{ pods, unread []string }{
		".":                 {pods: append([]string{"Pod/plain"}, rendered...), unread: otherValues},
		"shop":              {pods: rendered, unread: otherValues},
		"shop/Chart.yaml":   {pods: rendered},
		"shop/values.yaml":  {pods: rendered},
		"shop/templates":    {pods: rendered},
		"shop/charts/cache": {pods: []string{"Pod/cache"}},
		"shop/examples":     {pods: []string{"Pod/example"}},

		// Any other file that is named is read as it stands.
		"shop/templates/static.yaml": {pods: []string{"Pod/static"}},
		"shop/ci/prod.yaml":          {unread: []string{"shop/ci/prod.yaml:1 no-kind: livenessProbe"}},
	} {
		pods, coverage := pipelinetest.Read(t, repository.Load(t, formats, path))
		testkit.Equal(t, path+": pods", want.pods, pipelinetest.Workloads(pods))
		testkit.Equal(t, path+": unread", want.unread, pipelinetest.Unread(coverage.Unread))
		testkit.Equal(t, path+": errors", 0, len(coverage.Unreadable))
	}
}

func TestAChartAboveTheRepositoryDoesNotCount(t *testing.T) {
	files := pipelinetest.Files{
		"Chart.yaml":               "apiVersion: v2\nname: outer\n",
		"templates/clone/.git/x":   "",
		"templates/clone/pod.yaml": pod("inner"),
	}
	pods, coverage := pipelinetest.Read(t, files.Load(t, formats, "templates/clone"))
	testkit.Equal(t, "pods", []string{"Pod/inner"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "unread", nil, pipelinetest.Unread(coverage.Unread))
}

func TestAValueInAnEarlierDocumentIsFoundAndEditedThere(t *testing.T) {
	files := pipelinetest.Files(testkit.Shop())
	files["prod.yaml"] = "check:\n  timeoutSeconds: 3\n---\nother: 1\n"
	files["shop/templates/more-NOTES.txt"] = "Helm prints this: and: takes it for no manifest"
	files.Enter(t)
	source := clitest.Explain(t, "shop", "-f", "prod.yaml").Probes[0].Sources["timeoutSeconds"]
	testkit.Equal(t, "the source", clitest.Source{Layer: "written", File: "prod.yaml", Line: 2, ValuesKey: "check.timeoutSeconds"}, source)
	clitest.Run(t, "patch", "shop", "-f", "prod.yaml", "-w", "--set=liveness.timeoutSeconds=5")
	testkit.Equal(t, "the values", "check:\n  timeoutSeconds: 5\n---\nother: 1\n", testkit.Read(t, "prod.yaml"))
}
