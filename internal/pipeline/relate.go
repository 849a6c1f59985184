package pipeline

import (
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// read adds to a unit the pods that an object has, those that an operator will make from it, and what stays unread.
func (x *index) read(o *manifest.Object, draft *document.Draft, unit *model.Unit) {
	if o.IsPolicy() {
		unit.Policies = append(unit.Policies, o.PolicyFaults)
	}
	predicted, covered := x.predict(o, draft)
	for _, pod := range predicted {
		pod.Owners = []model.Ref{o.Ref}
		unit.Pods = append(unit.Pods, pod)
	}
	for _, spec := range o.Pods {
		pod := spec.Read(draft, covered)
		if len(pod.Containers) > 0 {
			pod.Owners = x.relate(pod, spec)
			unit.Pods = append(unit.Pods, pod)
		}
	}
	if bare := o.BareTemplate(); bare != nil {
		if pod := bare.Read(draft, nil); pod.Part != nil {
			unit.Patches = append(unit.Patches, pod)
		}
	}
	stanzas, unread := o.Leftovers(draft, covered)
	unit.Unread = append(unit.Unread, unread...)
	// Where the CRD ties the stanzas to real pods, they are edited through those.
	if stanzas != nil && (predicted == nil || covered != nil) {
		unit.Pods = append(unit.Pods, stanzas)
	}
}

// predict returns the pods that an operator will make from a resource. covered tells
// the paths in the resource that they account for, and is nil if there is no profile.
func (x *index) predict(o *manifest.Object, draft *document.Draft) (pods []*model.Pod, covered func(string) bool) {
	if !o.IsCustom() {
		return nil, nil
	}
	owned := x.owned[x.key(o.Workload)]
	if x.options.Profiles.Profile(o.Group(), o.Kind) == nil && owned == nil {
		return nil, nil // so its CRD need not be parsed
	}
	in := operator.NewInstance(o.Ref, o, x.crdOf(o.Ref), x.options.Profiles, x.tagOf(nil))
	switch {
	case in.HasProfile():
		return in.Predict(draft), in.Covers
	case in.CRD != nil && len(in.CRD.Places) > 0 && len(o.Pods) == 0:
		return in.Discovered(owned, draft), nil
	}
	return nil, nil
}

// relate fills in what other objects say about a pod, and returns its owners.
func (x *index) relate(pod *model.Pod, spec *manifest.Pod) []model.Ref {
	o := spec.Object
	pod.Workload = x.workloadOf(pod, o.Controller())
	if len(x.services.all) > 0 {
		for _, c := range pod.Containers {
			c.Service = func() string { return x.services.serving(pod, c) }
		}
	}
	owners, cut := x.ancestry(o.Owner())
	if cut != "" {
		pod.Notes = append(pod.Notes, cut)
	}
	top := &manifest.Top{Workload: pod.Workload, SpecPath: x.specPath(pod, spec)}
	helm := o.IsHelms()
	var workloadsOwner model.Ref
	if f := x.find(pod.Workload); f != nil {
		helm, workloadsOwner = helm || f.helm, f.owner
	} else if pod.Workload == pod.Object {
		workloadsOwner = o.Owner()
	}
	pod.OwnedBy = operator.ResourcesBehind(pod.Workload, workloadsOwner, pod.PodLabels)

	if resource, found := x.resourceAbove(pod, owners, cut != "", helm); found && (resource.Workload != pod.Workload || top.SpecPath == "" || x.options.Profiles.Profile(resource.Group(), resource.Kind) != nil) {
		in := x.instance(resource, imagesOf(pod))
		pod.Owner, pod.Notes = in.Ref.Workload, append(pod.Notes, in.Notes...)
		owners = append(owners, in.Ref)
		top = &manifest.Top{Workload: resource.Workload, Note: "No setting for it is known there. Use a ProbePolicy in the cluster."}
		if in.CRD == nil && !in.HasProfile() {
			top.Note = "Give its CRD too, to look for a setting there, or use a ProbePolicy in the cluster."
		}
		for _, c := range pod.Containers {
			if binding := in.Bind(&pod.Subject, &c.Container); binding != nil {
				c.Site = binding.Trace(c.Site)
			}
		}
	} else if helm {
		top.Note = "Helm owns that and will undo an edit: use the chart's values, the probesmith post-renderer, or a ProbePolicy."
	} else if pod.Workload == pod.Object {
		return owners
	}
	spec.Top = top
	return owners
}

// resourceAbove returns the custom resource that a pod comes from: an owner
// with a profile, else the one that its labels point to, else the topmost.
func (x *index) resourceAbove(pod *model.Pod, owners []model.Ref, cutShort, helm bool) (resource model.Ref, found bool) {
	for _, ref := range owners {
		if x.options.Profiles.Profile(ref.Group(), ref.Kind) != nil {
			return ref, true
		}
		if ref.IsCustom() {
			resource, found = ref, true
		}
	}
	// A chart may give the same labels as an operator, so they count only where the owners do not settle it.
	if !helm && (found || cutShort || (pod.IsPod() && owners == nil)) {
		if ref, recognised := x.options.Profiles.Recognise(pod.Namespace, pod.PodLabels); recognised {
			return ref, true
		}
	}
	return resource, found
}

// specPath leads to the pod spec in the pod's workload, or is empty if that has none.
func (x *index) specPath(pod *model.Pod, spec *manifest.Pod) string {
	if pod.Workload == pod.Object {
		return spec.Path[len(spec.Object.Path):].String()
	}
	if f := x.find(pod.Workload); f != nil && f.specPath != "" {
		return f.specPath
	}
	return kinds.Named(pod.Kind).SpecPath
}
