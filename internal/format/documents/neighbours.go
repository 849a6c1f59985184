package documents

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// neighbours implements [manifest.Neighbours]. It parses a ConfigMap only when a pod asks for its name,
// and is safe for several goroutines.
type neighbours struct {
	related *related
	// configMaps returns them by name. They are those of one reading, so one overlay never sees another's.
	configMaps func() map[string][]func() *foundConfigMap
}

type foundConfigMap struct {
	*manifest.ConfigMap
	namespace string
	file      *source.File
}

func newNeighbours(spans []document.Span, r *related) *neighbours {
	list := func() map[string][]func() *foundConfigMap { return listConfigMaps(spans, r.namespace) }
	return &neighbours{related: r, configMaps: sync.OnceValue(list)}
}

// nameInMetadata matches the block that most documents have. Its group is the object's name.
var nameInMetadata = lazy.Regexp(`\A\nmetadata:\r?\n(?:  .*\n)*?  name: ["']?([\w.-]+)["']?\r?\n`)

func listConfigMaps(spans []document.Span, namespace string) map[string][]func() *foundConfigMap {
	byName := map[string][]func() *foundConfigMap{}
	for i := range spans {
		span := &spans[i]
		kind := span.Kind()
		mayHoldOne := kind == "ConfigMap" || ((kind == "" || strings.HasSuffix(kind, "List")) && mentionsKind(span, "ConfigMap"))
		if !mayHoldOne {
			continue
		}
		if name := plainName(span); name != "" && kind == "ConfigMap" {
			byName[name] = append(byName[name], sync.OnceValue(func() *foundConfigMap {
				if objects := configMapsIn(span, namespace); len(objects) == 1 {
					return found(objects[0])
				}
				return nil
			}))
			continue
		}
		for _, o := range configMapsIn(span, namespace) {
			byName[o.Name] = append(byName[o.Name], sync.OnceValue(func() *foundConfigMap { return found(o) }))
		}
	}
	return byName
}

// plainName returns the name of a document's object if the text shows it without a parse, or "".
func plainName(span *document.Span) string {
	start := bytes.Index(span.Text(), []byte("\nmetadata:"))
	if start < 0 {
		return ""
	}
	if match := nameInMetadata().FindSubmatch(span.Text()[start:]); match != nil {
		return string(match[1])
	}
	return ""
}

// configMapsIn returns none for a document that does not parse.
func configMapsIn(span *document.Span, namespace string) []*manifest.Object {
	doc, err := span.Parse()
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(manifest.Objects(doc, namespace), func(o *manifest.Object) bool { return o.Kind != "ConfigMap" })
}

func found(o *manifest.Object) *foundConfigMap {
	return &foundConfigMap{ConfigMap: o.ConfigMap(), namespace: o.Namespace, file: o.Doc.File()}
}

func (n *neighbours) HasConfigMaps() bool { return len(n.configMaps()) > 0 }

// ConfigMap prefers one in the object's own file. If those that are left differ, it is not known which is meant.
func (n *neighbours) ConfigMap(from *manifest.Object, name string) *manifest.ConfigMap {
	var beside, elsewhere []*foundConfigMap
	for _, read := range n.configMaps()[name] {
		switch candidate := read(); {
		case candidate == nil || !mayShareNamespace(candidate.namespace, from.Namespace):
		case candidate.file == from.Doc.File():
			beside = append(beside, candidate)
		default:
			elsewhere = append(elsewhere, candidate)
		}
	}
	candidates := beside
	if beside == nil {
		candidates = elsewhere
	}
	differs := func(other *foundConfigMap) bool { return !maps.Equal(other.Data, candidates[0].Data) }
	if candidates == nil || slices.ContainsFunc(candidates[1:], differs) {
		return nil
	}
	return candidates[0].ConfigMap
}

// mayShareNamespace takes two namespaces. An object with none is in any.
func mayShareNamespace(a, b string) bool { return a == b || a == "" || b == "" }

func (n *neighbours) NamespaceAnnotation(namespace, key string) string {
	for _, node := range n.related.nodesOfKind("Namespace/" + key) {
		if document.TextAt(node, "metadata", "name") == namespace {
			return document.TextAt(node, "metadata", "annotations", key)
		}
	}
	return ""
}
