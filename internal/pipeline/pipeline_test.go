package pipeline_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

var formats = []format.Format{documents.Format{}, terraform.Format{Types: azure.Types()}}

func deployment(name string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: ` + name + `, namespace: shop}
spec:
  selector: {}
  template:
    spec:
      containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 80}}}]
`
}

// stream returns an input of one file with a Deployment of each name.
func stream(names ...string) *pipeline.Input {
	var docs []string
	for _, name := range names {
		docs = append(docs, deployment(name))
	}
	return pipeline.New(formats, pipelinetest.File("all.yaml", strings.Join(docs, "---\n")))
}

// visit returns the names of the pods that are visited, and the error.
func visit(in *pipeline.Input) ([]string, error) {
	units, _, err := pipeline.Visit(in, "", func(unit *format.Unit) (names []string) {
		for _, pod := range unit.Pods {
			names = append(names, pod.Name)
		}
		return names
	})
	return slices.Concat(units...), err
}

func TestResultsComeInTheOrderOfTheInput(t *testing.T) {
	var names []string
	for i := range 200 {
		names = append(names, fmt.Sprint("web-", 200-i))
	}
	got, _ := visit(stream(names...))
	testkit.Equal(t, "the order", names, got)
}

func TestWorkloadsChoosesByNameKindOrPattern(t *testing.T) {
	for pattern, want := range map[string][]string{
		"web":            {"web"},
		"WEB*":           {"web", "web-admin"},
		"deployment/api": {"api"},
		"*/*":            {"web", "web-admin", "api"},
	} {
		in := stream("web", "web-admin", "api")
		in.Workloads = []string{pattern}
		got, err := visit(in)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, pattern, want, got)
	}
}

func TestEachPatternThatNamesNothingIsAnError(t *testing.T) {
	in := stream("checkout")
	in.Workloads = []string{"checkout", "chekout", "Job/payments"}
	_, err := visit(in)
	errs, _ := errors.AsType[model.Errors](err)
	testkit.Equal(t, "the errors", fmt.Sprint(model.Errors{
		&source.Error{Message: `the input has no workload "chekout"`},
		&source.Error{Message: `the input has no workload "Job/payments"`},
	}), fmt.Sprint(errs))
	testkit.Equal(t, "the hint", "did you mean checkout?", model.FindingFromError(errs[0]).Hint)
}

func TestAWorkloadMayBeInWhatCannotBeRead(t *testing.T) {
	in := stream("web")
	in.Add(pipelinetest.File("broken.yaml", "kind: ["))
	in.Workloads = []string{"api"}
	pods, coverage := pipelinetest.Read(t, in)
	testkit.Equal(t, "pods", 0, len(pods))
	testkit.Equal(t, "errors", 1, len(coverage.Unreadable))
}

func TestVisitAllLeavesTheChoiceToTheCommand(t *testing.T) {
	in := stream("web", "web-admin", "api")
	in.Workloads = []string{"web*"}
	in.Keep = func(pod *model.Pod) bool { return pod.Name != "web-admin" }
	chosen, _ := visit(in)
	testkit.Equal(t, "without VisitAll", []string{"web"}, chosen)

	in.VisitAll = true
	pods, _ := pipelinetest.Read(t, in)
	isChosen := map[string]bool{}
	for _, pod := range pods {
		isChosen[pod.Name] = in.Chooses(pod)
	}
	testkit.Equal(t, "with VisitAll", map[string]bool{"web": true, "web-admin": false, "api": false}, isChosen)
}

func TestGivenNamespaceLabelsGiveWayToANamespaceObject(t *testing.T) {
	in := stream("web")
	testkit.Equal(t, "unknown at first", true, pipelinetest.OnlyPod(t, in).Unknown.NamespaceLabels)

	in.NamespaceLabels = map[string]string{"tier": "given"}
	testkit.Equal(t, "given", "given", pipelinetest.OnlyPod(t, in).NamespaceLabels["tier"])

	in.Add(pipelinetest.File("ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {tier: prod}}"))
	testkit.Equal(t, "from the object", "prod", pipelinetest.OnlyPod(t, in).NamespaceLabels["tier"])
}

func TestAClustersAnswersDoNotCountAsFiles(t *testing.T) {
	in := stream("web")
	in.Add(&source.File{Name: "answer", Text: []byte(deployment("api")), Live: true})
	pods, coverage := pipelinetest.Read(t, in)
	testkit.Equal(t, "which are live", [2]bool{false, true}, [2]bool{pods[0].Live, pods[1].Live})
	testkit.Equal(t, "counts", model.Checked{Files: 1}, coverage.Checked())
}

type countedProgress struct {
	bytesLeft atomic.Int64
	isStopped bool
}

func (p *countedProgress) Add(bytes int) { p.bytesLeft.Add(-int64(bytes)) }
func (p *countedProgress) Stop()         { p.isStopped = true }

func TestProgressReachesItsEnd(t *testing.T) {
	var progress countedProgress
	in := stream("web", "api")
	in.StartProgress = func(_ string, bytes int) pipeline.Progress {
		testkit.Equal(t, "bytes in all", len(in.Files()[0].Text), bytes)
		progress.bytesLeft.Store(int64(bytes))
		return &progress
	}
	pipelinetest.Read(t, in)
	testkit.Equal(t, "bytes left", 0, progress.bytesLeft.Load())
	testkit.Equal(t, "is stopped", true, progress.isStopped)
}

func TestTooManyContainersEndTheVisit(t *testing.T) {
	const pods, containersInPod = 400, 1000
	pod := `{"kind": "Pod", "spec": {"containers": [` + strings.Repeat(`{"name": "a"},`, containersInPod-1) + `{"name": "a"}]}}`
	in := pipeline.New(formats, pipelinetest.File("pods.json", strings.Repeat(pod, pods)))
	var visited atomic.Int64
	results, _, err := pipeline.Visit(in, "", func(*format.Unit) int64 { return visited.Add(1) })
	testkit.Contains(t, fmt.Sprint(err), "limit of 200,000 containers")
	testkit.Equal(t, "results", nil, results)
	testkit.Equal(t, "some pods were spared", true, visited.Load() < pods)
}
