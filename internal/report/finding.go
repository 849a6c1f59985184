// Package report presents findings and explanations.
package report

import (
	"errors"
	"strconv"

	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/probe"
)

// Finding is one thing to tell the user. Its texts never hold a header's value.
type Finding struct {
	Rule     string
	Severity probe.Severity
	// Rejected says that the platform would refuse the object for it.
	Rejected      bool
	Message, Hint string
	Position      source.Position

	Workload  policy.Workload
	Container string
	// Probe is "liveness", "readiness", "startup" or empty.
	Probe string
	Field string

	// Notes are further lines for a person to read.
	Notes []string
}

// FromError presents an input that could not be used.
func FromError(err error) Finding {
	f := Finding{Severity: probe.SeverityError, Message: err.Error()}
	if located, ok := errors.AsType[*source.Error](err); ok {
		f.Position, f.Message, f.Hint = located.Position, located.Message, located.Hint
	}
	return f
}

// FromDiagnostic presents what the engine has to say about a probe.
func FromDiagnostic(d *probe.Diagnostic, workload policy.Workload, at source.Position) Finding {
	return Finding{
		Rule: string(d.Code), Severity: d.Severity, Rejected: d.Rejected, Message: d.Message, Hint: d.Hint, Position: at,
		Workload: workload, Container: d.Container, Probe: d.Kind.String(), Field: d.Path,
	}
}

// Subject names the workload, the container and the probe, as far as they are known.
func Subject(workload policy.Workload, container, kind string) string {
	if workload.Kind == "" {
		return ""
	}
	subject := workload.String()
	if container != "" {
		subject += ", container " + container
	}
	if kind != "" {
		subject += ", " + kind
	}
	return subject
}

// Count returns "1 probe" or "2 probes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
