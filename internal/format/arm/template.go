package arm

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// scope is the parameters and variables of one template.
type scope struct {
	reader   *reader
	template *node
	// outer is the scope of the deployment that holds the template, or nil.
	outer *scope
	// passed holds the parameters of that deployment, or else those of the user's files.
	passed *node
	// values caches by "parameters/name" or "variables/name". One that is being worked out is nil.
	values map[string]*node
}

// readResources takes the apps of a template at a path, and those of its nested deployments.
func (s *scope) readResources(template *node, path document.Path) {
	resources := evaluated.Get(template, "resources")
	path = pathAsWritten(template, path, "resources")
	for i, resource := range document.Items(resources) {
		s.readResource(template, resource, path.Index(i))
	}
	for name, resource := range document.Entries(resources) {
		s.readResource(template, resource, path.Key(document.Text(name)))
	}
}

func (s *scope) readResource(template, resource *node, path document.Path) {
	if !strings.EqualFold(document.Text(evaluated.Get(resource, "type")), "Microsoft.Resources/deployments") {
		s.reader.readResource(s, resource, path)
		return
	}
	properties := evaluated.Get(resource, "properties")
	nested := evaluated.Get(properties, "template")
	asksForOwnScope := strings.EqualFold(document.Text(evaluated.Get(properties, "expressionEvaluationOptions", "scope")), "inner")
	inner := s
	if asksForOwnScope || evaluated.Get(template, "languageVersion") != nil {
		inner = &scope{reader: s.reader, template: nested, outer: s, passed: evaluated.Get(properties, "parameters")}
	}
	inner.readResources(nested, pathAsWritten(resource, path, "properties", "template"))
}

// lookUp returns the value of one of the "parameters" or "variables".
func (s *scope) lookUp(section, name string, at *node) *node {
	key := section + "/" + strings.ToLower(name)
	value, started := s.values[key]
	if value != nil {
		return value
	}
	if started {
		s.reader.fail(at, section+"('"+name+"') is defined in terms of itself")
		return evaluated.Unknown()
	}
	if s.values == nil {
		s.values = map[string]*node{}
	}
	s.values[key] = nil
	s.values[key] = s.workOut(section, name)
	return s.values[key]
}

func (s *scope) workOut(section, name string) *node {
	written, definedIn := s.definition(section, name)
	if written == nil {
		// A nested deployment's nullable parameter is null if it is left out. The user may still give the outermost template one.
		isLeftOut := section == "parameters" && s.outer != nil && document.TypeOf(s.passed) != document.String
		if isLeftOut && document.IsTrue(evaluated.Get(s.template, section, name, "nullable")) {
			return document.NewNull()
		}
		return evaluated.Unknown()
	}
	value := s.reader.evaluate(definedIn, document.Place{Value: written})
	if definedIn == s {
		return value
	}
	return cmp.Or(evaluated.Get(value, "value"), evaluated.Unknown()) // one that is passed with no value is a Key Vault reference
}

// definition returns what gives a parameter or a variable its value, and the scope of that. It is nil for a secure one.
func (s *scope) definition(section, name string) (*node, *scope) {
	declared := evaluated.Get(s.template, section, name)
	switch {
	case section == "variables":
		return declared, s
	case s.isSecure(declared, map[*node]bool{}):
		return nil, nil
	case document.TypeOf(s.passed) == document.String: // one expression gives all the parameters
		return nil, nil
	case evaluated.Get(s.passed, name) != nil:
		return evaluated.Get(s.passed, name), s.outer
	}
	return evaluated.Get(declared, "defaultValue"), s
}

// isSecure reports whether any part of a declared type is.
func (s *scope) isSecure(declared *node, seen map[*node]bool) bool {
	if declared == nil || seen[declared] {
		return false
	}
	seen[declared] = true
	if strings.HasPrefix(strings.ToLower(document.Text(evaluated.Get(declared, "type"))), "secure") {
		return true
	}
	target, isLocal := strings.CutPrefix(document.Text(evaluated.Get(declared, "$ref")), "#/")
	if isLocal && s.isSecure(evaluated.Get(s.template, strings.Split(target, "/")...), seen) {
		return true
	}
	for _, part := range declared.Content {
		if s.isSecure(part, seen) {
			return true
		}
	}
	return false
}

var firstReference = lazy.Regexp(`(?i)(parameters|variables)\('([\w.-]+)'\)`)

// describe names an expression by the first thing that it refers to, and never by its text.
func (s *scope) describe(expression string, at *node) string {
	match := firstReference().FindStringSubmatch(expression)
	if match == nil {
		return "the expression at " + s.reader.line(at)
	}
	written, _ := s.definition(strings.ToLower(match[1]), match[2])
	return match[0] + " at " + s.reader.line(cmp.Or(written, evaluated.Get(s.template, match[1], match[2]), at))
}

// readParameters returns what the parameter files give, the last one winning. Terraform's files are passed over.
func (r *reader) readParameters(files []*source.File) (*node, error) {
	passed := document.NewMap(nil)
	r.given = map[*node]source.Position{}
	for _, file := range files {
		if strings.HasSuffix(strings.TrimSuffix(file.Name, ".json"), ".tfvars") {
			continue
		}
		doc, err := parseParameters(file)
		if err != nil {
			return nil, err
		}
		for key, value := range document.Entries(cmp.Or(evaluated.Get(doc.Root, "parameters"), doc.Root)) {
			passed.Set(document.Text(key), value)
			r.given[value] = doc.Position(key)
		}
	}
	return passed.Node, nil
}

func parseParameters(file *source.File) (*document.Document, error) {
	if filepath.Ext(file.Name) == ".bicepparam" {
		return nil, &source.Error{
			Position: source.Position{File: file.Name},
			Message:  "Bicep is not read",
			Hint:     "run az bicep build-params --file on it, and give the JSON that comes out",
		}
	}
	plain, err := withoutComments(file)
	if err != nil {
		return nil, err
	}
	return document.Split(plain)[0].Parse()
}
