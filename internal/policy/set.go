package policy

import (
	"cmp"
	"path"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
	"github.com/probesmith/probesmith/probe/engine"
)

// Entry is one item of a policy's spec.containers.
type Entry struct {
	Policy *Policy
	Index  int
	// Container is a name or a pattern.
	Container string
	Steps     []*engine.Step

	pattern bool
	target  *compiled
}

// Position returns where the entry's name is written.
func (e *Entry) Position() source.Position {
	return e.Policy.Position(entryPath(e.Index).Child("name").String())
}

// Namespace returns the namespace of the entry's policy, or "" if the policy is for several.
func (e *Entry) Namespace() string { return e.target.namespace }

// IsPattern reports whether Container is a pattern.
func (e *Entry) IsPattern() bool { return e.pattern }

// Selects reports whether the entry is for this container.
func (e *Entry) Selects(c *engine.Container) bool {
	return c.Role.TakesProbes() && (e.Container == c.Name || (e.pattern && matches(e.Container, c.Name)))
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // Validate has refused a malformed pattern
	return matched
}

// Set is valid policies in the order in which they apply. It is safe for several goroutines.
type Set struct {
	policies           []*compiled
	entryOf            map[*engine.Step]*Entry
	defaultNamespace   string
	severalNamespaces  bool
	namesResources     bool
	selectsByPodLabels bool
}

// NewSet orders policies that have passed [Policy.Validate]. A ProbePolicy or a
// subject with no namespace is in defaultNamespace, or in any if that is empty.
func NewSet(policies []*Policy, defaultNamespace string) *Set {
	all := make([]*compiled, len(policies))
	for i, p := range policies {
		all[i] = compile(p)
		if p.Scope == ScopeNamespace {
			all[i].namespace = cmp.Or(p.Namespace, defaultNamespace)
		}
	}
	s := newSet(all)
	s.defaultNamespace = defaultNamespace
	return s
}

func newSet(policies []*compiled) *Set {
	slices.SortStableFunc(policies, func(a, b *compiled) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Spec.Priority, b.Spec.Priority), cmp.Compare(a.Name, b.Name))
	})
	s := &Set{policies: policies, entryOf: map[*engine.Step]*Entry{}}
	isCustomResource := func(kind string) bool { return !kinds.Named(kind).BuiltIn }
	for _, c := range policies {
		if slices.ContainsFunc(c.kinds, isCustomResource) {
			s.namesResources = true
		}
		if c.podSelector != nil {
			s.selectsByPodLabels = true
		}
	}
	firstNamespace := ""
	for _, entry := range s.Entries() {
		firstNamespace = cmp.Or(firstNamespace, entry.Namespace())
		if entry.Namespace() != "" && entry.Namespace() != firstNamespace {
			s.severalNamespaces = true
		}
		for _, step := range entry.Steps {
			s.entryOf[step] = entry
		}
	}
	return s
}

func compile(p *Policy) *compiled {
	c := &compiled{Policy: p}
	if target := p.Spec.Target; target != nil {
		c.kinds = target.Kinds
		c.excluded = target.ExcludeNames
		c.podSelector = selector(target.Selector)
		c.namespaceSelector = selector(target.NamespaceSelector)
		for _, name := range target.Names {
			if isPattern(name) {
				c.patterns = append(c.patterns, name)
			} else {
				c.names = append(c.names, name)
			}
		}
	}
	for i := range p.Spec.Containers {
		rules := &p.Spec.Containers[i]
		entry := &Entry{Policy: p, Index: i, Container: rules.Name, pattern: isPattern(rules.Name), target: c}
		for _, k := range engine.Kinds() {
			if rule := *rules.Rule(k); rule != nil {
				entry.Steps = append(entry.Steps, &engine.Step{
					Kind:    k,
					Rule:    *rule,
					Pattern: entry.pattern,
					Layer:   engine.LayerPolicy,
					Name:    p.Name,
					Path:    entryPath(i).Child(k.Key()),
				})
			}
		}
		c.entries = append(c.entries, entry)
	}
	return c
}

// HasSeveralNamespaces reports whether the policies are for two namespaces or more.
func (s *Set) HasSeveralNamespaces() bool { return s.severalNamespaces }

// NamesResources reports whether a target names a kind that is not built in. Only then does a subject's OwnedBy count.
func (s *Set) NamesResources() bool { return s.namesResources }

// SelectsByPodLabels reports whether a target has a selector. Only then do a subject's PodLabels count.
func (s *Set) SelectsByPodLabels() bool { return s.selectsByPodLabels }

// IsEmpty reports whether there is no policy.
func (s *Set) IsEmpty() bool { return len(s.policies) == 0 }

// Entries returns every entry, in order.
func (s *Set) Entries() []*Entry {
	var entries []*Entry
	for _, c := range s.policies {
		entries = append(entries, c.entries...)
	}
	return entries
}

// Selection is the entries that bear on a subject. Each list is in the order in which they apply.
type Selection struct {
	// Entries are those of the policies whose target the subject meets, or may meet.
	Entries []*Entry
	// Needs holds, for each policy among them that is in doubt, what would have to be known.
	Needs map[*Policy]model.Unknowns
	// PassedOver are the entries that would select an operator's resource if they were no patterns.
	PassedOver []*Entry
}

// Select tests every policy against a subject.
func (s *Set) Select(subject *model.Subject) (selection Selection) {
	namespace := s.NamespaceOf(subject)
	for _, c := range s.policies {
		possible, needs := c.targets(subject, namespace)
		if !possible {
			continue
		}
		if needs != (model.Unknowns{}) {
			if selection.Needs == nil {
				selection.Needs = map[*Policy]model.Unknowns{}
			}
			selection.Needs[c.Policy] = needs
		}
		// A pattern is meant for pods. It reaches a resource's own settings only if the target names its kind.
		patternsApply := subject.Resource.Kind == "" || slices.Contains(c.kinds, subject.Resource.Kind)
		for _, entry := range c.entries {
			if patternsApply || !entry.pattern {
				selection.Entries = append(selection.Entries, entry)
			} else {
				selection.PassedOver = append(selection.PassedOver, entry)
			}
		}
	}
	return selection
}

// For returns, in order, the entries that apply to a subject of which all is known.
func (s *Set) For(subject *model.Subject) []*Entry { return s.Select(subject).Entries }

// NamespaceOf returns the subject's own namespace, or else the set's default. It is empty if neither is known.
func (s *Set) NamespaceOf(subject *model.Subject) string {
	return cmp.Or(subject.Namespace, s.defaultNamespace)
}

// EntryOf returns the entry that a step is from, or nil.
func (s *Set) EntryOf(step *engine.Step) *Entry { return s.entryOf[step] }

// Position returns where the override that a value comes from is written. It is zero if no policy set the value.
func (s *Set) Position(from engine.Source) source.Position {
	entry := s.entryOf[from.Step]
	if entry == nil {
		return source.Position{}
	}
	return entry.Policy.Position(strict.Join(from.Step.Path.String(), from.Key))
}

// Steps returns, in order, the steps of those entries that select the container.
func Steps(entries []*Entry, c *engine.Container) []*engine.Step {
	var steps []*engine.Step
	for _, entry := range entries {
		if entry.Selects(c) {
			steps = append(steps, entry.Steps...)
		}
	}
	return steps
}
