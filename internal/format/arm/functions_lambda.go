package arm

import (
	"slices"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// lambda gives the value of a lambda's body for some arguments. It takes no more of them than it has variables.
type lambda func(arguments ...*node) *node

// callWithLambda is [environment.call] for the functions that take a lambda. It is false for any other.
func (e environment) callWithLambda(x *expression) (result *node, takesLambda bool) {
	firstLambda := slices.IndexFunc(x.arguments, isLambda)
	if firstLambda < 1 {
		return nil, false
	}
	var lambdas []lambda
	for _, argument := range x.arguments[firstLambda:] {
		if !isLambda(argument) {
			return nil, true
		}
		lambdas = append(lambdas, e.lambda(argument))
	}
	input := e.evaluate(x.arguments[0])
	isList := document.TypeOf(input) == document.List
	switch {
	case evaluated.IsUnknown(input):
		return input, true
	case x.function == "mapvalues" && document.TypeOf(input) == document.Map:
		return mapEntries(input, func(_, value *node) *node { return lambdas[0](value) }), true
	case x.function == "reduce" && isList && firstLambda == 2:
		return reduce(document.Items(input), e.evaluate(x.arguments[1]), lambdas[0]), true
	case isList && firstLambda == 1:
		return overItems(x.function, document.Items(input), lambdas), true
	}
	return nil, true
}

func isLambda(x *expression) bool { return x.function == "lambda" && len(x.arguments) > 0 }

func (e environment) lambda(x *expression) lambda {
	names, body := x.arguments[:len(x.arguments)-1], x.arguments[len(x.arguments)-1]
	return func(arguments ...*node) *node {
		if !e.spend(1) || len(names) > len(arguments) {
			return evaluated.Unknown()
		}
		inner := e
		for i, name := range names {
			inner.lambdaVariables = &binding{name: name.text(), value: arguments[i], outer: inner.lambdaVariables}
		}
		return inner.evaluate(body)
	}
}

func overItems(function string, items []*node, lambdas []lambda) *node {
	if function == "sort" {
		return sortBy(items, lambdas[0])
	}
	results := make([]*node, len(items))
	for i, item := range items {
		results[i] = lambdas[0](item, number(i))
	}
	switch {
	case function == "map":
		return document.NewList(results...)
	case function == "filter" && areAll(results, document.Bool):
		return filter(items, results)
	case function == "groupby" && areAll(results, document.String):
		return groupBy(items, results)
	case function == "toobject" && areAll(results, document.String):
		return toObject(items, results, lambdas[1:])
	}
	return firstUnknown(results)
}

func reduce(items []*node, initial *node, step lambda) *node {
	result := initial
	for i, item := range items {
		result = step(result, item, number(i))
	}
	return result
}

func filter(items, verdicts []*node) *node {
	var kept []*node
	for i, item := range items {
		if document.IsTrue(verdicts[i]) {
			kept = append(kept, item)
		}
	}
	return document.NewList(kept...)
}

func groupBy(items, keys []*node) *node {
	var groups object
	for i, item := range items {
		group := groups.get(keys[i])
		if group == nil {
			group = document.NewList()
			groups.set(keys[i], group)
		}
		group.Content = append(group.Content, item)
	}
	return groups.node()
}

// toObject takes the lambda that makes a value of an item, if there is one.
func toObject(items, keys []*node, toValue []lambda) *node {
	var result object
	for i, item := range items {
		if result.get(keys[i]) != nil {
			return nil
		}
		if len(toValue) > 0 {
			item = toValue[0](item)
		}
		result.set(keys[i], item)
	}
	return result.node()
}

// sortBy returns nil if the lambda leaves the order of two items open, since Azure does not say which then comes first.
func sortBy(items []*node, comesFirst lambda) *node {
	isDecided := true
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, func(a, b *node) int {
		verdicts := []*node{comesFirst(a, b), comesFirst(b, a)}
		isTie := document.IsTrue(verdicts[0]) == document.IsTrue(verdicts[1])
		areOneScalar := document.TypeOf(a).IsScalar() && document.Equal(a, b)
		isDecided = isDecided && areAll(verdicts, document.Bool) && (!isTie || areOneScalar)
		if document.IsTrue(verdicts[0]) {
			return -1
		}
		return 1
	})
	if !isDecided {
		return nil
	}
	return document.NewList(sorted...)
}
