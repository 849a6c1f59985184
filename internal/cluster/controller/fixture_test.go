package controller

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	restfake "k8s.io/client-go/rest/fake"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/testkit"
)

// webhookConfiguration leaves out the namespace "system", and the pods with the label "exempt".
const webhookConfiguration = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: 00-probesmith}
webhooks:
  - clientConfig: {caBundle: Y2E=}
    rules: [{resources: [pods]}]
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [system]}]}
    objectSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}
`

// policyWith returns a ProbePolicy in the namespace "shop". spec is its fields, in flow style.
func policyWith(name, spec string) string {
	return fmt.Sprintf(`
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: %s, namespace: shop, generation: 1}
spec: {%s}
`, name, spec)
}

// livenessPolicy returns one for the liveness probe of the container "app".
func livenessPolicy(name, fields string) string {
	return policyWith(name, "containers: [{name: app, livenessProbe: {"+fields+"}}]")
}

// readyPod returns a pod in the namespace "shop". metadata is fields in flow style, with the name among them.
func readyPod(metadata string, timeout int) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {namespace: shop, %s}
spec:
  containers: [{name: app, livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: %d}}]
status:
  conditions: [{type: Ready, status: "True"}]
`, metadata, timeout)
}

// currentCache is a cache that is never behind its client.
type currentCache struct {
	cache.Informers
	client.Reader
}

// GetInformer returns one that holds the pods or the events of this moment, slimmed as in the real cache.
func (c currentCache) GetInformer(ctx context.Context, example client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	var list client.ObjectList = &corev1.EventList{}
	if _, isPod := example.(*corev1.Pod); isPod {
		list = &corev1.PodList{}
	}
	if err := c.List(ctx, list); err != nil {
		return nil, err
	}
	informer := toolscache.NewSharedIndexInformer(nil, example, 0, nil)
	return informer, meta.EachListItem(list, func(object runtime.Object) error {
		slimmed, _ := slim(object)
		return informer.GetStore().Add(slimmed)
	})
}

// fixture is a leader in a fake cluster.
type fixture struct {
	*reporter
	t      *testing.T
	events *events.FakeRecorder
	// lostChecks is how many of the next self-checks do not reach the webhook.
	lostChecks int
}

func newFixture(t *testing.T, objects ...string) *fixture {
	scheme := runtime.NewScheme()
	testkit.Equal(t, "the scheme", nil, clientgoscheme.AddToScheme(scheme))
	testkit.Equal(t, "the scheme", nil, v1alpha1.AddToScheme(scheme))
	builder := fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&v1alpha1.ProbePolicy{}, &v1alpha1.ClusterProbePolicy{})
	for _, text := range objects {
		builder.WithObjects(new(testkit.DecodeYAML[unstructured.Unstructured](t, text)))
	}
	f := &fixture{t: t, events: events.NewFakeRecorder(100)}
	f.elect(builder.Build())
	return f
}

// elect starts a leader that remembers nothing.
func (f *fixture) elect(api client.Client) {
	f.reporter = &reporter{
		Client:   api,
		view:     &view{cache: currentCache{Reader: api}, live: api},
		recorder: f.events,
		silenced: &atomic.Bool{},
		reported: map[policyID][]problem{},
		api: &restfake.RESTClient{
			NegotiatedSerializer: clientgoscheme.Codecs,
			Client:               restfake.CreateHTTPClient(f.answerSelfCheck),
		},
	}
	f.view.synced.Store(true)
}

func (f *fixture) answerSelfCheck(*http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}"))}
	if f.lostChecks > 0 {
		f.lostChecks--
	} else {
		response.Header.Set("Warning", fmt.Sprintf("299 - %q", admission.PingPrefix))
	}
	return response, nil
}

func (f *fixture) create(text string) {
	f.t.Helper()
	testkit.Equal(f.t, "creating", nil, f.Create(f.t.Context(), new(testkit.DecodeYAML[unstructured.Unstructured](f.t, text))))
}

func (f *fixture) delete(text string) {
	f.t.Helper()
	testkit.Equal(f.t, "deleting", nil, f.Delete(f.t.Context(), new(testkit.DecodeYAML[unstructured.Unstructured](f.t, text))))
}

// report makes a pass as if everything had changed, and returns the events that it has recorded.
func (f *fixture) report() (recorded []string) {
	f.t.Helper()
	f.view.changes.Add(1)
	f.webhookChanged.Store(true)
	testkit.Equal(f.t, "the pass", nil, f.pass(f.t.Context()))
	for len(f.events.Events) > 0 {
		recorded = append(recorded, strings.TrimPrefix(<-f.events.Events, "Warning "))
	}
	return recorded
}

// status returns that of a ProbePolicy in any namespace.
func (f *fixture) status(name string) v1alpha1.PolicyStatus {
	f.t.Helper()
	var all v1alpha1.ProbePolicyList
	testkit.Equal(f.t, "listing", nil, f.List(f.t.Context(), &all))
	for _, p := range all.Items {
		if p.Name == name {
			return p.Status
		}
	}
	f.t.Fatalf("there is no policy %s", name)
	return v1alpha1.PolicyStatus{}
}

// summary returns a policy's current, stale and skipped pods, and the reason of each condition.
func (f *fixture) summary(name string) string {
	f.t.Helper()
	status := f.status(name)
	text := fmt.Sprint(status.Current, status.Stale, status.Skipped)
	for _, condition := range status.Conditions {
		text += " " + condition.Reason
	}
	return text
}
