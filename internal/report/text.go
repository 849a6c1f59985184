package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

var severityStyles = map[engine.Severity]term.Style{
	engine.SeverityError:   term.Red,
	engine.SeverityWarning: term.Yellow,
	engine.SeverityInfo:    term.Cyan,
}

// Text writes findings for a person.
func Text(w io.Writer, findings []model.Finding) error {
	out := bufio.NewWriter(w)
	palette := term.PaletteFor(w)
	line := func(label, text string) {
		if text != "" {
			out.WriteString("  " + palette.Paint(term.Faint, label) + term.Safe(text) + "\n")
		}
	}
	for i := range findings {
		f := &findings[i]
		if f.Position.File != "" {
			out.WriteString(palette.Paint(term.Bold, term.Safe(f.Position.String())+":") + " ")
		}
		out.WriteString(palette.Paint(severityStyles[f.Severity], string(f.Severity)+":") + " " + term.Safe(f.Message))
		if f.Rule != "" {
			out.WriteString(" " + palette.Paint(term.Faint, "["+f.Rule+"]"))
		}
		out.WriteString("\n")
		writeExcerpt(out, palette, f)
		line("in ", Subject(f.Workload, f.Container, f.Probe))
		for _, note := range f.Notes {
			line("", note)
		}
		line("hint: ", f.Hint)
		if f.Fixable {
			line("", "--fix repairs this")
		}
		if f.Excerpt != (source.Excerpt{}) {
			out.WriteString("\n")
		}
	}
	return out.Flush()
}

// writeExcerpt quotes the finding's line, without its indentation, and underlines the place.
func writeExcerpt(out *bufio.Writer, palette term.Palette, f *model.Finding) {
	if f.Excerpt == (source.Excerpt{}) {
		return
	}
	show := func(text string) string { return term.Safe(strings.ReplaceAll(text, "\t", " ")) }
	before := show(strings.TrimLeft(f.Excerpt.Before, " \t"))
	marked := show(f.Excerpt.Marked)
	number := strconv.Itoa(f.Position.Line)
	out.WriteString(palette.Paint(term.Faint, "  "+number+" | ") + before + marked + show(f.Excerpt.After) + "\n")
	gutter := strings.Repeat(" ", len(number)+2) + " | "
	underline := strings.Repeat("^", max(term.Width(marked), 1))
	out.WriteString(palette.Paint(term.Faint, gutter) + strings.Repeat(" ", term.Width(before)))
	out.WriteString(palette.Paint(severityStyles[f.Severity], underline) + "\n")
}
