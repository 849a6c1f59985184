package kustomize

import "slices"

const crdKind = "CustomResourceDefinition"

// idleKinds hold no pod and no probe, and no rule reads them. They take most of the time of a large build.
var idleKinds = []string{
	crdKind, "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ServiceAccount", "NetworkPolicy", "Ingress",
	"PodDisruptionBudget", "PersistentVolumeClaim", "HorizontalPodAutoscaler", "MutatingWebhookConfiguration",
	"ValidatingWebhookConfiguration", "PrometheusRule", "ServiceMonitor", "PodMonitor", "PriorityClass", "StorageClass",
	"AuthorizationPolicy", "DestinationRule", "VirtualService", "HTTPRoute", "Certificate", "Issuer", "ClusterIssuer",
}

// slimming says what is kept from kustomize: the objects of idle kinds, and their patches. If it is nil, nothing is.
type slimming struct {
	plan  *plan
	kinds map[string]bool
}

func newSlimming(p *plan) *slimming {
	s := &slimming{plan: p, kinds: map[string]bool{}}
	for _, kind := range idleKinds {
		s.kinds[kind] = !p.sourceKinds[kind]
	}
	return s
}

func (s *slimming) has(sh *sheet) bool {
	return s != nil && s.kinds[sh.span.Kind()] && !s.plan.targeted[sh.text] && !s.plan.verbatim[sh.text]
}

func (s *slimming) hasAll(t *text) bool {
	return !slices.ContainsFunc(t.sheets(), func(sh *sheet) bool { return !s.has(sh) })
}
