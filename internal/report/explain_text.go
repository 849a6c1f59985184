package report

import (
	"bufio"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	pageWidth    = 80
	fieldWidth   = 21
	sourceColumn = 44
	laneWidth    = 40
	spaces       = "                                                                                "
)

// page writes lines of at most pageWidth columns.
type page struct {
	*bufio.Writer
	palette term.Palette
}

// line writes a text, and indents it by two more columns where it wraps. style may be empty.
func (p page) line(indent int, style term.Style, text string) {
	for i, line := range term.Wrap(term.Safe(text), pageWidth-indent-2) {
		p.WriteString(spaces[:indent])
		if i > 0 {
			p.WriteString("  ")
		}
		if style != "" {
			line = p.palette.Paint(style, line)
		}
		p.WriteString(line)
		p.WriteByte('\n')
	}
}

func (p page) padded(text string, width int) {
	p.WriteString(text)
	p.WriteString(spaces[:max(width-term.Width(text), 1)])
}

// Text writes the explanation for a terminal.
func (e *Explanation) Text(w io.Writer) error {
	p := page{bufio.NewWriterSize(w, 1<<16), term.PaletteFor(w)}
	hasTimeline := false
	for i, pod := range e.Pods {
		if i > 0 {
			p.WriteByte('\n')
		}
		p.line(0, term.Bold, pod.title()+"  "+pod.Position.File)
		for _, note := range pod.Notes {
			p.line(2, term.Yellow, "Note: "+note)
		}
		errors := pod.errorsByContainer()
		for j := range pod.Containers {
			c := &pod.Containers[j]
			p.container(pod, c, errors[c.Name])
			if t := pod.timeline(c); len(t.lanes) > 0 {
				p.timeline(&t)
				hasTimeline = true
			}
		}
	}
	for i := range e.CRDs {
		if i > 0 || len(e.Pods) > 0 {
			p.WriteByte('\n')
		}
		p.line(0, term.Bold, "CustomResourceDefinition/"+e.CRDs[i].Name+"  "+e.CRDs[i].File)
		for _, line := range e.CRDs[i].describe() {
			p.line(2, "", line)
		}
	}
	if hasTimeline {
		p.WriteString("\n")
		p.line(0, term.Faint, "Timelines: . waits   - fails   X kills   ~ held back by the startup probe")
		p.line(0, term.Faint, "Times count from the start of the process."+e.kubeletLag())
	}
	return p.Flush()
}

func (p *Pod) errorsByContainer() map[string][]*model.Finding {
	errors := map[string][]*model.Finding{}
	for i := range p.Findings {
		if f := &p.Findings[i]; f.Severity == engine.SeverityError {
			errors[f.Container] = append(errors[f.Container], f)
		}
	}
	return errors
}

func (p page) container(pod *Pod, c *Container, errors []*model.Finding) {
	title := "container " + cmp.Or(c.Name, "(no name)")
	if c.Sidecar {
		title = "sidecar " + c.Name
	}
	if len(c.Probes) == 0 {
		title += ": " + pod.describeAbsence()
	}
	if runs := pod.describeRuns(c); runs != "" {
		title += " (" + runs + ")"
	}
	p.line(2, term.Bold, title)
	if status := c.Status.describe(); status != "" {
		p.line(4, term.Yellow, status)
	}
	for i := range c.Probes {
		p.probe(&c.Probes[i], pod.Position.File, errors)
	}
	if command := c.command(); command != "" {
		p.line(4, term.Cyan, "to change them, run this with the values that you want")
		p.WriteString(spaces[:6] + term.Safe(command) + "\n") // on one line, so that it can be pasted
	}
}

// probe writes one probe, with those of its container's errors that are about it.
func (p page) probe(shown *Probe, file string, errors []*model.Finding) {
	p.line(4, term.Cyan, shown.Kind.String())
	p.values(shown.Handler, file)
	p.values(shown.Numbers, file)
	for _, sentence := range shown.Meaning {
		p.line(6, "", sentence)
	}
	for _, f := range errors {
		if f.Probe == shown.Kind.String() {
			p.line(6, term.Red, "Error: "+f.Message+" ["+f.Rule+"]")
		}
	}
	for i := range shown.Events {
		p.line(6, term.Yellow, describeEvent(&shown.Events[i]))
	}
	p.line(6, term.Faint, shown.SetAt.Sentence())
}

// values writes a table of field, value and source. A source that does not fit goes below its value.
func (p page) values(values []Value, file string) {
	const indent = 6
	for _, v := range values {
		field := string(v.Field())
		text := term.Safe(v.Text())
		from := term.Safe(describeOrigin(v.Source(), file))
		column := indent + max(fieldWidth, len(field)+1)
		p.WriteString(spaces[:indent])
		p.padded(field, column-indent)

		if end := max(column+term.Width(text)+2, sourceColumn); end+term.Width(from) <= pageWidth {
			p.padded(text, end-column)
			p.WriteString(p.palette.Paint(term.Faint, from))
			p.WriteByte('\n')
		} else {
			p.WriteString(strings.Join(term.Wrap(text, pageWidth-column), "\n"+spaces[:column]) + "\n")
			p.line(indent+2, term.Faint, "from "+from)
		}
	}
}

func (p page) timeline(t *timeline) {
	const indent, labelWidth = 6, 10
	p.line(4, term.Cyan, "if it never turns healthy")
	for _, l := range t.lanes {
		p.WriteString(spaces[:indent])
		p.padded(l.kind.String(), labelWidth)
		p.bar(t, &l)
		if room := pageWidth - indent - labelWidth - laneWidth - 1; len(l.outcome) > room {
			p.WriteByte('\n')
			p.line(indent+labelWidth, "", l.outcome)
		} else {
			p.WriteString(" " + l.outcome + "\n")
		}
	}
	end := strconv.FormatInt(t.seconds, 10) + " s"
	p.WriteString(spaces[:indent+labelWidth] + p.palette.Paint(term.Faint, "0"+spaces[:laneWidth-1-len(end)]+end) + "\n")
}

// bar draws one lane in laneWidth columns.
func (p page) bar(t *timeline, l *lane) {
	if l.held {
		p.WriteString(strings.Repeat("~", laneWidth))
		return
	}
	killColumn := t.scale(l.killStart, laneWidth)
	if l.kind != engine.Readiness {
		killColumn = min(killColumn, laneWidth-1) // however short the window, it shows
	}
	attemptColumn := min(t.scale(l.firstAttempt, laneWidth), killColumn)
	p.WriteString(strings.Repeat(".", attemptColumn))
	p.WriteString(strings.Repeat("-", killColumn-attemptColumn))
	p.WriteString(p.palette.Paint(term.Red, strings.Repeat("X", laneWidth-killColumn)))
}
