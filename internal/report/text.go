package report

import (
	"bufio"
	"io"

	"github.com/probesmith/probesmith/internal/term"
	"github.com/probesmith/probesmith/probe"
)

var severityStyles = map[probe.Severity]term.Style{
	probe.SeverityError:   term.Red,
	probe.SeverityWarning: term.Yellow,
	probe.SeverityInfo:    term.Cyan,
}

// Text writes findings for a person.
func Text(w io.Writer, findings []Finding) error {
	out, palette := bufio.NewWriter(w), term.PaletteFor(w)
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
		line("in ", Subject(f.Workload, f.Container, f.Probe))
		for _, note := range f.Notes {
			line("", note)
		}
		line("hint: ", f.Hint)
	}
	return out.Flush()
}
