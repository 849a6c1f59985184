// Package assembled reads the manifests that a tool makes from other files, as Helm and kustomize do. It makes each
// place in them lead to the file that a person would edit, and tells whether a new assembly is the one that was meant.
package assembled

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

type node = document.Node

// Object is one document of the manifests.
type Object struct {
	model.Ref
	Doc *document.Document
}

func objectOf(doc *document.Document) *Object {
	o := &Object{Doc: doc}
	o.APIVersion = document.TextAt(doc.Root, "apiVersion")
	o.Kind = document.TextAt(doc.Root, "kind")
	o.Namespace = document.TextAt(doc.Root, "metadata", "namespace")
	o.Name = cmp.Or(document.TextAt(doc.Root, "metadata", "name"), document.TextAt(doc.Root, "metadata", "generateName"))
	return o
}

// Parse returns the objects of some manifests.
func Parse(file *source.File) (objects []*Object, err error) {
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			return nil, err
		}
		if doc.Root != nil {
			objects = append(objects, objectOf(doc))
		}
	}
	return objects, nil
}

// Field is a place in an object. Its path starts at the document's root, and may lead beyond what is there.
type Field struct {
	*Object
	Path document.Path
}

// Below returns a field inside this one.
func (f Field) Below(path document.Path) Field { return Field{f.Object, slices.Concat(f.Path, path)} }

// Up returns the field that is so many steps from the root.
func (f Field) Up(depth int) Field { return Field{f.Object, f.Path[:depth:depth]} }

// Place returns the field's key and value, or else those of the nearest thing above it, and says which.
func (f Field) Place() (place document.Place, isThere bool) {
	return document.Place{Value: f.Doc.Root}.Follow(f.Path)
}

// Value returns nil for a field that is absent or null.
func (f Field) Value() *node {
	place, isThere := f.Place()
	if !isThere || document.TypeOf(place.Value) == document.Null {
		return nil
	}
	return place.Value
}

// Address names a field in a way that holds across assemblies: a list's item goes by its name if it has one.
type Address struct {
	Object model.Workload
	// Path is as in "spec.containers[name=app].livenessProbe".
	Path string
}

// Address returns the field's.
func (f Field) Address() Address {
	var path strings.Builder
	n := f.Doc.Root
	for _, step := range f.Path {
		n = Child(n, step)
		switch name := document.TextAt(n, "name"); {
		case step.InList && name != "":
			path.WriteString("[name=" + name + "]")
		case step.InList:
			path.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case path.Len() > 0:
			path.WriteString("." + step.Key)
		default:
			path.WriteString(step.Key)
		}
	}
	return Address{Object: f.Workload, Path: path.String()}
}

// Child returns what one step leads to, or nil.
func Child(n *node, step document.Step) *node {
	if !step.InList {
		return document.Get(n, step.Key)
	}
	if items := document.Items(n); step.Index < len(items) {
		return items[step.Index]
	}
	return nil
}

// In returns the same field among the objects of another assembly. It is false if the object is not among them.
func (f Field) In(objects []*Object) (Field, bool) {
	i := slices.IndexFunc(objects, func(o *Object) bool { return o.Workload == f.Workload })
	if i < 0 {
		return Field{}, false
	}
	other := Field{Object: objects[i], Path: slices.Clone(f.Path)}
	here, there := f.Doc.Root, other.Doc.Root
	for j, step := range f.Path {
		here = Child(here, step)
		if name := document.TextAt(here, "name"); step.InList && name != "" {
			other.Path[j].Index = indexOfNamed(there, name)
		}
		there = Child(there, other.Path[j])
	}
	return other, true
}

// indexOfNamed returns the index of the item with a name, or else the one past the end.
func indexOfNamed(list *node, name string) int {
	items := document.Items(list)
	if i := slices.IndexFunc(items, func(item *node) bool { return document.TextAt(item, "name") == name }); i >= 0 {
		return i
	}
	return len(items)
}

// at returns the field at a path such as "spec.containers[name=app].livenessProbe".
func (o *Object) at(path string) Field {
	f := Field{Object: o}
	for path != "" {
		plain, rest, hasName := strings.Cut(path, "[name=")
		f = f.Below(document.ParsePath(strings.TrimPrefix(plain, ".")))
		if !hasName {
			break
		}
		name, after, _ := strings.Cut(rest, "]")
		f.Path = f.Path.Index(indexOfNamed(f.Value(), name))
		path = after
	}
	return f
}

// Stanza returns the probe that the field is in, and its kind. It is false for a field that is in none.
func (f Field) Stanza() (stanza Field, k engine.Kind, inProbe bool) {
	for i, step := range slices.Backward(f.Path) {
		if k, namesProbe := clue.KindIn(step.Key); namesProbe {
			return f.Up(i + 1), k, true
		}
	}
	return Field{}, 0, false
}

// Container returns the name of the container that the field is in, or "".
func (f Field) Container() string {
	for i, step := range slices.Backward(f.Path) {
		if step.InList && i > 0 && strings.HasSuffix(strings.ToLower(f.Path[i-1].Key), "containers") {
			return document.TextAt(f.Up(i+1).Value(), "name")
		}
	}
	return ""
}

// Walk calls visit for each value in the object, and goes on into it if visit returns true. visit must not keep the path.
func (o *Object) Walk(visit func(path document.Path, at document.Place) bool) {
	var path document.Path
	var descend func(n *node)
	enter := func(step document.Step, at document.Place) {
		path = append(path, step)
		if visit(path, at) {
			descend(at.Value)
		}
		path = path[:len(path)-1]
	}
	descend = func(n *node) {
		for key, value := range document.Entries(n) {
			enter(document.Step{Key: document.Text(key)}, document.Place{Key: key, Value: value})
		}
		for i, item := range document.Items(n) {
			enter(document.Step{Index: i, InList: true}, document.Place{Value: item})
		}
	}
	descend(o.Doc.Root)
}
