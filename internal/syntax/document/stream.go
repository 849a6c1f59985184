package document

import (
	"bufio"
	"bytes"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Stream joins the texts of several files into one YAML stream. Its writer keeps any error.
type Stream struct {
	out     *bufio.Writer
	started bool
}

// NewStream returns an empty stream.
func NewStream(out *bufio.Writer) *Stream { return &Stream{out: out} }

// Add appends the documents of one file.
func (s *Stream) Add(text []byte) {
	if values, _ := splitJSON(&source.File{Text: text}); values != nil && len(values) <= MaxDocuments {
		// Even the first gets a marker: kubectl takes a stream that starts with a brace for JSON throughout.
		for _, value := range values {
			s.write("---\n", jsonAsYAML(bytes.TrimSpace(text[value.Start:value.End])))
		}
		return
	}
	d := Document{text: text}
	first := text[d.nextToken(0):]
	switch {
	case len(text) == 0: // no document
	case !s.started && !looksLikeJSON(first), hasMarker(first, "---"):
		s.write("", text)
	case bytes.HasPrefix(first, []byte("%")):
		s.write("...\n", text)
	default:
		s.write("---\n", text)
	}
}

func (s *Stream) write(marker string, text []byte) {
	s.out.WriteString(marker)
	s.out.Write(text)
	s.started = true
	if !bytes.HasSuffix(text, []byte("\n")) {
		s.out.WriteString("\n")
	}
}

// jsonAsYAML rewrites the strings of a JSON value that a YAML parser would refuse or
// misread, such as one with an escaped surrogate pair. All other bytes stay.
func jsonAsYAML(text []byte) []byte {
	isSuspect := func(raw []byte) bool {
		return bytes.Contains(raw, []byte(`\u`)) || bytes.Contains(raw, []byte(`\/`)) ||
			bytes.ContainsFunc(raw, func(r rune) bool { return r >= 0x7f && needsEscape(r) })
	}
	if !isSuspect(text) {
		return text
	}
	var splices []source.Splice
	decoder := newJSONDecoder(text)
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return source.Apply(nil, text, 0, len(text), splices)
		}
		end := int(decoder.InputOffset())
		if token.Kind() == '"' && isSuspect(text[before:end]) {
			start := before + bytes.IndexByte(text[before:end], '"')
			splices = append(splices, source.Splice{Start: start, End: end, Text: doubleQuoted(token.String())})
		}
	}
}
