package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/probesmith/probesmith/internal/support/term"
)

// Text writes each diagnosis in full.
func (all *Diagnoses) Text(w io.Writer) error {
	p := page{bufio.NewWriter(w), term.PaletteFor(w)}
	p.diagnoses(all.List)
	return p.Flush()
}

// mostInFull is how many diagnoses follow the table of a fleet.
const mostInFull = 5

// Fleet writes a table, the total for each cause, and then the worst diagnoses in full.
func (all *Diagnoses) Fleet(w io.Writer) error {
	if len(all.List) == 0 {
		return nil
	}
	p := page{bufio.NewWriterSize(w, 1<<16), term.PaletteFor(w)}
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tWORKLOAD\tCONTAINER\tCAUSE\tPROBE\tPODS\tRESTARTS")
	for i := range all.List {
		d := &all.List[i]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d/%d\t%d\n", cell(d.Workload.Namespace), cell(d.Workload.Kind+"/"+d.Workload.Name),
			cell(d.Container), d.Cause, cell(d.Probe), d.Pods, d.Of, d.Restarts)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	p.WriteString("\n")
	p.line(0, term.Bold, all.describeTotals())
	p.WriteString("\n")
	p.diagnoses(all.List[:min(len(all.List), mostInFull)])
	if len(all.List) > mostInFull {
		p.WriteString("\n")
		p.line(0, term.Faint, "For the evidence on the others, name a namespace or a workload, or give -o html.")
	}
	return p.Flush()
}

func cell(text string) string { return cmp.Or(term.Safe(strings.Join(strings.Fields(text), " ")), "-") }

func (all *Diagnoses) describeTotals() string {
	counts := map[Cause]int{}
	for i := range all.List {
		counts[all.List[i].Cause]++
	}
	var totals []string
	for _, cause := range Causes {
		if counts[cause] > 0 {
			totals = append(totals, fmt.Sprint(cause, " ", counts[cause]))
		}
	}
	return "By cause: " + strings.Join(totals, ", ") + "."
}

func (p page) diagnoses(list []Diagnosis) {
	for i := range list {
		d := &list[i]
		if i > 0 {
			p.WriteByte('\n')
		}
		p.line(0, term.Bold, d.Title())
		p.line(2, term.Faint, d.describeExtent())
		for _, sentence := range d.Evidence {
			p.line(2, "", "- "+sentence)
		}
		if d.Run != nil {
			p.run(d.Run)
		}
		p.advice(d.Advice)
	}
}

// advice puts each command, which stands between backticks, on a line of its own, so that it can be pasted.
func (p page) advice(advice string) {
	for i, part := range strings.Split(advice, "`") {
		if isCommand := i%2 == 1; isCommand {
			p.WriteString(spaces[:6] + term.Safe(part) + "\n")
		} else if text := strings.Trim(strings.TrimLeft(part, "."), " "); text != "" {
			p.line(2, term.Cyan, text)
		}
	}
}

// run draws it beside its allowance.
func (p page) run(r *Run) {
	t := timeline{seconds: max(r.Seconds, r.AllowedSeconds)}
	lane := func(label, mark string, seconds int64, outcome string) {
		p.WriteString(spaces[:4])
		p.padded(label, 10)
		p.padded(strings.Repeat(mark, max(t.scale(seconds, laneWidth), 1)), laneWidth+1)
		p.WriteString(FormatDuration(time.Duration(seconds)*time.Second) + outcome + "\n")
	}
	lane("this run", "-", r.Seconds, ", "+r.End)
	if r.AllowedSeconds > 0 {
		lane("allowed", "=", r.AllowedSeconds, " to start")
	}
}
