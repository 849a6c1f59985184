package pipeline

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// ManifestExtensions are those of YAML and JSON.
var ManifestExtensions = []string{".yaml", ".yml", ".json"}

// otherLanguage is a kind of file that can hold probes, and that only its own tool can read.
type otherLanguage struct {
	endings []string
	what    string
	// cause is for a file with probe settings, or one that is named.
	cause *model.UnreadCause
}

var inTemplate = &model.UnreadCause{
	Code:        "template",
	Summary:     "probe settings in a template",
	Hint:        "render it, and give the output",
	HasSettings: true,
}

var otherLanguages = []otherLanguage{
	{
		endings: []string{".bicep"},
		what:    "Bicep",
		cause:   &model.UnreadCause{Code: "bicep", Summary: "Bicep", Hint: "run az bicep build --file on it, and give the JSON that comes out", HasSettings: true},
	},
	{
		endings: []string{".tf.json", ".tofu", ".tofu.json"},
		what:    "Terraform",
		cause:   &model.UnreadCause{Code: "terraform-file", Summary: "a .tf.json or .tofu file", Hint: "give the output of terraform show -json", HasSettings: true},
	},
	{
		endings: []string{".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".erb", ".ejs", ".mustache", ".envsubst", ".template", ".yaml.in", ".yml.in", ".jsonnet", ".libsonnet", ".cue"},
		what:    "a template",
		cause:   inTemplate,
	},
}

// The causes for which a whole file or folder stays unread.
var (
	templateOfContainers = &model.UnreadCause{Code: "template", Summary: "a template with containers", Hint: inTemplate.Hint}
	unrenderedChart      = &model.UnreadCause{Code: "chart", Summary: "a Helm chart, which is not rendered", Hint: "pipe in the output of helm template"}
	hiddenFolder         = &model.UnreadCause{Code: "hidden-folder", Summary: "a hidden folder that mentions probes", Hint: "name the folder to have it read"}
	linkedFolder         = &model.UnreadCause{Code: "linked-folder", Summary: "a link to a folder", Hint: "name the link to have it read"}
	noPermission         = &model.UnreadCause{Code: "no-access", Summary: "what cannot be opened", Hint: "check its permissions"}
	composeFile          = &model.UnreadCause{Code: "compose", Summary: "a Compose file", Hint: otherModel}
	ecsTask              = &model.UnreadCause{Code: "ecs", Summary: "an ECS task", Hint: otherModel}
)

const otherModel = "its health checks are not probes, so check them by hand"

func languageOf(name string) *otherLanguage {
	name = strings.ToLower(name)
	for i := range otherLanguages {
		if slices.ContainsFunc(otherLanguages[i].endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return &otherLanguages[i]
		}
	}
	return nil
}

// HasKnownEnding reports whether a walk looks at a file of this name.
func HasKnownEnding(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return slices.Contains(ManifestExtensions, extension) || extension == ".tf" || languageOf(name) != nil || slices.Contains(kustomize.FileNames, name)
}

// mayMatter is false for YAML or JSON in which no reader would find anything, so that it need not be parsed.
func mayMatter(text []byte) bool {
	return bytes.Contains(text, []byte("kind")) || bytes.Contains(text, []byte("ontainer")) ||
		bytes.Contains(text, []byte("services")) || clue.MayNameProbe(text)
}

// unreadIn returns what a file that cannot be parsed leaves unread: a template's probes, or else its containers.
func unreadIn(file *source.File, what string, withProbes *model.UnreadCause) []model.Unread {
	if at := clue.ProbeSetting(file.Text); at >= 0 {
		return []model.Unread{{Position: file.Position(at), What: what, Cause: withProbes}}
	}
	if at := clue.ContainerList(file.Text); at >= 0 {
		return []model.Unread{{Position: file.Position(at), What: what, Cause: templateOfContainers}}
	}
	return nil
}

// otherHealthChecks returns a document that describes containers for Compose or ECS, as unread.
func otherHealthChecks(doc *document.Document) []model.Unread {
	key, services := document.Entry(doc.Root, "services")
	for _, service := range document.Entries(services) {
		if document.Get(service, "image") != nil || document.Get(service, "build") != nil || document.Get(service, "healthcheck") != nil {
			return []model.Unread{{Position: doc.Position(key), What: "a Compose file", Cause: composeFile}}
		}
	}
	holders := []*document.Node{doc.Root, document.Get(doc.Root, "taskDefinition")}
	for _, resource := range document.Entries(document.Get(doc.Root, "Resources")) { // CloudFormation
		holders = append(holders, document.Get(resource, "Properties"))
	}
	for _, holder := range holders {
		for key := range document.Entries(holder) {
			if strings.EqualFold(document.Text(key), "containerDefinitions") {
				return []model.Unread{{Position: doc.Position(key), What: "an ECS task", Cause: ecsTask}}
			}
		}
	}
	return nil
}
