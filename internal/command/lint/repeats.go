package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/model"
)

// WithoutRepeats drops each finding in a copy of a pod spec, such as a replica,
// that its workload already has. copied tells which findings are in copies.
func WithoutRepeats(findings []model.Finding, copied []bool) []model.Finding {
	if !slices.Contains(copied, true) {
		return findings
	}
	type key struct {
		workload                       model.Workload
		container, kind, rule, message string
	}
	keyOf := func(f *model.Finding) key { return key{f.Workload, f.Container, f.Probe, f.Rule, f.Message} }
	seen := map[key]bool{}
	for i := range findings {
		if !copied[i] {
			seen[keyOf(&findings[i])] = true
		}
	}
	kept := findings[:0]
	for i, f := range findings {
		if k := keyOf(&f); !copied[i] || !seen[k] {
			seen[k], kept = true, append(kept, f)
		}
	}
	return kept
}
