package input

import (
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/owner"
)

// pods returns the pods that an object has, and those that an operator will make from it.
func (x *index) pods(o *manifest.Object, draft *document.Draft) (pods []*model.Pod) {
	keep := func(pod *model.Pod, owners []model.Ref) {
		pod.NamespaceLabels, pod.Owners = x.namespaces[pod.Namespace], owners
		pods = append(pods, pod)
	}
	var covered func(string) bool
	if o.IsCustom() {
		var predicted []*model.Pod
		if in := owner.NewInstance(o.Ref, o, x.crdOf(o.Ref), x.options.Profiles, x.tagOf(nil)); in.HasProfile() {
			predicted, covered = in.Predict(draft), in.Covers
		} else if in.CRD != nil && len(in.CRD.Places) > 0 && len(o.Pods) == 0 {
			predicted = in.Discovered(x.owned[x.key(o.Workload)], draft)
		}
		for _, pod := range predicted {
			keep(pod, []model.Ref{o.Ref})
		}
	}
	for _, spec := range o.Pods {
		if pod := spec.Read(draft, covered); len(pod.Containers) > 0 {
			keep(pod, x.relate(pod, spec))
		}
	}
	return pods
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
	if f := x.find(pod.Workload); f != nil {
		helm = helm || f.helm
	}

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
	switch pod.Kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "Rollout", "DeploymentConfig":
		return "spec.template.spec"
	case "CronJob":
		return "spec.jobTemplate.spec.template.spec"
	}
	return ""
}
