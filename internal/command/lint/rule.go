// Package lint finds what the platform will refuse in a probe, and what will hurt.
package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
)

// Rule is one kind of finding.
type Rule struct {
	model.Rule
	// OptIn says that the rule runs only when it is switched on.
	OptIn bool
	// Bad breaks the rule, and Good is a near miss. Each is the fields of a container, or else whole objects.
	Bad, Good string

	// A rule has one of these, or none if the engine or a reader finds its faults.
	eachContainer func(*check)
	eachProbe     func(*check)
	eachHandler   func(*check)
}

var registry = slices.Concat(validityRules, networkRules, execRules, timingRules, designRules, resourceRules, azureRules)

// Rules returns every rule, in the order of the documentation.
func Rules() []*Rule { return registry }

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, rule := range registry {
		names = append(names, rule.Name)
	}
	return names
}

// Descriptions returns what a report needs to know of every rule.
func Descriptions() []model.Rule {
	var rules []model.Rule
	for _, rule := range registry {
		rules = append(rules, rule.Rule)
	}
	return rules
}
