package arm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

var armToken = lazy.Regexp(`'(?:[^']|'')*'|-?\w+|\S`)

// expression evaluates the text between an ARM expression's brackets. What it does not understand is unknown.
func (s *scope) expression(text string, at *node) *node {
	p := parser{scope: s, at: at, tokens: armToken().FindAllString(text, -1)}
	if value := p.value(0); !p.failed && len(p.tokens) == 0 && p.fits(value) {
		return value
	}
	return evaluated.Unknown()
}

type parser struct {
	*scope
	at     *node
	tokens []string
	failed bool
}

// fits charges for the size of a value, since references can double it at each step.
func (p *parser) fits(n *node) bool {
	p.reader.steps += len(n.Value) / evaluated.BytesPerStep
	return p.reader.spend(p.at) && !slices.ContainsFunc(n.Content, func(part *node) bool { return !p.fits(part) })
}

// next takes a token. It fails at the end.
func (p *parser) next() string {
	if p.failed || len(p.tokens) == 0 {
		p.failed = true
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

// take takes the next token if it is the one given.
func (p *parser) take(token string) bool {
	if p.failed || len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.failed = true
	}
}

// value parses and evaluates a literal, or a call and the members that are taken of its result.
func (p *parser) value(depth int) *node {
	if depth > document.MaxDepth {
		p.failed = true
	}
	token := p.next()
	if number, err := strconv.ParseInt(token, 10, 64); err == nil {
		return document.NewInt(number)
	}
	if len(token) > 1 && token[0] == '\'' {
		return document.NewString(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
	}
	var arguments []*node
	p.expect("(")
	for !p.failed && !p.take(")") {
		arguments = append(arguments, p.value(depth+1))
		p.take(",")
	}
	value := cmp.Or(p.call(strings.ToLower(token), arguments), evaluated.Unknown())
	for !p.failed {
		switch {
		case p.take("."):
			value = cmp.Or(evaluated.Get(value, p.next()), evaluated.Unknown())
		case p.take("["):
			value = cmp.Or(evaluated.Member(value, p.value(depth+1)), evaluated.Unknown())
			p.expect("]")
		default:
			return value
		}
	}
	return value
}

// call returns nil for what it cannot work out.
func (p *parser) call(name string, arguments []*node) *node {
	switch name {
	case "true", "false":
		return evaluated.Bool(name == "true")
	case "null":
		return document.NewNull()
	case "createarray":
		return document.NewList(arguments...)
	case "createobject":
		object := document.NewMap(nil)
		for pair := range slices.Chunk(arguments, 2) {
			if evaluated.IsUnknown(pair[0]) {
				return nil
			}
			object.Set(document.Text(pair[0]), pair[len(pair)-1])
		}
		return object.Node
	case "coalesce":
		if i := slices.IndexFunc(arguments, func(n *node) bool { return document.TypeOf(n) != document.Null }); i >= 0 {
			return arguments[i]
		}
		return document.NewNull()
	}
	if len(arguments) == 0 || evaluated.IsUnknown(arguments[0]) {
		return nil
	}
	first, last := arguments[0], arguments[len(arguments)-1]
	switch name {
	case "parameters", "variables":
		return p.lookUp(name, document.Text(first), p.at)
	case "if":
		if document.IsTrue(first) && len(arguments) == 3 {
			return arguments[1]
		}
		return last
	case "not":
		return evaluated.Bool(!document.IsTrue(first))
	case "empty":
		return evaluated.Bool(len(first.Content) == 0 && document.Text(first) == "")
	case "int":
		return evaluated.AsNumber(first)
	}
	if slices.ContainsFunc(arguments, evaluated.IsUnknown) {
		return nil
	}
	if !p.canAfford(name, arguments) {
		return nil
	}
	return combine(name, arguments)
}

// canAfford charges beforehand for a function that may repeat its arguments.
func (p *parser) canAfford(name string, arguments []*node) bool {
	if name != "concat" && name != "format" {
		return true
	}
	size := 0
	for _, argument := range arguments {
		size += len(argument.Value)/evaluated.BytesPerStep + len(argument.Content)
	}
	if name == "format" {
		size *= strings.Count(document.Text(arguments[0]), "{")
	}
	p.reader.steps += size
	return p.reader.spend(p.at)
}

var placeholder = lazy.Regexp(`\{\d+\}`)

// combine takes arguments that are known, at least at their top.
func combine(name string, arguments []*node) *node {
	first, last := arguments[0], arguments[len(arguments)-1]
	var items []*node
	var texts []string
	for _, argument := range arguments {
		items = append(items, document.Items(argument)...)
		texts = append(texts, document.Text(argument))
	}
	plain := !slices.ContainsFunc(arguments, func(n *node) bool {
		return document.TypeOf(n) != document.String && document.TypeOf(n) != document.Number
	})
	switch {
	case name == "tryget" && len(arguments) == 2:
		return cmp.Or(evaluated.Member(first, last), document.NewNull())
	case name == "equals" && !evaluated.HasUnknown(first) && !evaluated.HasUnknown(last):
		return evaluated.Bool(document.Equal(first, last))
	case name == "concat" && document.TypeOf(first) == document.List:
		return document.NewList(items...)
	case (name == "concat" || name == "string") && plain:
		return document.NewString(strings.Join(texts, ""))
	case name == "tolower" && plain:
		return document.NewString(strings.ToLower(texts[0]))
	case name == "format" && plain && !strings.ContainsAny(placeholder().ReplaceAllString(texts[0], ""), "{}"):
		return document.NewString(placeholder().ReplaceAllStringFunc(texts[0], func(match string) string {
			i, _ := strconv.Atoi(strings.Trim(match, "{}"))
			return texts[min(i, len(texts)-2)+1]
		}))
	}
	return nil
}
