package source

import (
	"bufio"
	"cmp"
	"io"
	"slices"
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
		out = append(out, text[start:s.Start]...)
		out = append(out, s.Text...)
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
		if err != nil {
			return err
		}
		_, err = w.Write(encoded)
		return err
	}
	out := bufio.NewWriterSize(w, min(len(e.File.Text), 1<<16))
	start := 0
	for _, s := range e.Splices {
		out.Write(e.File.Text[start:s.Start])
		out.WriteString(s.Text)
		start = s.End
	}
	out.Write(e.File.Text[start:])
	return out.Flush()
}
