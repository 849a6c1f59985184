package terraform

import (
	"cmp"
	"fmt"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// resource is a block of a known type, in one instance of a module.
type resource struct {
	*tfconfig.Resource
	// workloads holds those of its instances that have a pod.
	workloads []*workload
	// runsNothing says that it has no instance, or only those that are sure to lead to no probe.
	runsNothing bool
}

func readResource(block *tfconfig.Resource, ofType ResourceType) *resource {
	r := &resource{Resource: block, runsNothing: true}
	for _, instance := range block.Instances() {
		w := readWorkload(instance, ofType)
		r.runsNothing = r.runsNothing && w.runsNothing
		if w.pod != nil {
			r.workloads = append(r.workloads, w)
		}
	}
	return r
}

// workload is one instance of a resource, and its pod. It is the pod's source, and adds the resource's lifecycle to the instance's edits.
type workload struct {
	*tfconfig.Instance
	ofType ResourceType
	// pod is nil if the instance runs no containers.
	pod *shape.Pod
	// hasOwnName and runsNothing are those of its [Instance].
	hasOwnName, runsNothing bool
	// ignored holds the paths whose changes Terraform does not apply.
	ignored []ignoredPath
	// changed holds the path of each change that has been noted.
	changed []tfconfig.Path
}

func readWorkload(values *tfconfig.Instance, ofType ResourceType) *workload {
	w := &workload{Instance: values, ofType: ofType}
	instance := newInstance(model.Workload{Kind: values.Labels[0], Name: values.Labels[1]}, values.Position(), w, values)
	instance.Provider = values.Module().Provider
	w.pod = ofType.Pod(instance)
	w.hasOwnName = instance.HasOwnName
	w.runsNothing = instance.RunsNothing
	if w.pod != nil {
		w.ignored = ignoredPaths(values.Resource, ofType, instance)
	}
	return w
}

// newInstance names the workload by the attribute "name", or else as its file does.
func newInstance(asWritten model.Workload, at source.Position, from evaluated.Source, values Evaluator) *Instance {
	return &Instance{
		Resource: shape.Resource{
			Workload:  model.Workload{Name: cmp.Or(evaluated.Text(values.Attribute("name")), asWritten.Name)},
			AsWritten: asWritten,
			Position:  at,
			Source:    from,
		},
		Evaluator: values,
	}
}

// callNotes tells which call a workload in a module is from, if it has only the label that all calls share.
func (w *workload) callNotes() []string {
	at, isCalled := w.Module().CalledAt()
	if !isCalled || w.hasOwnName || w.pod.Name != w.Labels[1] {
		return nil
	}
	return []string{fmt.Sprintf("this workload is %s, from the module call at %s:%d", w.Address(), at.File, at.Line)}
}

// Obstacle implements [evaluated.Follower].
func (w *workload) Obstacle(c evaluated.Change) *model.Obstacle {
	if obstacle := w.Instance.Obstacle(c); obstacle != nil || w.ignored == nil {
		return obstacle
	}
	setting := w.ignoring(w.PathOfChange(c))
	// Only a value that is set outside the resource can reach something else. The proof then shows whether it does.
	if setting == "" || (w.Follows(c) && (w.appliers() != nil || triggersOf(w.Resource) != nil)) {
		return nil
	}
	return notApplied(setting)
}

// Rewrite implements [evaluated.Source].
func (w *workload) Rewrite(before, after *evaluated.Node, changes []evaluated.Change) {
	for _, c := range changes {
		w.changed = append(w.changed, w.PathOfChange(c))
	}
	w.Instance.Rewrite(before, after, changes)
}
