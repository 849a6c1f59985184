package source

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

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
