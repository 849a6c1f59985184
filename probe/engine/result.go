package engine

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Result says what came of applying overrides.
type Result struct {
	Diagnostics []Diagnostic
	containers  []resolvedContainer
}

type resolvedContainer struct {
	name   string
	probes [kindCount]*Resolved
}

// Join returns the results of several calls as one.
func Join(results ...Result) (all Result) {
	for _, r := range results {
		all.Diagnostics = append(all.Diagnostics, r.Diagnostics...)
		all.containers = append(all.containers, r.containers...)
	}
	return all
}

// Source returns where a value comes from: the user ([LayerWritten]), the
// operator's base or declaration ([LayerOwnerDefault], [LayerDerived]), or
// Kubernetes. It is zero for a probe that is absent, or in a container that no
// change named. After [ApplyToProbe], the container's name is empty.
func (r Result) Source(container string, k Kind, f Field) Source {
	for _, c := range r.containers {
		if c.name == container && k < kindCount {
			source := c.probes[k].Source(f)
			if source.Layer == LayerWritten && source.Step == nil {
				return Source{Layer: LayerOwnerDefault}
			}
			return source
		}
	}
	return Source{}
}

// Errors returns the overrides that were not applied, each at its path in the user's resource.
func (r Result) Errors() field.ErrorList {
	var errs field.ErrorList
	for i := range r.Diagnostics {
		if d := &r.Diagnostics[i]; d.Severity == SeverityError {
			errs = append(errs, d.fieldError())
		}
	}
	return errs
}

// Warnings returns the other diagnostics, in the form that a webhook's response takes.
func (r Result) Warnings() []string {
	var warnings []string
	for i := range r.Diagnostics {
		if d := &r.Diagnostics[i]; d.Severity != SeverityError {
			err := d.fieldError()
			warnings = append(warnings, err.Field+": "+err.Detail)
		}
	}
	return warnings
}

// The reasons of [Result.Condition].
const (
	ReasonApplied = "Applied"
	ReasonRefused = "OverrideRefused"
)

// Condition returns a condition that is true if every override was applied. Its
// message has the errors, or else the warnings. Set it with meta.SetStatusCondition.
func (r Result) Condition(conditionType string, observedGeneration int64) metav1.Condition {
	condition := metav1.Condition{Type: conditionType, ObservedGeneration: observedGeneration, Status: metav1.ConditionTrue, Reason: ReasonApplied}
	lines := r.Warnings()
	if errs := r.Errors(); len(errs) > 0 {
		condition.Status, condition.Reason, lines = metav1.ConditionFalse, ReasonRefused, nil
		for _, err := range errs {
			lines = append(lines, err.Field+": "+err.Detail)
		}
	}
	const longestMessage = 32768 // that the API server takes
	condition.Message = strings.Join(lines, "\n")
	condition.Message = strings.ToValidUTF8(condition.Message[:min(len(condition.Message), longestMessage)], "")
	return condition
}

func (d *Diagnostic) fieldError() *field.Error {
	var parts []string
	if step := d.Cause.Step; step == nil {
		parts = []string{d.Container, d.Kind.Key(), d.Path}
	} else if parts = []string{d.Cause.Key}; step.Path != nil {
		parts = []string{step.Path.String(), d.Cause.Key}
	}
	err := &field.Error{Type: field.ErrorTypeInvalid, Field: strings.Trim(strings.Join(parts, "."), "."), BadValue: field.OmitValueType{}, Detail: d.Message}
	if d.Hint != "" {
		err.Detail += "; " + d.Hint
	}
	return err
}
