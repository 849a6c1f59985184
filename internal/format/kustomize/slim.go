package kustomize

import (
	"bytes"
	"slices"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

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

var crdGroup = lazy.Regexp(`\A\n  group: ["']?([\w.-]+)`)

// definitionsFor returns, as they are written, the CRDs that were left out and may describe some of the objects.
func (s *slimming) definitionsFor(objects []*object) (documents []byte) {
	groups := map[string]bool{}
	for _, o := range objects {
		groups[o.Group()] = true
	}
	for _, step := range s.plan.steps {
		if step.text == nil || step.patch != nil {
			continue
		}
		for _, sh := range step.text.sheets() {
			if !s.has(sh) || sh.span.Kind() != crdKind {
				continue
			}
			if group := groupOf(sh.span.Text()); group == "" || groups[group] {
				documents = append(documents, "\n---\n"...)
				documents = append(documents, sh.span.Text()...)
			}
		}
	}
	return documents
}

// groupOf returns "" for a CRD whose group cannot be told without parsing it.
func groupOf(crd []byte) string {
	start := max(bytes.Index(crd, []byte("\n  group: ")), 0)
	if match := crdGroup().FindSubmatch(crd[start:]); match != nil {
		return string(match[1])
	}
	return ""
}
