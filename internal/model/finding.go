package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Finding is one thing to tell the user. Its texts never hold a header's value.
type Finding struct {
	Rule     string
	Severity engine.Severity
	// Rejected says that the platform would refuse the object for it.
	Rejected      bool
	Message, Hint string
	Position      source.Position

	Workload  Workload
	Container string
	// Probe is "liveness", "readiness", "startup" or empty.
	Probe string
	Field string

	// Notes are further lines for a person to read.
	Notes []string
	// Excerpt is the line at Position. It is empty where none is quoted.
	Excerpt source.Excerpt
	// ValuesKey is the value of a chart that the finding comes from, or is empty.
	ValuesKey string
	// Fix is the command in Hint, or nil.
	Fix *Fix
	// Fixable says that lint --fix repairs it.
	Fixable bool
	// Template is that of the pod. A report for a pull request points there, since the manifests are in no file.
	Template string
	// Unsent says that it is about a setting which is written, and which never reaches the platform.
	Unsent bool
	// Policy names the policy that the finding says is not met, or is empty.
	Policy string
	// Shortfalls lists the fields that this policy would change. It is nil if the policy cannot be applied.
	Shortfalls []Shortfall
	// Fingerprint tells the finding from all others, wherever its line moves. It is empty until a report needs it.
	Fingerprint string
	// Comparison is set by drift.
	Comparison *Comparison
}

// Shortfall is a field whose value a policy would change. For the handler, and for a number that is not known, the values are 0.
type Shortfall struct {
	Field          engine.Field
	Actual, Wanted int64
}

// FindingFromError presents an input that could not be used.
func FindingFromError(err error) Finding {
	f := Finding{Severity: engine.SeverityError, Message: err.Error()}
	if located, ok := errors.AsType[*source.Error](err); ok {
		f.Position, f.Message, f.Hint = located.Position, located.Message, located.Hint
	}
	return f
}

// FindingFromDiagnostic presents what the engine has to say about a probe.
func FindingFromDiagnostic(d *engine.Diagnostic, workload Workload, at source.Position) Finding {
	return Finding{
		Rule: string(d.Code), Severity: d.Severity, Rejected: d.Rejected, Hint: d.Hint, Position: at,
		Message:  secret.InText(d.Message), // it may quote a value
		Workload: workload, Container: d.Container, Probe: d.Kind.String(), Field: d.Path,
	}
}

// Rule describes one kind of finding.
type Rule struct {
	// Name never changes, since users list it in flags and annotations.
	Name string
	// Severity is the usual one; a finding may have another.
	Severity engine.Severity
	// Summary is one line, and Reason says why it matters.
	Summary, Reason string
	Hint            string
}

// Comparison is a value that is claimed or asked, and the one that is there.
type Comparison struct {
	Expected Quantity `json:"expected"`
	Actual   Quantity `json:"actual"`
}

// Quantity is a number, some words, or by default nothing. Equal ones compare equal.
type Quantity struct {
	text     string
	isNumber bool
}

// Number returns a Quantity that is a number.
func Number(n int64) Quantity { return Quantity{strconv.FormatInt(n, 10), true} }

// Words returns a Quantity that is text.
func Words(text string) Quantity { return Quantity{text: text} }

func (q Quantity) String() string { return cmp.Or(q.text, "absent") }

// MarshalJSON writes a number, a string or null.
func (q Quantity) MarshalJSON() ([]byte, error) {
	if q.isNumber || q.text == "" {
		return []byte(cmp.Or(q.text, "null")), nil
	}
	return json.Marshal(q.text)
}

// Errors is several errors, each of which is to be reported as a finding of its own.
type Errors []error

func (e Errors) Error() string { return errors.Join(e...).Error() }

// OrNil returns nil for an empty list.
func (e Errors) OrNil() error {
	if len(e) == 0 {
		return nil
	}
	return e
}

// Refusal is an error that is to be reported as the finding which it holds.
type Refusal struct{ Finding }

func (r *Refusal) Error() string { return r.Message }

// FindingsFromErrors gives a finding for each error that is not nil, and for each in an [Errors].
func FindingsFromErrors(errs ...error) (findings []Finding) {
	for _, err := range errs {
		if several, areSeveral := errors.AsType[Errors](err); areSeveral {
			findings = append(findings, FindingsFromErrors(several...)...)
		} else if refusal, isRefusal := errors.AsType[*Refusal](err); isRefusal {
			findings = append(findings, refusal.Finding)
		} else if err != nil {
			findings = append(findings, FindingFromError(err))
		}
	}
	return findings
}

// IsRefusal reports whether an error says only that changes are right, and cannot be written.
func IsRefusal(err error) bool {
	if several, areSeveral := errors.AsType[Errors](err); areSeveral {
		return !slices.ContainsFunc(several, func(err error) bool { return !IsRefusal(err) })
	}
	_, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal
}
