package live_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
	"github.com/probesmith/probesmith/probe/engine"
)

func pod(metadata string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {" + metadata + "}\nspec: {containers: [{name: app, image: app}]}\n"
}

var objects = []string{
	pod("name: web-abc-1, labels: {app: web, pod-template-hash: abc}, " +
		"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]"),
	pod("name: alone"),
	pod("name: far, namespace: other"),
	`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app}]}`,
}

// connect returns a source for the server's own namespace.
func connect(t *testing.T, server *apiserver.Server) *live.Source {
	t.Helper()
	var connection cluster.Flags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	connection.Register(flags)
	err := flags.Set("kubeconfig", server.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	client, err := connection.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &live.Source{Client: client, Namespace: apiserver.Namespace}
}

// inputWithAFile returns one that has the Pod "local".
func inputWithAFile() *pipeline.Input {
	return pipeline.New([]format.Format{documents.Format{}}, pipelinetest.File("local.yaml", pod("name: local")))
}

func TestARequestChoosesAmongTheClustersPodsAndLeavesFilesAlone(t *testing.T) {
	from := connect(t, apiserver.New(t, objects...))
	for name, tt := range map[string]struct {
		targets  []string
		selector labels.Set
		want     []string
	}{
		"the namespace": {want: []string{"alone", "local", "web", "web-abc-1"}},
		"a selector":    {selector: labels.Set{"app": "web"}, want: []string{"local", "web", "web-abc-1"}},
		"a workload":    {targets: []string{"deploy/web"}, want: []string{"local", "web", "web-abc-1"}},
		"two pods":      {targets: []string{"pod/alone", "po/web-abc-1"}, want: []string{"alone", "local", "web-abc-1"}},
	} {
		in := inputWithAFile()
		_, err := from.AddTo(t.Context(), in, live.Request{Targets: tt.targets, Selector: tt.selector.AsSelector()})
		if err != nil {
			t.Fatal(err)
		}
		pods, _ := pipelinetest.Read(t, in)
		var names []string
		for _, pod := range pods {
			names = append(names, pod.Object.Name)
		}
		slices.Sort(names)
		testkit.Equal(t, name, tt.want, names)
	}
}

func TestATargetMustNameAnObjectThatIsThere(t *testing.T) {
	from := connect(t, apiserver.New(t, objects...))
	for _, tt := range []struct{ namespace, target, want string }{
		{apiserver.Namespace, "pod/far", `"far" not found`},
		{apiserver.Namespace, "gadget/a", "gadget/a is neither a file nor an object"},
		{apiserver.Namespace, "pod/", "pod/ names no object"},
		{apiserver.Namespace, "pod/..", "pod/.. names no object"},
		{"", "pod/alone", "needs one namespace"},
	} {
		from.Namespace = tt.namespace
		_, err := from.AddTo(t.Context(), inputWithAFile(), live.Request{Targets: []string{tt.target}, Selector: labels.Everything()})
		testkit.Contains(t, fmt.Sprint(err), tt.want)
	}
}

func TestWhatMayNotBeSeenIsAnErrorUnlessItOnlySharpensAResult(t *testing.T) {
	server := apiserver.New(t, objects...)
	server.Forbid("list", "deployments.apps")
	server.Forbid("list", "namespaces")
	server.Forbid("get", "namespaces")

	in := inputWithAFile()
	request := live.Request{Needs: live.Needs{Namespaces: true}, Selector: labels.Everything()}
	passedOver, err := connect(t, server).AddTo(t.Context(), in, request)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "errors, and what is passed over", [2]int{1, 1}, [2]int{len(in.Errors), len(passedOver)})
	testkit.Contains(t, fmt.Sprint(in.Errors), "could not see deployments")
	testkit.Contains(t, fmt.Sprint(passedOver), "could not see namespaces")
}

func TestPoliciesAreInForceOnlyWhereTheyAreInstalled(t *testing.T) {
	inForce, err := connect(t, apiserver.New(t)).InForce(t.Context())
	testkit.Equal(t, "there are neither policies nor an error", true, inForce == nil && err == nil)

	server := apiserver.New(t, apiserver.PolicyCRDs, `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec: {containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]}`)
	from := connect(t, server)
	inForce, err = from.InForce(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "the policy", "ProbePolicy/slow", inForce.Policies.All[0].ID())

	server.Forbid("list", "probepolicies.probesmith.dev")
	_, err = from.InForce(t.Context())
	testkit.Contains(t, fmt.Sprint(err), "probepolicies")
}

func TestEventsComeByProbeOrAreAnErrorOfTheInput(t *testing.T) {
	server := apiserver.New(t, `
apiVersion: v1
kind: Event
metadata: {name: a}
type: Warning
count: 9
involvedObject: {kind: Pod, namespace: shop, name: alone, fieldPath: "spec.containers{app}"}
message: "Liveness probe failed: connection refused"`)
	from, in := connect(t, server), inputWithAFile()
	probe := cluster.ProbeID{Namespace: "shop", Pod: "alone", Container: "app", Kind: engine.Liveness}
	testkit.Equal(t, "failures", 9, from.Events(t.Context(), in)[probe][0].Count)

	server.Forbid("list", "events")
	from.Events(t.Context(), in)
	testkit.Contains(t, fmt.Sprint(in.Errors), "could not see events")
}
