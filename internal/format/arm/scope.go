package arm

import (
	"cmp"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// The sections of a template that expressions look into. Each is also the name of the function that does so.
const (
	sectionParameters = "parameters"
	sectionVariables  = "variables"
)

// reference names a parameter or a variable.
type reference struct{ section, name string }

// scope is the parameters and variables of one instance of a template.
type scope struct {
	*reader
	template *node
	// caller is where the deployment that holds the template stands, and passed is the parameters that it writes.
	// Both are nil for the outermost template.
	caller *environment
	passed *node
	// declaresFunction is set in the body of a user's function, whose parameters are its arguments.
	declaresFunction *scope
	arguments        *binding

	// values caches by the name in lower case. One that is being worked out is nil.
	values map[reference]*node
	// deployments caches the environment of each nested template whose outputs are used.
	deployments map[*node]environment
}

// lookUp returns the value of one of the parameters or variables.
func (s *scope) lookUp(section, name string) *node {
	switch {
	case s.declaresFunction != nil && section == sectionParameters:
		return orUnknown(s.arguments.find(name))
	case s.declaresFunction != nil:
		return s.declaresFunction.lookUp(section, name)
	}
	key := reference{section: section, name: strings.ToLower(name)}
	value, started := s.values[key]
	if value != nil {
		return value
	}
	if started {
		s.fail(section + "('" + name + "') is defined in terms of itself")
		return evaluated.Unknown()
	}
	if s.values == nil {
		s.values = map[reference]*node{}
	}
	s.values[key] = nil
	if section == sectionVariables {
		value = s.variable(name)
	} else {
		value = s.parameter(name)
	}
	if by, isDeclared := s.causeOfReference(reference{section: section, name: name}); isDeclared {
		value = s.withCause(value, by)
	}
	s.values[key] = value
	return value
}

func (s *scope) variable(name string) *node {
	if loop := s.loopOfVariable(name); loop != nil {
		return environment{scope: s}.valueOfLoop(loop)
	}
	return environment{scope: s}.value(s.get(s.template, sectionVariables, name))
}

// loopOfVariable returns the copy loop that makes a variable, or nil.
func (s *scope) loopOfVariable(name string) *node {
	loops := document.Items(s.get(s.template, sectionVariables, "copy"))
	s.spend(len(loops) / evaluated.BytesPerStep)
	for _, loop := range loops {
		if strings.EqualFold(document.Text(s.get(loop, "name")), name) {
			return loop
		}
	}
	return nil
}

func (s *scope) parameter(name string) *node {
	declared := s.get(s.template, sectionParameters, name)
	if declared == nil {
		return evaluated.Unknown()
	}
	value := s.passedValue(name)
	if document.TypeOf(value) == document.Null { // to pass null is to pass nothing
		value = s.defaultValue(declared)
	}
	return s.withoutSecrets(value, declared)
}

// passedValue returns what the deployment or the user's files give a parameter, or nil.
func (s *scope) passedValue(name string) *node {
	var entry *node
	switch written := s.get(s.passed, name); {
	case s.caller == nil:
		entry = s.parameters.entries[strings.ToLower(name)]
	case isExpression(s.passed):
		entry = s.member(s.caller.value(s.passed), document.NewString(name))
	case written != nil:
		entry = s.caller.value(written)
	}
	if entry == nil || evaluated.IsUnknown(entry) {
		return entry
	}
	return orUnknown(s.get(entry, "value")) // one with no value is a Key Vault reference
}

func (s *scope) defaultValue(declared *node) *node {
	if written := s.get(declared, "defaultValue"); written != nil {
		return environment{scope: s}.value(written)
	}
	// Until the user has given a file, the outermost template's parameters are still open.
	isLeftOut := s.caller != nil || s.parameters.entries != nil
	isNullable := document.IsTrue(cmp.Or(s.get(declared, "nullable"), s.get(s.referredType(declared), "nullable")))
	if isLeftOut && isNullable {
		return document.NewNull()
	}
	return evaluated.Unknown()
}

// causeOfReference points at what gives a parameter or a variable its value. It is false if nothing declares it.
func (s *scope) causeOfReference(named reference) (cause, bool) {
	by := cause{what: s.text.Mention(named.section, named.name)}
	declared := s.get(s.template, named.section, named.name)
	switch {
	case s.declaresFunction != nil:
	case named.section == sectionVariables:
		by.at = cmp.Or(declared, s.loopOfVariable(named.name))
	case declared == nil:
	case s.caller == nil:
		by.at = cmp.Or(s.parameters.entries[strings.ToLower(named.name)], s.get(declared, "defaultValue"), declared)
	default:
		by.at = cmp.Or(s.get(s.passed, named.name), s.get(declared, "defaultValue"), declared)
	}
	return by, by.at != nil && by.what != ""
}
