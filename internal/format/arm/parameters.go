package arm

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// templateKey holds, in a file that [ParameterFile] has made, the real path of the only template that it is for.
const templateKey = "$probesmithTemplate"

// givenParameters is what the user's files give the outermost template.
type givenParameters struct {
	// entries holds each {"value": …} by its name in lower case. It is nil if there is no file.
	entries map[string]*node
	places  map[*node]source.Position
	// unused names the files that are for another template.
	unused []string
}

// Parameter is a value for a template, and the line that sets it.
type Parameter struct {
	Name  string
	Line  int
	Value *document.Node
}

// ParameterFile returns a parameter file in JSON that stands for a file in another language. It keeps that file's name, and
// each parameter's line. template is the real path of the template that it is for, or is empty if it is for any.
func ParameterFile(name, template string, parameters []Parameter) *source.File {
	text := appendJSON([]byte(`{"`+templateKey+`": `), document.NewString(template))
	text = append(text, `, "parameters": {`...)
	line := 1
	for i, parameter := range parameters {
		if i > 0 {
			text = append(text, ',')
		}
		for ; line < parameter.Line; line++ {
			text = append(text, '\n')
		}
		text = appendJSON(text, document.NewString(parameter.Name))
		text = append(text, ':')
		text = appendJSON(text, document.NewMap(nil).Set("value", parameter.Value).Node)
	}
	return &source.File{Name: name, Text: append(text, "}}"...)}
}

// GivesParameters reports whether one of the user's files of variables gives parameters to the template of this name.
func GivesParameters(file *source.File, template string) bool {
	doc, err := parseParameters(file)
	return err == nil && doc != nil && isFor(doc, template)
}

func isFor(parameters *document.Document, template string) bool {
	only := document.TextAt(parameters.Root, templateKey)
	return only == "" || only == source.RealPath(template)
}

// parseParameters returns nil for a file of Terraform's.
func parseParameters(file *source.File) (*document.Document, error) {
	if strings.HasSuffix(strings.TrimSuffix(file.Name, ".json"), ".tfvars") {
		return nil, nil
	}
	plain, err := asPlainJSON(file)
	if err != nil {
		return nil, err
	}
	return document.Split(plain)[0].Parse()
}

// readParameters returns what the files give a template, the last one winning.
func readParameters(files []*source.File, template string) (given givenParameters, _ error) {
	for _, file := range files {
		doc, err := parseParameters(file)
		switch {
		case err != nil:
			return given, err
		case doc == nil:
		case isFor(doc, template):
			given.add(doc)
		default:
			given.unused = append(given.unused, file.Name)
		}
	}
	return given, nil
}

func (g *givenParameters) add(doc *document.Document) {
	if g.entries == nil {
		g.entries = map[string]*node{}
		g.places = map[*node]source.Position{}
	}
	hasPlaceholders := bytes.Contains(doc.Text(), []byte("${"))
	for key, entry := range document.Entries(cmp.Or(evaluated.Get(doc.Root, sectionParameters), doc.Root)) {
		if hasPlaceholders {
			entry = withoutPlaceholders(entry)
		}
		g.entries[strings.ToLower(document.Text(key))] = entry
		g.places[entry] = doc.Position(key)
	}
}

// placeholder matches what azd fills in from its environment, such as ${PORT} or ${PORT=80}.
var placeholder = lazy.Regexp(`\$\{\w[^}]*\}`)

func withoutPlaceholders(n *node) *node {
	if placeholder().MatchString(document.Text(n)) {
		return evaluated.Unknown()
	}
	return document.MapChildren(n, func(_ string, child *node) *node { return withoutPlaceholders(child) })
}
