package documents

import (
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// related finds the objects that a profile asks about. It parses only the documents whose text could hold one.
// It is safe for several goroutines.
type related struct {
	// own holds the documents of this reading that the library lacks, such as a chart's manifests.
	own       []document.Span
	library   *library
	namespace string
	// byKind and tags each hold, by what was asked, a function that answers once.
	byKind, tags sync.Map
}

// objects returns those of the query's kind, in the documents that may match it.
func (r *related) objects(q query) (objects []*manifest.Object) {
	for _, doc := range slices.Concat(q.documentsIn(r.own), r.library.search(q)) {
		for _, o := range manifest.Objects(doc, r.namespace) {
			if q.kind == "" || o.Kind == q.kind {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

func (r *related) ofKind(kind string) []*manifest.Object {
	return once(&r.byKind, kind, func() []*manifest.Object { return r.objects(query{kind: kind}) })
}

// nodesOfKind takes a kind, or KIND/TEXT for only those objects of the kind that have the text somewhere in them.
func (r *related) nodesOfKind(kindAndText string) []*document.Node {
	return once(&r.byKind, "nodes of "+kindAndText, func() (nodes []*document.Node) {
		kind, text, _ := strings.Cut(kindAndText, "/")
		for _, o := range r.objects(query{kind: kind, text: text}) {
			if text == "" || strings.Contains(document.JSON(o.Node), text) {
				nodes = append(nodes, o.Node)
			}
		}
		return nodes
	})
}

// named returns nil if the input lacks the resource. One with no namespace is in any.
func (r *related) named(ref model.Ref) *manifest.Object {
	for _, o := range r.ofKind(ref.Kind) {
		if o.Name == ref.Name && o.Group() == ref.Group() && mayShareNamespace(o.Namespace, ref.Namespace) {
			return o
		}
	}
	return nil
}

// tagOf returns the tag of an image that some container of the input runs, or names in an argument or a variable.
func (r *related) tagOf(name string) string {
	return once(&r.tags, name, func() string {
		for _, o := range r.objects(query{text: "/" + name + ":"}) {
			for _, spec := range o.Pods {
				if tag := tagIn(mentionsIn(spec.Read(nil, nil)), name); tag != "" {
					return tag
				}
			}
		}
		return ""
	})
}

// mentionsIn returns the texts of a pod that may name an image.
func mentionsIn(pod *model.Pod) []string {
	texts := imagesOf(pod)
	for _, c := range pod.Containers {
		if c.Arguments == nil || c.Env == nil {
			continue
		}
		texts = append(texts, c.Arguments()...)
		for _, variable := range c.Env() {
			texts = append(texts, variable.Value)
		}
	}
	return texts
}

// tagIn returns the version after the first "/name:" in some texts, such as "v1.2" for "example.com/name:v1.2-slim", or "".
func tagIn(texts []string, name string) string {
	for _, text := range texts {
		if _, fromTag, found := strings.Cut(text, "/"+name+":"); found {
			return strings.TrimSuffix(fromTag, strings.TrimLeft(fromTag, "v0123456789."))
		}
	}
	return ""
}
