package probe

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/probesmith/probesmith/probe/engine"
)

// Result says what came of applying overrides. The zero Result has no errors.
type Result struct {
	// Diagnostics holds the errors and the warnings in the engine's form, which may change.
	// [Result.Errors] and [Result.Warnings] are the stable way to read them.
	Diagnostics []engine.Diagnostic

	containers []resolvedContainer
}

type resolvedContainer struct {
	name   string
	probes [kindCount]*engine.Resolved
}

// Join returns the results of several calls as one.
func Join(results ...Result) Result {
	var all Result
	for _, r := range results {
		all.Diagnostics = append(all.Diagnostics, r.Diagnostics...)
		all.containers = append(all.containers, r.containers...)
	}
	return all
}

// Source returns where a value comes from: the user ([LayerWritten]), the
// operator's base or declaration ([LayerOwnerDefault], [LayerDerived]), or
// Kubernetes ([LayerPlatformDefault]). It is zero for a probe that is absent, or in
// a container that no change named. After [ApplyToProbe], the container's name is empty.
func (r Result) Source(container string, k Kind, f Field) Source {
	if k >= kindCount {
		return Source{}
	}
	for _, c := range r.containers {
		if c.name != container {
			continue
		}
		source := c.probes[k].Source(f)
		isFromTheBase := source.Layer == LayerWritten && source.Step == nil
		if isFromTheBase {
			return Source{Layer: LayerOwnerDefault}
		}
		return source
	}
	return Source{}
}

// Errors returns the overrides that were not applied, each at its path in the user's resource.
func (r Result) Errors() field.ErrorList {
	var errs field.ErrorList
	for i := range r.Diagnostics {
		d := &r.Diagnostics[i]
		if d.Severity == engine.SeverityError {
			errs = append(errs, fieldError(d))
		}
	}
	return errs
}

// Warnings returns what was applied but may do harm, in the form that a webhook's response takes.
func (r Result) Warnings() []string {
	var warnings []string
	for i := range r.Diagnostics {
		d := &r.Diagnostics[i]
		if d.Severity != engine.SeverityError {
			warnings = append(warnings, oneLine(fieldError(d)))
		}
	}
	return warnings
}

// The reasons of [Result.Condition].
const (
	ReasonApplied = "Applied"
	ReasonRefused = "OverrideRefused"
)

// longestConditionMessage is the most bytes that the API server takes.
const longestConditionMessage = 32768

// Condition returns a condition that is true if every override was applied. Its
// message has the errors, or else the warnings. Set it with meta.SetStatusCondition.
func (r Result) Condition(conditionType string, observedGeneration int64) metav1.Condition {
	condition := metav1.Condition{
		Type:               conditionType,
		ObservedGeneration: observedGeneration,
		Status:             metav1.ConditionFalse,
		Reason:             ReasonRefused,
	}
	var lines []string
	for _, err := range r.Errors() {
		lines = append(lines, oneLine(err))
	}
	if len(lines) == 0 {
		condition.Status = metav1.ConditionTrue
		condition.Reason = ReasonApplied
		lines = r.Warnings()
	}

	message := strings.Join(lines, "\n")
	message = message[:min(len(message), longestConditionMessage)]
	// The cut may have split a character.
	condition.Message = strings.ToValidUTF8(message, "")
	return condition
}

// addError notes an error, and blames it on a step.
func (r *Result) addError(d engine.Diagnostic, step *engine.Step) {
	d.Severity = engine.SeverityError
	d.Cause = step.Source(d.Path)
	r.Diagnostics = append(r.Diagnostics, d)
}

// addMissingContainer notes that a change names none of the containers that are present.
func (r *Result) addMissingContainer(change *Change, present []corev1.Container) {
	var names []string
	for i := range present {
		names = append(names, present[i].Name)
	}
	missing := engine.Diagnostic{
		Code:      engine.CodeUnmatched,
		Container: change.Container,
		Message:   fmt.Sprintf("there is no container %q", change.Container),
		Hint:      "the containers are: " + strings.Join(names, ", "),
	}
	r.addError(missing, &engine.Step{Path: change.Path})
}

func fieldError(d *engine.Diagnostic) *field.Error {
	detail := d.Message
	if d.Hint != "" {
		detail += "; " + d.Hint
	}
	return &field.Error{
		Type:     field.ErrorTypeInvalid,
		Field:    pathOf(d),
		BadValue: field.OmitValueType{},
		Detail:   detail,
	}
}

// pathOf leads to the override that caused a diagnostic. For a fault of the
// operator's base, it leads from the container's name instead.
func pathOf(d *engine.Diagnostic) string {
	var parts []string
	switch {
	case d.Cause.Step == nil:
		parts = []string{d.Container, d.Kind.Key(), d.Path}
	case d.Cause.Step.Path == nil:
		parts = []string{d.Cause.Key}
	default:
		parts = []string{d.Cause.Step.Path.String(), d.Cause.Key}
	}
	return strings.Trim(strings.Join(parts, "."), ".")
}

func oneLine(err *field.Error) string { return err.Field + ": " + err.Detail }
