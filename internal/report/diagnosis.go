package report

import (
	"fmt"
	"io"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/words"
)

// Cause is why a container is in trouble.
type Cause string

// The causes.
const (
	KilledWhileStarting Cause = "killed-while-starting"
	SlowAnswers         Cause = "slow-answers"
	WrongCheck          Cause = "wrong-check"
	Unhealthy           Cause = "unhealthy"
	OutOfMemory         Cause = "out-of-memory"
	Crashed             Cause = "crashed"
	NotStarted          Cause = "not-started"
	Unknown             Cause = "unknown"
)

// Causes lists them all, in the order of reports.
var Causes = []Cause{KilledWhileStarting, SlowAnswers, WrongCheck, Unhealthy, OutOfMemory, Crashed, NotStarted, Unknown}

// Diagnoses is the output of diagnose.
type Diagnoses struct {
	// List has the worst first.
	List    []Diagnosis
	Unread  []model.Unread
	Checked Diagnosed
}

// Diagnosed counts what was looked at.
type Diagnosed struct {
	Workloads int `json:"workloads"`
	Pods      int `json:"pods"`
	// Starting counts the containers that are unready, and still within their time.
	Starting int `json:"starting"`
}

// Diagnosis is about one container of a workload.
type Diagnosis struct {
	Workload  model.Workload `json:"workload"`
	Container string         `json:"container"`
	Cause     Cause          `json:"cause"`
	// Probe is empty where none is the cause.
	Probe string `json:"probe"`
	// Pods counts those in trouble, out of Of. Restarts is their sum.
	Pods     int   `json:"pods"`
	Of       int   `json:"allPods"`
	Restarts int64 `json:"restarts"`
	// Pod is the one that the evidence is from. Node is empty unless the trouble is confined to one.
	Pod       string   `json:"pod"`
	Node      string   `json:"node,omitempty"`
	Evidence  []string `json:"evidence"`
	Advice    string   `json:"advice"`
	HasRemedy bool     `json:"remedy"`
	// Run is nil for a container that has no run on record.
	Run *Run `json:"lastRun,omitempty"`
}

// Run is the run that a diagnosis is about.
type Run struct {
	Seconds int64 `json:"seconds"`
	// AllowedSeconds is the time that its probes give it to start. It is zero if they set no limit.
	AllowedSeconds int64 `json:"allowedSeconds,omitzero"`
	// End says in a word or two how the run ended, or how it stands.
	End string `json:"end"`
}

// Title names the container and the cause.
func (d *Diagnosis) Title() string {
	title := Subject(d.Workload, d.Container, "") + ": " + string(d.Cause)
	if d.Probe != "" {
		title += " (" + d.Probe + ")"
	}
	return title
}

func (d *Diagnosis) describeExtent() string {
	return fmt.Sprintf("In %d of %s, with %s. The evidence is from pod %s.",
		d.Pods, words.Count(d.Of, "pod"), words.Count(int(d.Restarts), "restart"), d.Pod)
}

// Summary counts what is in trouble. It calls nothing healthy.
func (all *Diagnoses) Summary() string {
	text := fmt.Sprintf("Looked at %s of %s: %s in trouble", words.Count(all.Checked.Pods, "pod"),
		words.Count(all.Checked.Workloads, "workload"), words.Count(len(all.List), "container"))
	if all.Checked.Starting > 0 {
		text += fmt.Sprintf(", and %d unready but still within their time to start", all.Checked.Starting)
	}
	return text + "."
}

// JSON writes the diagnoses for a program.
func (all *Diagnoses) JSON(w io.Writer) error {
	j := newJSONWriter(w)
	j.raw(`{"diagnoses": [`)
	for i := range all.List {
		writeItem(j, &all.List[i])
	}
	j.raw("],\n ")
	writeUnread(j, all.Unread)
	j.raw(",\n \"checked\": ")
	writeValue(j, &all.Checked)
	return j.close("}")
}

// FormatDuration returns a time in the largest unit that leaves it two digits or so.
func FormatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}
