package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
)

// Trial is what came of running one probe. With several attempts it is about the worst.
type Trial struct {
	Workload model.Workload `json:"workload"`
	// Pod names the pod that was tried, and is empty outside a cluster.
	Pod       string  `json:"pod,omitempty"`
	Container string  `json:"container"`
	Probe     string  `json:"probe"`
	Outcome   string  `json:"outcome"`
	Message   string  `json:"message"`
	Seconds   float64 `json:"seconds"`
	Hint      string  `json:"hint"`
	// Next says what the kubelet would do.
	Next    string   `json:"next"`
	Latency *Latency `json:"latency,omitempty"`
}

// Latency sums up several attempts, in seconds.
type Latency struct {
	Attempts int     `json:"attempts"`
	Passed   int     `json:"passed"`
	Min      float64 `json:"minSeconds"`
	Median   float64 `json:"medianSeconds"`
	Max      float64 `json:"maxSeconds"`
	Timeout  float64 `json:"timeoutSeconds"`
}

// Trials is the output of try.
type Trials []Trial

// JSON writes the trials for a program, with what the input left unread.
func (trials Trials) JSON(w io.Writer, unread []model.Unread) error {
	j := newJSONWriter(w)
	j.raw(`{"results": [`)
	for i := range trials {
		writeItem(j, &trials[i])
	}
	j.raw("],\n ")
	writeUnread(j, unread)
	return j.close("}")
}

// FormatSeconds returns a measured time, with no more digits than mean something.
func FormatSeconds(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.1f ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

var outcomeStyles = map[string]term.Style{
	"success": term.Green,
	"warning": term.Yellow,
	"failure": term.Red,
	"error":   term.Red,
	"skipped": term.Faint,
}

func (l *Latency) describe() string {
	return fmt.Sprintf("%d of %d passed, in %s to %s (median %s). The slowest took %.0f%% of the timeout of %v s.",
		l.Passed, l.Attempts, FormatSeconds(l.Min), FormatSeconds(l.Max), FormatSeconds(l.Median), 100*l.Max/l.Timeout, l.Timeout)
}

// Text writes the trials for a terminal.
func (trials Trials) Text(w io.Writer) error {
	p := page{bufio.NewWriter(w), term.PaletteFor(w)}
	title := ""
	for i := range trials {
		t := &trials[i]
		subject := Subject(t.Workload, t.Container, "")
		if t.Pod != "" {
			subject += ", in pod " + t.Pod
		}
		if subject != title {
			title = subject
			p.line(0, term.Bold, title)
		}
		took := ""
		if t.Seconds > 0 {
			took = " in " + FormatSeconds(t.Seconds)
		}
		p.line(2, outcomeStyles[t.Outcome], t.Probe+": "+t.Outcome+took+": "+t.Message)
		if t.Latency != nil {
			p.line(4, "", t.Latency.describe())
		}
		if t.Next != "" {
			p.line(4, "", t.Next)
		}
		if t.Hint != "" {
			p.line(4, term.Cyan, "hint: "+t.Hint)
		}
	}
	return p.Flush()
}
