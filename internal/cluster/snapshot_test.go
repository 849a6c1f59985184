package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
	"github.com/probesmith/probesmith/probe/engine"
)

func dial(t *testing.T, args ...string) (*cluster.Client, error) {
	var connection cluster.Flags
	flags := pflag.NewFlagSet("", pflag.PanicOnError)
	connection.Register(flags)
	_ = flags.Parse(args)
	return connection.Connect(t.Context())
}

func clientOf(t *testing.T, api *apiserver.Server) *cluster.Client {
	t.Helper()
	client, err := dial(t, "--kubeconfig", api.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

const poolAndPods = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Pool, plural: pools}, versions: [{name: v1}]}
---
{apiVersion: example.com/v1, kind: Pool, metadata: {name: db}, spec: {size: 1}}
---
{apiVersion: v1, kind: Secret, metadata: {name: hunter2}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-1
  managedFields: [{manager: operator}]
  ownerReferences: [{apiVersion: example.com/v1, kind: Pool, name: db}, {apiVersion: v1, kind: Secret, name: other}]
---
{apiVersion: v1, kind: Pod, metadata: {name: elsewhere, namespace: other}}
`

func textOf(snapshot *cluster.Snapshot) (text string) {
	for _, file := range snapshot.Files {
		text += string(file.Text)
	}
	return text
}

func TestASnapshotFollowsOwnersButNotToSecrets(t *testing.T) {
	api := apiserver.New(t, poolAndPods)
	api.Forbid("list", "namespaces")
	query := cluster.Query{Namespace: "shop", Also: []schema.GroupKind{{Kind: "Namespace"}}, CRDs: []string{"absent.example.com"}}
	snapshot := clientOf(t, api).Snapshot(t.Context(), query)
	testkit.Equal(t, "unseen", 0, len(snapshot.Unseen))
	text := textOf(snapshot)
	testkit.Contains(t, text, `"name":"db-1"`, `"spec":{"size":1}`, `"name":"pools.example.com"`, `"tier":"gold"`)
	for _, unwanted := range []string{"hunter2", "managedFields", "elsewhere"} {
		testkit.Equal(t, "it has "+unwanted, false, strings.Contains(text, unwanted))
	}
}

func TestASnapshotNamesWhatItCouldNotSee(t *testing.T) {
	api := apiserver.New(t, poolAndPods)
	api.Forbid("list", "deployments.apps")
	api.Forbid("get", "customresourcedefinitions.apiextensions.k8s.io")
	snapshot := clientOf(t, api).Snapshot(t.Context(), cluster.Query{})
	var kinds []string
	for _, unseen := range snapshot.Unseen {
		kinds = append(kinds, unseen.Kind)
		testkit.Contains(t, unseen.Err.Error(), "could not see", "forbidden")
	}
	testkit.Equal(t, "unseen", []string{"Deployment", "CustomResourceDefinition"}, kinds)
	testkit.Contains(t, textOf(snapshot), "db-1", "elsewhere")
}

func TestATypeIsNamedAsForKubectl(t *testing.T) {
	client := clientOf(t, apiserver.New(t, poolAndPods))
	for name, want := range map[string]string{
		"deploy":               "/apis/apps/v1/namespaces/shop/deployments",
		"Deployment":           "/apis/apps/v1/namespaces/shop/deployments",
		"pools.v1.example.com": "/apis/example.com/v1/namespaces/shop/pools",
		"namespaces":           "/api/v1/namespaces",
	} {
		found, err := client.TypeNamed(name)
		testkit.Equal(t, name, nil, err)
		testkit.Equal(t, name, want, found.Path(client.Namespace))
	}
	_, err := client.TypeNamed("pools.example.org")
	testkit.Contains(t, fmt.Sprint(err), `the cluster has no type "pools.example.org"`)
}

func TestMayAsksTheCluster(t *testing.T) {
	api := apiserver.New(t)
	api.Forbid("delete", "pods")
	client := clientOf(t, api)
	for verb, want := range map[string]bool{"delete": false, "patch": true} {
		testkit.Equal(t, verb, want, client.May(t.Context(), authorizationv1.ResourceAttributes{Verb: verb, Resource: "pods"}))
	}
}

func TestOnlyTheKubeletsWordsOnProbesAreEvents(t *testing.T) {
	const event = `
apiVersion: v1
kind: Event
metadata: {name: e%d}
type: Warning
involvedObject: {kind: Pod, namespace: shop, name: web, fieldPath: "spec.containers{app}"}
lastTimestamp: "2030-01-01T00:00:00Z"
message: %q
`
	api := apiserver.New(t)
	for i, message := range []string{
		"Liveness probe failed: refused\nand more",
		"(combined from similar events): Liveness probe errored and resulted in unknown state: no port",
		"Back-off restarting failed container",
	} {
		api.Apply(fmt.Sprintf(event, i, message))
	}
	events, err := clientOf(t, api).ProbeEvents(t.Context(), "shop")
	testkit.Equal(t, "the error", nil, err)
	testkit.Equal(t, "events", map[cluster.ProbeID][]model.Event{
		{Namespace: "shop", Pod: "web", Container: "app", Kind: engine.Liveness}: {
			{Outcome: "failure", Count: 1, Message: "refused", Last: "2030-01-01T00:00:00Z"},
			{Outcome: "error", Count: 1, Message: "no port", Last: "2030-01-01T00:00:00Z"},
		},
	}, events)
}
