package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/command/explain"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func podSpec(timeout int) string {
	return fmt.Sprintf("{containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: %d}}]}", timeout)
}

// object returns one in the namespace shop. owner is the KIND/NAME of its controller, or empty.
func object(kind, name, owner, spec string) string {
	apiVersion, owners := "apps/v1", ""
	if kind == "Pod" {
		apiVersion = "v1"
	}
	if ownerKind, ownerName, hasOwner := strings.Cut(owner, "/"); hasOwner {
		owners = fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, controller: true}", ownerKind, ownerName)
	}
	const layout = "apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: shop\n  ownerReferences: [%s]\nspec: %s"
	return fmt.Sprintf(layout, apiVersion, kind, name, owners, spec)
}

var (
	template   = "{selector: {}, template: {spec: " + podSpec(1) + "}}"
	deployment = object("Deployment", "web", "", template)
	replicaSet = object("ReplicaSet", "web-1", "Deployment/web", template)
)

func replica(name string, timeout int) string {
	return object("Pod", name, "ReplicaSet/web-1", podSpec(timeout))
}

// withTrace gives a pod the annotation that the webhook leaves for the liveness probe of a container.
func withTrace(pod, container, liveness string) string {
	trace := fmt.Sprintf(`{"version": 1, "policies": ["ProbePolicy/slow"], "containers": {%q: {"liveness": %s}}}`, container, liveness)
	return strings.Replace(pod, "metadata:\n", "metadata:\n  annotations: {probesmith.dev/trace: '"+trace+"'}\n", 1)
}

const raisedTimeout = `{"original": {"tcpSocket": {"port": 80}, "timeoutSeconds": 1}, "setBy": {"timeoutSeconds": "ProbePolicy/slow"}}`

// inForce returns a cluster whose policy "slow" gives every liveness probe a timeout of 5 s.
func inForce(t *testing.T) *admission.Cluster {
	slow := testkit.Decode[v1alpha1.ProbePolicy](t, `{
		"metadata": {"name": "slow", "namespace": "shop", "generation": 1},
		"spec": {"containers": [{"name": "*", "livenessProbe": {"timeoutSeconds": 5}}]}
	}`)
	return &admission.Cluster{Policies: policy.NewStored(nil, []v1alpha1.ProbePolicy{slow})}
}

func TestEachThingIsShownOnce(t *testing.T) {
	for name, tt := range map[string]struct{ docs, want []string }{
		"replicas stand for their template": {
			docs: []string{deployment, replicaSet, replica("a", 1), replica("b", 1)},
			want: []string{"Deployment/shop/web [a b]"},
		},
		"replicas that differ stand beside it": {
			docs: []string{deployment, replicaSet, replica("a", 5), replica("b", 9), replica("c", 5)},
			want: []string{"Deployment/shop/web [] template", "Deployment/shop/web [a c]", "Deployment/shop/web [b]"},
		},
		"a ReplicaSet gives way to its Deployment": {
			docs: []string{object("ReplicaSet", "old", "Deployment/web", "{template: {spec: "+podSpec(9)+"}}"), deployment},
			want: []string{"Deployment/shop/web []"},
		},
		"a ReplicaSet stands in for an absent Deployment": {
			docs: []string{replicaSet},
			want: []string{"Deployment/shop/web []"},
		},
		"a prediction gives way to a real pod": {
			docs: []string{database, databasePod},
			want: []string{"Cluster/shop/db [db-1]"},
		},
	} {
		var got []string
		for _, pod := range podsOf(t, tt.docs...) {
			entry := fmt.Sprint(pod.Workload, " ", pod.Pods)
			if pod.IsTemplate {
				entry += " template"
			}
			got = append(got, entry)
		}
		testkit.Equal(t, name, tt.want, got)
	}
}

func TestReplicasShareTheLatestEventOfEachOutcomeWithNoSecret(t *testing.T) {
	probeOf := func(pod string) cluster.ProbeID {
		return cluster.ProbeID{Namespace: "shop", Pod: pod, Container: "app", Kind: engine.Liveness}
	}
	events := map[cluster.ProbeID][]model.Event{
		probeOf("a"): {{Outcome: "failure", Count: 2, Last: "2026-01-01T10:00:00Z", Message: "refused"}},
		probeOf("b"): {
			{Outcome: "failure", Count: 3, Last: "2026-01-01T11:00:00Z", Message: "wrong password hunter2"},
			{Outcome: "warning", Count: 1, Last: "2026-01-01T09:00:00Z", Message: "redirected"},
		},
	}
	docs := replica("a", 1) + "\n---\n" + replica("b", 1)
	docs = strings.ReplaceAll(docs, "tcpSocket: {port: 80}", "exec: {command: [redis-cli, -a, hunter2]}")

	result := run(t, pipelinetest.Set(t), explain.Options{Events: events}, docs)
	testkit.Equal(t, "the events", []model.Event{
		{Outcome: "failure", Count: 5, Last: "2026-01-01T11:00:00Z", Message: "wrong password ***"},
		{Outcome: "warning", Count: 1, Last: "2026-01-01T09:00:00Z", Message: "redirected"},
	}, result.Pods[0].Containers[0].Probes[0].Events)
}

func TestTheTraceCreditsAPolicyWithWhatItSet(t *testing.T) {
	probe := podsOf(t, withTrace(replica("a", 5), "app", raisedTimeout))[0].Containers[0].Probes[0]
	want := model.Origin{Layer: engine.LayerPolicy, Kind: "ProbePolicy", Name: "slow", Original: "1"}
	testkit.Equal(t, "the timeout", want, sourceOf(probe, engine.FieldTimeout))
	testkit.Equal(t, "the port", engine.LayerWritten, sourceOf(probe, engine.FieldPort).Layer)

	const removed = `{"original": {"tcpSocket": {"port": 80}}, "setBy": {"handler": "ProbePolicy/slow"}}`
	bare := object("Pod", "a", "", "{containers: [{name: app, image: app}]}")
	notes := podsOf(t, withTrace(bare, "app", removed))[0].Notes
	testkit.Equal(t, "the notes", []string{"ProbePolicy/slow removed the liveness probe of container app"}, notes)
}

const databasePod = `apiVersion: v1
kind: Pod
metadata:
  name: db-1
  namespace: shop
  labels: {cnpg.io/cluster: db, cnpg.io/podRole: instance}
  ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, controller: true}]
spec:
  containers: [{name: postgres, image: postgres, livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 5}}]`

func TestAPolicyHidesTheSettingOfAResource(t *testing.T) {
	resource := strings.Replace(database, "spec: {}", "spec: {probes: {liveness: {timeoutSeconds: 1}}}", 1)
	for _, options := range []explain.Options{{}, {InForce: inForce(t)}} {
		pod := run(t, pipelinetest.Set(t), options, resource, withTrace(databasePod, "postgres", raisedTimeout)).Pods[0]
		testkit.Contains(t, fmt.Sprint(pod.Notes), "ProbePolicy/slow hides the timeoutSeconds that Cluster/db sets")
		testkit.Contains(t, pod.Containers[0].Probes[0].SetAt.Note, "That has no effect on timeoutSeconds, which a policy sets.")
	}
}

func TestAPodThatLacksAPolicysChangeIsStale(t *testing.T) {
	options := explain.Options{InForce: inForce(t)}
	stale := run(t, pipelinetest.Set(t), options, object("Pod", "a", "", podSpec(1))).Pods[0]
	testkit.Contains(t, fmt.Sprint(stale.Notes), "a new pod will differ because of ProbePolicy/slow", "the running pods are stale")

	fresh := run(t, pipelinetest.Set(t), options, withTrace(object("Pod", "a", "", podSpec(5)), "app", raisedTimeout)).Pods[0]
	testkit.Equal(t, "the notes of a fresh pod", nil, fresh.Notes)
}

func TestAPreviewAddsToThePoliciesInForce(t *testing.T) {
	options := explain.Options{InForce: inForce(t), Previews: true}
	pod := run(t, pipelinetest.Set(t, "liveness.periodSeconds=7"), options, object("Pod", "a", "", podSpec(1))).Pods[0]
	testkit.Contains(t, valuesOf(pod.Containers[0].Probes[0]), "periodSeconds=7 timeoutSeconds=5")
	testkit.Equal(t, "the notes", nil, pod.Notes)
}
