package arm

import (
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// mostCopies is Azure's limit for one loop.
const mostCopies = 800

// resourceLoop is the name under which the index of a resource's loop is bound, beside the loop's own.
const resourceLoop = ""

// loopsIn returns the list of a map's copy loops, each of which makes one key. It returns nil if there is none.
func (r *reader) loopsIn(written *node) *node {
	loops := r.get(written, "copy")
	if len(document.Items(loops)) == 0 {
		return nil
	}
	for _, loop := range document.Items(loops) {
		if r.get(loop, "name") == nil || r.get(loop, "count") == nil {
			return nil
		}
	}
	return loops
}

// indexesOf returns the index of each turn of a loop. If the count is unknown, it returns that in their place.
func (e environment) indexesOf(loop *node) (indexes []*node, unknown *node) {
	value := e.value(e.get(loop, "count"))
	if evaluated.IsUnknown(value) {
		return nil, value
	}
	count, isNumber := document.Int(evaluated.AsNumber(value))
	if !isNumber {
		return nil, evaluated.Unknown()
	}
	if count < 0 || count > mostCopies {
		e.at = loop
		e.fail("the count of a copy loop must be from 0 to 800")
		return nil, evaluated.Unknown()
	}
	e.spend(int(count))
	for i := range count {
		indexes = append(indexes, document.NewInt(i))
	}
	return indexes, nil
}

func (e environment) withIndex(loopName string, index *node) environment {
	e.indexes = &binding{name: loopName, value: index, outer: e.indexes}
	return e
}

// valueOfLoop returns the list that the loop of a property, a variable or an output makes.
func (e environment) valueOfLoop(loop *node) *node {
	indexes, unknown := e.indexesOf(loop)
	input := e.get(loop, "input")
	if unknown != nil || input == nil {
		return orUnknown(unknown)
	}
	name := document.Text(e.get(loop, "name"))
	items := make([]*node, len(indexes))
	for i, index := range indexes {
		items[i] = e.withIndex(name, index).value(input)
	}
	return document.NewList(items...)
}

// copyIndex takes the name of a loop and an offset, either of which may be left out.
func (e environment) copyIndex(arguments []*node) *node {
	if unknown := firstUnknown(arguments); unknown != nil {
		return unknown
	}
	name := resourceLoop
	if len(arguments) > 0 && document.TypeOf(arguments[0]) == document.String {
		name = document.Text(arguments[0])
		arguments = arguments[1:]
	}
	index := e.indexes.find(name)
	if index == nil || len(arguments) == 0 {
		return index
	}
	return functions["add"].call(e.reader, append([]*node{index}, arguments...))
}
