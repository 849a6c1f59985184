package helm_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

var formats = []format.Format{documents.Format{}, helm.Format{}}

func pod(name string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec: {containers: [{name: app, image: app}]}\n"
}

var repository = pipelinetest.Files{
	"plain.yaml":                    pod("plain"),
	"shop/Chart.yaml":               "apiVersion: v2\nname: shop\n",
	"shop/values.yaml":              "livenessProbe: {timeoutSeconds: 5}\n",
	"shop/ci/prod.yaml":             "livenessProbe: {timeoutSeconds: 9}\n",
	"shop/templates/web.yaml":       "containers:\n{{ include \"web\" . }}\n",
	"shop/templates/static.yaml":    pod("static"),
	"shop/examples/pod.yaml":        pod("example"),
	"shop/charts/cache/Chart.yaml":  "apiVersion: v2\nname: cache\n",
	"shop/charts/cache/values.yaml": "readinessProbe: {timeoutSeconds: 5}\n",
}

func TestAChartIsUnreadInThePlaceOfItsFiles(t *testing.T) {
	const (
		shop      = "shop chart: the chart shop"
		namedShop = shop + " (named)"
		subchart  = "shop/charts/cache chart: the chart cache"
	)
	for path, want := range map[string]struct{ pods, unread []string }{
		".":                {pods: []string{"Pod/plain", "Pod/example"}, unread: []string{shop, subchart}},
		"shop":             {pods: []string{"Pod/example"}, unread: []string{namedShop, subchart}},
		"shop/Chart.yaml":  {unread: []string{namedShop}},
		"shop/values.yaml": {unread: []string{namedShop}},
		"shop/templates":   {unread: []string{namedShop}},
		"shop/examples":    {pods: []string{"Pod/example"}},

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
