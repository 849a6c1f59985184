package report

import (
	"bufio"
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

func (p page) line(indent int, style term.Style, text string) {
	for i, line := range term.Wrap(term.Safe(text), pageWidth-indent-2) {
		p.WriteString(spaces[:indent+2*min(i, 1)])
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
	timelines := false
	for i := range e.Pods {
		pod := &e.Pods[i]
		if i > 0 {
			p.WriteByte('\n')
		}
		p.line(0, term.Bold, pod.title()+"  "+pod.Position.File)
		for _, note := range pod.Notes {
			p.line(2, term.Yellow, "Note: "+note)
		}
		errors := pod.errorsByContainer()
		for j := range pod.Containers {
			timelines = p.container(pod, &pod.Containers[j], errors[pod.Containers[j].Name]) || timelines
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
	if timelines {
		p.WriteString("\n")
		p.line(0, term.Faint, "Timelines: . waits   - fails   X kills   ~ held back by the startup probe")
		p.line(0, term.Faint, "Times count from the start of the process. The kubelet may add up to 2 s.")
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

// container reports whether it drew a timeline.
func (p page) container(pod *Pod, c *Container, errors []*model.Finding) bool {
	title := "container " + c.Name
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
	for i := range c.Probes {
		shown := &c.Probes[i]
		p.line(4, term.Cyan, shown.Kind.String())
		p.values(shown.Handler, pod.Position.File)
		p.values(shown.Numbers, pod.Position.File)
		for _, sentence := range shown.Meaning {
			p.line(6, "", sentence)
		}
		for _, f := range errors {
			if f.Probe == shown.Kind.String() {
				p.line(6, term.Red, "Error: "+f.Message+" ["+f.Rule+"]")
			}
		}
		for j := range shown.Events {
			p.line(6, term.Yellow, describeEvent(&shown.Events[j]))
		}
		p.line(6, term.Faint, describeSetAt(&shown.SetAt))
	}
	if command := c.command(); command != "" {
		p.line(4, term.Cyan, "to change them, run this with the values that you want")
		p.WriteString(spaces[:6] + term.Safe(command) + "\n") // on one line, so that it can be pasted
	}
	t := pod.timeline(c)
	if len(t.lanes) > 0 {
		p.timeline(&t)
	}
	return len(t.lanes) > 0
}

// values writes a table of field, value and source. A source that does not fit goes below its value.
func (p page) values(values []Value, file string) {
	const indent = 6
	for i := range values {
		v := &values[i]
		text, from := term.Safe(v.Text), term.Safe(describeOrigin(&v.Source, file))
		column := indent + max(fieldWidth, len(v.Field)+1)
		p.WriteString(spaces[:indent])
		p.padded(string(v.Field), column-indent)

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
		if l.held {
			p.WriteString(strings.Repeat("~", laneWidth))
		} else {
			kills := t.scale(l.kills, laneWidth)
			if l.ends > l.kills {
				kills = min(kills, laneWidth-1) // however short the window, it shows
			}
			waits := min(t.scale(l.waits, laneWidth), kills)
			p.WriteString(strings.Repeat(".", waits) + strings.Repeat("-", kills-waits) + p.palette.Paint(term.Red, strings.Repeat("X", laneWidth-kills)))
		}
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
