package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// HelmRelease is the [documents.Installer] for Flux's HelmReleases.
type HelmRelease struct{}

// Type implements [documents.Installer].
func (HelmRelease) Type() (group, kind string) { return "helm.toolkit.fluxcd.io", "HelmRelease" }

// Install implements [documents.Installer]. Edits go to spec.values, or else to a patch in spec.postRenderers.
func (HelmRelease) Install(o *manifest.Object, draft *document.Draft, from *documents.Reading) *documents.Installation {
	i := newInstallation(o, draft, from)
	if err := i.installHelmRelease(document.Get(o.Node, "spec")); err != nil {
		i.fail(err)
	}
	return &i.Installation
}

func (i *installation) installHelmRelease(spec *node) error {
	found, err := i.fluxChartOf(spec)
	if err != nil {
		return err
	}
	chart, err := helm.LibraryOf(i.in).Shared(found.path)
	if err != nil {
		return err
	}
	release := i.newRelease(chart)
	release.Namespace = cmp.Or(document.TextAt(spec, "targetNamespace"), i.object.Namespace)
	release.Name = shortenReleaseName(fluxReleaseName(spec, i.object.Name))
	release.SkipsSchemas = document.IsTrue(document.Get(spec, "upgrade", "disableSchemaValidation")) &&
		document.IsTrue(document.Get(spec, "install", "disableSchemaValidation"))
	release.PostRenderer, err = i.postRendererOf(spec)
	if err != nil {
		return err
	}
	valuesFiles, err := i.addValuesFiles(release, found)
	if err != nil {
		return err
	}
	if err := i.addFluxValues(release, spec); err != nil {
		return err
	}
	return i.render(release, valuesFiles)
}

func fluxReleaseName(spec *node, objectName string) string {
	if name := document.TextAt(spec, "releaseName"); name != "" {
		return name
	}
	if namespace := document.TextAt(spec, "targetNamespace"); namespace != "" {
		return namespace + "-" + objectName
	}
	return objectName
}

// shortenReleaseName does what Flux does to a name that is too long for Helm. The result has 53 characters.
func shortenReleaseName(name string) string {
	const longest, keptLetters, hashBytes = 53, 40, 6
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:keptLetters], sum[:hashBytes])
}

// fluxChart is the chart of a HelmRelease.
type fluxChart struct {
	// path is that of a folder or an archive.
	path string
	// spec is that of the HelmChart, or of the HelmRelease's template for one. It is nil for an OCIRepository.
	spec *node
	// local is nil unless the chart is in the repository.
	local *localFolder
}

var errSemverFilter = unsupported(
	"a HelmRelease whose OCIRepository chooses the chart's version with semverFilter",
	"pull the chart with Helm, and give it with --chart NAME=PATH",
)

func (i *installation) fluxChartOf(spec *node) (*fluxChart, error) {
	ref := document.Get(spec, "chartRef")
	if ref == nil {
		return i.chartOfHelmChart(document.Get(spec, "chart", "spec"), i.object.Namespace)
	}
	referred := i.referredBy(ref, i.object.Namespace)
	if referred != nil && referred.kind == "HelmChart" {
		return i.chartOfHelmChart(document.Get(referred.root, "spec"), cmp.Or(referred.namespace, i.object.Namespace))
	}
	// A source that is not in the input is most often named after its chart.
	wanted := fetch.Reference{Name: document.TextAt(ref, "name")}
	if referred != nil {
		version := document.Get(referred.root, "spec", "ref")
		wanted = ociReference(document.TextAt(referred.root, "spec", "url"))
		wanted.Version = cmp.Or(document.TextAt(version, "semver"), document.TextAt(version, "tag"), "latest")
		wanted.Digest = document.TextAt(version, "digest")
		isFetched := i.in.Charts.Fetch && i.in.Charts.Paths[wanted.Name] == ""
		if isFetched && isSet(version, "semverFilter") && wanted.Digest == "" {
			return nil, errSemverFilter
		}
	}
	chartPath, err := helm.LibraryOf(i.in).Find(wanted)
	return &fluxChart{path: chartPath}, err
}

// ociReference takes a URL that ends in the chart's name.
func ociReference(url string) fetch.Reference {
	repository, name := path.Split(strings.TrimSuffix(url, "/"))
	return fetch.Reference{Repository: strings.TrimSuffix(repository, "/"), Name: name}
}

// chartOfHelmChart takes the spec of a HelmChart, and the namespace in which its source is looked for.
func (i *installation) chartOfHelmChart(spec *node, namespace string) (*fluxChart, error) {
	name := document.TextAt(spec, "chart")
	if name == "" {
		return nil, helm.ErrElsewhere // the object is a patch, or not finished
	}
	wanted := fetch.Reference{Name: path.Base(name), Version: document.TextAt(spec, "version")}
	found := &fluxChart{spec: spec, local: localFluxChart(i.repository, spec, namespace)}
	isGiven := i.in.Charts.Paths[wanted.Name] != ""
	if found.local != nil && !isGiven {
		found.path = i.repository.shown(found.local.path)
		return found, nil
	}
	if i.in.Charts.Fetch && isFromHelmRepository(spec) && !isGiven {
		wanted.Name = name // in a registry it may have a folder
		if repository := i.referredBy(document.Get(spec, "sourceRef"), namespace); repository != nil {
			wanted.Repository = document.TextAt(repository.root, "spec", "url")
		}
	}
	var err error
	found.path, err = helm.LibraryOf(i.in).Find(wanted)
	return found, err
}

func isFromHelmRepository(spec *node) bool {
	return document.TextAt(spec, "sourceRef", "kind") == "HelmRepository"
}

// localFluxChart takes the spec of a HelmChart, and its namespace. It returns nil unless that chart is in the repository on disk.
func localFluxChart(repo repository, spec *node, namespace string) *localFolder {
	name := document.TextAt(spec, "chart")
	if name == "" || isFromHelmRepository(spec) {
		return nil
	}
	root, isThere := repo.rootWith(name)
	isArchive := path.Ext(name) == ".tgz"
	if !isThere || (!isChart(root.Join(name)) && !isArchive) {
		return nil
	}
	if root.IdentifyFluxSource(repo.in, checkout.FluxSourceIn(document.Get(spec, "sourceRef")), namespace) == checkout.Other {
		return nil
	}
	return &localFolder{root: root, path: root.Join(name)}
}

var errValuesFilesElsewhere = unsupported(
	"a HelmRelease whose valuesFiles are in another repository",
	"run probesmith on a copy of the chart, and give those files with -f",
)

// addValuesFiles puts the files that a HelmChart lists in the place of the chart's values.yaml, and returns them.
func (i *installation) addValuesFiles(release *helm.Release, chart *fluxChart) (files []chartFile, _ error) {
	names := textsAt(chart.spec, "valuesFiles")
	if name := document.TextAt(chart.spec, "valuesFile"); name != "" {
		names = slices.Insert(names, 0, name) // the beta APIs have this field
	}
	// Flux takes values.yaml alone to mean the chart's own, also in a git repository.
	if len(names) == 0 || (len(names) == 1 && path.Clean(names[0]) == "values.yaml") {
		return nil, nil
	}
	opener := chartFiles{repository: i.repository, chart: release.Chart}
	release.Defaults = []helm.Layer{}
	for _, name := range names {
		file, err := chart.locate(name)
		if err != nil {
			return nil, err
		}
		if !opener.exists(file) {
			if document.IsTrue(document.Get(chart.spec, "ignoreMissingValuesFiles")) {
				continue
			}
			return nil, missingFile(name)
		}
		layer, err := opener.layerOf(file)
		if err != nil {
			return nil, err
		}
		release.Defaults = append(release.Defaults, layer)
		files = append(files, file)
	}
	return files, nil
}

// locate takes an item of valuesFiles. Its path starts at the root of the source, which for a HelmRepository is the chart's.
func (c *fluxChart) locate(name string) (chartFile, error) {
	if c.local != nil {
		return chartFile{path: c.local.root.Join(name)}, nil
	}
	if isFromHelmRepository(c.spec) {
		return packedFile(name), nil
	}
	folder := path.Join("/", document.TextAt(c.spec, "chart"))
	inChart, isInChart := strings.CutPrefix(path.Join("/", name), strings.TrimSuffix(folder, "/")+"/")
	if !isInChart {
		return chartFile{}, errValuesFilesElsewhere
	}
	return packedFile(inChart), nil
}
