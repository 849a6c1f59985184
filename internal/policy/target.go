package policy

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// compiled is a policy whose target is ready to be tested against many subjects.
type compiled struct {
	*Policy
	// namespace is empty if the policy is for any namespace.
	namespace string
	kinds     []string
	// names and patterns are target.names, split by whether a name has wildcards.
	names, patterns []string
	// excluded is target.excludeNames.
	excluded []string
	// A selector is nil if it matches everything.
	podSelector, namespaceSelector labels.Selector
	entries                        []*Entry
}

// selector returns nil for a selector that matches everything.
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

// targets reports whether the subject may meet the target. If that depends on something unknown, needs says on what.
func (c *compiled) targets(s *model.Subject, namespace string) (possible bool, needs model.Unknowns) {
	if c.namespace != "" && namespace != "" && c.namespace != namespace {
		return false, needs
	}
	needs.Name = s.Unknown.Name && (c.names != nil || c.patterns != nil || len(c.excluded) > 0)
	if !c.matchesKindAndName(s, needs.Name) || (!needs.Name && c.excludesSubject(s)) {
		return false, needs
	}
	possible, needs.PodLabels = mayMatch(c.podSelector, labels.Set(s.PodLabels), s.Unknown.PodLabels)
	if !possible || c.namespaceSelector == nil {
		return possible, needs
	}

	// Whatever other labels are known, a namespace also has a label with its name.
	_, hasNameLabel := s.NamespaceLabels[corev1.LabelMetadataName]
	if namespace == "" && !hasNameLabel && testsLabel(c.namespaceSelector, corev1.LabelMetadataName) {
		return true, model.Unknowns{NamespaceLabels: true}
	}
	known := namespaceLabels{name: namespace, others: s.NamespaceLabels}
	possible, needs.NamespaceLabels = mayMatch(c.namespaceSelector, known, s.Unknown.NamespaceLabels)
	return possible, needs
}

// matchesKindAndName tests the workload, and the resources that it belongs to. With anyName, every name matches.
func (c *compiled) matchesKindAndName(s *model.Subject, anyName bool) bool {
	hasName := func(w model.Workload) bool { return anyName || c.matchesName(w.Name) }
	if (len(c.kinds) == 0 || slices.Contains(c.kinds, s.Kind)) && hasName(s.Workload) {
		return true
	}
	// A resource counts only where the target names its kind. The name may then be the resource's, or the workload's.
	matchesResource := func(resource model.Workload) bool {
		return resource.Kind != "" && slices.Contains(c.kinds, resource.Kind) && (hasName(resource) || hasName(s.Workload))
	}
	return matchesResource(s.Resource) || slices.ContainsFunc(s.OwnedBy, matchesResource)
}

// excludesSubject tests the workload's name, and that of each resource behind it whose kind the target names.
func (c *compiled) excludesSubject(s *model.Subject) bool {
	excludesResource := func(resource model.Workload) bool {
		return slices.Contains(c.kinds, resource.Kind) && c.excludesName(resource.Name)
	}
	return c.excludesName(s.Name) || excludesResource(s.Resource) || slices.ContainsFunc(s.OwnedBy, excludesResource)
}

func (c *compiled) excludesName(name string) bool {
	return slices.ContainsFunc(c.excluded, func(pattern string) bool { return matches(pattern, name) })
}

// mayMatch tests a selector, which may be nil. partial says that more labels may exist than are known.
// A requirement on an unknown label is then not tested, and leaves the result in doubt.
func mayMatch(selector labels.Selector, known labels.Labels, partial bool) (possible, inDoubt bool) {
	if selector == nil {
		return true, false
	}
	if !partial {
		return selector.Matches(known), false
	}
	requirements, _ := selector.Requirements()
	for i := range requirements {
		if r := &requirements[i]; !known.Has(r.Key()) {
			inDoubt = true
		} else if !r.Matches(known) {
			return false, false
		}
	}
	return true, inDoubt
}

func testsLabel(selector labels.Selector, key string) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() == key })
}

func (c *compiled) matchesName(name string) bool {
	if c.names == nil && c.patterns == nil {
		return true
	}
	return slices.Contains(c.names, name) || slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(pattern, name) })
}

// namespaceLabels adds the label that the API server gives every namespace.
type namespaceLabels struct {
	name   string
	others map[string]string
}

func (n namespaceLabels) Lookup(key string) (string, bool) {
	if key == corev1.LabelMetadataName && n.name != "" {
		return n.name, true
	}
	value, ok := n.others[key]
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
func (e *Entry) Misses(w model.Workload) string {
	c := e.target
	switch {
	case len(c.kinds) > 0 && !slices.Contains(c.kinds, w.Kind):
		return "target.kinds does not have " + w.Kind
	case !c.matchesName(w.Name):
		return "target.names does not have " + w.Name
	case c.excludesName(w.Name):
		return "target.excludeNames has " + w.Name
	case c.namespace != "" && w.Namespace != "" && c.namespace != w.Namespace:
		return "the policy is for namespace " + c.namespace
	case c.podSelector == nil:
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

// AbsentNames returns the names in target.names that are not among the sorted names present. It leaves out a target
// of which no name is present, because that target's entries are reported as unused.
func (s *Set) AbsentNames(present []string) (absent []AbsentName) {
	for _, c := range s.policies {
		p := c.Policy
		if p.Spec.Target == nil {
			continue
		}
		first := len(absent)
		for j, name := range p.Spec.Target.Names {
			if _, found := slices.BinarySearch(present, name); !found && !isPattern(name) {
				at := p.Position(fmt.Sprintf("spec.target.names[%d]", j))
				absent = append(absent, AbsentName{Policy: p, Name: name, Position: at})
			}
		}
		if len(absent)-first == len(p.Spec.Target.Names) {
			absent = absent[:first]
		}
	}
	return absent
}
