package gitops

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// addParameters puts those with forceString last, since Helm applies --set-string after --set.
func (i *installation) addParameters(release *helm.Release, s *argoSource) error {
	override, err := s.parameterOverride()
	if err != nil {
		return err
	}
	doc, draft, at := i.object.Doc, i.draft, s.at.Key("helm", "parameters")
	items := document.Items(document.Get(s.node, "helm", "parameters"))
	if override != nil {
		doc, draft, at = override, nil, document.Path{}.Key("helm", "parameters")
		items = document.Items(document.Get(override.Root, "helm", "parameters"))
	}
	var plain, forced []helm.Layer
	for index, item := range items {
		isString := document.IsTrue(document.Get(item, "forceString"))
		layer, err := helm.ParameterLayer(helm.Parameter{
			Name:     document.TextAt(item, "name"),
			Value:    document.TextAt(item, "value"),
			Expand:   s.expandParameter,
			IsString: isString,
			Doc:      doc,
			Path:     at.Index(index).Key("value"),
			Draft:    draft,
		})
		switch {
		case err != nil:
			return err
		case isString:
			forced = append(forced, layer)
		default:
			plain = append(plain, layer)
		}
	}
	release.Layers = slices.Concat(release.Layers, plain, forced)
	release.AlsoEdits = slices.Concat(release.AlsoEdits, plain, forced)
	return nil
}

// addFileParameters gives each its file's text, as --set-file does. They win over all other values, and take no edit.
func (i *installation) addFileParameters(release *helm.Release, s *argoSource) error {
	opener := chartFiles{repository: s.repository, chart: release.Chart}
	for index, item := range document.Items(document.Get(s.node, "helm", "fileParameters")) {
		name := document.TextAt(item, "path")
		file, err := s.locate(name)
		if err != nil {
			return err
		}
		if !opener.exists(file) {
			return missingFile(name)
		}
		opened, err := opener.open(file)
		if err != nil {
			return err
		}
		layer, err := helm.ParameterLayer(helm.Parameter{
			Name:     document.TextAt(item, "name"),
			Value:    escapeForSet.Replace(string(opened.Text)),
			IsString: true,
			Doc:      i.object.Doc,
			Path:     s.at.Key("helm", "fileParameters").Index(index).Key("path"),
		})
		if err != nil {
			return err
		}
		release.Layers = append(release.Layers, layer)
	}
	return nil
}

var escapeCommas = strings.NewReplacer(`\,`, `\,`, ",", `\,`)

// expandParameter takes a comma for text, unless the value is a list in braces.
func (s *argoSource) expandParameter(written string) string {
	value := s.expandVariables(written)
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return escapeCommas.Replace(value)
}

// expandVariables fills in Argo CD's build environment, where any other variable is empty. A commit's hash is not known, and stays.
func (s *argoSource) expandVariables(written string) string {
	return os.Expand(written, func(name string) string {
		switch name {
		case "$":
			return "$"
		case "ARGOCD_APP_NAME":
			return s.applicationName()
		case "ARGOCD_APP_NAMESPACE":
			return s.destinationNamespace()
		case "ARGOCD_APP_PROJECT_NAME":
			return document.TextAt(s.application, "spec", "project")
		case "ARGOCD_APP_SOURCE_REPO_URL":
			return s.text("repoURL")
		case "ARGOCD_APP_SOURCE_PATH":
			return s.text("path")
		case "ARGOCD_APP_SOURCE_TARGET_REVISION":
			return s.text("targetRevision")
		case "ARGOCD_APP_REVISION", "ARGOCD_APP_REVISION_SHORT", "ARGOCD_APP_REVISION_SHORT_8":
			return "$" + name
		}
		return ""
	})
}

var errOverrideFile = unsupported("an Application whose .argocd-source file overrides more than parameters and images", pipeArgosManifests)

// parameterOverride returns the file in the source's folder that replaces its Helm parameters, or nil.
// Argo CD Image Updater writes such files.
func (s *argoSource) parameterOverride() (override *document.Document, _ error) {
	if s.folder == nil {
		return nil, nil
	}
	opener := chartFiles{repository: s.repository}
	for _, name := range []string{".argocd-source.yaml", s.ownOverrideName()} {
		path := filepath.Join(s.folder.path, name)
		if !source.IsRegular(path) {
			continue
		}
		file, err := opener.open(chartFile{path: path})
		if err != nil {
			return nil, err
		}
		doc, err := document.Split(file)[0].Parse()
		if err != nil {
			return nil, err
		}
		if !overridesOnlyParameters(doc.Root) {
			return nil, errOverrideFile
		}
		if document.Get(doc.Root, "helm", "parameters") != nil {
			override = doc
		}
	}
	return override, nil
}

// ownOverrideName has the Application's namespace too, if that is not Argo CD's own. Only such a file shows that it is not.
func (s *argoSource) ownOverrideName() string {
	qualified := ".argocd-source-" + document.TextAt(s.application, "metadata", "namespace") + "_" + s.applicationName() + ".yaml"
	if source.IsRegular(filepath.Join(s.folder.path, qualified)) {
		return qualified
	}
	return ".argocd-source-" + s.applicationName() + ".yaml"
}

func overridesOnlyParameters(root *node) bool {
	for key := range document.Entries(document.Get(root, "helm")) {
		if document.Text(key) != "parameters" {
			return false
		}
	}
	return !changesOverlay(document.Get(root, "kustomize")) && !isSet(root, "plugin") && !isSet(root, "directory")
}
