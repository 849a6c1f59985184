package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// request is one for objects.
type request struct {
	*http.Request
	objectType  objectType
	key         key
	subresource string
	// verb is as RBAC has it, such as "list".
	verb   string
	labels labels.Selector
	fields fields.Selector
}

// objectPath has the API version, the namespace, the plural, the name and the subresource.
var objectPath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/([^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/([^/]+))?$`)

func verbOf(r *http.Request, isNamed bool) string {
	switch {
	case r.Method == http.MethodPost:
		return "create"
	case r.Method == http.MethodPut:
		return "update"
	case r.Method != http.MethodGet, isNamed:
		return strings.ToLower(r.Method)
	case r.URL.Query().Get("watch") == "true":
		return "watch"
	}
	return "list"
}

func (s *Server) parse(r *http.Request) (*request, error) {
	notFound := apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path)
	match := objectPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		return nil, notFound
	}
	apiVersion := path.Join(match[1], match[2])
	namespace, plural, name, subresource := match[3], match[4], match[5], match[6]
	s.mutex.Lock()
	defer s.mutex.Unlock()
	t, known := s.store.findType(func(t objectType) bool { return t.apiVersion == apiVersion && t.plural == plural })
	if !known {
		return nil, notFound
	}
	byLabels, labelErr := labels.Parse(r.URL.Query().Get("labelSelector"))
	byFields, fieldErr := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	return &request{
		Request:     r,
		objectType:  t,
		key:         key{resource: t.resource().String(), namespace: namespace, name: name},
		subresource: subresource,
		verb:        verbOf(r, name != ""),
		labels:      byLabels,
		fields:      byFields,
	}, errors.Join(labelErr, fieldErr)
}

func (r *request) fullResource() string { return path.Join(r.key.resource, r.subresource) }

func (r *request) notFound() error { return apierrors.NewNotFound(r.objectType.resource(), r.key.name) }

// selects reports whether a list or a watch takes an object.
func (r *request) selects(k key, object *Object) bool {
	values := fields.Set{}
	for _, requirement := range r.fields.Requirements() {
		values[requirement.Field] = Field(object, requirement.Field)
	}
	isInScope := k.resource == r.key.resource && (r.key.namespace == "" || r.key.namespace == k.namespace)
	return isInScope && r.labels.Matches(labels.Set(object.GetLabels())) && r.fields.Matches(values)
}

func (r *request) wantsOnlyMetadata() bool {
	return strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
}

// present returns an object in the form that the client has asked for.
func (r *request) present(object *Object) map[string]any {
	if r.wantsOnlyMetadata() {
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": object.Object["metadata"]}
	}
	return object.Object
}

func (s *Server) serveObjects(w http.ResponseWriter, raw *http.Request) {
	r, err := s.parse(raw)
	switch {
	case err != nil:
	case s.isForbidden(r.verb, r.fullResource()):
		// This is how RBAC words it.
		cause := fmt.Errorf("User %q cannot %s resource %q", "test", r.verb, r.fullResource()) //nolint:staticcheck // a capital, as there
		err = apierrors.NewForbidden(r.objectType.resource(), r.key.name, cause)
	case r.verb == "get":
		err = s.get(w, r)
	case r.verb == "list":
		s.list(w, r)
	case r.verb == "watch":
		err = s.watch(w, r)
	default:
		err = s.write(w, r)
	}
	if err != nil {
		Refuse(w, err)
	}
}

func (s *Server) get(w http.ResponseWriter, r *request) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	object := s.store.objects[r.key]
	if object == nil || r.subresource != "" {
		return r.notFound()
	}
	Answer(w, r.present(object))
	return nil
}

// list answers with one page, whatever the limit.
func (s *Server) list(w http.ResponseWriter, r *request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	items := []any{}
	for _, object := range s.store.list(r.selects) {
		items = append(items, r.present(object))
	}
	list := map[string]any{
		"apiVersion": r.objectType.apiVersion,
		"kind":       r.objectType.kind + "List",
		"metadata":   map[string]string{"resourceVersion": strconv.Itoa(len(s.store.history))},
		"items":      items,
	}
	if r.wantsOnlyMetadata() {
		list["apiVersion"] = "meta.k8s.io/v1"
		list["kind"] = "PartialObjectMetadataList"
	}
	Answer(w, list)
}

// watch sends each change after the request's resource version, until the client goes or the test ends.
func (s *Server) watch(w http.ResponseWriter, r *request) error {
	if r.URL.Query().Has("sendInitialEvents") {
		return errors.New("the WatchList feature is off") // the client then lists first
	}
	seen, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	w.Header().Set("Content-Type", "application/json")
	for {
		s.mutex.Lock()
		news := s.store.history[seen:]
		changed := s.store.changed
		s.mutex.Unlock()

		seen += len(news)
		for _, c := range news {
			if r.selects(c.key, c.object) {
				_ = json.NewEncoder(w).Encode(map[string]any{"type": c.kind, "object": r.present(c.object)})
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
		case <-r.Context().Done():
			return nil
		case <-s.t.Context().Done():
			return nil
		}
	}
}
