package terraform

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// ChangeIgnorer is a [ResourceType] whose provider has a setting of its own that does what ignore_changes does.
type ChangeIgnorer interface {
	// IgnoredChanges returns the name of that setting, and the paths from the resource that it lists.
	IgnoredChanges(instance *Instance) (setting string, paths []tfconfig.Path)
}

// ignoredPath is a path whose changes are not applied, and the setting that says so.
type ignoredPath struct {
	tfconfig.Path
	setting string
}

func ignoredPaths(r *tfconfig.Resource, ofType ResourceType, instance *Instance) (ignored []ignoredPath) {
	for _, path := range r.IgnoredChanges() {
		ignored = append(ignored, ignoredPath{Path: path, setting: "ignore_changes"})
	}
	if ignorer, ignores := ofType.(ChangeIgnorer); ignores {
		setting, paths := ignorer.IgnoredChanges(instance)
		for _, path := range paths {
			ignored = append(ignored, ignoredPath{Path: path, setting: setting})
		}
	}
	return ignored
}

// ignoring returns the setting that keeps a change at a path from being applied, or "".
func (w *workload) ignoring(path tfconfig.Path) string {
	for _, ignored := range w.ignored {
		if ignored.Covers(path) {
			return ignored.setting
		}
	}
	return ""
}

func notApplied(setting string) *model.Obstacle {
	return &model.Obstacle{
		Reason: "the resource's " + setting + " covers this change, so Terraform would not apply it to a workload that exists",
		Hint:   "remove the probe's path from " + setting + ", or change the probe with the tool that manages it",
	}
}

// lifecycleNotes says why what is written may not be what runs.
func (w *workload) lifecycleNotes() []string {
	i := slices.IndexFunc(w.ignored, w.takesInProbe)
	if i < 0 {
		return nil
	}
	setting := w.ignored[i].setting
	if appliers := w.appliers(); appliers != nil {
		return []string{"the resource has " + setting + ", and a changed probe is applied by " + appliers[0].Address()}
	}
	return []string{"the resource has " + setting + ", so Terraform does not apply a change there to a workload that exists"}
}

func (w *workload) takesInProbe(ignored ignoredPath) bool {
	coversContainer := func(site *shape.Site) bool { return ignored.Covers(w.PathOf(site.Node)) }
	// A key of metadata may sound like a probe, as Cloud Run's label startupProbeType does.
	isMetadata := slices.Contains(ignored.Path, "labels") || slices.Contains(ignored.Path, "annotations")
	namesProbe := !isMetadata && slices.ContainsFunc(ignored.Path, shape.NamesProbe)
	return namesProbe || slices.ContainsFunc(w.pod.Sites, coversContainer)
}

// appliers returns the other resources of the module that take the resource's id, and send it the same probes.
func (w *workload) appliers() (appliers []*tfconfig.Resource) {
	hasSameProbes := func(other *tfconfig.Instance) bool { return w.pod.IsRepeatedIn(other.Everything()) }
	for _, other := range w.Referrers() {
		if !slices.Contains(stateOnlyTypes, other.Labels[0]) && slices.ContainsFunc(other.Instances(), hasSameProbes) {
			appliers = append(appliers, other)
		}
	}
	return appliers
}

// stateOnlyTypes keep a value in the state, and send it nowhere.
var stateOnlyTypes = []string{"terraform_data", "null_resource"}

// triggersOf returns the addresses of the resources that only exist to have another replaced when their value changes.
func triggersOf(r *tfconfig.Resource) (triggers []string) {
	for _, address := range r.Triggers() {
		steps := strings.Split(address, ".")
		if len(steps) > 1 && slices.Contains(stateOnlyTypes, steps[len(steps)-2]) {
			triggers = append(triggers, address)
		}
	}
	return triggers
}
