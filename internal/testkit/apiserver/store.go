package apiserver

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apimachinery/pkg/watch"
)

// Object is a stored object of any type.
type Object = unstructured.Unstructured

// Field returns the value at a path with dots, as text. It is empty if there is none.
func Field(object *Object, path string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

type key struct{ resource, namespace, name string }

// change is one write. Its place in the history, counted from 1, is the object's resource version.
type change struct {
	key    key
	kind   watch.EventType
	object *Object
}

// store holds the objects. None is altered once it is stored.
type store struct {
	types   []objectType
	objects map[key]*Object
	history []change
	// changed is closed, and made anew, at each write.
	changed chan struct{}
}

func newStore() store {
	return store{types: slices.Clone(builtInTypes), objects: map[key]*Object{}, changed: make(chan struct{})}
}

func (s *store) findType(test func(objectType) bool) (objectType, bool) {
	if i := slices.IndexFunc(s.types, test); i >= 0 {
		return s.types[i], true
	}
	return objectType{}, false
}

// put creates or replaces an object, and fills in the metadata that is the server's to set.
func (s *store) put(k key, object *Object) {
	kind := watch.Modified
	old := s.objects[k]
	if old == nil {
		kind = watch.Added
		old = &Object{}
		old.SetUID(cmp.Or(object.GetUID(), types.UID(fmt.Sprint("uid-", len(s.history)))))
		// A timestamp has whole seconds. These tell the order in which objects were made, however quickly.
		old.SetCreationTimestamp(metav1.Date(2020, 1, 1, 0, 0, len(s.history), 0, time.UTC))
	}
	object.SetNamespace(k.namespace)
	object.SetUID(old.GetUID())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetGeneration(old.GetGeneration())
	if !reflect.DeepEqual(old.Object["spec"], object.Object["spec"]) {
		object.SetGeneration(old.GetGeneration() + 1)
	}
	if kind == watch.Added && object.GetKind() == "CustomResourceDefinition" {
		s.types = append(s.types, typeDefinedBy(object))
	}
	s.objects[k] = object
	s.record(change{key: k, kind: kind, object: object})
}

func (s *store) remove(k key) {
	if object := s.objects[k]; object != nil {
		delete(s.objects, k)
		s.record(change{key: k, kind: watch.Deleted, object: object.DeepCopy()})
	}
}

func (s *store) record(c change) {
	c.object.SetResourceVersion(strconv.Itoa(len(s.history) + 1))
	s.history = append(s.history, c)
	close(s.changed)
	s.changed = make(chan struct{})
}

// list returns the objects that pass a test, by namespace and name.
func (s *store) list(test func(key, *Object) bool) (found []*Object) {
	for k, object := range s.objects {
		if test(k, object) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found
}

// Apply creates or replaces the objects in some YAML texts, with their status. An object keeps a UID that it is given.
func (s *Server) Apply(texts ...string) {
	s.t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, text := range texts {
		for document := range strings.SplitSeq(text, "\n---\n") {
			if err := s.store.apply(document); err != nil {
				s.t.Errorf("%v in:\n%s", err, document)
			}
		}
	}
}

func (s *store) apply(document string) error {
	object := &Object{}
	if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
		return err
	}
	t, known := s.findType(func(t objectType) bool { return t.apiVersion == object.GetAPIVersion() && t.kind == object.GetKind() })
	if !known {
		return fmt.Errorf("the server has no type %s", object.GroupVersionKind())
	}
	k := key{resource: t.resource().String(), name: object.GetName()}
	if !t.clusterWide {
		k.namespace = cmp.Or(object.GetNamespace(), Namespace)
	}
	s.put(k, object)
	return nil
}

// List returns copies of a resource's objects in all namespaces.
func (s *Server) List(resource string) (copies []*Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, object := range s.store.list(func(k key, _ *Object) bool { return k.resource == resource }) {
		copies = append(copies, object.DeepCopy())
	}
	return copies
}

// Get returns a copy of the first object of a name in any namespace. It is empty if there is none.
func (s *Server) Get(resource, name string) *Object {
	for _, object := range s.List(resource) {
		if object.GetName() == name {
			return object
		}
	}
	return &Object{}
}

// Delete removes the object that [Server.Get] returns.
func (s *Server) Delete(resource, name string) {
	namespace := s.Get(resource, name).GetNamespace()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.store.remove(key{resource: resource, namespace: namespace, name: name})
}
