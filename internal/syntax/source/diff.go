package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"
)

// Diff returns the edit as a unified diff, which is empty if nothing changes. The
// library's own printer reads the text from its start for each change, so it is not used.
func (e Edit) Diff() string {
	e = e.withMark()
	changes := e.changedLines()
	if len(changes) == 0 {
		return ""
	}
	name := filepath.ToSlash(filepath.Clean(e.File.Name))
	if strings.Contains(name, " ") {
		name += "\t" // or patch(1) takes the rest for a date
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %[1]s\n", name)
	text := e.File.Text
	at, oldLine, newLine := 0, 1, 1
	for len(changes) > 0 {
		start := changes[0].Start
		for range udiff.DefaultContextLines {
			start = startOfLine(text, max(start-1, 0))
		}
		skipped := bytes.Count(text[at:start], []byte("\n"))
		at, oldLine, newLine = start, oldLine+skipped, newLine+skipped

		var h hunk
		for first := true; len(changes) > 0 && (first || changes[0].Start <= afterLines(text, at, 2*udiff.DefaultContextLines)); first = false {
			h.add(' ', text[at:changes[0].Start])
			h.add('-', text[changes[0].Start:changes[0].End])
			h.add('+', []byte(changes[0].Text))
			at, changes = changes[0].End, changes[1:]
		}
		end := afterLines(text, at, udiff.DefaultContextLines)
		h.add(' ', text[at:end])
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldLine, h.oldLines, newLine, h.newLines, h.text)
		at, oldLine, newLine = end, oldLine+h.oldLines, newLine+h.newLines
	}
	return out.String()
}

// withMark puts a UTF-8 byte order mark back, since it is part of the first line for patch(1).
func (e Edit) withMark() Edit {
	const mark = "\ufeff"
	if e.File.encoding != unicode.UTF8BOM {
		return e
	}
	marked := Edit{File: &File{Name: e.File.Name, Text: append([]byte(mark), e.File.Text...)}}
	for _, s := range e.Splices {
		marked.Splices = append(marked.Splices, Splice{s.Start + len(mark), s.End + len(mark), s.Text})
	}
	return marked
}

type hunk struct {
	text               []byte
	oldLines, newLines int
}

func (h *hunk) add(mark byte, lines []byte) {
	for line := range bytes.Lines(lines) {
		if h.text = append(append(h.text, mark), line...); line[len(line)-1] != '\n' {
			h.text = append(h.text, "\n\\ No newline at end of file\n"...)
		}
		if mark != '+' {
			h.oldLines++
		}
		if mark != '-' {
			h.newLines++
		}
	}
}

// changedLines returns the edit as splices of whole lines. Only the lines around
// each run of splices are compared, so time follows the size of the change.
func (e Edit) changedLines() (changes []Splice) {
	text := e.File.Text
	for rest := e.Splices; len(rest) > 0; {
		start := startOfLine(text, rest[0].Start)
		end, reach, run := start, rest[0].Start, 0 // a splice on the next line joins the run
		for ; run < len(rest) && rest[run].Start <= reach; run++ {
			if rest[run].End >= end {
				end = afterLines(text, rest[run].End, 1)
				reach = afterLines(text, end, 1)
			}
		}
		for _, line := range udiff.Lines(string(text[start:end]), string(Apply(nil, text, start, end, rest[:run]))) {
			changes = append(changes, Splice{Start: start + line.Start, End: start + line.End, Text: line.New})
		}
		rest = rest[run:]
	}
	return changes
}

func startOfLine(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

// afterLines returns the offset after some more line breaks, or the end of the text.
func afterLines(text []byte, offset, lines int) int {
	for range lines {
		i := bytes.IndexByte(text[offset:], '\n')
		if i < 0 {
			return len(text)
		}
		offset += i + 1
	}
	return offset
}
