package source

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Splice replaces the bytes from Start up to End.
type Splice struct {
	Start, End int
	Text       string
}

// Sort puts splices in the order of the text. Insertions at one offset keep
// their order, and come before a deletion that starts there. It reports whether
// the splices are free of overlaps.
func Sort(splices []Splice) bool {
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	end := 0
	for _, s := range splices {
		if s.Start < end || s.End < s.Start {
			return false
		}
		end = s.End
	}
	return true
}

// Apply appends text[start:end] to out, changed by sorted splices that lie within it.
func Apply(out, text []byte, start, end int, splices []Splice) []byte {
	for _, s := range splices {
		out = append(append(out, text[start:s.Start]...), s.Text...)
		start = s.End
	}
	return append(out, text[start:end]...)
}

// Edit is a file and the sorted splices to make in it.
type Edit struct {
	File    *File
	Splices []Splice
}

// Text returns the edited text.
func (e Edit) Text() []byte {
	if len(e.Splices) == 0 {
		return e.File.Text
	}
	size := len(e.File.Text)
	for _, s := range e.Splices {
		size += len(s.Text)
	}
	return Apply(make([]byte, 0, size), e.File.Text, 0, len(e.File.Text), e.Splices)
}

// Write writes the edited file in its own encoding.
func (e Edit) Write(w io.Writer) error {
	if e.File.encoding != nil {
		encoded, err := e.File.encode(e.Text())
		if err == nil {
			_, err = w.Write(encoded)
		}
		return err
	}
	out, start := bufio.NewWriterSize(w, min(len(e.File.Text), 1<<16)), 0
	for _, s := range e.Splices {
		out.Write(e.File.Text[start:s.Start])
		out.WriteString(s.Text)
		start = s.End
	}
	out.Write(e.File.Text[start:])
	return out.Flush()
}

// Diff returns the edit as a unified diff, which is empty if nothing changes.
func (e Edit) Diff() (string, error) {
	text := e.File.Text
	var edits []udiff.Edit
	if len(e.Splices) == 0 {
		return "", nil
	}
	// Only the lines around each run of splices are compared, so time follows the size of the change.
	for rest := e.Splices; len(rest) > 0; {
		start := bytes.LastIndexByte(text[:rest[0].Start], '\n') + 1
		end, reach, run := start, rest[0].Start, 0 // a splice on the next line joins the run
		for ; run < len(rest) && rest[run].Start <= reach; run++ {
			if rest[run].End >= end {
				end = endOfLine(text, rest[run].End)
				reach = endOfLine(text, end)
			}
		}
		for _, line := range udiff.Lines(string(text[start:end]), string(Apply(nil, text, start, end, rest[:run]))) {
			edits = append(edits, udiff.Edit{Start: start + line.Start, End: start + line.End, New: line.New})
		}
		rest = rest[run:]
	}
	name := filepath.ToSlash(filepath.Clean(e.File.Name))
	if strings.Contains(name, " ") {
		name += "\t" // or patch(1) takes the rest for a date
	}
	return udiff.ToUnified(name, name, string(text), edits, udiff.DefaultContextLines)
}

func endOfLine(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
