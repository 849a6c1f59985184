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
	startsWithString := bytes.HasPrefix(bytes.TrimLeft(file.Text, "{[ \t\r\n"), []byte(`"`))
	if isNamedJSON(file) || startsWithString {
		if _, jsonErr := splitJSON(file); jsonErr != nil && d.span.Start == 0 {
			return jsonError(file, jsonErr)
		}
	}
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return source.Errorf(d.positionAt(0), "invalid YAML: %v", err)
	}
	offset := d.offsetOfError(load)
	failure := &source.Error{Position: d.positionAt(offset), Message: "invalid YAML: " + load.Message}
	switch {
	case isFromDepthLimit(load):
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

// offsetOfError returns the place that the user has to look at.
func (d *Document) offsetOfError(load *yaml.LoadError) int {
	switch {
	case load.Stage == yaml.ScannerStage && load.ContextMark.Line > 0:
		// An unclosed quote or a missing colon is noticed far from where it is.
		return d.lines().offset(load.ContextMark.Line, load.ContextMark.Column)
	case load.Mark.Line > 0:
		return d.lines().offset(load.Mark.Line, load.Mark.Column)
	}
	return max(bytes.IndexFunc(d.text, isForbidden), 0)
}

// isFromDepthLimit reports whether depthLimit stopped the parser. The library does not wrap
// the error that depthLimit returns, so the library's own words are the only signal.
func isFromDepthLimit(load *yaml.LoadError) bool {
	return load.ContextMsg == "while increasing flow level" || load.ContextMsg == "while increasing indent level"
}

const renderFirst = "this looks like a Helm template; pipe in the output of helm template"

var templateAction = lazy.Regexp(`(^|[^$]){{-? *(\.|\$|if |include |toYaml |range |with |template )`)

// CheckRendered returns an error for a "{{ … }}" outside quotes. YAML reads it
// as a map with a map for a key, which no Kubernetes object can have.
func (d *Document) CheckRendered() error {
	if d.mapAsKey == nil {
		return nil
	}
	return &source.Error{Position: d.Position(d.mapAsKey), Message: "a map is used as a key", Hint: renderFirst}
}

func isNamedJSON(file *source.File) bool { return strings.EqualFold(filepath.Ext(file.Name), ".json") }

// checkLooseJSON looks at a .json file that only YAML can read. A trailing comma
// is harmless, but a missing one glues values into a string without quotes.
func (d *Document) checkLooseJSON() error {
	if d.span.JSON || !isNamedJSON(d.span.File) || !looksLikeJSON(d.text) {
		return nil
	}
	if _, err := splitJSON(d.span.File); err != nil && hasGluedValues(d.Root) {
		return jsonError(d.span.File, err)
	}
	return nil
}

func hasGluedValues(n *Node) bool {
	if n.Kind == yaml.ScalarNode {
		return n.Style == 0 && strings.ContainsAny(n.Value, " \n")
	}
	return slices.ContainsFunc(n.Content, hasGluedValues)
}

func jsonError(file *source.File, err error) *source.Error {
	offset := len(file.Text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = min(int(syntax.ByteOffset), offset)
		err = syntax.Err
	}
	// The JSON library exports no value for this error, so its words are the only signal.
	if strings.Contains(err.Error(), "max depth") {
		return source.Errorf(file.Position(offset), TooDeep)
	}
	return source.Errorf(file.Position(offset), "invalid JSON: %v", err)
}

// isForbidden reports whether YAML refuses a character wherever it stands.
func isForbidden(r rune) bool {
	isLowControl := r < ' ' && !isSpace(byte(r))
	isHighControl := r >= 0x7f && r < 0xa0 && r != 0x85
	return isLowControl || isHighControl || r == 0xfffe || r == 0xffff
}
