package policy

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/source"
)

// Subject is what a target is tested against. With no namespace, it is taken to be in any.
type Subject struct {
	Workload
	// Resource is the custom resource that the workload is predicted from, or zero.
	Resource                   Workload
	PodLabels, NamespaceLabels map[string]string
}

type compiled struct {
	*Policy
	namespace          string
	kinds              []string
	names, patterns    []string
	pods, inNamespaces labels.Selector
	entries            []*Entry
}

// selector returns nil for one that matches everything.
func selector(s *metav1.LabelSelector) labels.Selector {
	if s == nil {
		return nil
	}
	converted, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return labels.Nothing()
	}
	if converted.Empty() {
		return nil
	}
	return converted
}

func (c *compiled) targets(s *Subject) bool {
	byResource := s.Resource.Kind != "" && slices.Contains(c.kinds, s.Resource.Kind)
	if !c.takesName(s.Name) && (!byResource || !c.takesName(s.Resource.Name)) {
		return false
	}
	if (len(c.kinds) > 0 && !byResource && !slices.Contains(c.kinds, s.Kind)) || (c.pods != nil && !c.pods.Matches(labels.Set(s.PodLabels))) {
		return false
	}
	if s.Namespace == "" {
		return true
	}
	return (c.namespace == "" || c.namespace == s.Namespace) && (c.inNamespaces == nil || c.inNamespaces.Matches(namespaceLabels{s}))
}

func (c *compiled) takesName(name string) bool {
	return (c.names == nil && c.patterns == nil) || slices.Contains(c.names, name) ||
		slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(pattern, name) })
}

// namespaceLabels adds the label that the API server gives every namespace.
type namespaceLabels struct{ *Subject }

func (n namespaceLabels) Lookup(key string) (string, bool) {
	if key == corev1.LabelMetadataName {
		return n.Namespace, true
	}
	value, ok := n.NamespaceLabels[key]
	return value, ok
}

func (n namespaceLabels) Has(key string) bool {
	_, ok := n.Lookup(key)
	return ok
}

func (n namespaceLabels) Get(key string) string {
	value, _ := n.Lookup(key)
	return value
}

// Misses says which condition of the entry's policy a workload does not meet. Its labels are blamed if nothing else is to blame.
func (e *Entry) Misses(w Workload) string {
	c := e.target
	switch {
	case len(c.kinds) > 0 && !slices.Contains(c.kinds, w.Kind):
		return "target.kinds does not have " + w.Kind
	case !c.takesName(w.Name):
		return "target.names does not have " + w.Name
	case c.namespace != "" && w.Namespace != "" && c.namespace != w.Namespace:
		return "the policy is for namespace " + c.namespace
	case c.pods == nil:
		return "its namespace does not match target.namespaceSelector"
	}
	return "its pod's labels, or its namespace's, do not match the target's selector"
}

// AbsentName is one of a target's names that no workload has.
type AbsentName struct {
	Policy   *Policy
	Name     string
	Position source.Position
}

// AbsentNames returns those of the targets that have other names too, which would hide a misspelling. present is sorted.
func (s *Set) AbsentNames(present []string) (absent []AbsentName) {
	for _, c := range s.policies {
		p := c.Policy
		if p.Spec.Target == nil {
			continue
		}
		first := len(absent)
		for j, name := range p.Spec.Target.Names {
			if _, found := slices.BinarySearch(present, name); !found && !isPattern(name) {
				absent = append(absent, AbsentName{p, name, p.Position(fmt.Sprintf("spec.target.names[%d]", j))})
			}
		}
		if len(absent)-first == len(p.Spec.Target.Names) {
			absent = absent[:first] // its entries select nothing, and are reported
		}
	}
	return absent
}
