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

// targets reports whether the subject may meet the target. If that hangs on something unknown, needs says what.
func (c *compiled) targets(s *model.Subject, namespace string) (possible bool, needs model.Unknowns) {
	if c.namespace != "" && namespace != "" && c.namespace != namespace {
		return false, needs
	}
	needs.Name = s.Unknown.Name && (c.names != nil || c.patterns != nil)
	takes := func(w model.Workload) bool { return needs.Name || c.takesName(w.Name) }
	// A resource counts only where the target names its kind. The name may then be its own, or the workload's.
	standsIn := func(resource model.Workload) bool {
		return resource.Kind != "" && slices.Contains(c.kinds, resource.Kind) && (takes(resource) || takes(s.Workload))
	}
	byItself := (len(c.kinds) == 0 || slices.Contains(c.kinds, s.Kind)) && takes(s.Workload)
	if !byItself && !standsIn(s.Resource) && !slices.ContainsFunc(s.OwnedBy, standsIn) {
		return false, needs
	}
	if possible, needs.PodLabels = mayMatch(c.pods, labels.Set(s.PodLabels), s.Unknown.PodLabels); !possible {
		return false, needs
	}
	if c.inNamespaces != nil {
		possible, needs.NamespaceLabels = mayMatch(c.inNamespaces, namespaceLabels{namespace, s.NamespaceLabels}, s.Unknown.NamespaceLabels)
		// Whatever other labels are known, a namespace has one with its name.
		_, hasName := s.NamespaceLabels[corev1.LabelMetadataName]
		if namespace == "" && !hasName && testsLabel(c.inNamespaces, corev1.LabelMetadataName) {
			return true, model.Unknowns{NamespaceLabels: true}
		}
	}
	return possible, needs
}

// mayMatch tests a selector, which may be nil. If the labels are only some of those
// that there are, a requirement on another is not tested, and leaves the result in doubt.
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

func (c *compiled) takesName(name string) bool {
	return (c.names == nil && c.patterns == nil) || slices.Contains(c.names, name) ||
		slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(pattern, name) })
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
