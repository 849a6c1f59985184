package arm

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Extension implements [format.Cleaner].
func (Format) Extension() string { return ".jsonc" }

// Cleans implements [format.Cleaner]. It knows a template by its schema, which comes first but for comments.
func (Format) Cleans(file *source.File) bool {
	const headBytes = 4096
	schemaHost := []byte("schema.management.azure.com")
	head := bytes.TrimSpace(file.Text[:min(len(file.Text), headBytes)])
	switch {
	case bytes.HasPrefix(head, []byte("{")):
		return bytes.Contains(head, schemaHost)
	case bytes.HasPrefix(head, []byte("/")):
		return bytes.Contains(file.Text, schemaHost)
	}
	return false
}

// Clean implements [format.Cleaner]. A template may have comments, trailing commas, and strings of several lines.
func (Format) Clean(file *source.File) (*source.File, error) { return asPlainJSON(file) }

// asPlainJSON returns the file itself if it is JSON, and otherwise a copy with blanks in the place of what only ARM allows.
func asPlainJSON(file *source.File) (*source.File, error) {
	if jsontext.Value(file.Text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return file, nil
	}
	joined := append(bytes.Clone(file.Text), '\n') // the library wants a last comment to end
	joinStrings(joined)
	text, err := hujson.Standardize(bytes.Clone(joined))
	if err != nil {
		return nil, source.Errorf(positionOfFault(err, joined, file), "invalid JSON")
	}
	return &source.File{Name: file.Name, Text: text[:len(file.Text)], Walked: file.Walked}, nil
}

// joinStrings puts a space in the place of each line break and tab that stands in a string.
func joinStrings(text []byte) {
	isInString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			isInString = !isInString
		case isInString && c == '\\':
			i++
		case isInString && (c == '\n' || c == '\r' || c == '\t'):
			text[i] = ' '
		case !isInString && c == '/':
			i += commentLength(text[i:]) - 1
		}
	}
}

// commentLength measures the comment that a text starts with. A slash that starts none has the length 1.
func commentLength(text []byte) int {
	var closer []byte
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		closer = []byte("\n")
	case bytes.HasPrefix(text, []byte("/*")):
		closer = []byte("*/")
	default:
		return 1
	}
	_, rest, _ := bytes.Cut(text[2:], closer)
	return len(text) - len(rest)
}

// positionOfFault turns the place of an error in the joined text into one in the file.
// The library gives the place only in its message, which may quote a secret.
func positionOfFault(err error, joined []byte, file *source.File) source.Position {
	var line, column int
	if _, err := fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column); err != nil {
		return source.Position{File: file.Name}
	}
	lineStart := 0
	for range line - 1 {
		lineStart += bytes.IndexByte(joined[lineStart:], '\n') + 1
	}
	return file.Position(min(lineStart+column-1, len(file.Text)))
}
