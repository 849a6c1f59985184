package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/format/kustomize"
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

// catalogs holds a func() *catalog for each fileAndKind, so that the releases of one file or build parse it once.
type catalogs struct{ sync.Map }

// fileAndKind has no file for the catalog of all builds.
type fileAndKind struct {
	file *format.File
	kind string
}

func cachedCatalog(in *format.Input, key fileAndKind, files []*format.File) *catalog {
	cache := format.Once(in, func() *catalogs { return &catalogs{} })
	cached, _ := cache.LoadOrStore(key, sync.OnceValue(func() *catalog { return newCatalog(files, key.kind) }))
	return cached.(func() *catalog)()
}

func catalogOfFile(in *format.Input, file *format.File, kind string) *catalog {
	return cachedCatalog(in, fileAndKind{file: file, kind: kind}, []*format.File{file})
}

func catalogOfBuilds(in *format.Input, kind string) *catalog {
	return cachedCatalog(in, fileAndKind{kind: kind}, kustomize.OutputsOf(in).Files)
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
	return i.agreedOn(found, catalogOfBuilds(i.in, wanted.kind).matching(wanted, namespace))
}

// agreedOn takes namesakes as they are written and as they are built. It returns nil unless all that reach a cluster say the same.
func (i *installation) agreedOn(written, built []*known) *known {
	isBuilt := func(o *known) bool { return kustomize.OutputsOf(i.in).StandFor(o.file) }
	applied := slices.Concat(built, slices.DeleteFunc(slices.Clone(written), isBuilt))
	if len(applied) == 0 {
		return nil
	}
	first := applied[0]
	if slices.ContainsFunc(applied, func(o *known) bool { return !first.saysSameAs(o) }) {
		return nil
	}
	if at := slices.IndexFunc(written, first.saysSameAs); at >= 0 {
		return written[at]
	}
	// A value must lead to a line in a file, and another build's manifests have none.
	if first.kind == "ConfigMap" {
		return nil
	}
	return first
}

func (k *known) saysSameAs(other *known) bool {
	return document.Equal(document.Get(k.root, "spec"), document.Get(other.root, "spec")) &&
		document.Equal(document.Get(k.root, "data"), document.Get(other.root, "data"))
}
