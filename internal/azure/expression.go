package azure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

var armToken = lazy.Regexp(`'(?:[^']|'')*'|-?\w+|\S`)

// expression evaluates the text between an ARM expression's brackets. What it does not understand is unknown.
func (s *scope) expression(text string, at *node) *node {
	p := parser{scope: s, at: at, tokens: armToken().FindAllString(text, -1)}
	if value := p.value(0); !p.failed && len(p.tokens) == 0 && p.fits(value) {
		return value
	}
	return newUnknown()
}

type parser struct {
	*scope
	at     *node
	tokens []string
	failed bool
}

// fits charges for the size of a value, since references can double it at each step.
func (p *parser) fits(n *node) bool {
	p.text.steps += len(n.Value) / bytesPerStep
	return p.text.spend(p.at) && !slices.ContainsFunc(n.Content, func(part *node) bool { return !p.fits(part) })
}

func (p *parser) next() (token string) {
	if p.failed = p.failed || len(p.tokens) == 0; !p.failed {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *parser) take(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *parser) expect(token string) { p.failed = !p.take(token) || p.failed }

func (p *parser) value(depth int) *node {
	p.failed = p.failed || depth > document.MaxDepth
	token := p.next()
	if number, err := strconv.ParseInt(token, 10, 64); err == nil {
		return document.NewInt(number)
	} else if len(token) > 1 && token[0] == '\'' {
		return document.NewString(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
	}
	var arguments []*node
	for p.expect("("); !p.failed && !p.take(")"); p.take(",") {
		arguments = append(arguments, p.value(depth+1))
	}
	value := cmp.Or(p.call(strings.ToLower(token), arguments), newUnknown())
	for !p.failed {
		switch {
		case p.take("."):
			value = cmp.Or(get(value, p.next()), newUnknown())
		case p.take("["):
			value = cmp.Or(member(value, p.value(depth+1)), newUnknown())
			p.expect("]")
		default:
			return value
		}
	}
	return value
}

func member(n, key *node) *node {
	if i, isIndex := document.Int(key); isIndex && i >= 0 && i < int64(len(document.Items(n))) {
		return document.Items(n)[i]
	}
	return get(n, document.Text(key))
}

func newBool(value bool) *node {
	n, _ := document.ParseValue(strconv.FormatBool(value))
	return n
}

func hasUnknown(n *node) bool { return isUnknown(n) || slices.ContainsFunc(n.Content, hasUnknown) }

// call returns nil for what it cannot work out.
func (p *parser) call(name string, arguments []*node) *node {
	switch name {
	case "true", "false":
		return newBool(name == "true")
	case "null":
		return document.NewNull()
	case "createarray":
		return document.NewList(arguments...)
	case "createobject":
		object := document.NewMap(nil)
		for pair := range slices.Chunk(arguments, 2) {
			if isUnknown(pair[0]) {
				return nil
			}
			object.Set(document.Text(pair[0]), pair[len(pair)-1])
		}
		return object.Node
	case "coalesce":
		return cmp.Or(append(slices.DeleteFunc(arguments, func(n *node) bool { return document.TypeOf(n) == document.Null }), document.NewNull())...)
	}
	if len(arguments) == 0 || isUnknown(arguments[0]) {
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
		return newBool(!document.IsTrue(first))
	case "empty":
		return newBool(len(first.Content) == 0 && document.Text(first) == "")
	case "int":
		return asNumber(first)
	}
	if slices.ContainsFunc(arguments, isUnknown) {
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
		size += len(argument.Value)/bytesPerStep + len(argument.Content)
	}
	if name == "format" {
		size *= strings.Count(document.Text(arguments[0]), "{")
	}
	p.text.steps += size
	return p.text.spend(p.at)
}

var placeholder = lazy.Regexp(`\{\d+\}`)

// combine takes arguments that are known, at least at their top.
func combine(name string, arguments []*node) *node {
	first, last := arguments[0], arguments[len(arguments)-1]
	var items []*node
	var texts []string
	for _, argument := range arguments {
		items, texts = append(items, document.Items(argument)...), append(texts, document.Text(argument))
	}
	plain := !slices.ContainsFunc(arguments, func(n *node) bool {
		return document.TypeOf(n) != document.String && document.TypeOf(n) != document.Number
	})
	switch {
	case name == "tryget" && len(arguments) == 2:
		return cmp.Or(member(first, last), document.NewNull())
	case name == "equals" && !hasUnknown(first) && !hasUnknown(last):
		return newBool(document.Equal(first, last))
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
