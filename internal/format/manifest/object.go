// Package manifest finds the pods and containers in Kubernetes YAML and JSON, and writes probes back.
package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Object is a Kubernetes object: a document's root, or one inside a List, a Template or the like.
type Object struct {
	model.Ref

	Doc  *document.Document
	Node *document.Node
	// Path leads from the document's root to Node.
	Path document.Path
	// Pods holds the object's pod specs, without those of the objects nested in it.
	Pods []*Pod

	// Patch is nil unless a kustomization lists the object's file as a patch.
	Patch *model.PatchUse

	// nested holds the objects inside it.
	nested map[*document.Node]bool
	// inTemplate says that the object is in an OpenShift Template, and may refer to its parameters.
	inTemplate bool
}

// Controller returns the owner that controls the object, or zero.
func (o *Object) Controller() model.Ref {
	controller, _ := o.owners()
	return controller
}

// Owner returns the controller, or else the only owner: not every operator marks itself as the controller.
func (o *Object) Owner() model.Ref {
	controller, only := o.owners()
	return cmp.Or(controller, only)
}

func (o *Object) owners() (controller, only model.Ref) {
	all := document.Items(document.Get(o.Node, "metadata", "ownerReferences"))
	for _, owner := range all {
		ref := model.Ref{
			Workload:   model.Workload{Kind: document.TextAt(owner, "kind"), Namespace: o.Namespace, Name: document.TextAt(owner, "name")},
			APIVersion: document.TextAt(owner, "apiVersion"),
		}
		if document.IsTrue(document.Get(owner, "controller")) {
			controller = ref
		} else if len(all) == 1 {
			only = ref
		}
	}
	return controller, only
}

// ManagedByHelm reports whether Helm manages the object.
func (o *Object) ManagedByHelm() bool {
	metadata := document.Get(o.Node, "metadata")
	hasLabel := document.TextAt(metadata, "labels", "app.kubernetes.io/managed-by") == "Helm"
	return hasLabel || document.TextAt(metadata, "annotations", "meta.helm.sh/release-name") != ""
}

// Objects returns the objects of a document, in the order of the text.
// An object with no namespace gets defaultNamespace.
func Objects(doc *document.Document, defaultNamespace string) []*Object {
	f := finder{doc: doc, defaultNamespace: defaultNamespace}
	isListed := func(n *document.Node) bool { return doc.ItemType().Kind != "" && document.TypeOf(n) == document.Map }
	if kind := document.TextAt(doc.Root, "kind"); (kind != "" && !probeyaml.IsEncrypted(kind)) || isListed(doc.Root) {
		f.addObject(doc.Root, nil)
	}
	for i, item := range document.Items(doc.Root) {
		if document.TextAt(item, "kind") != "" || isListed(item) {
			f.path = document.Path{}.Index(i)
			f.addObject(item, nil)
		}
	}
	return f.objects
}

type finder struct {
	doc              *document.Document
	defaultNamespace string
	objects          []*Object
	// path leads to the node being visited.
	path document.Path
}

// addObject notes the object at n, and then what is inside it. outer is the object around it, or nil.
func (f *finder) addObject(n *document.Node, outer *Object) {
	metadata := document.Get(n, "metadata")
	o := &Object{Doc: f.doc, Node: n, Path: slices.Clone(f.path)}
	o.Kind = document.TextAt(n, "kind")
	o.APIVersion = document.TextAt(n, "apiVersion")
	o.Name = cmp.Or(document.TextAt(metadata, "name"), document.TextAt(metadata, "generateName"))
	o.Namespace = document.TextAt(metadata, "namespace")
	if o.Namespace == "" || probeyaml.HasPlaceholder(o.Namespace) {
		o.Namespace = f.defaultNamespace
	}
	itemType := f.doc.ItemType()
	if outer != nil {
		if outer.nested == nil {
			outer.nested = map[*document.Node]bool{}
		}
		outer.nested[n] = true
		o.inTemplate = outer.inTemplate || outer.Kind == "Template"
		itemType = document.ItemTypeOf(outer.APIVersion, outer.Kind)
	}
	if o.Kind == "" {
		o.Kind = itemType.Kind
		o.APIVersion = itemType.APIVersion
	}
	f.objects = append(f.objects, o)
	if kind := o.workloadKind(); kind != nil && kind.MachinePath != "" {
		o.addMachine(document.ParsePath(kind.MachinePath))
	} else if !o.onlyDescribesProbes() && !o.hasOwnProbeShape() {
		f.descend(n, o)
	}
}

// hasOwnProbeShape is true for a resource that is generated from a Terraform provider, where each block is a list.
func (o *Object) hasOwnProbeShape() bool { return strings.HasSuffix(o.Group(), ".upbound.io") }

// onlyDescribesProbes is true for an object whose containers and probes are a schema, or a policy's entries.
func (o *Object) onlyDescribesProbes() bool {
	return o.Kind == "CustomResourceDefinition" || o.Group() == v1alpha1.Group
}

// holdsNoSettings reports whether a key of an object has below it a record, a schema or a
// pattern to test pods against. What looks like a probe there is no probe.
func (o *Object) holdsNoSettings(key string) bool {
	switch key {
	case "status", "metadata", "openAPIV3Schema":
		return true
	case "validate":
		return o.Group() == kyvernoGroup
	case "schema":
		return o.Group() == "kro.run"
	}
	return false
}

// descend visits the collections in n.
func (f *finder) descend(n *document.Node, o *Object) {
	for key, value := range document.Entries(n) {
		if name := document.Text(key); !o.holdsNoSettings(name) {
			f.visit(document.Step{Key: name}, value, n, o)
		}
	}
	for i, item := range document.Items(n) {
		f.visit(document.Step{Index: i, InList: true}, item, nil, o)
	}
}

func (f *finder) visit(step document.Step, n, parent *document.Node, o *Object) {
	if !document.TypeOf(n).IsCollection() {
		return
	}
	f.path = append(f.path, step)
	switch {
	case f.isObject(n, o):
		f.addObject(n, o)
	case isPattern(n): // it sets no probes
	case isPodSpec(step.Key, n):
		f.addPodSpec(n, parent, o)
	default:
		f.descend(n, o)
	}
	f.path = f.path[:len(f.path)-1]
}

func (f *finder) addPodSpec(n, parent *document.Node, o *Object) {
	isWorkload := o.IsWorkload()
	if !isWorkload && o.hasWorkloadAPI() {
		return // its kind is misspelt, so its probes are reported as unread
	}
	o.Pods = append(o.Pods, &Pod{Object: o, Spec: n, Metadata: document.Get(parent, "metadata"), Path: slices.Clone(f.path)})
	if !isWorkload {
		f.descend(n, o) // a custom resource may have a pod spec inside another
	}
}

func (f *finder) isObject(n *document.Node, outer *Object) bool {
	fromOuter := f.path[len(outer.Path):]
	isListItem := len(fromOuter) == 2 && fromOuter[0].Key == "items" && strings.HasSuffix(outer.Kind, "List")
	if isListItem {
		return document.TypeOf(n) == document.Map
	}
	return document.TextAt(n, "kind") != "" && document.TextAt(n, "apiVersion") != "" && document.TextAt(n, "metadata", "name") != ""
}

// isPattern reports whether n has containers that pods are matched against, as in an admission policy.
func isPattern(n *document.Node) bool {
	for _, list := range containerLists {
		for _, item := range document.Items(document.Get(n, list)) {
			if name := document.TextAt(item, "name"); strings.ContainsAny(name, "*?") && !probeyaml.HasPlaceholder(name) {
				return true
			}
		}
	}
	return false
}

// isPodSpec tells a pod spec from other things with containers, such as a pod's metrics.
func isPodSpec(key string, n *document.Node) bool {
	isSpec := key == "spec" || strings.HasSuffix(key, "Spec")
	for _, list := range containerLists {
		for _, item := range document.Items(document.Get(n, list)) {
			if document.TypeOf(item) == document.Map && (isSpec || looksLikeContainer(item)) {
				return true
			}
		}
	}
	return false
}

func looksLikeContainer(n *document.Node) bool {
	for key := range document.Entries(n) {
		if name := document.Text(key); name == "image" || strings.HasSuffix(name, "Probe") {
			return true
		}
	}
	return false
}

// BareTemplate returns a workload's pod template if it has no container, as in a patch of its labels alone, or nil.
func (o *Object) BareTemplate() *Pod {
	if len(o.Pods) > 0 || !o.IsWorkload() {
		return nil
	}
	template := cmp.Or(document.Get(o.Node, "spec", "template"), document.Get(o.Node, "spec", "jobTemplate", "spec", "template"))
	if o.Kind == "Pod" {
		template = o.Node
	}
	return &Pod{Object: o, Spec: document.Get(template, "spec"), Metadata: document.Get(template, "metadata"), Path: o.Path}
}

// mostContainers bounds one pod spec. With aliases, a small file can have very many.
const mostContainers = 25_000

// CheckLimits returns an error for an object that is too large to be read.
func (o *Object) CheckLimits() error {
	for _, pod := range o.Pods {
		for _, list := range containerLists {
			if key, containers := document.Entry(pod.Spec, list); len(document.Items(containers)) > mostContainers {
				return source.Errorf(o.Doc.Position(key), "the pod has more than the limit of 25,000 containers")
			}
		}
	}
	return nil
}
