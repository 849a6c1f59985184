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

// Span is the text of one document, not yet parsed. It never changes, so
// goroutines may share it, and parse it as often as they like.
type Span struct {
	File       *source.File
	Start, End int
	JSON       bool

	// line and column are those of Start, counted from 0.
	line, column int
	// lineBreak is the file's first, or a line feed if it has none.
	lineBreak string
	// aliased is shared by the spans of a file.
	aliased *aliasTotal
	// itemType is shared by the items of a list, and nil for any other span.
	itemType *ItemType
	// tooMany marks the one span of a file that breaks MaxDocuments.
	tooMany bool
	// kindLines counts the lines that start with kindKey, and kindAt is the offset of the last.
	kindLines, kindAt int
}

// Text returns the span's part of the file.
func (s *Span) Text() []byte { return s.File.Text[s.Start:s.End] }

// IsWellFormed reports whether the span is sure to have no syntax error. That holds for JSON, which [Split] has read through.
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
		whole.End = len(file.Text)
		whole.tooMany = true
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
	decoder := newJSONDecoder(file.Text)
	for {
		_, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			spans[len(spans)-1].End = len(file.Text)
			return spans, nil
		}
		if err != nil {
			return nil, err
		}
		next.End = int(decoder.InputOffset())
		spans = append(spans, next)
		if len(spans) > MaxDocuments {
			return spans, nil
		}

		text := file.Text[next.Start:next.End]
		if i := bytes.LastIndexByte(text, '\n'); i >= 0 {
			next.line += bytes.Count(text, []byte("\n"))
			next.column = 0
			text = text[i+1:]
		}
		next.Start = next.End
		next.column += utf8.RuneCount(text)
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
	s := yamlSplitter{current: newSpan(file, false)}
	offset := 0
	for number := 0; offset < len(text) && len(s.spans) <= MaxDocuments; number++ {
		line := text[offset:]
		if i := bytes.IndexByte(line, lineBreak); i >= 0 {
			line = line[:i+1]
		}
		s.addLine(line, offset, number)
		offset += len(line)
	}
	s.filled = s.filled || len(s.spans) == 0 // even an empty file has one span
	s.cut(len(text), 0)
	return s.spans
}

// yamlSplitter collects the spans of a file, line by line.
type yamlSplitter struct {
	spans   []Span
	current Span
	// filled says that the current span has content, and started that it has content or a "---".
	started, filled bool
}

// addLine takes the line that starts at offset. Its number counts from 0.
func (s *yamlSplitter) addLine(line []byte, offset, number int) {
	// Joining files leaves a byte order mark at the start of a later document. The mark belongs to no span.
	unmarked := withoutByteOrderMarks(line)
	if len(unmarked) < len(line) && (!s.filled || hasMarker(unmarked, "---")) {
		s.cut(offset, number)
		offset += len(line) - len(unmarked)
		s.current.Start = offset
		line = unmarked
	}
	switch {
	case hasMarker(line, "---"):
		if s.started {
			s.cut(offset, number)
		}
		s.started = true
		s.filled = hasContent(line[3:])
	case hasMarker(line, "..."):
		s.filled = s.filled || hasContent(line[3:]) // the parser must see such content, to refuse it
		s.cut(offset+len(line), number+1)
	case !s.filled && hasContent(line) && line[0] != '%':
		s.started = true
		s.filled = true
	}
	if bytes.HasPrefix(line, []byte(kindKey)) {
		s.current.kindLines++
		s.current.kindAt = offset
	}
}

// cut ends the current span, keeps it if it has content, and starts the next span on the line given.
func (s *yamlSplitter) cut(offset, lineNumber int) {
	s.current.End = offset
	if s.filled {
		s.spans = append(s.spans, s.current)
	}
	s.current.Start = offset
	s.current.line = lineNumber
	s.current.kindLines = 0
	s.started = false
	s.filled = false
}

// withoutByteOrderMarks drops all the marks that a line starts with. The parser would skip a mark without counting it.
func withoutByteOrderMarks(line []byte) []byte {
	const mark = "\ufeff"
	for bytes.HasPrefix(line, []byte(mark)) {
		line = line[len(mark):]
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
