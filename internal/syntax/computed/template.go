package computed

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Template is a tree with expressions in the place of some values. It is safe for several goroutines.
type Template struct {
	// Slots are in the order of the text.
	Slots []Slot
	// pieces are the JSON before, between and after the slots.
	pieces []string
	// distinct holds each expression once.
	distinct []*Expression
}

// Slot is the place of an expression.
type Slot struct {
	Path       document.Path
	Source     string
	Expression *Expression
}

// IsData reports whether the map at a path has keys of the user's choice, so that the key "cel" means nothing there.
type IsData func(document.Path) bool

// Template finds the expressions in a tree.
func (c *Compiler) Template(root *document.Node, isData IsData) *Template {
	w := templateWriter{compiler: c, isData: isData}
	w.write(root, nil)
	w.pieces = append(w.pieces, w.text.String())
	return &w.Template
}

type templateWriter struct {
	Template
	compiler *Compiler
	isData   IsData
	// text is the JSON since the last slot.
	text strings.Builder
}

func (w *templateWriter) write(n *document.Node, path document.Path) {
	if source, isExpression := SourceOf(n); isExpression && !w.isData(path) {
		w.addSlot(source, path)
		return
	}
	switch document.TypeOf(n) {
	case document.List:
		w.text.WriteByte('[')
		for i, item := range document.Items(n) {
			if i > 0 {
				w.text.WriteByte(',')
			}
			w.write(item, append(path, document.Step{Index: i, InList: true}))
		}
		w.text.WriteByte(']')
	case document.Map:
		w.text.WriteByte('{')
		separator := ""
		for key, value := range document.Entries(n) {
			name := document.Text(key)
			w.text.WriteString(separator + document.JSON(document.NewString(name)) + ":")
			w.write(value, append(path, document.Step{Key: name}))
			separator = ","
		}
		w.text.WriteByte('}')
	default:
		w.text.WriteString(document.JSON(n))
	}
}

func (w *templateWriter) addSlot(source string, path document.Path) {
	expression := w.compiler.Expression(source)
	w.Slots = append(w.Slots, Slot{Path: slices.Clone(path), Source: source, Expression: expression})
	w.pieces = append(w.pieces, w.text.String())
	w.text.Reset()
	if !slices.Contains(w.distinct, expression) {
		w.distinct = append(w.distinct, expression)
	}
}

// Values is what a template's expressions have come to. Equal values fill it alike, so they can be the key of a cache.
// In the zero Values every expression has failed.
type Values string

// Evaluate works out every expression.
func (t *Template) Evaluate(scope *Scope) Values {
	if t.distinct == nil {
		return ""
	}
	// There is a line of JSON for each expression, which is empty if that has failed.
	lines := make([]byte, 0, 128)
	for _, expression := range t.distinct {
		if longer, ok := appendJSON(lines, scope.evaluate(expression)); ok {
			lines = longer
		}
		lines = append(lines, '\n')
	}
	return Values(lines)
}

// Fill returns the tree as JSON, and the paths of the expressions that have failed. Those stand as null.
func (t *Template) Fill(values Values) (text []byte, failed []document.Path) {
	lines := strings.Split(string(values), "\n")
	for i, slot := range t.Slots {
		text = append(text, t.pieces[i]...)
		if at := slices.Index(t.distinct, slot.Expression); at < len(lines) && lines[at] != "" {
			text = append(text, lines[at]...)
		} else {
			text = append(text, "null"...)
			failed = append(failed, slot.Path)
		}
	}
	return append(text, t.pieces[len(t.Slots)]...), failed
}
