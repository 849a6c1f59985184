package tfconfig

import (
	"bytes"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// line names the start of a range, as in "main.tf:12".
func line(r hcl.Range) string { return r.Filename + ":" + strconv.Itoa(r.Start.Line) }

// checkSize refuses text on which the parser would recurse too deep, or take too much memory.
// It counts what is in strings too, which is near enough for limits so high.
func (s section) checkSize() error {
	const mostOperators, mostItems = 100_000, 100_000
	depth, operators, items := 0, 0, 0
	file := s.file
	for i := s.start.Byte; i < s.end; i++ {
		c := file.Text[i]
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
			return source.Errorf(file.Position(i), "there are more than the limit of 100,000 values between two resource blocks")
		}
	}
	return nil
}

// isAssignment reports whether the "=" at an offset is no part of a comparison.
func isAssignment(text []byte, at int) bool {
	return at > 0 && !bytes.ContainsAny(text[at-1:at], "=!<>") && !bytes.HasPrefix(text[at:], []byte("=="))
}

// located presents the first of a parser's diagnostics.
func located(file *source.File, diagnostics hcl.Diagnostics) error {
	first, at := diagnostics[0], source.Position{File: file.Name}
	if first.Subject != nil {
		at = position(*first.Subject)
	}
	err := &source.Error{Position: at, Message: "invalid HCL: " + first.Summary}
	if IsConfigurationName(file.Name) { // the detail may quote a tfvars file's secret
		err.Hint = first.Detail
	}
	return err
}

func position(r hcl.Range) source.Position {
	return source.Position{File: r.Filename, Line: r.Start.Line, Column: r.Start.Column}
}
