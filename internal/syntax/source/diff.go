package source

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"
)

// Diff returns the edit as a unified diff, which is empty if nothing changes. The printer
// of go-udiff is not used, because it reads the text from its start for each change.
func (e Edit) Diff() string {
	e = e.withByteOrderMark()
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
	offset := 0
	oldLine, newLine := 1, 1
	for len(changes) > 0 {
		var h hunk
		h, changes = nextHunk(text, changes)
		skipped := bytes.Count(text[offset:h.start], []byte("\n"))
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldLine+skipped, h.oldLines, newLine+skipped, h.newLines, h.text)
		offset = h.end
		oldLine += skipped + h.oldLines
		newLine += skipped + h.newLines
	}
	return out.String()
}

// nextHunk makes a hunk of the first change, and of those that follow so closely that their context would touch.
func nextHunk(text []byte, changes []Splice) (h hunk, rest []Splice) {
	h.start = changes[0].Start
	for range udiff.DefaultContextLines {
		h.start = startOfLine(text, max(h.start-1, 0))
	}
	offset := h.start
	for {
		change := changes[0]
		changes = changes[1:]
		h.add(' ', text[offset:change.Start])
		h.add('-', text[change.Start:change.End])
		h.add('+', []byte(change.Text))
		offset = change.End
		if len(changes) == 0 || changes[0].Start > afterLines(text, offset, 2*udiff.DefaultContextLines) {
			break
		}
	}
	h.end = afterLines(text, offset, udiff.DefaultContextLines)
	h.add(' ', text[offset:h.end])
	return h, changes
}

// withByteOrderMark puts the mark of a UTF-8 file back, since the mark is part of the first line for patch(1).
func (e Edit) withByteOrderMark() Edit {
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

// hunk is one "@@" section of a diff.
type hunk struct {
	// start and end are the offsets of the old text that the hunk covers, context included.
	start, end         int
	text               []byte
	oldLines, newLines int
}

func (h *hunk) add(mark byte, lines []byte) {
	for line := range bytes.Lines(lines) {
		h.text = append(h.text, mark)
		h.text = append(h.text, line...)
		if line[len(line)-1] != '\n' {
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
		count, end := firstRun(text, rest)
		edited := Apply(nil, text, start, end, rest[:count])
		for _, line := range udiff.Lines(string(text[start:end]), string(edited)) {
			changes = append(changes, Splice{Start: start + line.Start, End: start + line.End, Text: line.New})
		}
		rest = rest[count:]
	}
	return changes
}

// firstRun counts the leading splices that each start at most one line after the last.
// end is the end of the last line that they touch.
func firstRun(text []byte, splices []Splice) (count, end int) {
	reach := splices[0].Start
	for ; count < len(splices) && splices[count].Start <= reach; count++ {
		if splices[count].End >= end {
			end = afterLines(text, splices[count].End, 1)
			reach = afterLines(text, end, 1)
		}
	}
	return count, end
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
