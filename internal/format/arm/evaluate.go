package arm

import (
	"cmp"
	"strings"

	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// environment is all that an expression can see. It is copied to add to it.
//
// Its methods never return nil. What cannot be worked out is unknown, and so is what Azure would refuse.
// Values share their parts, and are never changed.
type environment struct {
	*scope
	// indexes holds that of each copy loop around the expression, and lambdaVariables those of each lambda.
	indexes, lambdaVariables *binding
}

// binding is a list of named values, the innermost first.
type binding struct {
	name  string
	value *node
	outer *binding
}

// find returns nil for a name that is not bound.
func (b *binding) find(name string) *node {
	for ; b != nil; b = b.outer {
		if strings.EqualFold(b.name, name) {
			return b.value
		}
	}
	return nil
}

func orUnknown(n *node) *node {
	if n == nil {
		return evaluated.Unknown()
	}
	return n
}

// isExpression is false for a string whose first bracket is doubled, which is text.
func isExpression(written *node) bool {
	text := document.Text(written)
	return containerapps.IsARMExpression(text) && !strings.HasPrefix(text, "[[")
}

// unescaped returns a scalar that is no expression, without the bracket that says so.
func unescaped(written *node) *node {
	if text := document.Text(written); containerapps.IsARMExpression(text) {
		return document.NewString(text[1:])
	}
	return written
}

// value works out a part of a template, which may be nil.
func (e environment) value(written *node) *node {
	switch {
	case written == nil || !e.spend(1):
		return evaluated.Unknown()
	case isExpression(written):
		return e.valueOfExpression(written)
	case document.TypeOf(written) == document.Map:
		return e.valueOfMap(written)
	case document.TypeOf(written) == document.List:
		return document.MapChildren(written, func(_ string, item *node) *node { return e.value(item) })
	}
	return unescaped(written)
}

func (e environment) valueOfMap(written *node) *node {
	var result object
	loops := e.loopsIn(written)
	for key, value := range document.Entries(written) {
		if value == loops {
			continue
		}
		name := e.value(key)
		if evaluated.IsUnknown(name) {
			return name
		}
		result.set(name, e.value(value))
	}
	for _, loop := range document.Items(loops) {
		result.set(e.get(loop, "name"), e.valueOfLoop(loop))
	}
	return result.node()
}

func (e environment) valueOfExpression(written *node) *node {
	outer := e.at
	e.at = written
	value := e.evaluate(e.parse(written).root)
	e.at = outer
	if evaluated.IsUnknown(value) {
		return e.withCause(value, e.causeOf(written))
	}
	return value
}

// parse parses each written expression once.
func (r *reader) parse(written *node) *parsedExpression {
	if r.parsed[written] == nil {
		text := document.Text(written)
		r.parsed[written] = parse(text[1 : len(text)-1])
		r.noteKeys(written, r.parsed[written].keys)
	}
	return r.parsed[written]
}

func (e environment) evaluate(x *expression) *node {
	if x.literal != nil {
		return x.literal
	}
	// An expression is at most MaxDepth deep, so only references lead further.
	const mostDepth = 4 * document.MaxDepth
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > mostDepth {
		e.fail("expressions refer to one another more than the limit of 4,000 levels deep")
	}
	if !e.spend(1) {
		return evaluated.Unknown()
	}
	value, members := e.outputOfDeployment(x)
	if value == nil {
		value = orUnknown(e.call(x))
	}
	for _, key := range members {
		if evaluated.IsUnknown(value) {
			break
		}
		value = orUnknown(e.member(value, e.evaluate(key)))
	}
	return value
}

// call returns nil for what it cannot work out.
func (e environment) call(x *expression) *node {
	if x.function == "if" && len(x.arguments) == 3 {
		return e.choose(x.arguments[0], x.arguments[1], x.arguments[2])
	}
	if result, takesLambda := e.callWithLambda(x); takesLambda {
		return result
	}
	f, isBuiltIn := functions[x.function]
	if !isBuiltIn && !dependsOnEnvironment(x.function) {
		return nil // such as reference and listKeys, which ask Azure
	}
	arguments := make([]*node, len(x.arguments))
	for i, argument := range x.arguments {
		arguments[i] = e.evaluate(argument)
	}
	if isBuiltIn {
		return f.call(e.reader, arguments)
	}
	return e.callInEnvironment(x.function, arguments)
}

// choose is "if", which evaluates only the branch that it takes.
func (e environment) choose(condition, whenTrue, whenFalse *expression) *node {
	switch holds := e.evaluate(condition); {
	case document.IsTrue(holds):
		return e.evaluate(whenTrue)
	case document.TypeOf(holds) == document.Bool:
		return e.evaluate(whenFalse)
	case evaluated.IsUnknown(holds):
		return holds
	}
	return nil
}

func dependsOnEnvironment(function string) bool {
	switch function {
	case sectionParameters, sectionVariables, "copyindex", "lambdavariables":
		return true
	}
	return strings.Contains(function, ".")
}

func (e environment) callInEnvironment(function string, arguments []*node) *node {
	if namespace, name, isUsers := strings.Cut(function, "."); isUsers {
		return e.callUsers(namespace, name, arguments)
	}
	if function == "copyindex" {
		return e.copyIndex(arguments)
	}
	if len(arguments) != 1 {
		return nil
	}
	name := document.Text(arguments[0])
	if function == "lambdavariables" {
		return e.lambdaVariables.find(name)
	}
	return cmp.Or(firstUnknown(arguments), e.lookUp(function, name))
}

// callUsers calls a function that the template declares.
func (e environment) callUsers(namespace, name string, arguments []*node) *node {
	for _, group := range document.Items(e.get(e.template, "functions")) {
		declared := e.get(group, "members", name)
		if !e.spend(1) || declared == nil || !strings.EqualFold(document.Text(e.get(group, "namespace")), namespace) {
			continue
		}
		parameters := document.Items(e.get(declared, "parameters"))
		if len(parameters) != len(arguments) {
			return nil
		}
		inner := &scope{reader: e.reader, template: e.template, declaresFunction: cmp.Or(e.declaresFunction, e.scope)}
		for i, parameter := range parameters {
			inner.arguments = &binding{name: document.Text(e.get(parameter, "name")), value: arguments[i], outer: inner.arguments}
		}
		return environment{scope: inner}.value(e.get(declared, "output", "value"))
	}
	return nil
}
