package document

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Span is the text of one document, not yet parsed. The spans of a file may
// be parsed side by side.
type Span struct {
	File       *source.File
	Start, End int
	JSON       bool

	// line and column are those of Start, counted from 0.
	line, column int
	// lineBreak is the file's first, or a line feed if it has none.
	lineBreak string
	// aliased is shared by the spans of a file, and counted says that this one has been added to it.
	aliased *aliasTotal
	counted bool
	// tooMany marks the one span of a file that breaks MaxDocuments.
	tooMany bool
	// kindLines counts the lines that start with kindKey, and kindAt is the offset of the last.
	kindLines, kindAt int
}

// Text returns the span's part of the file.
func (s *Span) Text() []byte { return s.File.Text[s.Start:s.End] }

// IsWellFormed reports whether the span is sure to have no syntax error. Cutting JSON has checked all of it.
func (s *Span) IsWellFormed() bool { return s.JSON && !s.tooMany }

// Kind returns the value of the key "kind" at the top of a YAML document, without
// parsing it. It returns "" unless just one line starts with that key, and a plain word follows.
func (s *Span) Kind() string {
	if s.kindLines != 1 {
		return ""
	}
	line, _, _ := bytes.Cut(s.File.Text[s.kindAt+len(kindKey):s.End], []byte("\n"))
	word := bytes.TrimSpace(line)
	if bytes.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return ""
	}
	return string(word)
}

const kindKey = "kind: "

func newSpan(file *source.File, isJSON bool) Span {
	return Span{File: file, JSON: isJSON, lineBreak: cmp.Or(firstBreak(file.Text), "\n"), aliased: &aliasTotal{}}
}

// Split cuts a file into its documents: JSON values if the whole file is JSON, and
// YAML otherwise. It leaves out those with nothing in them, but returns at least one.
func Split(file *source.File) []Span {
	spans, err := splitJSON(file)
	if err != nil || len(spans) == 0 {
		spans = splitYAML(file)
	}
	if len(spans) > MaxDocuments {
		whole := newSpan(file, false)
		whole.End, whole.tooMany = len(file.Text), true
		return []Span{whole}
	}
	return spans
}

func looksLikeJSON(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// splitJSON returns no spans, and no error, for a file that does not start as JSON does.
func splitJSON(file *source.File) ([]Span, error) {
	if !looksLikeJSON(file.Text) {
		return nil, nil
	}
	var spans []Span
	next := newSpan(file, true)
	for decoder := newJSONDecoder(file.Text); ; {
		if _, err := decoder.ReadValue(); errors.Is(err, io.EOF) {
			spans[len(spans)-1].End = len(file.Text)
			return spans, nil
		} else if err != nil {
			return nil, err
		}
		next.End = int(decoder.InputOffset())
		spans = append(spans, next)
		if len(spans) > MaxDocuments {
			return spans, nil
		}

		text := file.Text[next.Start:next.End]
		if i := bytes.LastIndexByte(text, '\n'); i >= 0 {
			next.line, next.column, text = next.line+bytes.Count(text, []byte("\n")), 0, text[i+1:]
		}
		next.Start, next.column = next.End, next.column+utf8.RuneCount(text)
	}
}

func newJSONDecoder(text []byte) *jsontext.Decoder {
	// As for kubectl, the last of two equal keys wins, and half a surrogate pair is no fault.
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// splitYAML cuts at "---" and "..." at the start of a line, which YAML allows nowhere but between documents.
func splitYAML(file *source.File) []Span {
	text := file.Text
	lineBreak := byte('\n')
	if bytes.IndexByte(text, lineBreak) < 0 {
		lineBreak = '\r'
	}
	var spans []Span
	current := newSpan(file, false)
	started, filled := false, false // whether the current span has a "---" or content, and content
	cut := func(offset, line int) {
		current.End = offset
		if filled {
			spans = append(spans, current)
		}
		current.Start, current.line, current.kindLines = offset, line, 0
	}
	for offset, line := 0, 0; offset < len(text) && len(spans) <= MaxDocuments; line++ {
		rest := text[offset:]
		if i := bytes.IndexByte(rest, lineBreak); i >= 0 {
			rest = rest[:i+1]
		}
		// Joining files leaves a byte order mark at the start of a later document. It belongs to no span.
		if after := withoutMarks(rest); len(after) < len(rest) && (!filled || hasMarker(after, "---")) {
			cut(offset, line)
			offset += len(rest) - len(after)
			current.Start, rest, started, filled = offset, after, false, false
		}
		switch {
		case hasMarker(rest, "---"):
			if started {
				cut(offset, line)
			}
			started, filled = true, hasContent(rest[3:])
		case hasMarker(rest, "..."):
			filled = filled || hasContent(rest[3:]) // which is an error
			cut(offset+len(rest), line+1)
			started, filled = false, false
		case !filled && hasContent(rest) && rest[0] != '%':
			started, filled = true, true
		}
		if bytes.HasPrefix(rest, []byte(kindKey)) {
			current.kindLines, current.kindAt = current.kindLines+1, offset
		}
		offset += len(rest)
	}
	filled = filled || len(spans) == 0
	cut(len(text), 0)
	return spans
}

// withoutMarks drops all the byte order marks that a line starts with. The parser would pass over one and not count it.
func withoutMarks(line []byte) []byte {
	for marked := true; marked; {
		line, marked = bytes.CutPrefix(line, []byte("\ufeff"))
	}
	return line
}

func hasContent(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && line[0] != '#'
}

func hasMarker(line []byte, marker string) bool {
	return len(line) >= 3 && string(line[:3]) == marker && (len(line) == 3 || isSpace(line[3]))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || isBreak(c) }
func isBreak(c byte) bool { return c == '\n' || c == '\r' }
