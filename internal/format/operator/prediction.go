package operator

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Prediction is what an operator will make from a resource.
type Prediction struct {
	Pods []*model.Pod
	// Unread has the workloads whose probes the input does not tell.
	Unread []model.Unread

	root *document.Node
	// sites are those of the pods' containers.
	sites []*predicted

	// [Prediction.Covers] works out only as many places as it needs, and keeps them in covered.
	// It has yet to look at the containers in uncovered, and at the outlines of the workloads that the resource rules out.
	covered   []document.Path
	uncovered []*Binding
	ruledOut  []workload
}

// Predict returns the pods that the resource yields, with the probes that its
// operator will give them. Their changes go into draft.
func (in *Instance) Predict(draft *document.Draft) *Prediction {
	p := &Prediction{root: in.root()}
	for _, outline := range in.outlinesOf(in.resource) {
		if outline.isRuledOut() {
			p.ruledOut = append(p.ruledOut, outline)
			continue
		}
		w := outline.filled()
		bindings := w.bindings()
		exists := w.exists()
		if why := w.whyUnknown(bindings); why != "" && exists {
			p.Unread = append(p.Unread, w.unread(why))
			continue
		}
		p.uncovered = append(p.uncovered, bindings...)
		bindings = slices.DeleteFunc(bindings, func(b *Binding) bool { return !b.exists() })
		if exists && len(bindings) > 0 {
			p.add(w.newPod(), bindings, draft)
		}
	}
	return p
}

func (w *workload) newPod() *model.Pod {
	namespace := cmp.Or(w.expand(w.Namespace), w.in.Ref.Namespace)
	pod := w.in.newPod(model.Workload{Kind: w.Kind, Namespace: namespace, Name: w.expand(w.Name)})
	pod.Notes = w.notes()
	for key, value := range w.Labels {
		pod.PodLabels[key] = w.expand(value)
	}
	return pod
}

func (w *workload) unread(why string) model.Unread {
	return model.Unread{
		Position: w.in.Object.Doc.Position(w.root),
		What:     w.Kind + "/" + w.expand(w.Name) + " (" + why + ")",
		Cause:    unpredictable,
	}
}

var unpredictable = &model.UnreadCause{
	Code:    "operator",
	Summary: "probes that cannot be predicted from an operator's resource alone",
	Hint:    "add the missing object or value to the input, or add the operator's pods",
}

func (in *Instance) newPod(workload model.Workload) *model.Pod {
	pod := &model.Pod{
		Platform: kubernetes.Platform{},
		Owner:    in.Ref.Workload,
		Position: in.Object.Doc.Position(in.Object.Node),
		Ignored:  in.Object.Ignored(),
		Notes:    in.Notes,
		Lock:     in.Object.Lock(),
	}
	pod.Workload = workload
	pod.Resource = in.Ref.Workload
	pod.PodLabels = map[string]string{}
	pod.Live = in.Object.Doc.File().Live
	return pod
}

// Covers reports whether the prediction accounts for the container or the setting at a path, such as "spec.containers[name=x]".
func (p *Prediction) Covers(path string) bool {
	asked := profile.Locate(p.root, path)
	overlaps := func(place document.Path) bool { return place.StartsWith(asked) || asked.StartsWith(place) }
	if slices.ContainsFunc(p.covered, overlaps) {
		return true
	}
	for b := p.nextUncovered(); b != nil; b = p.nextUncovered() {
		places := b.locatedPlaces()
		p.covered = append(p.covered, places...)
		if slices.ContainsFunc(places, overlaps) {
			return true
		}
	}
	return false
}

// nextUncovered returns a binding whose places are not yet in covered, or nil if there is none left.
func (p *Prediction) nextUncovered() *Binding {
	for len(p.uncovered) == 0 && len(p.ruledOut) > 0 {
		p.uncovered = p.ruledOut[0].filled().bindings()
		p.ruledOut = p.ruledOut[1:]
	}
	if len(p.uncovered) == 0 {
		return nil
	}
	next := p.uncovered[0]
	p.uncovered = p.uncovered[1:]
	return next
}
