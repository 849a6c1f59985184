package operator

import (
	"path"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
)

// Reaches reports whether a restart by an annotation on the resource also replaces the pods of one of its workloads.
func (in *Instance) Reaches(restart *profile.Restart, workload *model.Subject) bool {
	if restart.Reaches == nil {
		w := in.Workload(workload)
		return w != nil && w.Restart.Method == profile.RestartAnnotateResource && w.Restart.Annotation == restart.Annotation
	}
	return slices.ContainsFunc(restart.Reaches, func(pattern string) bool {
		matches, _ := path.Match(in.expand(pattern), workload.Name)
		return matches
	})
}

// KeepsPrimary reports whether a restart would leave the primary's pod as it is.
func (in *Instance) KeepsPrimary(restart *profile.Restart) bool {
	return slices.ContainsFunc(restart.KeepsPrimaryWhen, func(test string) bool {
		return profile.Condition{Test: test}.Holds(in.root(), in.expand)
	})
}
