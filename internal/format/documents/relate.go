package documents

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// read adds to a unit the pods that an object has, those that an operator will make from it, and what stays unread.
func (x *index) read(o *manifest.Object, unit *format.Unit) {
	if o.IsEvent() {
		if event, isOfPod := o.PodEvent(); isOfPod {
			unit.Events = append(unit.Events, event)
		}
		return
	}
	draft := unit.Draft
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
			x.relate(pod, spec)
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
	if !x.hasProfile(o.Ref) && owned == nil {
		return nil, nil // so its CRD need not be parsed
	}
	in := operator.NewInstance(o.Ref, o, x.crdOf(o.Ref), x.profiles, x.tagOf(nil))
	switch {
	case in.HasProfile():
		return in.Predict(draft), in.Covers
	case in.CRD != nil && len(in.CRD.Places) > 0 && len(o.Pods) == 0:
		return in.Discovered(owned, draft), nil
	}
	return nil, nil
}

// lineage is what stands above a pod spec.
type lineage struct {
	// owners come nearest first, and isCutShort says that the next one is not in sight.
	owners        []model.Ref
	isCutShort    bool
	managedByHelm bool
}

// relate fills in what other objects say about a pod.
func (x *index) relate(pod *model.Pod, spec *manifest.Pod) {
	o := spec.Object
	pod.Workload = x.workloadOf(pod, o.Controller())
	if len(x.services.all) > 0 {
		for _, c := range pod.Containers {
			c.Service = func() string { return x.services.serving(pod, c) }
		}
	}
	owners, whyCutShort := x.ancestry(o.Owner())
	if whyCutShort != "" {
		pod.Notes = append(pod.Notes, whyCutShort)
	}
	pod.Owners = owners
	above := lineage{owners: owners, isCutShort: whyCutShort != "", managedByHelm: o.ManagedByHelm()}

	var workloadsOwner model.Ref
	if f := x.find(pod.Workload); f != nil {
		workloadsOwner = f.owner
		above.managedByHelm = above.managedByHelm || f.managedByHelm
	} else if !pod.IsCopy() {
		workloadsOwner = o.Owner()
	}
	pod.OwnedBy = operator.ResourcesBehind(pod.Workload, workloadsOwner, pod.PodLabels)

	top := &manifest.Top{Workload: pod.Workload, SpecPath: x.specPath(pod, spec)}
	resource, found := x.resourceAbove(pod, above)
	isPlainWorkload := resource.Workload == pod.Workload && top.SpecPath != "" && !x.hasProfile(resource) // as an Argo Rollout is
	switch {
	case found && !isPlainWorkload:
		spec.Top = x.bind(pod, resource)
	case above.managedByHelm:
		top.Note = "Helm owns that and will undo an edit: use the chart's values, the probesmith post-renderer, or a ProbePolicy."
		spec.Top = top
	case pod.IsCopy():
		spec.Top = top
	}
}

func (x *index) hasProfile(resource model.Ref) bool {
	return x.profiles.Profile(resource.Group(), resource.Kind) != nil
}

// bind ties a pod to the custom resource that it comes from. It returns the place to change what the resource has no setting for.
func (x *index) bind(pod *model.Pod, resource model.Ref) *manifest.Top {
	in := x.instance(resource, imagesOf(pod))
	pod.Owner = in.Ref.Workload
	pod.Owners = append(pod.Owners, in.Ref)
	pod.Notes = append(pod.Notes, in.Notes...)
	for _, c := range pod.Containers {
		if binding := in.Bind(&pod.Subject, &c.Container); binding != nil {
			c.Site = binding.Trace(c.Site)
		}
	}
	note := "No setting for it is known there. Use a ProbePolicy in the cluster."
	if in.CRD == nil && !in.HasProfile() {
		note = "Give its CRD too, to look for a setting there, or use a ProbePolicy in the cluster."
	}
	return &manifest.Top{Workload: resource.Workload, Note: note}
}

// resourceAbove returns the custom resource that a pod comes from: an owner
// with a profile, else the one that its labels point to, else the topmost.
func (x *index) resourceAbove(pod *model.Pod, above lineage) (resource model.Ref, found bool) {
	for _, ref := range above.owners {
		if x.hasProfile(ref) {
			return ref, true
		}
		if ref.IsCustom() {
			resource, found = ref, true
		}
	}
	// A chart may give the same labels as an operator, so they count only where the owners do not settle it.
	isUnsettled := found || above.isCutShort || (pod.IsPod() && above.owners == nil)
	if isUnsettled && !above.managedByHelm {
		if ref, recognised := x.profiles.Recognise(pod.Namespace, pod.PodLabels); recognised {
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
