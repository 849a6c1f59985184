package report

import (
	"unique"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Value is one effective value and its source. A large input has millions, and most of
// them differ only in their file and line. So all the rest is stored once, and shared.
type Value struct {
	shared unique.Handle[sharedValue]
	file   string
	line   int
}

type sharedValue struct {
	field engine.Field
	text  string
	// source has no file, no line and no column.
	source model.Origin
}

// NewValue returns the value of a field. text is for a person to read.
func NewValue(field engine.Field, text string, source model.Origin) Value {
	v := Value{file: source.File, line: source.Line}
	source.File = ""
	source.Line = 0
	source.Column = 0
	v.shared = unique.Make(sharedValue{field: field, text: text, source: source})
	return v
}

// Field returns the field that has the value.
func (v Value) Field() engine.Field { return v.shared.Value().field }

// Text returns the value as it is shown.
func (v Value) Text() string { return v.shared.Value().text }

// Source returns where the value comes from, without a column.
func (v Value) Source() model.Origin {
	source := v.shared.Value().source
	source.File = v.file
	source.Line = v.line
	return source
}
