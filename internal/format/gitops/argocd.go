package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/helm/fetch"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Application is the [documents.Installer] of Argo CD's.
type Application struct{}

// Install implements [documents.Installer]. An edit goes to the values that win.
func (Application) Install(o *manifest.Object, draft *document.Draft, from *documents.Reading) *documents.Installation {
	if o.Kind != "Application" || o.Group() != "argoproj.io" || o.Patch != nil {
		return nil
	}
	i := newInstallation(o, draft, from)
	sources := sourcesOf(o.Node)
	i.IsWhole = sources != nil
	for _, s := range sources {
		s.path = slices.Concat(o.Path, s.path)
		if err := i.installSource(s); err != nil {
			i.fail(err)
		}
	}
	return &i.Installation
}

// argoSource is one of an Application's, and the path to it.
type argoSource struct {
	*node
	path document.Path
}

// sourcesOf leaves out spec.source where there is spec.sources, as Argo CD does.
func sourcesOf(application *node) (sources []argoSource) {
	for i, s := range document.Items(document.Get(application, "spec", "sources")) {
		sources = append(sources, argoSource{s, document.Path{}.Key("spec", "sources").Index(i)})
	}
	if single := document.Get(application, "spec", "source"); sources == nil && single != nil {
		sources = []argoSource{{single, document.Path{}.Key("spec", "source")}}
	}
	return sources
}

func argoChartPaths(root *node) (paths []string) {
	for _, s := range sourcesOf(root) {
		if path := document.TextAt(s.node, "path"); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (i *installation) installSource(s argoSource) error {
	name, inRepo := document.TextAt(s.node, "chart"), document.TextAt(s.node, "path")
	folder := ""
	if inRepo != "" {
		folder = inRepository(i.in, i.near(), inRepo)
	}
	hasOptions := document.Get(s.node, "helm") != nil || document.Get(s.node, "kustomize") != nil
	switch {
	case name == "" && inRepo == "" && document.Get(s.node, "ref") != nil && !hasOptions:
		return nil // it only lends its files to another source
	case name == "" && inRepo == "", document.Get(s.node, "plugin") != nil:
		return helm.ErrElsewhere
	case folder != "" && !isChart(folder):
		if !hasOptions && i.in.MayEdit(source.RealPath(folder)) {
			return nil // the walk reads that folder as Argo CD would
		}
		return helm.ErrElsewhere
	}
	chartPath, err := folder, error(nil)
	if folder == "" {
		chartPath, err = helm.LibraryOf(i.in).Find(argoReference(s))
	}
	if err != nil {
		return err
	}
	chart, err := helm.LibraryOf(i.in).Shared(chartPath)
	if err != nil {
		return err
	}
	release := i.newRelease(chart)
	options := document.Get(s.node, "helm")
	release.Name = cmp.Or(document.TextAt(options, "releaseName"), i.object.Name)
	release.Namespace = cmp.Or(document.TextAt(options, "namespace"), document.TextAt(i.object.Node, "spec", "destination", "namespace"))
	used, err := i.addArgoValues(release, s, folder)
	if err == nil {
		i.render(release, used)
	}
	return err
}

// argoReference takes a repository with no scheme for an OCI registry, as Argo CD does. A chart in another git repository has only a name.
func argoReference(s argoSource) fetch.Reference {
	name := document.TextAt(s.node, "chart")
	if name == "" {
		return fetch.Reference{Name: path.Base(document.TextAt(s.node, "path"))}
	}
	repository := document.TextAt(s.node, "repoURL")
	if !strings.Contains(repository, "://") {
		repository = "oci://" + repository
	}
	return fetch.Reference{Repository: repository, Name: name, Version: document.TextAt(s.node, "targetRevision")}
}

// addArgoValues merges as Argo CD does: valueFiles, then valuesObject or else values, then parameters.
// It returns the real paths of the files. folder is that of a chart in the repository, or empty.
func (i *installation) addArgoValues(release *helm.Release, s argoSource, folder string) (used []string, _ error) {
	options := document.Get(s.node, "helm")
	if document.Get(options, "fileParameters") != nil {
		return nil, &source.Error{Message: "it has fileParameters", Hint: "pipe in the output of argocd app manifests"}
	}
	for _, item := range document.Items(document.Get(options, "valueFiles")) {
		path, err := i.addValueFile(release, document.Text(item), folder)
		if err != nil && !document.IsTrue(document.Get(options, "ignoreMissingValueFiles")) {
			return nil, err
		}
		if path != "" {
			used = append(used, source.RealPath(path))
		}
	}
	if err := i.addInlineValues(release, options, s.path.Key("helm")); err != nil {
		return nil, err
	}
	for index, item := range document.Items(document.Get(options, "parameters")) {
		layer, err := helm.ParameterLayer(helm.Parameter{
			Name:     document.TextAt(item, "name"),
			Value:    document.TextAt(item, "value"),
			IsString: document.IsTrue(document.Get(item, "forceString")),
			Doc:      i.object.Doc,
			Path:     s.path.Key("helm", "parameters").Index(index).Key("value"),
			Draft:    i.draft,
		})
		if err != nil {
			return nil, err
		}
		release.Layers = append(release.Layers, layer)
		release.AlsoEdits = append(release.AlsoEdits, layer)
	}
	return used, nil
}

// addValueFile returns the path of a file on disk. Only a last file that is the Application's alone becomes the target of edits.
func (i *installation) addValueFile(release *helm.Release, name, folder string) (string, error) {
	release.Target = nil
	path := valueFilePath(i.in, i.near(), name, folder)
	if path == "" {
		layer, isThere, err := release.Chart.PackedLayer(name)
		if !isThere || err != nil {
			return "", &source.Error{Message: "its file of values " + name + " cannot be read", Hint: "give the folder that has it too"}
		}
		release.Layers = append(release.Layers, layer)
		return "", nil
	}
	file, err := source.OpenRegular(path)
	if err != nil {
		return "", err
	}
	layer, err := helm.FileLayer(file)
	if err != nil {
		return "", err
	}
	release.Layers = append(release.Layers, layer)
	realPath := source.RealPath(path)
	isChartsOwn := folder != "" && realPath == source.RealPath(filepath.Join(folder, "values.yaml"))
	if i.in.MayEdit(realPath) && usersOf(i.in)[realPath] <= 1 && !isChartsOwn {
		release.Target = layer
		release.AlsoEdits = append(release.AlsoEdits, layer)
	}
	return path, nil
}

// valueFilePath returns "" for a file that is not in the repository. A name may start with another source's $ref, or with a slash.
func valueFilePath(in *format.Input, near *format.File, name, folder string) string {
	if strings.HasPrefix(name, "$") || strings.HasPrefix(name, "/") {
		_, fromRoot, _ := strings.Cut(name, "/")
		return inRepository(in, near, fromRoot)
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if folder == "" || !source.IsRegular(path) || !helm.MayFollow(in, folder, path) {
		return ""
	}
	return path
}

// valueFileUsers counts, by a file's real path, the sources that take values from it.
type valueFileUsers map[string]int

func usersOf(in *format.Input) valueFileUsers {
	return format.Once(in, func() valueFileUsers {
		users := valueFileUsers{}
		for _, o := range catalogOf(in).objects {
			for _, s := range sourcesOf(o.root) {
				folder := ""
				if inRepo := document.TextAt(s.node, "path"); inRepo != "" {
					folder = inRepository(in, o.file, inRepo)
				}
				for _, item := range document.Items(document.Get(s.node, "helm", "valueFiles")) {
					users[source.RealPath(valueFilePath(in, o.file, document.Text(item), folder))]++
				}
			}
		}
		return users
	})
}

// addInlineValues makes them the target of edits, unless there are none and a file is.
func (i *installation) addInlineValues(release *helm.Release, options *node, at document.Path) error {
	hasObject := document.TypeOf(document.Get(options, "valuesObject")) != document.Null
	hasText := document.TextAt(options, "values") != ""
	if !hasObject && !hasText && release.Target != nil {
		return nil
	}
	newLayer, path := helm.TreeLayer, at.Key("valuesObject")
	if hasText && !hasObject {
		newLayer, path = helm.TextLayer, at.Key("values")
	}
	layer, err := newLayer(i.object.Doc, i.draft, path)
	release.Owner = i.ownerAt(path)
	release.Layers = append(release.Layers, layer)
	release.Target = layer
	return err
}
