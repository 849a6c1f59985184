package gitops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// HelmRelease is the [documents.Installer] of Flux's.
type HelmRelease struct{}

// Install implements [documents.Installer]. Edits go to spec.values, or else to a patch in spec.postRenderers.
func (HelmRelease) Install(o *manifest.Object, draft *document.Draft, from *documents.Reading) *documents.Installation {
	if o.Kind != "HelmRelease" || o.Group() != "helm.toolkit.fluxcd.io" || o.Patch != nil {
		return nil
	}
	i := newInstallation(o, draft, from)
	if release, err := i.fluxRelease(); err != nil {
		i.fail(err)
	} else {
		i.render(release, nil)
	}
	return &i.Installation
}

func (i *installation) fluxRelease() (*helm.Release, error) {
	spec := document.Get(i.object.Node, "spec")
	chartPath, err := i.fluxChart(spec)
	if err != nil {
		return nil, err
	}
	chart, err := helm.LibraryOf(i.in).Shared(chartPath)
	if err != nil {
		return nil, err
	}
	release := i.newRelease(chart)
	target := document.TextAt(spec, "targetNamespace")
	release.Namespace = cmp.Or(target, i.object.Namespace)
	release.Name = cmp.Or(document.TextAt(spec, "releaseName"), strings.TrimPrefix(target+"-"+i.object.Name, "-"))
	release.PostRenderer = i.postRenderer()
	return release, i.addFluxValues(release, spec)
}

// fluxChart returns the path of a HelmRelease's chart.
func (i *installation) fluxChart(spec *node) (string, error) {
	ref := document.Get(spec, "chartRef")
	if ref == nil {
		return i.chartOfTemplate(document.Get(spec, "chart", "spec"))
	}
	referred := i.referredBy(ref)
	switch {
	case referred == nil: // such an object is most often named after its chart
		return helm.LibraryOf(i.in).Find(fetch.Reference{Name: document.TextAt(ref, "name")})
	case referred.kind == "HelmChart":
		return i.chartOfTemplate(document.Get(referred.root, "spec"))
	}
	url := strings.TrimSuffix(document.TextAt(referred.root, "spec", "url"), "/")
	version := document.Get(referred.root, "spec", "ref")
	return helm.LibraryOf(i.in).Find(fetch.Reference{
		Repository: strings.TrimSuffix(url, "/"+path.Base(url)),
		Name:       path.Base(url),
		Version:    cmp.Or(document.TextAt(version, "semver"), document.TextAt(version, "tag"), "latest"),
		Digest:     document.TextAt(version, "digest"),
	})
}

func (i *installation) referredBy(ref *node) *known {
	return i.find(document.TextAt(ref, "kind"), cmp.Or(document.TextAt(ref, "namespace"), i.object.Namespace), document.TextAt(ref, "name"))
}

// chartOfTemplate takes the spec of a HelmChart, as a HelmRelease may have it too.
func (i *installation) chartOfTemplate(spec *node) (string, error) {
	name := document.TextAt(spec, "chart")
	if name == "" {
		return "", helm.ErrElsewhere // it is a patch, or not finished
	}
	if document.Get(spec, "valuesFiles") != nil {
		return "", &source.Error{
			Message: "valuesFiles takes the place of the chart's values",
			Hint:    "name the chart, and give those files with -f",
		}
	}
	ref := fetch.Reference{Name: path.Base(name), Version: document.TextAt(spec, "version")}
	if document.TextAt(spec, "sourceRef", "kind") != "HelmRepository" {
		if folder := inRepository(i.in, i.near(), name); isChart(folder) && i.in.Charts.Paths[ref.Name] == "" {
			return folder, nil
		}
	} else if i.in.Charts.Fetch {
		if repository := i.referredBy(document.Get(spec, "sourceRef")); repository != nil {
			ref.Repository = document.TextAt(repository.root, "spec", "url")
		}
	}
	return helm.LibraryOf(i.in).Find(ref)
}

// fluxChartPaths returns the path of the chart that an object takes from a git repository, if it does.
func fluxChartPaths(root *node) []string {
	spec := cmp.Or(document.Get(root, "spec", "chart", "spec"), document.Get(root, "spec"))
	if document.TextAt(spec, "sourceRef", "kind") != "GitRepository" {
		return nil
	}
	return []string{document.TextAt(spec, "chart")}
}

// hiddenValues are those of a reference that cannot be read.
type hiddenValues struct {
	from string
	// key is empty unless the reference sets only that.
	key document.Path
	// above holds the layers that win over them.
	above []helm.Layer
}

// addFluxValues merges as Flux does: valuesFrom in order, then values, and on top of those each reference with a targetPath.
func (i *installation) addFluxValues(release *helm.Release, spec *node) error {
	var hidden []*hiddenValues
	var onTop []helm.Layer
	add := func(layer helm.Layer) {
		release.Layers = append(release.Layers, layer)
		for _, h := range hidden {
			if h.key == nil {
				h.above = append(h.above, layer)
			}
		}
	}
	for _, ref := range document.Items(document.Get(spec, "valuesFrom")) {
		layer, err := i.referredValues(ref)
		targetPath := document.TextAt(ref, "targetPath")
		switch {
		case err != nil:
			return err
		case layer == nil:
			from := document.TextAt(ref, "kind") + "/" + document.TextAt(ref, "name")
			hidden = append(hidden, &hiddenValues{from: from, key: document.ParsePath(targetPath)})
		case targetPath != "":
			onTop = append(onTop, layer)
		default:
			add(layer)
		}
	}
	inline, err := helm.TreeLayer(i.object.Doc, i.draft, i.pathOf("spec", "values"))
	if err != nil {
		return err
	}
	release.Target = inline
	release.Owner = i.ownerAt(i.pathOf("spec", "values"))
	for _, layer := range append([]helm.Layer{inline}, onTop...) {
		add(layer)
	}
	if hidden != nil {
		release.Hides = func(key document.Path) string { return hiddenBy(hidden, key) }
	}
	return nil
}

func hiddenBy(hidden []*hiddenValues, key document.Path) string {
	for _, h := range hidden {
		reaches := len(h.key) <= len(key) && slices.Equal(h.key, key[:len(h.key)])
		if reaches && !slices.ContainsFunc(h.above, func(layer helm.Layer) bool { return helm.Sets(layer, key) }) {
			return h.from
		}
	}
	return ""
}

// referredValues returns nil for a Secret, and for a ConfigMap that is not in the input.
func (i *installation) referredValues(ref *node) (helm.Layer, error) {
	if document.TextAt(ref, "kind") != "ConfigMap" {
		return nil, nil
	}
	configMap := i.referredBy(ref)
	at := document.Path{}.Key("data", cmp.Or(document.TextAt(ref, "valuesKey"), "values.yaml"))
	if configMap == nil || manifest.Encrypted(configMap.doc) != nil {
		return nil, nil
	}
	text, isThere := document.Place{Value: configMap.root}.Follow(at)
	if !isThere {
		return nil, nil
	}
	targetPath := document.TextAt(ref, "targetPath")
	if targetPath == "" {
		return helm.TextLayer(configMap.doc, nil, at)
	}
	value := document.Text(text.Value)
	unquoted := strings.Trim(value, `"'`)
	isString := unquoted != value || document.IsTrue(document.Get(ref, "literal"))
	return helm.ParameterLayer(helm.Parameter{Name: targetPath, Value: unquoted, IsString: isString, Doc: configMap.doc, Path: at})
}
