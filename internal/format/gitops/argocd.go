package gitops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/probesmith/probesmith/internal/format/checkout"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Application is the [documents.Installer] for Argo CD's Applications.
type Application struct{}

// Type implements [documents.Installer].
func (Application) Type() (group, kind string) { return "argoproj.io", "Application" }

// Install implements [documents.Installer]. An edit goes to the values that win.
func (Application) Install(o *manifest.Object, draft *document.Draft, from *documents.Reading) *documents.Installation {
	i := newInstallation(o, draft, from)
	sources := argoSourcesOf(i.repository, o.Node)
	i.IsWhole = sources != nil
	for _, s := range sources {
		s.at = slices.Concat(o.Path, s.at)
		if err := i.installSource(s); err != nil {
			i.fail(err)
		}
	}
	return &i.Installation
}

// argoSource is one source of an Application.
type argoSource struct {
	*node
	// at is its path in the document.
	at          document.Path
	application *node
	repository  repository
	// folder is nil unless its path is in the repository on disk.
	folder *localFolder
}

// argoSourcesOf takes them from spec.sourceHydrator, spec.sources or spec.source, whichever is the first that is set.
func argoSourcesOf(repo repository, application *node) (sources []*argoSource) {
	add := func(at document.Path) {
		place, _ := document.Place{Value: application}.Follow(at)
		s := &argoSource{node: place.Value, at: at, application: application, repository: repo}
		s.folder = s.findFolder()
		sources = append(sources, s)
	}
	listed := document.Items(document.Get(application, "spec", "sources"))
	switch {
	case isSet(application, "spec", "sourceHydrator", "drySource"):
		add(document.Path{}.Key("spec", "sourceHydrator", "drySource"))
	case len(listed) > 0:
		for i := range listed {
			add(document.Path{}.Key("spec", "sources").Index(i))
		}
	case isSet(application, "spec", "source"):
		add(document.Path{}.Key("spec", "source"))
	}
	return sources
}

func (s *argoSource) text(keys ...string) string { return document.TextAt(s.node, keys...) }

func (s *argoSource) applicationName() string {
	return document.TextAt(s.application, "metadata", "name")
}

func (s *argoSource) destinationNamespace() string {
	return document.TextAt(s.application, "spec", "destination", "namespace")
}

// has reports whether the source has options for a tool. Argo CD drops those that say nothing, such as "directory: {recurse: false}".
func (s *argoSource) has(tool string) bool { return !isZero(document.Get(s.node, tool)) }

func isZero(n *node) bool {
	for _, value := range document.Entries(n) {
		if !isZero(value) {
			return false
		}
	}
	isFalse := document.TypeOf(n) == document.Bool && !document.IsTrue(n)
	return isFalse || (document.Text(n) == "" && len(document.Items(n)) == 0)
}

// kubeVersion returns only the numbers, as Argo CD does. To a chart, the end of "1.30.4-eks-1" would mean a pre-release.
func (s *argoSource) kubeVersion() string {
	written := s.text("helm", "kubeVersion")
	if parsed, err := version.ParseGeneric(written); err == nil {
		return parsed.String()
	}
	return written
}

func (s *argoSource) isOCI() bool { return strings.HasPrefix(s.text("repoURL"), "oci://") }

// findFolder takes a path that exists for a sign that the source is this repository, unless its URL speaks against that.
func (s *argoSource) findFolder() *localFolder {
	if s.text("path") == "" || s.text("chart") != "" || s.isOCI() {
		return nil
	}
	root, isThere := s.repository.rootWith(s.text("path"))
	if !isThere {
		return nil
	}
	folder := &localFolder{root: root, path: root.Join(s.text("path"))}
	identity := root.Identify(s.repository.in, s.text("repoURL"))
	isAnyRoot := folder.path == string(root) && !isChart(folder.path) // every repository has a root
	if identity == checkout.Other || (identity == checkout.Undecided && isAnyRoot) {
		return nil
	}
	return folder
}

// hasLocalChart chooses the tool as Argo CD does: by the source's options, or else by the files, where a kustomization wins.
func (s *argoSource) hasLocalChart() bool {
	if s.folder == nil || !isChart(s.folder.path) || s.has("kustomize") || s.has("directory") || isSet(s.node, "plugin") {
		return false
	}
	return s.has("helm") || !kustomize.IsIn(s.folder.path)
}

const pipeArgosManifests = "pipe in the output of argocd app manifests"

var (
	errPlugin           = unsupported("an Application whose manifests come from a plugin", pipeArgosManifests)
	errKustomizeOptions = unsupported("the changes that an Application's kustomize options make to its overlay", pipeArgosManifests)
)

func (i *installation) installSource(s *argoSource) error {
	hasContent := s.text("chart") != "" || s.text("path") != "" || s.isOCI()
	switch {
	case !hasContent && isSet(s.node, "ref") && !s.has("helm") && !s.has("kustomize"):
		return nil // it only lends its files to another source
	case isSet(s.node, "plugin"):
		return errPlugin
	case !hasContent:
		return helm.ErrElsewhere
	case s.hasLocalChart():
		return i.installArgoChart(s, s.repository.shown(s.folder.path))
	case s.folder != nil:
		return s.checkPlainFolder()
	case s.has("kustomize"), s.has("directory") && s.text("chart") == "":
		return helm.ErrElsewhere
	}
	chartPath, err := helm.LibraryOf(i.in).Find(s.reference())
	if err != nil {
		return err
	}
	return i.installArgoChart(s, chartPath)
}

// checkPlainFolder returns nil if the walk reads the source's folder as Argo CD would: as manifests, or as a kustomization.
func (s *argoSource) checkPlainFolder() error {
	if s.has("helm") || !s.repository.in.MayEdit(source.RealPath(s.folder.path)) {
		return helm.ErrElsewhere
	}
	if changesOverlay(document.Get(s.node, "kustomize")) {
		return errKustomizeOptions
	}
	_, err := s.parameterOverride()
	return err
}

// changesOverlay is false for kustomize options that change no probe, and no name or label that a policy may select by.
func changesOverlay(options *node) bool {
	for key, value := range document.Entries(options) {
		if !isZero(value) && !slices.Contains([]string{"images", "replicas", "version"}, document.Text(key)) {
			return true
		}
	}
	return false
}

// reference takes a chart repository with no scheme for an OCI registry, as Argo CD does.
// A chart in another git repository has only a name.
func (s *argoSource) reference() fetch.Reference {
	ref := fetch.Reference{Repository: s.text("repoURL"), Name: s.text("chart")}
	switch {
	case s.isOCI() && (ref.Name == "" || ref.Name == path.Base(ref.Repository)):
		ref = ociReference(ref.Repository)
	case ref.Name == "":
		return fetch.Reference{Name: path.Base(s.text("path"))}
	case !strings.Contains(ref.Repository, "://"):
		ref.Repository = "oci://" + ref.Repository
	}
	if revision := s.text("targetRevision"); strings.HasPrefix(revision, "sha256:") {
		ref.Digest = revision
	} else {
		ref.Version = revision
	}
	return ref
}

// installArgoChart merges the values as Argo CD does: valueFiles, then valuesObject or else values, then parameters.
func (i *installation) installArgoChart(s *argoSource, chartPath string) error {
	chart, err := helm.LibraryOf(i.in).Shared(chartPath)
	if err != nil {
		return err
	}
	release := i.newRelease(chart)
	release.Name = cmp.Or(s.text("helm", "releaseName"), s.applicationName())
	release.Namespace = cmp.Or(s.text("helm", "namespace"), s.destinationNamespace())
	release.KubeVersion = s.kubeVersion()
	release.SkipsTests = true // Argo CD has no such hook, with or without skipTests
	release.SkipsSchemas = document.IsTrue(document.Get(s.node, "helm", "skipSchemaValidation"))
	release.APIVersions = textsAt(s.node, "helm", "apiVersions")
	valueFiles, err := s.addValueFiles(release)
	if err != nil {
		return err
	}
	if err := i.addInlineValues(release, s); err != nil {
		return err
	}
	if err := i.addParameters(release, s); err != nil {
		return err
	}
	if err := i.addFileParameters(release, s); err != nil {
		return err
	}
	return i.render(release, valueFiles)
}
