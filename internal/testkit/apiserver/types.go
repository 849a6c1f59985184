package apiserver

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// objectType is a kind that the server has, in its one version.
type objectType struct {
	apiVersion, kind, plural string
	shortNames               []string
	clusterWide              bool
}

var builtInTypes = []objectType{
	{apiVersion: "v1", kind: "Namespace", plural: "namespaces", clusterWide: true},
	{apiVersion: "v1", kind: "Pod", plural: "pods", shortNames: []string{"po"}},
	{apiVersion: "v1", kind: "Event", plural: "events"},
	{apiVersion: "v1", kind: "Secret", plural: "secrets"},
	{apiVersion: "v1", kind: "ReplicationController", plural: "replicationcontrollers"},
	{apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", shortNames: []string{"deploy"}},
	{apiVersion: "apps/v1", kind: "ReplicaSet", plural: "replicasets"},
	{apiVersion: "apps/v1", kind: "StatefulSet", plural: "statefulsets", shortNames: []string{"sts"}},
	{apiVersion: "apps/v1", kind: "DaemonSet", plural: "daemonsets"},
	{apiVersion: "apps/v1", kind: "ControllerRevision", plural: "controllerrevisions"},
	{apiVersion: "batch/v1", kind: "Job", plural: "jobs"},
	{apiVersion: "batch/v1", kind: "CronJob", plural: "cronjobs"},
	{apiVersion: "policy/v1", kind: "PodDisruptionBudget", plural: "poddisruptionbudgets"},
	{apiVersion: "coordination.k8s.io/v1", kind: "Lease", plural: "leases"},
	{apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice", plural: "endpointslices"},
	{apiVersion: "events.k8s.io/v1", kind: "Event", plural: "events"},
	{apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", plural: "customresourcedefinitions", clusterWide: true},
	{
		apiVersion:  "admissionregistration.k8s.io/v1",
		kind:        "MutatingWebhookConfiguration",
		plural:      "mutatingwebhookconfigurations",
		clusterWide: true,
	},
}

// PolicyCRDs gives a server the types that the chart installs.
const PolicyCRDs = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probepolicies.probesmith.dev}
spec:
  group: probesmith.dev
  scope: Namespaced
  names: {kind: ProbePolicy, plural: probepolicies}
  versions: [{name: v1alpha1}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterprobepolicies.probesmith.dev}
spec:
  group: probesmith.dev
  scope: Cluster
  names: {kind: ClusterProbePolicy, plural: clusterprobepolicies}
  versions: [{name: v1alpha1}]
`

func (t objectType) groupVersion() schema.GroupVersion {
	return schema.FromAPIVersionAndKind(t.apiVersion, t.kind).GroupVersion()
}

func (t objectType) resource() schema.GroupResource {
	return schema.GroupResource{Group: t.groupVersion().Group, Resource: t.plural}
}

// typeDefinedBy returns the type of a CRD's first version.
func typeDefinedBy(crd *unstructured.Unstructured) objectType {
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	return objectType{
		apiVersion:  Field(crd, "spec.group") + "/" + versions[0].(map[string]any)["name"].(string),
		kind:        Field(crd, "spec.names.kind"),
		plural:      Field(crd, "spec.names.plural"),
		clusterWide: Field(crd, "spec.scope") == "Cluster",
	}
}

func (t objectType) discovery() discoveryv2.APIResourceDiscovery {
	resource := discoveryv2.APIResourceDiscovery{
		Resource:         t.plural,
		SingularResource: strings.ToLower(t.kind),
		ShortNames:       t.shortNames,
		ResponseKind:     new(metav1.GroupVersionKind(t.groupVersion().WithKind(t.kind))),
		Scope:            discoveryv2.ScopeNamespace,
		Verbs:            []string{"get", "list", "watch", "create", "update", "patch", "delete"},
	}
	if t.clusterWide {
		resource.Scope = discoveryv2.ScopeCluster
	}
	return resource
}

// serveDiscovery answers in the aggregated form. /api has the core group, and /apis the others.
func (s *Server) serveDiscovery(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var groups []discoveryv2.APIGroupDiscovery
	for _, t := range s.store.types {
		version := t.groupVersion()
		if (version.Group == "") != (r.URL.Path == "/api") {
			continue
		}
		i := slices.IndexFunc(groups, func(g discoveryv2.APIGroupDiscovery) bool { return g.Name == version.Group })
		if i < 0 {
			i = len(groups)
			groups = append(groups, discoveryv2.APIGroupDiscovery{
				ObjectMeta: metav1.ObjectMeta{Name: version.Group},
				Versions:   []discoveryv2.APIVersionDiscovery{{Version: version.Version}},
			})
		}
		served := &groups[i].Versions[0]
		served.Resources = append(served.Resources, t.discovery())
	}
	w.Header().Set("Content-Type", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList")
	Answer(w, &discoveryv2.APIGroupDiscoveryList{
		TypeMeta: metav1.TypeMeta{APIVersion: "apidiscovery.k8s.io/v2", Kind: "APIGroupDiscoveryList"},
		Items:    groups,
	})
}

func (s *Server) serveAccessReview(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SelfSubjectAccessReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		Refuse(w, err)
		return
	}
	asked := review.Spec.ResourceAttributes
	resource := schema.GroupResource{Group: asked.Group, Resource: asked.Resource}
	review.Status.Allowed = !s.isForbidden(asked.Verb, path.Join(resource.String(), asked.Subresource))
	Answer(w, &review)
}
