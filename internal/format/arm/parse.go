package arm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// expression is a literal, or a call and the members that are taken of its result.
type expression struct {
	literal *node
	// function is in lower case. That of a user's function has its namespace and a dot before it.
	function  string
	arguments []*expression
	// members holds the key or the index of each ".name" and "[expression]" after the call.
	members []*expression
}

// text returns the text of a literal, and "" for a call.
func (e *expression) text() string { return document.Text(e.literal) }

// parsedExpression is what one string of a template says.
type parsedExpression struct {
	// root is a call of no function, and so unknown, if the string is no valid expression.
	root *expression
	// references lists each parameter and variable that it names, up to two.
	references []reference
	// keys holds the literal keys that it gives to createObject, in the order of the text.
	keys []*node
}

type parser struct {
	parsedExpression
	rest   string
	failed bool
}

// parse takes the text between an expression's brackets.
func parse(text string) *parsedExpression {
	p := &parser{rest: text}
	p.root = p.expression(0)
	p.skipSpace()
	if p.failed || p.rest != "" {
		p.root = &expression{}
	}
	return &p.parsedExpression
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

// take passes over a mark if it comes next.
func (p *parser) take(mark string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *parser) expect(mark string) {
	if !p.take(mark) {
		p.failed = true
	}
}

// word takes a name or a number.
func (p *parser) word() string {
	p.skipSpace()
	end := strings.IndexAny(p.rest, " \t\r\n()[].,'")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	p.failed = p.failed || word == ""
	return word
}

// quoted takes the rest of a string, in which two quotes stand for one.
func (p *parser) quoted() *expression {
	var text strings.Builder
	for {
		piece, rest, isClosed := strings.Cut(p.rest, "'")
		p.failed = p.failed || !isClosed
		text.WriteString(piece)
		var goesOn bool
		p.rest, goesOn = strings.CutPrefix(rest, "'")
		if !goesOn {
			return &expression{literal: document.NewString(text.String())}
		}
		text.WriteByte('\'')
	}
}

func (p *parser) expression(depth int) *expression {
	if depth > document.MaxDepth {
		p.failed = true
		return &expression{}
	}
	if p.take("'") {
		return p.quoted()
	}
	name := p.word()
	if p.failed {
		return &expression{}
	}
	if strings.ContainsAny(name[:1], "-0123456789") {
		number, err := strconv.ParseInt(name, 10, 64)
		p.failed = err != nil
		return &expression{literal: document.NewInt(number)}
	}
	if p.take(".") {
		name += "." + p.word()
	}
	call := &expression{function: strings.ToLower(name)}
	p.arguments(call, depth)
	p.noteReference(call)
	p.members(call, depth)
	return call
}

func (p *parser) arguments(call *expression, depth int) {
	p.expect("(")
	if p.take(")") {
		return
	}
	for hasMore := true; hasMore && !p.failed; hasMore = p.take(",") {
		argument := p.expression(depth + 1)
		isKey := call.function == "createobject" && len(call.arguments)%2 == 0
		if isKey && argument.literal != nil {
			p.keys = append(p.keys, argument.literal)
		}
		call.arguments = append(call.arguments, argument)
	}
	p.expect(")")
}

func (p *parser) members(call *expression, depth int) {
	for !p.failed {
		switch {
		case p.take("."):
			call.members = append(call.members, &expression{literal: document.NewString(p.word())})
		case p.take("["):
			call.members = append(call.members, p.expression(depth+1))
			p.expect("]")
		default:
			return
		}
	}
}

func (p *parser) noteReference(call *expression) {
	isReference := call.function == sectionParameters || call.function == sectionVariables
	if !isReference || len(call.arguments) != 1 || len(p.references) == 2 {
		return
	}
	named := reference{section: call.function, name: call.arguments[0].text()}
	if !slices.Contains(p.references, named) {
		p.references = append(p.references, named)
	}
}
