package document

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// syntaxError gives a parser's error its place in the file.
func (d *Document) syntaxError(err error) *source.Error {
	file := d.span.File
	// A file that was meant as JSON fell back to YAML, and JSON's complaint is the useful one.
	if isNamedJSON(file) || bytes.HasPrefix(bytes.TrimLeft(file.Text, "{[ \t\r\n"), []byte(`"`)) {
		if _, jsonErr := splitJSON(file); jsonErr != nil && d.span.Start == 0 {
			return jsonError(file, jsonErr)
		}
	}
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return source.Errorf(d.positionAt(0), "invalid YAML: %v", err)
	}
	offset := bytes.IndexFunc(d.text, isForbidden)
	if load.Mark.Line > 0 {
		offset = d.lines().offset(load.Mark.Line, load.Mark.Column)
	}
	// An unclosed quote or a missing colon is noticed far from where it is.
	if load.Stage == yaml.ScannerStage && load.ContextMark.Line > 0 {
		offset = d.lines().offset(load.ContextMark.Line, load.ContextMark.Column)
	}
	offset = max(offset, 0)
	failure := &source.Error{Position: d.positionAt(offset), Message: "invalid YAML: " + load.Message}
	switch {
	case strings.Contains(load.Message, TooDeep):
		failure.Message = TooDeep
	case bytes.HasPrefix(d.text[offset:], []byte("\t")):
		failure.Hint = "YAML is indented with spaces, not tabs"
	case bytes.HasPrefix(d.text[offset:], []byte("*")):
		failure.Message, _, _ = strings.Cut(failure.Message, " '") // what follows the * may be a password
		failure.Hint = "a * starts an alias, so put a pattern in quotes"
	case templateAction().Match(d.text):
		failure.Hint = renderFirst
	case load.ContextMsg != "" && load.ContextMark.Line > 0:
		context := d.positionAt(d.lines().offset(load.ContextMark.Line, load.ContextMark.Column))
		failure.Message += fmt.Sprintf(" (%s that starts on line %d)", load.ContextMsg, context.Line)
	}
	return failure
}

const renderFirst = "this looks like a Helm template; pipe in the output of helm template"

var templateAction = lazy.Regexp(`(^|[^$]){{-? *(\.|\$|if |include |toYaml |range |with |template )`)

// CheckRendered returns an error for a "{{ … }}" outside quotes. YAML reads it
// as a map with a map for a key, which no Kubernetes object can have.
func (d *Document) CheckRendered() error {
	if d.mapAsKey == nil {
		return nil
	}
	return &source.Error{Position: d.Position(d.mapAsKey), Message: "a map stands where a key should", Hint: renderFirst}
}

func isNamedJSON(file *source.File) bool { return strings.EqualFold(filepath.Ext(file.Name), ".json") }

// checkLooseJSON looks at a .json file that only YAML can read. A trailing comma
// is harmless, but a missing one glues values into a string without quotes.
func (d *Document) checkLooseJSON() error {
	if d.span.JSON || !isNamedJSON(d.span.File) || !looksLikeJSON(d.text) {
		return nil
	}
	var glued func(n *Node) bool
	glued = func(n *Node) bool {
		if n.Kind == yaml.ScalarNode {
			return n.Style == 0 && strings.ContainsAny(n.Value, " \n")
		}
		return slices.ContainsFunc(n.Content, glued)
	}
	if _, err := splitJSON(d.span.File); err != nil && glued(d.Root) {
		return jsonError(d.span.File, err)
	}
	return nil
}

func jsonError(file *source.File, err error) *source.Error {
	offset := len(file.Text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = min(int(syntax.ByteOffset), offset), syntax.Err
	}
	if strings.Contains(err.Error(), "max depth") {
		return source.Errorf(file.Position(offset), TooDeep)
	}
	return source.Errorf(file.Position(offset), "invalid JSON: %v", err)
}

// isForbidden reports whether YAML refuses a character wherever it stands.
func isForbidden(r rune) bool {
	return (r < ' ' && !isSpace(byte(r))) || (r >= 0x7f && r < 0xa0 && r != 0x85) || r == 0xfffe || r == 0xffff
}
