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
	// Excerpt is the line at Position. It is empty where none is quoted.
	Excerpt source.Excerpt
	// Fixable says that lint --fix repairs it.
	Fixable bool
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

// Counts has the number of findings of each severity.
type Counts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Infos    int `json:"infos"`
}

// Tally counts findings.
func Tally(findings []Finding) (c Counts) {
	for i := range findings {
		switch findings[i].Severity {
		case probe.SeverityError:
			c.Errors++
		case probe.SeverityWarning:
			c.Warnings++
		default:
			c.Infos++
		}
	}
	return c
}

func (c Counts) String() string {
	return Count(c.Errors, "error") + ", " + Count(c.Warnings, "warning") + ", " + strconv.Itoa(c.Infos) + " info"
}

// Checked says how much was looked at, so that a run which found nothing to check does not pass for clean.
type Checked struct {
	Files     int `json:"files"`
	Workloads int `json:"workloads"`
	Probes    int `json:"probes"`
	// Unreadable counts the inputs that could not be read, in whole or in part.
	Unreadable int `json:"unreadable"`
}

// Add counts another part of the input.
func (c *Checked) Add(part Checked) {
	c.Workloads += part.Workloads
	c.Probes += part.Probes
}

func (c Checked) String() string {
	text := Count(c.Probes, "probe") + " of " + Count(c.Workloads, "workload") + " in " + Count(c.Files, "file")
	if c.Unreadable > 0 {
		text += " (" + Count(c.Unreadable, "input") + " could not be read)"
	}
	return text
}

// Rule describes one kind of finding.
type Rule struct {
	// Name never changes, since users list it in flags and annotations.
	Name string
	// Severity is the usual one; a finding may have another.
	Severity probe.Severity
	// Summary is one line, and Reason says why it matters.
	Summary, Reason string
	Hint            string
}

// Findings is the outcome of a check.
type Findings struct {
	List    []Finding
	Checked Checked
	// Rules describes the rules that the findings may name.
	Rules []Rule
	// Unreadable has what could not be checked.
	Unreadable []error
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Errors + other.Errors, c.Warnings + other.Warnings, c.Infos + other.Infos}
}
