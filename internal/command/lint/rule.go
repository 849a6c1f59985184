// Package lint finds what the platform will refuse in a probe, and what will hurt.
package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
)

// Rule is one kind of finding.
type Rule struct {
	model.Rule
	// OptIn says that the rule runs only when it is switched on.
	OptIn bool
	// Bad breaks the rule, and Good is a near miss. Each is the fields of a container, or else whole objects.
	Bad, Good string

	isPlatformsOwn bool
	// spansProbes says that findings with one message, in the probes of one container, have one cause.
	spansProbes bool
	// covers names the rules that would only repeat a finding of this one about the same probe.
	covers []string
	// A rule has one of these, or none if the engine or a reader finds its faults.
	eachContainer func(*check)
	eachProbe     func(*check)
	eachHandler   func(*check)
}

var generalRules = slices.Concat(
	validityRules, networkRules, serverRules, execRules, scriptRules, timingRules, livenessRules, designRules, resourceRules,
)

// Rules returns the general rules and then those of each platform, in the order of the documentation.
func Rules(platforms []platform.Platform) []*Rule {
	rules := slices.Clone(generalRules)
	for _, p := range platforms {
		for _, own := range p.Rules() {
			rules = append(rules, &Rule{Rule: own.Rule, Bad: own.Bad, Good: own.Good, isPlatformsOwn: true})
		}
	}
	return rules
}

// Names returns the name of every rule.
func Names(platforms []platform.Platform) (names []string) {
	for _, rule := range slices.Concat(Rules(platforms), teamRules) {
		names = append(names, rule.Name)
	}
	return names
}
