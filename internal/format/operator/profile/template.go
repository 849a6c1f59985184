package profile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Template is a workload as its profile has it, with expressions in the place of some values.
// It is safe for several goroutines.
type Template struct {
	// written is the workload's own tree, and release that of its release.
	written, release *document.Node
	compiler         *computed.Compiler

	prepare sync.Once
	body    *computed.Template
	vars    map[string]computed.Var
	// filled caches a *Workload by its computed.Values. Most resources of a kind give the same.
	filled sync.Map
}

// evaluatedApart lists the keys of a workload whose expressions are not filled in with the others.
var evaluatedApart = []string{"each", "vars", "tie"}

// releaseKeys lists the keys of a release that are laid over each container.
var releaseKeys = []string{"handlers", "defaults", "settings"}

// isData is a [computed.IsData] for a workload: a pod may have a label named "cel".
func isData(path document.Path) bool {
	return len(path) == 0 || slices.Contains([]string{"labels", "primary", "vars"}, path[len(path)-1].Key)
}

// prepared returns the template's body. That is made when it is first needed, since a run meets few kinds.
func (t *Template) prepared() *computed.Template {
	t.prepare.Do(func() {
		t.vars = map[string]computed.Var{}
		for key, value := range document.Entries(document.Get(t.written, "vars")) {
			t.vars[document.Text(key)] = computed.Var{Literal: value, Expression: t.expressionOf(value)}
		}
		body := document.NewMap(t.written)
		for _, key := range evaluatedApart {
			body.Delete(key)
		}
		var containers []*document.Node
		for _, container := range document.Items(document.Get(t.written, "containers")) {
			containers = append(containers, t.spellOut(container))
		}
		body.Set("containers", document.NewList(containers...))
		t.body = t.compiler.Template(body.Node, isData)
	})
	return t.body
}

// expressionOf returns nil for a plain value.
func (t *Template) expressionOf(n *document.Node) *computed.Expression {
	if source, isExpression := computed.SourceOf(n); isExpression {
		return t.compiler.Expression(source)
	}
	return nil
}

// spellOut lays the release over a container, and turns its paths and its settings into places that stand alone.
func (t *Template) spellOut(written *document.Node) *document.Node {
	container := document.NewMap(written)
	for _, key := range releaseKeys {
		if over := document.Get(t.release, key); over != nil {
			container.Set(key, overlaid(document.Get(written, key), over))
		}
	}
	settings := document.Get(container.Node, "settings")
	var places []*document.Node
	for _, path := range document.Items(document.Get(written, "paths")) {
		places = append(places, document.NewMap(settings).Set("path", path).Node)
	}
	for _, place := range document.Items(document.Get(written, "places")) {
		places = append(places, overlaid(settings, place))
	}
	container.Delete("paths")
	container.Delete("settings")
	return container.Set("places", document.NewList(places...)).Node
}

// overlaid merges maps key by key. Any other value of over takes the place of that of base.
func overlaid(base, over *document.Node) *document.Node {
	_, baseIsExpression := computed.SourceOf(base)
	_, overIsExpression := computed.SourceOf(over)
	if document.TypeOf(base) != document.Map || document.TypeOf(over) != document.Map || baseIsExpression || overIsExpression {
		return over
	}
	merged := document.NewMap(base)
	for key, value := range document.Entries(over) {
		name := document.Text(key)
		merged.Set(name, overlaid(document.Get(base, name), value))
	}
	return merged.Node
}

// Scope returns what the template's expressions see of a resource. item may be nil.
func (t *Template) Scope(resource *document.Node, item document.Path, objects func(kind string) []*document.Node) *computed.Scope {
	t.prepared()
	return &computed.Scope{Object: resource, Item: item, Vars: t.vars, Objects: objects}
}

// Each returns the path that "each" gives, or "" if there is none or it is an expression.
func (t *Template) Each() string { return document.TextAt(t.written, "each") }

// PlainCondition returns the workload's "when" if that is a test. For an expression it returns a condition that holds.
func (t *Template) PlainCondition() Condition {
	if when := document.Get(t.written, "when"); document.TypeOf(when) == document.String {
		return Condition{Test: document.Text(when)}
	}
	return Condition{}
}

// Items returns the path of each item that a workload is made for. A template without "each" has one nil item.
// It is false if the items cannot be told.
func (t *Template) Items(resource *document.Node, objects func(kind string) []*document.Node) (items []document.Path, ok bool) {
	each := document.Get(t.written, "each")
	if each == nil {
		return []document.Path{nil}, true
	}
	if expression := t.expressionOf(each); expression != nil {
		return t.Scope(resource, nil, objects).Items(expression)
	}
	path := Locate(resource, t.Each())
	n := ValueAt(resource, path)
	if document.TypeOf(n) == document.Map {
		return []document.Path{path}, true
	}
	for i := range document.Items(n) {
		items = append(items, path.Index(i))
	}
	return items, !document.TypeOf(n).IsScalar()
}

// Tie returns the expression that ties pods to the resource by a reference, or nil.
func (t *Template) Tie() *computed.Expression { return t.expressionOf(document.Get(t.written, "tie")) }

// Fill returns the workload for a resource. Resources share it, so it must not be changed.
func (t *Template) Fill(scope *computed.Scope) *Workload {
	return t.cached(t.prepared().Evaluate(scope))
}

// Static returns the workload with null for each of its expressions.
func (t *Template) Static() *Workload { return t.cached("") }

func (t *Template) cached(values computed.Values) *Workload {
	if w, known := t.filled.Load(values); known {
		return w.(*Workload)
	}
	w, err := t.decode(values)
	if err != nil {
		// The rest of the template has been checked, so an expression has given something that does not fit.
		w, _ = t.decode("")
		w.Unknown = "a value in the resource has a type that the profile does not expect"
	}
	t.filled.Store(values, w)
	return w
}

func (t *Template) decode(values computed.Values) (*Workload, error) {
	text, failed := t.prepared().Fill(values)
	w := &Workload{}
	if err := json.Unmarshal(text, w); err != nil {
		return w, err
	}
	for _, path := range failed {
		w.noteFailure(path)
	}
	for i := range w.Containers {
		c := &w.Containers[i]
		c.Places = slices.DeleteFunc(c.Places, func(p Place) bool { return p.Path == "" && p.Keys == nil && p.Patch == "" })
		if _, err := c.mistake(); err != nil && values != "" {
			w.Unknown = cmp.Or(w.Unknown, fmt.Sprintf("the profile's expressions give container %s invalid settings: %v", c.Name, err))
		}
	}
	return w, nil
}

const placeholderHides = "a value that the probes depend on is a placeholder, is missing, or has the wrong type"

// noteFailure makes unknown what an expression has failed to give, and no more than that.
func (w *Workload) noteFailure(path document.Path) {
	switch path[0].Key {
	case "name":
		w.Name = "*"
	case "when":
		w.Notes = append(w.Notes, "assumed that the workload exists, since the resource does not show whether it does")
	case "notes", "namespace", "labels":
	default:
		isInContainer := path[0].Key == "containers" && len(path) > 2
		if !isInContainer || !w.Containers[path[1].Index].noteFailure(path[2:]) {
			w.Unknown = cmp.Or(w.Unknown, placeholderHides)
		}
	}
}

// noteFailure records an expression that has failed. It returns false if that hides more than a part of one probe.
func (c *Container) noteFailure(path document.Path) bool {
	section := path[0].Key
	if section == "ports" || section == "listensOn" {
		return true
	}
	if len(path) < 2 {
		return false
	}
	k, _ := engine.ParseKind(path[1].Key)
	switch {
	case section == "handlers" && len(path) >= 4:
		handler, field := engine.HandlerType(path[2].Key), engine.Field(path[3].Key)
		c.gaps[k] = append(c.gaps[k], engine.Gap{Path: handler.PathTo(field), Handler: handler, Field: field})
	case section == "handlers":
		c.Handlers[k.String()] = engine.Handler{} // as a profile writes a handler that cannot be told
	case section == "defaults" && len(path) >= 3:
		c.gaps[k] = append(c.gaps[k], engine.Gap{Path: path[2].Key, Field: engine.Field(path[2].Key)})
	default:
		return false
	}
	return true
}

// ExpressionsFor returns the expressions that give a value of a container, or a part of it.
// path leads from the container to that value, as in "handlers.liveness.httpGet.port".
func (t *Template) ExpressionsFor(container int, path string) (found []computed.Part) {
	wanted := append(document.Path{{Key: "containers"}}.Index(container), document.ParsePath(path)...)
	for _, slot := range t.prepared().Slots {
		if wanted.StartsWith(slot.Path) {
			found = append(found, computed.Part{Expression: slot.Expression, Inside: wanted[len(slot.Path):]})
		} else if slot.Path.StartsWith(wanted) {
			found = append(found, computed.Part{Expression: slot.Expression})
		}
	}
	return found
}
