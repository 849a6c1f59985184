package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

func (s *Server) write(w http.ResponseWriter, r *request) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if r.URL.Query().Has("dryRun") {
		Answer(w, body.Object)
		return nil
	}
	r.key.name = cmp.Or(r.key.name, body.GetName())

	s.mutex.Lock()
	result, err := s.store.write(r, body)
	if err == nil {
		s.writes = append(s.writes, fmt.Sprint(r.verb, " ", r.fullResource(), " ", r.key.name))
	}
	react := s.afterWrite
	s.mutex.Unlock()

	if err != nil {
		return err
	}
	react()
	Answer(w, result.Object)
	return nil
}

// readBody takes JSON, or protobuf for the types that the controller writes that way.
func readBody(r *request) (*Object, error) {
	text, err := io.ReadAll(r.Body)
	body := &Object{}
	if err != nil || len(text) == 0 {
		return body, err
	}
	if r.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
		return body, json.Unmarshal(text, &body.Object)
	}
	scheme := runtime.NewScheme()
	err = errors.Join(corev1.AddToScheme(scheme), coordinationv1.AddToScheme(scheme), eventsv1.AddToScheme(scheme))
	if err != nil {
		return nil, err
	}
	typed, err := runtime.Decode(protobuf.NewSerializer(scheme, scheme), text)
	if err != nil {
		return nil, err
	}
	body.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return body, err
}

// write carries out a request, and returns the object. A deleted pod is gone at once.
func (s *store) write(r *request, body *Object) (*Object, error) {
	old := s.objects[r.key]
	isCreation := r.verb == "create" && r.subresource == ""
	switch {
	case isCreation && old != nil:
		return nil, apierrors.NewAlreadyExists(r.objectType.resource(), r.key.name)
	case isCreation:
		s.put(r.key, body)
		return body, nil
	case old == nil:
		return nil, r.notFound()
	case !meetsPreconditions(old, body):
		return nil, apierrors.NewConflict(r.objectType.resource(), r.key.name, errors.New("the object has changed"))
	case r.verb == "delete", r.subresource == "eviction":
		s.remove(r.key)
		return old, nil
	}
	next, err := changed(old.DeepCopy(), r, body)
	if err == nil {
		s.put(r.key, next)
	}
	return next, err
}

// meetsPreconditions reports whether an object has the UID and the resource version that a request's body names, if it does.
func meetsPreconditions(object, body *Object) bool {
	uid := cmp.Or(Field(body, "metadata.uid"), Field(body, "preconditions.uid"), Field(body, "deleteOptions.preconditions.uid"))
	version := body.GetResourceVersion()
	return (uid == "" || uid == string(object.GetUID())) && (version == "" || version == object.GetResourceVersion())
}

// changed applies an update or a patch to an object.
func changed(object *Object, r *request, body *Object) (*Object, error) {
	patchType := types.PatchType(r.Header.Get("Content-Type"))
	switch {
	case r.verb == "update" && r.subresource == "status":
		object.Object["status"] = body.Object["status"]
		return object, nil
	case r.verb == "update":
		return body, nil
	case patchType == types.MergePatchType:
		merge(object.Object, body.Object)
		return object, nil
	case patchType == types.StrategicMergePatchType && r.key.resource == "pods":
		merged, err := strategicpatch.StrategicMergeMapPatch(object.Object, body.Object, &corev1.Pod{})
		return &Object{Object: merged}, err
	}
	return nil, fmt.Errorf("the stand-in cannot %s %s with %s", r.verb, r.fullResource(), patchType)
}

// merge applies a JSON merge patch.
func merge(fields, patch map[string]any) {
	for name, value := range patch {
		inner, isMap := fields[name].(map[string]any)
		innerPatch, patchesMap := value.(map[string]any)
		switch {
		case value == nil:
			delete(fields, name)
		case isMap && patchesMap:
			merge(inner, innerPatch)
		default:
			fields[name] = value
		}
	}
}
