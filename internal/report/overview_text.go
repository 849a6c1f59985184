package report

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	tableWidth = 120
	columnGap  = 2
)

// column is one column of the table for a terminal.
type column struct {
	title string
	text  func(*row) string
	// worth says how much of a long text is kept, next to the other columns. Zero is for a text that is short and is kept whole.
	worth int
	// shorten makes a text that is too long fit.
	shorten func(text string, width int) string
}

var columns = []column{
	{title: "WORKLOAD", text: func(r *row) string { return r.pod.Workload.String() }, worth: 12, shorten: shortenWorkload},
	{title: "CONTAINER", text: func(r *row) string { return r.container.Name }, worth: 5, shorten: cutEnd},
	{title: "PROBE", text: func(r *row) string { return r.probe.Kind.String() }},
	{title: "CHECK", text: (*row).describeCheck, worth: 1, shorten: shortenCheck},
	{title: "TIMEOUT", text: (*row).describeTimeout, worth: 5, shorten: cutEnd},
	{title: "START", text: (*row).describeSafeStart, worth: 5, shorten: cutEnd},
	{title: "ACTS IN", text: (*row).describeActsAfter, worth: 5, shorten: cutEnd},
	{title: "RISK", text: (*row).describeMarkedRisk, worth: 12, shorten: cutEnd},
}

var severityMarks = map[engine.Severity]string{engine.SeverityError: "E ", engine.SeverityWarning: "W "}

func (r *row) describeMarkedRisk() string {
	if r.counts.Errors == 0 && r.restarts() > 0 {
		return r.describeRisk()
	}
	return cmp.Or(severityMarks[r.severity()]+r.describeRisk(), notApplicable)
}

// Table writes one line for each probe, riskiest first, in at most tableWidth columns.
func (e *Explanation) Table(w io.Writer) error {
	rows := slices.DeleteFunc(e.rows(), func(r *row) bool { return r.probe == nil })
	if len(rows) == 0 {
		return nil
	}
	lines := make([][]string, len(rows)+1)
	for _, c := range columns {
		lines[0] = append(lines[0], c.title)
		for i, r := range rows {
			lines[i+1] = append(lines[i+1], term.Safe(c.text(r)))
		}
	}
	widths := fitWidths(lines)
	out := bufio.NewWriterSize(w, 1<<16)
	palette := term.PaletteFor(w)
	start, risk := layOut(lines[0], widths)
	out.WriteString(palette.Paint(term.Bold, start+risk) + "\n")
	for i, r := range rows {
		start, risk = layOut(lines[i+1], widths)
		if style, hasStyle := severityStyles[r.severity()]; hasStyle {
			risk = palette.Paint(style, risk)
		}
		out.WriteString(start + risk + "\n")
	}
	return out.Flush()
}

// fitWidths gives each column the width of its longest text, and then narrows those that have the most for their worth.
func fitWidths(lines [][]string) []int {
	widths := make([]int, len(columns))
	total := columnGap * (len(columns) - 1)
	for i := range widths {
		for _, line := range lines {
			widths[i] = max(widths[i], min(term.Width(line[i]), tableWidth))
		}
		total += widths[i]
	}
	for ; total > tableWidth; total-- {
		widest := 0
		for i, c := range columns {
			if c.worth > 0 && widths[i] > len(c.title) && widths[i]*columns[widest].worth > widths[widest]*c.worth {
				widest = i
			}
		}
		widths[widest]--
	}
	return widths
}

// layOut returns a line's padded cells, and apart from them its last.
func layOut(line []string, widths []int) (start, last string) {
	var padded strings.Builder
	for i, text := range line {
		last = text
		if term.Width(text) > widths[i] {
			last = columns[i].shorten(text, widths[i])
		}
		if i < len(line)-1 {
			padded.WriteString(last + strings.Repeat(" ", widths[i]-term.Width(last)+columnGap))
		}
	}
	return padded.String(), last
}

// shortenWorkload drops the kind, and then the middle, since names tend to differ at their ends.
func shortenWorkload(text string, width int) string {
	_, name, _ := strings.Cut(text, "/")
	return cut(name, width, width*3/4)
}

// shortenCheck keeps only the handler's type where too little of the rest would show.
func shortenCheck(text string, width int) string {
	const leastUseful = 12
	if width < leastUseful {
		text, _, _ = strings.Cut(text, " ")
	}
	return cutEnd(text, width)
}

func cutEnd(text string, width int) string { return cut(text, width, 0) }

// cut keeps endWidth columns of a text's end, and puts "~" in the place of what does not fit. That mark is one column wide everywhere.
func cut(text string, width, endWidth int) string {
	if term.Width(text) <= width {
		return text
	}
	characters := []rune(text)
	start := characters[:min(len(characters), width-1-endWidth)]
	end := characters[max(len(characters)-endWidth, len(start)):]
	for term.Width(string(end)) > endWidth {
		end = end[1:]
	}
	for term.Width(string(start)+"~"+string(end)) > width {
		start = start[:len(start)-1]
	}
	return string(start) + "~" + string(end)
}
