// Package operator predicts the probes that operators give their pods, and writes changes where they read them.
// It goes by profiles, which are data, and for other operators by what their CRDs show.
package operator

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Instance is one custom resource, and all that is known of its operator. It is safe for several goroutines.
type Instance struct {
	Ref model.Ref
	// Object is nil if only an owner reference names the resource.
	Object *manifest.Object
	Surroundings
	// Notes says what had to be assumed.
	Notes []string

	// These are nil for an operator with no profile.
	profile  *profile.Profile
	resource *profile.Resource
	// workloads returns those that the profile describes, whether or not their conditions hold.
	workloads func() []*workload
}

// Surroundings is what the rest of the input says about a resource. Each field may be nil.
type Surroundings struct {
	// FindCRD returns the resource's definition, or nil. It is called only if that is needed, since a CRD is slow to parse.
	FindCRD func() *CRD
	// TagOf looks for an image by the end of its name, and returns its tag or "".
	TagOf func(image string) string
	// Objects returns the objects of a kind.
	Objects func(kind string) []*document.Node
}

// NewInstance chooses the release that the evidence points to. object may be nil.
func NewInstance(ref model.Ref, object *manifest.Object, catalog *profile.Catalog, around Surroundings) *Instance {
	in := &Instance{Ref: ref, Object: object, Surroundings: around, profile: catalog.Profile(ref.Group(), ref.Kind)}
	if in.profile != nil {
		in.chooseRelease()
		in.workloads = sync.OnceValue(func() []*workload { return in.workloadsOf(in.resource) })
	}
	return in
}

// CRD returns the resource's definition, or nil if the input lacks it.
func (in *Instance) CRD() *CRD {
	if in.FindCRD == nil {
		return nil
	}
	return in.FindCRD()
}

// HasProfile reports whether a profile describes the resource.
func (in *Instance) HasProfile() bool { return in.resource != nil }

func (in *Instance) root() *document.Node {
	if in.Object == nil {
		return nil
	}
	return in.Object.Node
}

// expand puts the resource's name in the place of "{name}".
func (in *Instance) expand(text string) string {
	return strings.ReplaceAll(text, "{name}", in.Ref.Name)
}

// Operator names the operator in a sentence.
func (in *Instance) Operator() string {
	if in.profile == nil {
		return "the operator"
	}
	return in.profile.Name
}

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
