// Package policy reads policies, and tells which of their overrides apply to a container, in what order.
package policy

import (
	"fmt"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
	"github.com/probesmith/probesmith/probe/engine"
)

// Scope orders policies: those of a later scope win.
type Scope uint8

// The scopes.
const (
	ScopeCluster Scope = iota
	ScopeNamespace
	ScopeCommandLine
)

// Policy is a ProbePolicy, a ClusterProbePolicy, or the --set flags of a command.
type Policy struct {
	Scope           Scope
	Namespace, Name string
	Spec            v1alpha1.PolicySpec
	// Generation is zero for a policy that is not from a cluster.
	Generation int64

	// isUnaimed says that these are --set flags with no --container.
	isUnaimed bool
	// locate is nil for a policy that is not from a file or a flag.
	locate func(path string, part strict.Part) source.Position
}

// Position returns where the key at a path such as "spec.containers[0].name" is written.
func (p *Policy) Position(path string) source.Position {
	if p.locate == nil {
		return source.Position{}
	}
	return p.locate(path, strict.AtKey)
}

// Validate returns every fault of a policy, whatever it may be applied to.
func (p *Policy) Validate() []strict.Fault {
	var v validator
	if p.Name == "" {
		v.add("metadata.name", "a policy needs metadata.name", "")
	} else if len(validation.IsDNS1123Subdomain(p.Name)) > 0 && p.Scope != ScopeCommandLine {
		v.add("metadata.name", fmt.Sprintf("%q is not a valid name", p.Name), "use lower-case letters, digits, hyphens and dots")
	}
	v.checkTarget(p)
	if len(p.Spec.Containers) == 0 {
		v.add("spec.containers", "a policy needs at least one entry in spec.containers", "")
	}
	for i := range p.Spec.Containers {
		v.checkEntry(&p.Spec.Containers[i], entryPath(i))
	}
	return v.faults
}

func entryPath(i int) *field.Path { return field.NewPath("spec", "containers").Index(i) }

type validator struct{ faults []strict.Fault }

func (v *validator) add(path, message, hint string) {
	v.faults = append(v.faults, strict.Fault{Path: path, Message: message, Hint: hint, Part: strict.AtValue})
}

func (v *validator) checkTarget(p *Policy) {
	var target v1alpha1.Target
	if p.Spec.Target != nil {
		target = *p.Spec.Target
	}
	at := field.NewPath("spec", "target")
	hasSelector := target.NamespaceSelector != nil
	switch {
	case p.Scope == ScopeCluster && !hasSelector:
		v.add("spec.target", "a ClusterProbePolicy needs spec.target.namespaceSelector", "write namespaceSelector: {} for all namespaces")
	case p.Scope != ScopeCluster && hasSelector:
		v.add("spec.target.namespaceSelector",
			"a ProbePolicy applies to its own namespace, and takes no namespaceSelector",
			"use kind: ClusterProbePolicy")
	}
	if p.Scope == ScopeCluster && p.Namespace != "" {
		v.add("metadata.namespace", "a ClusterProbePolicy has no namespace", "select namespaces with spec.target.namespaceSelector")
	}
	v.checkNotEmpty("kinds", target.Kinds, at)
	v.checkNotEmpty("names", target.Names, at)
	for i, kind := range target.Kinds {
		if kind == "" {
			v.add(at.Child("kinds").Index(i).String(), "a kind may not be empty", "")
		}
	}
	for i, name := range target.Names {
		v.checkPattern(name, at.Child("names").Index(i))
	}
	for i, name := range target.ExcludeNames {
		v.checkPattern(name, at.Child("excludeNames").Index(i))
	}
	v.checkSelector(target.Selector, at.Child("selector"))
	v.checkSelector(target.NamespaceSelector, at.Child("namespaceSelector"))
}

// checkNotEmpty refuses a list of the target that is written and has no items.
func (v *validator) checkNotEmpty(name string, list []string, target *field.Path) {
	if list != nil && len(list) == 0 {
		v.add(target.Child(name).String(), name+" is an empty list, which could mean all or none", "leave it out to match all")
	}
}

func (v *validator) checkSelector(selector *metav1.LabelSelector, at *field.Path) {
	for _, problem := range metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, at) {
		v.add(problem.Field, "invalid selector: "+problem.ErrorBody(), "")
	}
}

func (v *validator) checkPattern(pattern string, at *field.Path) {
	if pattern == "" {
		v.add(at.String(), "a name is needed here", `write "*" to match all`)
	} else if _, err := path.Match(pattern, ""); err != nil {
		v.add(at.String(), fmt.Sprintf("%q is not a valid pattern", pattern), "a pattern may use *, ? and [a-z]")
	}
}

func (v *validator) checkEntry(entry *v1alpha1.ContainerRules, at *field.Path) {
	v.checkPattern(entry.Name, at.Child("name"))
	empty := true
	for _, k := range engine.Kinds() {
		rule := *entry.Rule(k)
		if rule == nil {
			continue
		}
		empty = false
		for _, d := range rule.ValidateForAnyPlatform(k) {
			v.add(strict.Join(at.Child(k.Key()).String(), d.Path), d.Message, d.Hint)
		}
		if from, ok := engine.ParseKind(rule.From); ok && from != k && usesFrom(*entry.Rule(from)) {
			message := "from names " + rule.From + ", which is itself copied with from"
			v.add(at.Child(k.Key(), "from").String(), message, "copy a probe that has its own handler")
		}
	}
	if empty {
		v.add(at.String(), "the entry overrides no probe", "give livenessProbe, readinessProbe or startupProbe")
	}
}

func usesFrom(rule *engine.Rule) bool { return rule != nil && rule.From != "" }

func isPattern(name string) bool { return strings.ContainsAny(name, `*?[\`) }

// Literally returns the pattern that matches just this name.
func Literally(name string) string {
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `\`, `\\`).Replace(name)
}
