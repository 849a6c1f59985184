package azure

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// scope is the parameters and variables of one ARM template.
type scope struct {
	text     *documentText
	template *node
	// outer is the scope of the deployment that holds the template, and passed is that deployment's parameters, or those of the user's files.
	outer  *scope
	passed *node
	// values caches by "parameters/name" or "variables/name". One that is being worked out is nil.
	values map[string]*node
}

// resources reads the apps of a template at a path, and those of its nested deployments.
func (s *scope) resources(template *node, path document.Path) (pods []*model.Pod) {
	visit := func(resource *node, at document.Path) {
		nested := get(resource, "properties", "template")
		if !strings.EqualFold(document.Text(get(resource, "type")), "Microsoft.Resources/deployments") {
			pods = append(pods, s.text.app(s, resource, at)...)
			return
		}
		inner := s
		if strings.EqualFold(document.Text(get(resource, "properties", "expressionEvaluationOptions", "scope")), "inner") || get(template, "languageVersion") != nil {
			inner = &scope{text: s.text, template: nested, outer: s, passed: get(resource, "properties", "parameters")}
		}
		pods = append(pods, inner.resources(nested, spelt(resource, at, "properties", "template"))...)
	}
	list := get(template, "resources")
	path = spelt(template, path, "resources")
	for i, resource := range document.Items(list) {
		visit(resource, path.Index(i))
	}
	for name, resource := range document.Entries(list) {
		visit(resource, path.Key(document.Text(name)))
	}
	return pods
}

// lookUp returns the value of one of the "parameters" or "variables".
func (s *scope) lookUp(section, name string, at *node) *node {
	key := section + "/" + strings.ToLower(name)
	if value, started := s.values[key]; value != nil {
		return value
	} else if started {
		s.text.err = cmp.Or[error](s.text.err, source.Errorf(s.text.doc.Position(at), "%s('%s') is defined in terms of itself", section, name))
		return newUnknown()
	} else if s.values == nil {
		s.values = map[string]*node{}
	}
	s.values[key] = nil
	value := newUnknown()
	if written, in := s.definition(section, name); written != nil {
		value = s.text.evaluate(in, document.Place{Value: written})
		if in != s {
			value = cmp.Or(get(value, "value"), newUnknown()) // else it is a Key Vault reference
		}
	} else if section == "parameters" && s.outer != nil && document.TypeOf(s.passed) != document.String && document.IsTrue(get(s.template, section, name, "nullable")) {
		value = document.NewNull()
	}
	s.values[key] = value
	return value
}

// definition returns what gives a parameter or a variable its value, and the scope of that. It is nil for a secure one.
func (s *scope) definition(section, name string) (*node, *scope) {
	declared := get(s.template, section, name)
	switch {
	case section == "variables":
		return declared, s
	case s.isSecure(declared, map[*node]bool{}), document.TypeOf(s.passed) == document.String:
		return nil, nil
	case get(s.passed, name) != nil:
		return get(s.passed, name), s.outer
	}
	return get(declared, "defaultValue"), s
}

// isSecure reports whether any part of a declared type is.
func (s *scope) isSecure(declared *node, seen map[*node]bool) bool {
	if declared == nil || seen[declared] {
		return false
	}
	seen[declared] = true
	if strings.HasPrefix(strings.ToLower(document.Text(get(declared, "type"))), "secure") {
		return true
	}
	if target, local := strings.CutPrefix(document.Text(get(declared, "$ref")), "#/"); local && s.isSecure(get(s.template, strings.Split(target, "/")...), seen) {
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
func (d *documentText) describe(s *scope, expression string, at *node) string {
	match := firstReference().FindStringSubmatch(expression)
	if match == nil {
		return "the expression at " + d.line(at)
	}
	written, _ := s.definition(strings.ToLower(match[1]), match[2])
	return match[0] + " at " + d.line(cmp.Or(written, get(s.template, match[1], match[2]), at))
}

// readParameters returns what the parameter files give, the last one winning. Terraform's files are passed over.
func (d *documentText) readParameters(files []*source.File) (*node, error) {
	passed := document.NewMap(nil)
	d.given = map[*node]source.Position{}
	for _, file := range files {
		if strings.HasSuffix(strings.TrimSuffix(file.Name, ".json"), ".tfvars") {
			continue
		} else if filepath.Ext(file.Name) == ".bicepparam" {
			return nil, &source.Error{Position: source.Position{File: file.Name}, Message: "Bicep is not read", Hint: "run az bicep build-params --file on it, and give the JSON that comes out"}
		}
		plain, err := standardized(file)
		if err != nil {
			return nil, err
		}
		doc, err := document.Split(plain)[0].Parse()
		if err != nil {
			return nil, err
		}
		for key, value := range document.Entries(cmp.Or(get(doc.Root, "parameters"), doc.Root)) {
			passed.Set(document.Text(key), value)
			d.given[value] = doc.Position(key)
		}
	}
	return passed.Node, nil
}
