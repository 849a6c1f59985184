package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// known is an object that a release may refer to, or that refers to a chart.
type known struct {
	identity
	namespace string
	doc       *document.Document
	root      *node
	file      *format.File
}

type identity struct{ kind, name string }

// catalog holds the objects of some kinds in some files.
type catalog struct {
	objects []*known
	// byIdentity holds the namesakes of all namespaces.
	byIdentity map[identity][]*known
}

func newCatalog(files []*format.File, kinds ...string) *catalog {
	found := make([][]*known, len(files))
	parallel.For(len(files), func(i int) {
		for _, doc := range checkout.Documents(files[i].File, kinds...) {
			found[i] = append(found[i], &known{
				identity:  identity{kind: document.TextAt(doc.Root, "kind"), name: document.TextAt(doc.Root, "metadata", "name")},
				namespace: document.TextAt(doc.Root, "metadata", "namespace"),
				doc:       doc,
				root:      doc.Root,
				file:      files[i],
			})
		}
	})
	c := &catalog{objects: slices.Concat(found...), byIdentity: map[identity][]*known{}}
	for _, o := range c.objects {
		c.byIdentity[o.identity] = append(c.byIdentity[o.identity], o)
	}
	return c
}

// matching takes an empty namespace, in the reference or in an object, for any.
func (c *catalog) matching(wanted identity, namespace string) []*known {
	isElsewhere := func(o *known) bool { return o.namespace != "" && namespace != "" && o.namespace != namespace }
	return slices.DeleteFunc(slices.Clone(c.byIdentity[wanted]), isElsewhere)
}

// catalogOf returns the releases and the chart sources of the whole input.
func catalogOf(in *format.Input) *catalog {
	return format.Once(in, func() *catalog {
		return newCatalog(in.All, "HelmRelease", "HelmChart", "HelmRepository", "OCIRepository", "Application")
	})
}

// configMaps are catalogued apart and only on demand, since they may be many and large.
type configMaps struct{ *catalog }

func catalogOfKind(in *format.Input, kind string) *catalog {
	if kind != "ConfigMap" {
		return catalogOf(in)
	}
	return format.Once(in, func() configMaps { return configMaps{newCatalog(in.All, kind)} }).catalog
}

// fileCatalogs holds a func() *catalog for each fileAndKind, so that the releases of one file or build parse it once.
type fileCatalogs struct{ sync.Map }

type fileAndKind struct {
	file *format.File
	kind string
}

func catalogOfFile(in *format.Input, file *format.File, kind string) *catalog {
	cache := format.Once(in, func() *fileCatalogs { return &fileCatalogs{} })
	build := sync.OnceValue(func() *catalog { return newCatalog([]*format.File{file}, kind) })
	cached, _ := cache.LoadOrStore(fileAndKind{file: file, kind: kind}, build)
	return cached.(func() *catalog)()
}

// referredBy returns the object that a reference names, or nil. It looks in the release's own file or build
// first, and then in its folder. Of several that differ further away, it takes none.
func (i *installation) referredBy(ref *node, defaultNamespace string) *known {
	wanted := identity{kind: document.TextAt(ref, "kind"), name: document.TextAt(ref, "name")}
	namespace := cmp.Or(document.TextAt(ref, "namespace"), defaultNamespace)
	own := i.from.File(i.object)
	if found := catalogOfFile(i.in, own, wanted.kind).matching(wanted, namespace); len(found) > 0 {
		return found[0]
	}
	found := catalogOfKind(i.in, wanted.kind).matching(wanted, namespace)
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
