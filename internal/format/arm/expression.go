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
	value := p.value(0)
	if p.failed || len(p.tokens) > 0 {
		return evaluated.Unknown()
	}
	isWithinLimit := p.charge(value)
	if !isWithinLimit {
		return evaluated.Unknown()
	}
	return value
}

// parser evaluates one expression as it reads it. at is the string that holds the expression.
type parser struct {
	*scope
	at     *node
	tokens []string
	failed bool
}

// charge counts the size of a value, since references can double it at each step. It reports whether evaluation may go on.
func (p *parser) charge(n *node) bool {
	p.reader.steps += len(n.Value) / evaluated.BytesPerStep
	mayGoOn := p.reader.spend(p.at)
	for i := 0; mayGoOn && i < len(n.Content); i++ {
		mayGoOn = p.charge(n.Content[i])
	}
	return mayGoOn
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

// combine is [parser.call] for the functions that need all their arguments. Those are known, though they may have unknown parts.
func combine(name string, arguments []*node) *node {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch {
	case name == "tryget" && len(arguments) == 2:
		return cmp.Or(evaluated.Member(first, last), document.NewNull())
	case name == "equals" && !evaluated.HasUnknown(first) && !evaluated.HasUnknown(last):
		return evaluated.Bool(document.Equal(first, last))
	case name == "concat" && document.TypeOf(first) == document.List:
		var items []*node
		for _, argument := range arguments {
			items = append(items, document.Items(argument)...)
		}
		return document.NewList(items...)
	}
	return combineTexts(name, arguments)
}

// combineTexts is [combine] for the functions that make a string. It returns nil unless each argument is a string or a number.
func combineTexts(name string, arguments []*node) *node {
	var texts []string
	for _, argument := range arguments {
		if t := document.TypeOf(argument); t != document.String && t != document.Number {
			return nil
		}
		texts = append(texts, document.Text(argument))
	}
	switch name {
	case "concat", "string":
		return document.NewString(strings.Join(texts, ""))
	case "tolower":
		return document.NewString(strings.ToLower(texts[0]))
	case "format":
		return fillIn(texts[0], texts[1:])
	}
	return nil
}

// fillIn puts values in the place of "{0}", "{1}" and so on. It returns nil
// for any other use of braces, such as "{0:N2}", and for a placeholder that has no value.
func fillIn(pattern string, values []string) *node {
	if strings.ContainsAny(placeholder().ReplaceAllString(pattern, ""), "{}") {
		return nil
	}
	lacksValue := false
	text := placeholder().ReplaceAllStringFunc(pattern, func(match string) string {
		i, err := strconv.Atoi(strings.Trim(match, "{}"))
		if err != nil || i >= len(values) {
			lacksValue = true
			return ""
		}
		return values[i]
	})
	if lacksValue {
		return nil
	}
	return document.NewString(text)
}
