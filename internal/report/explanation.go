package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Explanation says what the probes of some workloads will do.
type Explanation struct {
	Pods    []*Pod
	CRDs    []CRD
	Unread  []model.Unread
	Checked model.Checked
	// Diagnoses, if set, come first on the page.
	Diagnoses *Diagnoses
}

// Count notes in Checked how many workloads and probes are shown.
func (e *Explanation) Count() {
	e.Checked.Workloads = len(e.Pods)
	for _, pod := range e.Pods {
		for _, c := range pod.Containers {
			e.Checked.Probes += len(c.Probes)
		}
	}
}

// CRD says where a CustomResourceDefinition has probe-shaped fields.
type CRD struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Paths holds the fields' paths by API version. A list's items are "[]".
	Paths map[string][]string `json:"paths"`
}

// Pod is one pod spec of a workload.
type Pod struct {
	Workload model.Workload
	// Object has the pod spec, and is zero for a prediction. Owner is the custom resource that it comes from, or zero.
	Object, Owner model.Workload
	Position      source.Position
	Platform      string
	Containers    []Container
	// HasKubelet says that a kubelet runs the probes.
	HasKubelet bool
	// PartBecause says why the pod spec is only a part, and is empty if the pod spec is whole.
	PartBecause string
	// Live says that the pod spec was read from a cluster.
	Live bool
	// Pods names the running pods that have these probes.
	Pods []string
	// IsTemplate says that the pod spec is a template, and that the running pods have other probes.
	IsTemplate bool
	Notes      []string
	// Findings are shown beside the probes that they are about.
	Findings []model.Finding
}

// kubeletLag returns the sentence that ends the legend of the timelines, with a space before it, or "" if no kubelet is involved.
func (e *Explanation) kubeletLag() string {
	if slices.ContainsFunc(e.Pods, func(p *Pod) bool { return p.HasKubelet }) {
		return " The kubelet may add up to 2 s."
	}
	return ""
}

func (p *Pod) title() string {
	if p.IsTemplate {
		return p.Workload.String() + " (its template, not its pods)"
	}
	return p.Workload.String()
}

// Container is a container that takes probes, or has some.
type Container struct {
	Name    string
	Sidecar bool
	// Restarts is the sum over the pods.
	Restarts int64
	// Status is that of the pod in which it does worst. It is nil outside a running pod.
	Status *Status
	// Probes is in the order in which they start: startup, liveness, readiness.
	Probes []Probe
}

// Probe is one effective probe.
type Probe struct {
	Kind engine.Kind
	// Effective has header values as they are written, for JSON alone.
	Effective Effective
	// Handler and Numbers are the effective values for a person to read, with secrets masked.
	// Handler starts with the handler as a whole, and Numbers follows [engine.NumberFields].
	Handler, Numbers []Value
	// Schedule is nil if a timing is unknown or invalid.
	Schedule *engine.Schedule
	// Meaning says in sentences what the probe will do.
	Meaning []string
	// Notes is the part of Meaning that cannot be told from the values.
	Notes  []string
	SetAt  model.SetAt
	Events []model.Event
}

func describeEvent(e *model.Event) string {
	text := "Lately: " + words.Count(int(e.Count), e.Outcome) + ", last at " + e.Last
	if e.Outcome == "error" {
		text += ", which count as neither success nor failure"
	}
	return text + ": " + e.Message
}

// describeAbsence is what to say of a container in which no probe is written.
func (p *Pod) describeAbsence() string {
	if p.PartBecause != "" {
		return "probes unknown"
	}
	return "no probes"
}

// describeRuns says how many pods run and how often the container was restarted. A Pod in
// a file may never have run, so for that it says nothing unless the file records a restart.
func (p *Pod) describeRuns(c *Container) string {
	if len(p.Pods) == 0 || (!p.Live && c.Restarts == 0) {
		return ""
	}
	return words.Count(int(c.Restarts), "restart") + " in " + words.Count(len(p.Pods), "pod")
}

// Effective is a probe in Kubernetes' shape, without the values that are unknown.
type Effective struct {
	engine.Handler
	engine.Timing
}

// describePlace returns "file:line", or "line 7" for a place in the file that is being shown.
func describePlace(s model.Origin, shownFile string) string {
	switch {
	case s.Line == 0:
		return s.File
	case s.File == shownFile:
		return "line " + strconv.Itoa(s.Line)
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// describeOrigin says in a few words where a value comes from.
func describeOrigin(s model.Origin, shownFile string) string {
	switch {
	case s.IsChartsDefault && s.Layer == engine.LayerWritten && s.ValuesKey == "":
		return "the chart's template"
	case s.IsChartsDefault && s.Layer == engine.LayerWritten:
		return "the chart; set " + s.ValuesKey
	case s.ValuesKey == "":
		return describeLayer(s, shownFile)
	case s.Layer == engine.LayerWritten:
		return describePlace(s, shownFile) + ", " + s.ValuesKey
	case s.Layer == engine.LayerUnknown:
		return "set " + s.ValuesKey
	}
	return describeLayer(s, shownFile) + "; set " + s.ValuesKey
}

func describeLayer(s model.Origin, shownFile string) string {
	place := describePlace(s, shownFile)
	if s.Expression != "" {
		return s.Expression
	}
	switch s.Layer {
	case engine.LayerPlatformDefault:
		return "default"
	case engine.LayerOwnerDefault:
		return "default of " + s.Name
	case engine.LayerUnknown:
		return cmp.Or(place, "not written here")
	case engine.LayerDerived:
		return "derived from " + s.Name
	case engine.LayerWritten:
		// A resource's name says more than a place whose line is not known.
		if s.Name != "" && s.Line == 0 {
			return s.Name
		}
	case engine.LayerPolicy:
		if s.Kind != "" {
			return s.Kind + "/" + s.Name + ", was " + cmp.Or(s.Original, "absent")
		}
		if s.IsFlag {
			return place
		}
		return "policy " + s.Name + ", " + cmp.Or(place, "in the cluster")
	}
	return place
}

// command returns the command for a container's probes, or "".
func (c *Container) command() string {
	for i := range c.Probes {
		if command := c.Probes[i].SetAt.Command; command != "" {
			return command
		}
	}
	return ""
}

// describe lists the paths, version by version.
func (c *CRD) describe() (lines []string) {
	for _, version := range slices.Sorted(maps.Keys(c.Paths)) {
		for _, path := range c.Paths[version] {
			lines = append(lines, version+": "+path)
		}
	}
	if lines == nil {
		return []string{"It has no probe fields."}
	}
	return lines
}

// FormatWindow returns a span of seconds as "49-60 s", or as "60 s" if its ends are the same.
func FormatWindow(w engine.Window) string {
	if w.Earliest == w.Latest {
		return strconv.FormatInt(w.Latest, 10) + " s"
	}
	return strconv.FormatInt(w.Earliest, 10) + "-" + strconv.FormatInt(w.Latest, 10) + " s"
}

// Status is how a running container stands.
type Status struct {
	Pod string `json:"pod"`
	// State is "ready", "unready", "ended", or "waiting" with the reason.
	State    string `json:"state"`
	Restarts int64  `json:"restarts"`
	// LastTermination is nil if no run has ended.
	LastTermination *model.Run `json:"lastTermination,omitempty"`
}

// IsReady is true also for a container that has restarted.
func (s *Status) IsReady() bool { return s.State == "ready" }

// describe returns "" for a container that is ready, and has never ended.
func (s *Status) describe() string {
	if s == nil || (s.IsReady() && s.LastTermination == nil) {
		return ""
	}
	text := "In pod " + s.Pod + " it is " + s.State + "."
	if run := s.LastTermination; run != nil {
		ended := run.Finished.UTC().Format(time.RFC3339)
		text += fmt.Sprintf(" Its last run ended at %s with exit code %d (%s).", ended, run.ExitCode, run.Reason)
	}
	return text + " probesmith diagnose says why."
}
