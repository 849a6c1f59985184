package documents

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// fact is what the survey keeps of one object. It holds no tree, since a tree takes 20 times its text.
type fact struct {
	model.Ref
	owner, controller   model.Ref
	managedByHelm, live bool
	// specPath leads to its only pod spec, or is empty.
	specPath string

	labels  map[string]string // of a Namespace
	service *service
	crd     *operator.CRD
	// resource returns the object if it is a custom resource, and is nil otherwise.
	resource func() *manifest.Object
	// withPods returns the object if discovery may want its pods, and is nil otherwise.
	withPods func() *manifest.Object
}

// index is what some objects say about others. Its maps do not change after the survey.
type index struct {
	options  format.Options
	profiles *profile.Catalog
	hosts    []platform.Host
	objects  map[model.Workload]*fact
	// namespaces holds each one's labels. They are nil if two objects of that name disagree.
	namespaces map[string]map[string]string
	services   services
	crds       []*operator.CRD
	// deferred holds, by API group, the CRDs that are parsed when first asked for.
	deferred   map[string][]deferredCRD
	related    *related
	neighbours *neighbours
	// owned holds one pod of each workload, by the custom resource at the top of its owners.
	owned map[model.Workload][]*model.Pod

	// instances caches a *operator.Instance by instanceKey.
	instances sync.Map
}

func newIndex(related *related, options format.Options, profiles *profile.Catalog) *index {
	return &index{
		related:    related,
		options:    options,
		profiles:   profiles,
		objects:    map[model.Workload]*fact{},
		deferred:   map[string][]deferredCRD{},
		namespaces: map[string]map[string]string{},
		owned:      map[model.Workload][]*model.Pod{},
	}
}

// learn takes an object, and a function that returns it again.
func (x *index) learn(o *manifest.Object, again func() *manifest.Object) fact {
	f := fact{Ref: o.Ref, owner: o.Owner(), controller: o.Controller(), managedByHelm: o.ManagedByHelm(), live: o.Doc.File().Live}
	switch {
	case o.Kind == "Namespace" && o.Group() == "":
		f.labels = map[string]string{corev1.LabelMetadataName: o.Name}
		maps.Copy(f.labels, document.StringMap(document.Get(o.Node, "metadata", "labels")))
	case o.Kind == "Service" && o.Group() == "":
		f.service = readService(o)
	case o.Kind == "CustomResourceDefinition":
		f.crd = operator.ReadCRD(o, x.profiles)
	case o.IsCustom():
		f.resource = again
	}
	if document.Get(o.Node, "metadata", "namespace") == nil && o.IsCustom() {
		f.Namespace = "" // it may be cluster-scoped
	}
	if len(o.Pods) == 1 {
		f.specPath = o.Pods[0].Path[len(o.Path):].String()
	}
	if x.options.Discover && f.owner.Kind != "" && o.Pods != nil {
		f.withPods = again
	}
	return f
}

func imagesOf(pod *model.Pod) (images []string) {
	for _, c := range pod.Containers {
		images = append(images, c.Image)
	}
	return images
}

// build takes the facts in the order of the input. Of two objects with one name the first counts, so a file beats the cluster.
func (x *index) build(facts []fact) {
	for i := range facts {
		f := &facts[i]
		if x.objects[f.Workload] == nil {
			x.objects[f.Workload] = f
		}
		switch {
		case f.labels != nil:
			x.addNamespace(f)
		case f.service != nil:
			x.services.all = append(x.services.all, f.service)
		case f.crd != nil:
			x.crds = append(x.crds, f.crd)
		}
	}
	x.services.finish()

	for i := range facts {
		x.addOwnedPods(&facts[i])
	}
}

// addOwnedPods lists an object's pods under its topmost owner, if that is a custom resource in the input.
// It keeps one pod for each workload, and takes a template before its copies.
func (x *index) addOwnedPods(f *fact) {
	if f.withPods == nil {
		return
	}
	object := f.withPods
	f.withPods = nil // lets the tree go
	owners, _ := x.ancestry(f.owner)
	topmost := x.find(owners[len(owners)-1].Workload)
	if topmost == nil || topmost.resource == nil {
		return
	}
	top := topmost.Workload
	for _, spec := range object().Pods {
		pod := spec.Read(nil, nil)
		pod.Workload = x.workloadOf(pod, f.controller)
		i := slices.IndexFunc(x.owned[top], func(other *model.Pod) bool { return isReplica(other, pod) })
		if i < 0 {
			x.owned[top] = append(x.owned[top], pod)
		} else if !pod.IsCopy() {
			x.owned[top][i] = pod
		}
	}
}

// isReplica reports whether two pods stand for the same thing. The pods that a resource owns directly may be of several sorts.
func isReplica(a, b *model.Pod) bool {
	return a.Workload == b.Workload && (kinds.Named(a.Kind).BuiltIn || maps.Equal(a.PodLabels, b.PodLabels))
}

// addNamespace takes the cluster's over a file's, since policies are tested against that.
func (x *index) addNamespace(f *fact) {
	known, seen := x.namespaces[f.Name]
	if seen && !f.live && !maps.Equal(known, f.labels) {
		x.namespaces[f.Name] = nil
		return
	}
	x.namespaces[f.Name] = f.labels
}

// find returns the object that an owner reference names, or nil. One with no namespace is in any.
func (x *index) find(name model.Workload) *fact {
	if f := x.objects[name]; f != nil {
		return f
	}
	name.Namespace = ""
	return x.objects[name]
}

// key returns the name under which an object is indexed.
func (x *index) key(name model.Workload) model.Workload {
	if f := x.find(name); f != nil {
		return f.Workload
	}
	return name
}

// ancestry returns an owner and those above it, nearest first, and why the chain is cut short if it is.
func (x *index) ancestry(first model.Ref) (owners []model.Ref, note string) {
	for next := first; next.Kind != ""; {
		if slices.ContainsFunc(owners, func(seen model.Ref) bool { return seen.Workload == next.Workload }) {
			return owners, "its owner references form a loop at " + next.Kind + "/" + next.Name
		}
		owners = append(owners, next)
		f := x.find(next.Workload)
		if f == nil {
			return owners, "its owner " + next.Kind + "/" + next.Name + " is not in the input"
		}
		namespace := next.Namespace
		next = f.owner
		next.Namespace = cmp.Or(next.Namespace, namespace)
	}
	return owners, ""
}

func (x *index) workloadOf(pod *model.Pod, controller model.Ref) model.Workload {
	return kinds.WorkloadOf(pod.Object, controller.Workload, pod.PodLabels, func(w model.Workload) (model.Workload, bool) {
		if f := x.find(w); f != nil {
			return f.controller.Workload, true
		}
		return model.Workload{}, false
	})
}

// crdOf prefers the cluster's, since that is the one in force.
func (x *index) crdOf(ref model.Ref) (found *operator.CRD) {
	candidates := slices.Clip(x.crds)
	for _, deferred := range x.deferred[ref.Group()] {
		if deferred.mayDefine(ref.Kind) {
			candidates = append(candidates, deferred.read())
		}
	}
	for _, crd := range candidates {
		if crd != nil && crd.Kind == ref.Kind && crd.Group == ref.Group() && (found == nil || crd.Live) {
			found = crd
		}
	}
	return found
}

type instanceKey struct {
	model.Ref
	images string
}

// instance returns the resource that a reference names, as seen from a pod with these images.
func (x *index) instance(ref model.Ref, images []string) *operator.Instance {
	key := instanceKey{ref, strings.Join(images, " ")}
	if cached, ok := x.instances.Load(key); ok {
		return cached.(*operator.Instance)
	}
	var object *manifest.Object
	if f := x.find(ref.Workload); f != nil && f.resource != nil && f.Group() == ref.Group() {
		object = f.resource()
		ref = object.Ref
	} else if x.hasProfile(ref) {
		object = x.related.named(ref) // nothing has led the survey to a resource that owns no workload
	}
	in := x.newInstance(ref, object, images)
	x.instances.Store(key, in)
	return in
}

// newInstance takes the images of a pod, which tell the operator's version before those of the whole input do.
func (x *index) newInstance(ref model.Ref, object *manifest.Object, images []string) *operator.Instance {
	return operator.NewInstance(ref, object, x.profiles, operator.Surroundings{
		FindCRD: sync.OnceValue(func() *operator.CRD { return x.crdOf(ref) }),
		Objects: x.related.nodesOfKind,
		TagOf: func(name string) string {
			if tag := tagIn(images, name); tag != "" {
				return tag
			}
			return x.related.tagOf(name)
		},
	})
}
