package probe

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// shape says which keys a place in a pod template takes.
type shape struct {
	// fields is set for an object with fixed keys, and item for a list. A number, a string or a map has neither.
	fields map[string]*shape
	item   *shape
	// nearest holds, for each key at or below an object, the shortest route to it.
	nearest map[string]route
}

// route leads from an object down to a key.
type route struct {
	// path is, for example, "containers[*].livenessProbe".
	path string
	// depth is the number of keys in the path.
	depth int
}

// isBetterThan prefers the shorter route. Alphabetical order breaks a tie, which
// puts containers before initContainers, and livenessProbe before the other probes.
func (r route) isBetterThan(other route) bool {
	if r.depth != other.depth {
		return r.depth < other.depth
	}
	return r.path < other.path
}

// templateShape is read off the Go type by reflection, because the fields depend on the operator's version of k8s.io/api.
var templateShape = sync.OnceValue(func() *shape {
	return shapeCache{}.shapeOf(reflect.TypeFor[corev1.PodTemplateSpec]())
})

// shapeCache holds the shapes of the structs that have been read so far.
type shapeCache map[reflect.Type]*shape

func (c shapeCache) shapeOf(t reflect.Type) *shape {
	// A quantity or a time is a struct in Go, and not in JSON.
	decodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	switch {
	case decodesItself:
		return &shape{}
	case t.Kind() == reflect.Pointer:
		return c.shapeOf(t.Elem())
	case t.Kind() == reflect.Slice:
		return &shape{item: c.shapeOf(t.Elem())}
	case t.Kind() != reflect.Struct:
		return &shape{}
	}
	if c[t] == nil {
		c[t] = &shape{fields: map[string]*shape{}, nearest: map[string]route{}}
		c.addFields(c[t], t)
	}
	return c[t]
}

func (c shapeCache) addFields(s *shape, structType reflect.Type) {
	for i := range structType.NumField() {
		member := structType.Field(i)
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if key != "" {
			s.addField(key, c.shapeOf(member.Type))
		} else if member.Anonymous && member.Type.Kind() == reflect.Struct {
			c.addFields(s, member.Type)
		}
	}
}

func (s *shape) addField(key string, child *shape) {
	s.fields[key] = child
	s.addRoute(key, route{path: key, depth: 1})

	prefix := key + "."
	if child.item != nil {
		prefix = key + "[*]."
		child = child.item
	}
	for deeperKey, below := range child.nearest {
		s.addRoute(deeperKey, route{path: prefix + below.path, depth: below.depth + 1})
	}
}

func (s *shape) addRoute(key string, candidate route) {
	best, exists := s.nearest[key]
	if !exists || candidate.isBetterThan(best) {
		s.nearest[key] = candidate
	}
}
