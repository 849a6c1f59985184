// Package manifest finds the pods and containers in Kubernetes YAML and JSON, and writes probes back.
package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
)

// Object is a Kubernetes object: a document's root, or one inside a List, a Template or the like.
type Object struct {
	model.Ref

	Doc  *document.Document
	Node *document.Node
	// Path leads from the document's root to Node.
	Path document.Path
	// Pods holds the pod specs in it, but for those of objects nested in it.
	Pods []*Pod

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
		ref := model.Ref{Workload: policy.Workload{Kind: document.TextAt(owner, "kind"), Namespace: o.Namespace, Name: document.TextAt(owner, "name")}, APIVersion: document.TextAt(owner, "apiVersion")}
		if document.IsTrue(document.Get(owner, "controller")) {
			controller = ref
		} else if len(all) == 1 {
			only = ref
		}
	}
	return controller, only
}

// IsHelms reports whether Helm manages the object.
func (o *Object) IsHelms() bool {
	metadata := document.Get(o.Node, "metadata")
	return document.TextAt(metadata, "labels", "app.kubernetes.io/managed-by") == "Helm" || document.TextAt(metadata, "annotations", "meta.helm.sh/release-name") != ""
}

// Objects returns the objects of a document, in the order of the text. One
// with no namespace gets defaultNamespace.
func Objects(doc *document.Document, defaultNamespace string) []*Object {
	f := finder{doc: doc, defaultNamespace: defaultNamespace}
	if document.TextAt(doc.Root, "kind") != "" {
		f.object(doc.Root, nil)
	}
	for i, item := range document.Items(doc.Root) {
		if f.path = (document.Path{}).Index(i); document.TextAt(item, "kind") != "" {
			f.object(item, nil)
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

func (f *finder) object(n *document.Node, outer *Object) {
	metadata := document.Get(n, "metadata")
	o := &Object{Doc: f.doc, Node: n, Path: slices.Clone(f.path)}
	o.Kind, o.APIVersion = document.TextAt(n, "kind"), document.TextAt(n, "apiVersion")
	o.Name = cmp.Or(document.TextAt(metadata, "name"), document.TextAt(metadata, "generateName"))
	o.Namespace = cmp.Or(document.TextAt(metadata, "namespace"), f.defaultNamespace)
	if outer != nil {
		o.inTemplate = outer.inTemplate || outer.Kind == "Template"
		if o.Kind == "" { // the API server leaves it out in a DeploymentList
			o.Kind, o.APIVersion = strings.TrimSuffix(outer.Kind, "List"), outer.APIVersion
		}
	}
	f.objects = append(f.objects, o)
	// A policy's entries look like containers, and are not.
	if o.Kind != "CustomResourceDefinition" && o.Group() != v1alpha1.Group {
		f.descend(n, o)
	}
}

// descend visits the collections in n.
func (f *finder) descend(n *document.Node, o *Object) {
	for key, value := range document.Entries(n) {
		switch name := document.Text(key); name {
		case "status", "metadata", "openAPIV3Schema":
		default:
			f.visit(document.Step{Key: name}, value, n, o)
		}
	}
	for i, item := range document.Items(n) {
		f.visit(document.Step{Index: i, InList: true}, item, nil, o)
	}
}

func (f *finder) visit(step document.Step, n, parent *document.Node, o *Object) {
	if document.TypeOf(n) < document.List {
		return
	}
	f.path = append(f.path, step)
	switch {
	case f.isObject(n, o):
		f.object(n, o)
	case isPodSpec(step.Key, n):
		o.Pods = append(o.Pods, &Pod{Object: o, Spec: n, Metadata: document.Get(parent, "metadata"), Path: slices.Clone(f.path)})
	default:
		f.descend(n, o)
	}
	f.path = f.path[:len(f.path)-1]
}

func (f *finder) isObject(n *document.Node, outer *Object) bool {
	if inList := f.path[len(outer.Path):]; len(inList) == 2 && inList[0].Key == "items" && strings.HasSuffix(outer.Kind, "List") {
		return document.TypeOf(n) == document.Map
	}
	return document.TextAt(n, "kind") != "" && document.TextAt(n, "apiVersion") != "" && document.TextAt(n, "metadata", "name") != ""
}

// isPodSpec tells a pod spec from other things with containers, such as a pod's metrics.
func isPodSpec(key string, n *document.Node) bool {
	isSpec := key == "spec" || strings.HasSuffix(key, "Spec")
	for _, list := range containerLists {
		for _, item := range document.Items(document.Get(n, list)) {
			if strings.ContainsAny(document.TextAt(item, "name"), "*?") {
				return false // a pattern that pods are matched against, as in a Kyverno policy
			}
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
