package report

import (
	"strconv"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Explanation says what the probes of some workloads will do.
type Explanation struct {
	Pods    []Pod
	Checked Checked
}

// Pod is one pod spec of a workload.
type Pod struct {
	Workload   policy.Workload
	Position   source.Position
	Platform   string
	Containers []Container
	// Findings are shown beside the probes that they are about.
	Findings []Finding
}

// Container is a container that takes probes, or has some.
type Container struct {
	Name    string
	Sidecar bool
	// Probes is in the order in which they start: startup, liveness, readiness.
	Probes []Probe
}

// Probe is one effective probe.
type Probe struct {
	Kind probe.Kind
	// Effective has header values as they are written, for JSON alone.
	Effective Effective
	// Handler and Numbers are the effective values for a person to read, with secrets masked.
	// Handler starts with the handler as a whole, and Numbers follows [probe.NumberFields].
	Handler, Numbers []Value
	// Schedule is nil if a timing is unknown or invalid.
	Schedule *probe.Schedule
	// Meaning says in sentences what the probe will do.
	Meaning []string
	SetAt   SetAt
}

// Effective is a probe in Kubernetes' shape, without the values that are unknown.
type Effective struct {
	probe.Handler
	probe.Timing
}

// Value is one effective value and its source.
type Value struct {
	Field  probe.Field
	Text   string
	Source Source
}

// Source is where a value comes from.
type Source struct {
	Layer probe.Layer `json:"layer"`
	// Name is that of the policy.
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// describe leaves out the name of the file if that is the one given.
func (s *Source) describe(file string) string {
	place := s.File
	if s.File == file && s.Line > 0 {
		place = "line " + strconv.Itoa(s.Line)
	} else if s.Line > 0 {
		place += ":" + strconv.Itoa(s.Line)
	}
	switch s.Layer {
	case probe.LayerPlatformDefault:
		return "default"
	case probe.LayerPolicy:
		if s.Line == 0 && s.File != "" { // a flag
			return place
		}
		return "policy " + s.Name + ", " + place
	}
	return place
}

// SetAt is the place to change a probe: a path in an object.
type SetAt struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Path string `json:"path"`
}

func (s *SetAt) describe() string { return "Change it in " + s.Kind + "/" + s.Name + " at " + s.Path }

// FormatWindow returns a span of seconds as "49-60 s".
func FormatWindow(w probe.Window) string {
	return strconv.FormatInt(w.Earliest, 10) + "-" + strconv.FormatInt(w.Latest, 10) + " s"
}
