package gitops

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// known is an object that a release may refer to, or that refers to a chart.
type known struct {
	kind, namespace, name string
	doc                   *document.Document
	root                  *node
	file                  *format.File
}

// catalog holds such objects.
type catalog struct{ objects []*known }

var catalogKinds = []string{"HelmRelease", "HelmChart", "HelmRepository", "OCIRepository", "Application"}

// catalogOf returns that of all the input's files, but for their ConfigMaps, which may be many and large.
func catalogOf(in *format.Input) *catalog {
	return format.Once(in, func() *catalog { return &catalog{objects: objectsIn(in.All, catalogKinds...)} })
}

func objectsIn(files []*format.File, kinds ...string) []*known {
	found := make([][]*known, len(files))
	parallel.For(len(files), func(i int) {
		file := files[i]
		if !slices.ContainsFunc(kinds, func(kind string) bool { return bytes.Contains(file.Text, []byte(kind)) }) {
			return
		}
		for _, span := range document.Split(file.File) {
			if kind := span.Kind(); kind != "" && !slices.Contains(kinds, kind) {
				continue
			}
			if doc, err := span.Parse(); err == nil && slices.Contains(kinds, document.TextAt(doc.Root, "kind")) {
				found[i] = append(found[i], &known{
					kind:      document.TextAt(doc.Root, "kind"),
					namespace: document.TextAt(doc.Root, "metadata", "namespace"),
					name:      document.TextAt(doc.Root, "metadata", "name"),
					doc:       doc,
					root:      doc.Root,
					file:      file,
				})
			}
		}
	})
	return slices.Concat(found...)
}

// find returns the object that a reference names, or nil. It looks in the object's own file or build
// first, and then in its folder. Of several that differ further away, it takes none.
func (i *installation) find(kind, namespace, name string) *known {
	own := i.from.File(i.object)
	isOther := func(o *known) bool {
		return o.kind != kind || o.name != name || (o.namespace != "" && namespace != "" && o.namespace != namespace)
	}
	if found := slices.DeleteFunc(objectsIn([]*format.File{own}, kind), isOther); len(found) > 0 {
		return found[0]
	}
	found := slices.DeleteFunc(slices.Clone(i.anywhere(kind)), isOther)
	if at := slices.IndexFunc(found, func(o *known) bool { return filepath.Dir(o.file.Name) == filepath.Dir(own.Name) }); at >= 0 {
		return found[at]
	}
	differs := func(o *known) bool {
		return !document.Equal(document.Get(o.root, "spec"), document.Get(found[0].root, "spec")) ||
			!document.Equal(document.Get(o.root, "data"), document.Get(found[0].root, "data"))
	}
	if len(found) == 0 || slices.ContainsFunc(found[1:], differs) {
		return nil
	}
	return found[0]
}

// configMaps are those of all the input's files.
type configMaps []*known

func (i *installation) anywhere(kind string) []*known {
	if kind == "ConfigMap" {
		return format.Once(i.in, func() configMaps { return objectsIn(i.in.All, kind) })
	}
	return catalogOf(i.in).objects
}
