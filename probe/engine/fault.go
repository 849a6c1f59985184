package engine

import "slices"

// fault is one thing that is wrong with a probe or a rule.
type fault struct {
	// These five say which fault it is. See [fault.sameAs].
	check check
	code  Code
	field Field
	// handler is set only if the fault depends on the handler's type.
	handler HandlerType
	// subject is the value that is wrong, such as a port's name. It is empty if the check has none.
	subject string

	// path, message and hint go into the [Diagnostic].
	path    string
	message string
	hint    string
	// rejected says that the platform would refuse the object.
	rejected bool
}

// check names the test that found a fault. Several checks may share one [Code].
type check uint8

const (
	checkGap check = iota
	checkRole
	checkNoHandler
	checkSecondHandler
	checkHandlerUnsupported
	checkFieldUnsupported
	checkNumberRange
	checkPortMissing
	checkPortRange
	checkPortNameSyntax
	checkPortNameDeclared
	checkChoice
	checkHeaderName
	checkHeaderValue
	checkProtocolConflict
	checkHostIsNode
	checkCommandMissing
	checkProgram
	checkVariable
	checkRuleSyntax
	checkPlatformsOwn
)

// sameAs reports whether two faults, of a probe before and after a change, are one.
// The path is left out, so that a bad port stays the same fault in a new handler.
func (f *fault) sameAs(other fault) bool {
	return f.check == other.check &&
		f.code == other.code &&
		f.field == other.field &&
		f.handler == other.handler &&
		f.subject == other.subject
}

// diagnostics turns faults of this probe into errors. It returns nil for none.
func (r *Resolved) diagnostics(faults []fault) []Diagnostic {
	var all []Diagnostic
	for i := range faults {
		all = append(all, r.diagnosticOf(&faults[i]))
	}
	return all
}

func (r *Resolved) diagnosticOf(f *fault) Diagnostic {
	d := r.newError(f.code, f.field, f.message, f.hint)
	d.Path = f.path
	d.Rejected = f.rejected
	return d
}

// splitFaults parts the faults of after into those that the steps brought in,
// and those that before had too, which become warnings. last is the last step that applied.
func splitFaults(before, after *Resolved, last *Step) (introduced, inherited []Diagnostic) {
	faults := after.findFaults()
	if len(faults) == 0 {
		return nil, nil
	}
	oldFaults := before.findFaults()
	for i := range faults {
		d := after.diagnosticOf(&faults[i])
		if slices.ContainsFunc(oldFaults, faults[i].sameAs) {
			d.Severity = SeverityWarning
			inherited = append(inherited, d)
		} else {
			d.Cause = after.cause(last, d.Field, FieldHandler)
			introduced = append(introduced, d)
		}
	}
	return introduced, inherited
}
