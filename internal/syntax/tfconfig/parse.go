package tfconfig

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// line names the start of a range, as in "main.tf:12".
func line(r hcl.Range) string { return r.Filename + ":" + strconv.Itoa(r.Start.Line) }

// checkSize refuses text on which the parser would recurse too deep, or take too much memory.
// It counts what is in strings too, which is near enough for limits so high.
func checkSize(file *source.File) error {
	const mostOperators, mostItems = 100_000, 100_000
	depth, operators, items := 0, 0, 0
	for i, c := range file.Text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '\n':
			if bytes.HasPrefix(file.Text[i:], []byte("\nresource ")) { // a large file is parsed in parts that start so
				items = 0
			}
		case ',', '=', '+', '-', '*', '/', '%', '!', '?', '<', '>', '&', '|':
			operators++
			if c == ',' || (c == '=' && isAssignment(file.Text, i)) {
				operators = 0 // the next expression starts
				items++
			}
		default:
			continue
		}
		switch {
		case depth > document.MaxDepth:
			return source.Errorf(file.Position(i), document.TooDeep)
		case operators > mostOperators:
			return source.Errorf(file.Position(i), "an expression has more than the limit of 100,000 operators")
		case items > mostItems:
			return source.Errorf(file.Position(i), "more than the limit of 100,000 values stand between two resources")
		}
	}
	return nil
}

func parseHCL(file *source.File) (*hclsyntax.Body, error) {
	if err := checkSize(file); err != nil {
		return nil, err
	}
	if body := parseInParts(file); body != nil {
		return body, nil
	}
	parsed, diagnostics := hclsyntax.ParseConfig(file.Text, file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, located(file, diagnostics)
	}
	return parsed.Body.(*hclsyntax.Body), nil
}

// isAssignment reports whether the "=" at an offset is no part of a comparison.
func isAssignment(text []byte, at int) bool {
	return at > 0 && !bytes.ContainsAny(text[at-1:at], "=!<>") && !bytes.HasPrefix(text[at:], []byte("=="))
}

// parseInParts parses a large file on every core, and returns its blocks. It returns nil
// if a part does not parse, which is also what comes of a cut inside a heredoc or a comment.
func parseInParts(file *source.File) *hclsyntax.Body {
	starts := startsOfParts(file.Text)
	if len(starts) == 1 {
		return nil
	}
	starts = append(starts, hcl.Pos{Byte: len(file.Text)})
	parts := make([]hclsyntax.Blocks, len(starts)-1)
	parallel.For(len(parts), func(i int) {
		part, diagnostics := hclsyntax.ParseConfig(file.Text[starts[i].Byte:starts[i+1].Byte], file.Name, starts[i])
		if !diagnostics.HasErrors() {
			parts[i] = part.Body.(*hclsyntax.Body).Blocks
		}
	})
	if slices.ContainsFunc(parts, func(blocks hclsyntax.Blocks) bool { return blocks == nil }) {
		return nil
	}
	return &hclsyntax.Body{Blocks: slices.Concat(parts...)}
}

// startsOfParts cuts a text about every 8 KiB, before a line that starts a resource.
func startsOfParts(text []byte) []hcl.Pos {
	const leastPartSize = 8 << 10
	starts := []hcl.Pos{hcl.InitialPos}
	for {
		last := starts[len(starts)-1]
		searchFrom := min(last.Byte+leastPartSize, len(text))
		lineBreak := bytes.Index(text[searchFrom:], []byte("\nresource "))
		if lineBreak < 0 {
			return starts
		}
		next := searchFrom + lineBreak + 1
		lines := bytes.Count(text[last.Byte:next], []byte("\n"))
		starts = append(starts, hcl.Pos{Line: last.Line + lines, Column: 1, Byte: next})
	}
}

// located presents the first of a parser's diagnostics.
func located(file *source.File, diagnostics hcl.Diagnostics) error {
	first, at := diagnostics[0], source.Position{File: file.Name}
	if first.Subject != nil {
		at = position(*first.Subject)
	}
	err := &source.Error{Position: at, Message: "invalid HCL: " + first.Summary}
	if filepath.Ext(file.Name) == ".tf" { // the detail may quote a tfvars file's secret
		err.Hint = first.Detail
	}
	return err
}

func position(r hcl.Range) source.Position {
	return source.Position{File: r.Filename, Line: r.Start.Line, Column: r.Start.Column}
}
