package owner

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
)

// Instance is one custom resource, and all that is known of its operator. It is safe for several goroutines.
type Instance struct {
	Ref model.Ref
	// Object is nil if only an owner reference names the resource.
	Object *manifest.Object
	// CRD may be nil.
	CRD *CRD
	// Notes says what had to be assumed.
	Notes []string

	// These are nil for an operator with no profile.
	profile  *Profile
	resource *Resource
}

// HasProfile reports whether a profile describes the resource.
func (in *Instance) HasProfile() bool { return in.resource != nil }

func (in *Instance) root() *document.Node {
	if in.Object == nil {
		return nil
	}
	return in.Object.Node
}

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

// Predict returns the pods that the resource yields, with the probes that its
// operator will give them. Their changes go into draft.
func (in *Instance) Predict(draft *document.Draft) []*model.Pod {
	var pods []*model.Pod
	for i := range in.resource.Workloads {
		w := &in.resource.Workloads[i]
		if !holds(in.root(), w.When) {
			continue
		}
		pod := in.newPod(policy.Workload{Kind: w.Kind, Namespace: cmp.Or(w.Namespace, in.Ref.Namespace), Name: in.expand(w.Name)})
		for key, value := range w.Labels {
			pod.PodLabels[key] = in.expand(value)
		}
		var bindings []*Binding
		for j := range w.Containers {
			if holds(in.root(), w.Containers[j].When) {
				bindings = append(bindings, &Binding{Instance: in, spec: &w.Containers[j], hostNetwork: w.HostNetwork})
			}
		}
		pods = append(pods, populate(pod, bindings, draft))
	}
	return pods
}

func (in *Instance) newPod(workload policy.Workload) *model.Pod {
	pod := &model.Pod{Owner: in.Ref.Workload, Position: in.Object.Doc.Position(in.Object.Node), Ignored: in.Object.Ignored(), Notes: in.Notes}
	pod.Workload, pod.Resource, pod.PodLabels = workload, in.Ref.Workload, map[string]string{}
	return pod
}

// Covers reports whether the profile describes the container at a path such as "spec.containers[name=x]".
func (in *Instance) Covers(containerPath string) bool {
	for i := range in.resource.Workloads {
		for _, c := range in.resource.Workloads[i].Containers {
			if slices.ContainsFunc(c.Paths, func(p string) bool { return strings.HasPrefix(in.expand(p), containerPath+".") }) {
				return true
			}
		}
	}
	return false
}

// Workload returns the profile of a workload that the resource yields, by its name or its pods' labels, or nil.
func (in *Instance) Workload(pod *policy.Subject) *Workload {
	for i := 0; in.resource != nil && i < len(in.resource.Workloads); i++ {
		w := &in.resource.Workloads[i]
		if named, _ := path.Match(in.expand(w.Name), pod.Name); (named && w.Kind == pod.Kind) || nameIn(w.Labels, pod.PodLabels) == in.Ref.Name {
			return w
		}
	}
	return nil
}
