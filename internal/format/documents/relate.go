package documents

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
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
	prediction, known := x.predict(o, draft)
	if prediction != nil {
		addPrediction(unit, prediction, o.Ref)
	}
	for _, spec := range o.Pods {
		pod := spec.Read(draft, known.Covers)
		switch {
		case len(pod.Containers) > 0:
			x.adopt(pod, spec)
			x.relate(pod, spec)
			unit.Pods = append(unit.Pods, pod)
		case prediction != nil && prediction.Pods != nil:
			prediction.Pods[0].AddRemarks(pod.Remarks) // such as a misspelt key in a container that the profile covers
		}
	}
	x.checkLoan(o, unit)
	if bare := o.BareTemplate(); bare != nil {
		if pod := bare.Read(draft, nil); pod.Part != nil {
			unit.Patches = append(unit.Patches, pod)
		}
	}
	stanzas, unread := o.Leftovers(draft, known)
	unit.Unread = append(unit.Unread, unread...)
	if stanzas != nil {
		unit.Pods = append(unit.Pods, stanzas)
	}
}

// adopt hands a pod to the platform that runs it, if that is not Kubernetes.
func (x *index) adopt(pod *model.Pod, spec *manifest.Pod) {
	if !spec.Object.IsCustom() || !spec.Object.IsWorkload() {
		return
	}
	workload := spec.Manifest(pod)
	for _, host := range x.hosts {
		if host.Runs(workload, x.options.Platform) {
			host.Adopt(workload, x.options.Platform, pod)
			return
		}
	}
}

// addPrediction gives a unit what a resource yields, and has its edits proven against that.
func addPrediction(unit *format.Unit, prediction *operator.Prediction, resource model.Ref) {
	for _, pod := range prediction.Pods {
		pod.Owners = []model.Ref{resource}
		unit.Pods = append(unit.Pods, pod)
	}
	unit.Unread = append(unit.Unread, prediction.Unread...)
	edits := unit.Edits
	unit.Edits = func() ([]source.Edit, error) {
		if err := prediction.Prove(); err != nil {
			return nil, err
		}
		return edits()
	}
}

// predict returns what an operator will make from a resource, or nil, and what its profile or its CRD tells of its fields.
func (x *index) predict(o *manifest.Object, draft *document.Draft) (prediction *operator.Prediction, known manifest.Known) {
	if !o.IsCustom() {
		return nil, known
	}
	if x.hasProfile(o.Ref) {
		prediction = x.newInstance(o.Ref, o, nil).Predict(draft)
		return prediction, manifest.Known{Covers: prediction.Covers, HasProfile: true}
	}
	owned := x.owned[x.key(o.Workload)]
	if o.IsWorkload() || (owned == nil && !clue.MayHaveTiming(o.Doc.Text())) {
		return nil, known // so its CRD need not be parsed
	}
	in := x.newInstance(o.Ref, o, nil)
	if in.CRD() == nil {
		return nil, known
	}
	known.Stanzas = in.CRD().Stanzas(o.Version(), o.Node, !x.options.Discover)
	if owned != nil {
		prediction = in.Discover(owned, draft)
		known.Covers = prediction.Covers
	}
	return prediction, known
}

// lineage is what stands above a pod spec.
type lineage struct {
	// owners come nearest first, and isCutShort says that the next one is not in the input.
	owners        []model.Ref
	isCutShort    bool
	managedByHelm bool
}

// relate fills in what other objects say about a pod.
func (x *index) relate(pod *model.Pod, spec *manifest.Pod) {
	o := spec.Object
	pod.Workload = x.workloadOf(pod, o.Controller())
	spec.Neighbours = x.neighbours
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
	pod.OwnedBy = profiles.ResourcesBehind(pod.Workload, workloadsOwner, pod.PodLabels)

	top := &manifest.Top{Workload: pod.Workload, SpecPath: x.specPath(pod, spec)}
	resource, found := x.resourceAbove(pod, above)
	x.followLoans(pod, top)
	isPlainWorkload := resource.Workload == pod.Workload && top.SpecPath != "" && !x.hasProfile(resource) // as an Argo Rollout is
	switch {
	case found && !isPlainWorkload:
		spec.Top = x.bind(pod, resource)
	case above.managedByHelm:
		top.Note = "Helm manages that object and will undo an edit: use the chart's values, the probesmith post-renderer, or a ProbePolicy."
		spec.Top = top
	case pod.IsCopy():
		spec.Top = top
	}
}

func (x *index) hasProfile(resource model.Ref) bool {
	return x.profiles.Has(resource.Group(), resource.Kind)
}

// bind ties a pod to the custom resource that it comes from. It returns the place to change what the resource has no setting for.
func (x *index) bind(pod *model.Pod, resource model.Ref) *manifest.Top {
	in := x.instance(resource, imagesOf(pod))
	pod.Owner = in.Ref.Workload
	pod.HasProfile = in.HasProfile()
	pod.Owners = append(pod.Owners, in.Ref)
	pod.Notes = append(pod.Notes, in.NotesOn(&pod.Subject)...)
	for i, binding := range in.Bind(pod) {
		if c := pod.Containers[i]; binding != nil {
			c.Site = binding.Trace(c.Site)
		}
	}
	note := "That resource has no known setting for this probe. Use a ProbePolicy in the cluster."
	if !in.HasProfile() && in.CRD() == nil {
		note = "Add the resource's CRD to the input to look for a setting, or use a ProbePolicy in the cluster."
	}
	return &manifest.Top{Workload: resource.Workload, Note: note}
}

// profiledOwner returns the topmost owner whose profile knows the pod, since that owner undoes
// a change to those below it. If none knows it, it returns the nearest that has a profile.
func (x *index) profiledOwner(pod *model.Pod, owners []model.Ref) (model.Ref, bool) {
	nearest := slices.IndexFunc(owners, x.hasProfile)
	if nearest < 0 {
		return model.Ref{}, false
	}
	for _, ref := range slices.Backward(owners[nearest+1:]) {
		if x.hasProfile(ref) && x.instance(ref, imagesOf(pod)).Workload(&pod.Subject) != nil {
			return ref, true
		}
	}
	return owners[nearest], true
}

// resourceAbove returns the custom resource that a pod comes from: an owner
// with a profile, else the one that its labels point to, else the topmost.
func (x *index) resourceAbove(pod *model.Pod, above lineage) (resource model.Ref, found bool) {
	if ref, has := x.profiledOwner(pod, above.owners); has {
		return ref, true
	}
	for _, ref := range above.owners {
		if ref.IsCustom() {
			resource, found = ref, true
		}
	}
	// A chart may give the same labels as an operator, so they count only where the owners do not settle it.
	isUnsettled := found || above.isCutShort || (pod.IsPod() && above.owners == nil)
	if above.managedByHelm || pod.Part != nil {
		return resource, found
	}
	if ref, recognised := x.profiles.Markers().Recognise(pod.Namespace, pod.PodLabels, !isUnsettled); recognised {
		return ref, true
	}
	if ref, isTied := x.resourceTiedTo(pod); isTied {
		return ref, true
	}
	return resource, found
}

// resourceTiedTo returns the resource that a pod's owner only refers to, as a Gateway does to its EnvoyProxy.
func (x *index) resourceTiedTo(pod *model.Pod) (model.Ref, bool) {
	markers := x.profiles.Markers()
	for i := range markers {
		if !markers[i].IsTied {
			continue
		}
		if _, matches := markers[i].Match(pod.PodLabels); !matches {
			continue
		}
		for _, o := range x.related.ofKind(markers[i].Kind) {
			if o.Group() == markers[i].Group && x.instance(o.Ref, imagesOf(pod)).Ties(pod.PodLabels) {
				return o.Ref, true
			}
		}
	}
	return model.Ref{}, false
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
