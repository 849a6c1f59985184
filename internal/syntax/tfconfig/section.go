package tfconfig

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// section is a file, or some whole blocks of a large file. One that declares nothing is
// parsed when it is visited and then dropped, so that memory follows the size of the text.
type section struct {
	file  *source.File
	start hcl.Pos
	end   int
}

func wholeOf(file *source.File) section {
	return section{file: file, start: hcl.InitialPos, end: len(file.Text)}
}

func (s section) text() []byte { return s.file.Text[s.start.Byte:s.end] }

func (s section) has(splice source.Splice) bool {
	return s.start.Byte <= splice.Start && splice.Start < s.end
}

func (s section) parse() (*hclsyntax.Body, error) {
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	if isJSON(s.file.Name) || isUnnamedJSON(s.file) {
		return parseJSON(s.file)
	}
	parsed, diagnostics := hclsyntax.ParseConfig(s.text(), s.file.Name, s.start)
	if diagnostics.HasErrors() {
		return nil, located(s.file, diagnostics)
	}
	return parsed.Body.(*hclsyntax.Body), nil
}

// declaringBlocks are the types of the blocks that expressions in other sections depend on.
var declaringBlocks = []string{"variable", "locals", "module", "output", "terraform", "provider"}

// mayDeclare is false for a section that has no block of those types.
func (s section) mayDeclare() bool {
	if isJSON(s.file.Name) || isOverride(s.file.Name) {
		return true
	}
	for line := range bytes.Lines(s.text()) {
		line = bytes.TrimLeft(line, " \t")
		startsBlock := func(word string) bool { return bytes.HasPrefix(line, []byte(word)) }
		if slices.ContainsFunc(declaringBlocks, startsBlock) || bytes.Contains(line, []byte("*/")) {
			return true
		}
	}
	return false
}

// sectionsOf cuts a file before every 32nd line that starts a resource. So an edited file has the same blocks in each section.
func sectionsOf(file *source.File) (sections []section) {
	const resourcesInEach = 32
	start := []byte("\nresource \"")
	rest := wholeOf(file)
	if bytes.Count(file.Text, start) <= resourcesInEach || isJSON(file.Name) {
		return []section{rest}
	}
	uncuttable := slices.Concat(possibleComments(file.Text), possibleHeredocs(file.Text))
	slices.SortFunc(uncuttable, func(a, b source.Range) int { return a.Start - b.Start })
	for cut, resources := 0, 0; ; {
		lineBreak := bytes.Index(file.Text[cut:], start)
		if lineBreak < 0 {
			return append(sections, rest)
		}
		cut += lineBreak + 1
		resources++
		for len(uncuttable) > 0 && uncuttable[0].End <= cut {
			uncuttable = uncuttable[1:]
		}
		if resources < resourcesInEach || (len(uncuttable) > 0 && uncuttable[0].Start < cut) {
			continue
		}
		done := section{file: file, start: rest.start, end: cut}
		sections = append(sections, done)
		rest.start = hcl.Pos{Line: done.start.Line + bytes.Count(done.text(), []byte("\n")), Column: 1, Byte: cut}
		resources = 0
	}
}

// possibleComments covers every /* */ comment, and whatever in a string looks like one.
func possibleComments(text []byte) (spans []source.Range) {
	for from := 0; ; {
		start := bytes.Index(text[from:], []byte("/*"))
		if start < 0 {
			return spans
		}
		inside := from + start + len("/*")
		length := bytes.Index(text[inside:], []byte("*/"))
		if length < 0 {
			return spans
		}
		spans = append(spans, source.Range{Start: inside, End: inside + length})
		from = inside + length - 1 // in "/*/", the star may open a comment
	}
}

var heredocStart = lazy.Regexp(`<<-?([^\s"]+)\r?\n`)

// possibleHeredocs covers every heredoc. From one that seems to start inside another, it covers the rest of the text.
func possibleHeredocs(text []byte) (spans []source.Range) {
	end := 0
	for _, match := range heredocStart().FindAllSubmatchIndex(text, -1) {
		start, marker := match[1], text[match[2]:match[3]]
		if start < end {
			return append(spans, source.Range{Start: start, End: len(text)})
		}
		end = start
		for line := range bytes.Lines(text[start:]) {
			if bytes.Equal(bytes.TrimSpace(line), marker) {
				break
			}
			end += len(line)
		}
		spans = append(spans, source.Range{Start: match[0], End: end})
	}
	return spans
}
