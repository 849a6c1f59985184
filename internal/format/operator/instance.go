package operator

import (
	"cmp"
	"path"
	"strings"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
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

// Predict returns the pods that the resource yields, with the probes that its
// operator will give them. Their changes go into draft.
func (in *Instance) Predict(draft *document.Draft) []*model.Pod {
	var pods []*model.Pod
	for i := range in.resource.Workloads {
		w := &in.resource.Workloads[i]
		if !holds(in.root(), w.When) {
			continue
		}
		pod := in.newPod(model.Workload{Kind: w.Kind, Namespace: cmp.Or(w.Namespace, in.Ref.Namespace), Name: in.expand(w.Name)})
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

// Covers reports whether the profile describes the container or the stanza at a path, such as "spec.containers[name=x]".
func (in *Instance) Covers(path string) bool {
	for i := range in.resource.Workloads {
		for _, c := range in.resource.Workloads[i].Containers {
			for _, pattern := range c.Paths {
				if in.leadsThrough(in.expand(pattern), path) {
					return true
				}
			}
		}
	}
	return false
}

// leadsThrough reports whether a profile's path starts with path, which may pick a list's item by name or by index.
func (in *Instance) leadsThrough(pattern, path string) bool {
	for _, k := range engine.Kinds() {
		stanza := strings.ReplaceAll(pattern, "{probe}", k.String())
		if strings.HasPrefix(stanza+".", path+".") || locate(in.root(), stanza).String() == path {
			return true
		}
	}
	return false
}

// Workload returns the profile of a workload that the resource yields, by its name or its pods' labels, or nil.
func (in *Instance) Workload(pod *model.Subject) *Workload {
	if !in.HasProfile() {
		return nil
	}
	for i := range in.resource.Workloads {
		w := &in.resource.Workloads[i]
		hasName, _ := path.Match(in.expand(w.Name), pod.Name)
		if (hasName && w.Kind == pod.Kind) || nameIn(w.Labels, pod.PodLabels) == in.Ref.Name {
			return w
		}
	}
	return nil
}
