package document

import (
	"bufio"
	"bytes"

	"github.com/probesmith/probesmith/internal/source"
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
	if values, _ := splitJSON(&source.File{Text: text}); values != nil {
		// Even the first gets a marker: kubectl takes a stream that starts with a brace for JSON throughout.
		for _, value := range values {
			s.write("---\n", bytes.TrimSpace(text[value.Start:value.End]))
		}
		return
	}
	d := Document{text: text}
	switch first := text[d.nextToken(0):]; {
	case len(text) == 0:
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
	if s.started = true; !bytes.HasSuffix(text, []byte("\n")) {
		s.out.WriteString("\n")
	}
}
