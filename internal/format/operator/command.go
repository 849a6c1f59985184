package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Hidden reports whether a policy in the cluster sets a field of a probe, whatever the resource says.
type Hidden func(engine.Kind, engine.Field) bool

// Command returns a kubectl command that writes what the steps change in the container. If they
// change nothing, it writes today's values, for the user to edit. It returns "" if the command
// would show a secret, or would change a field that is hidden.
//
// One command covers all the container's probes: two that each made the same
// missing parent would undo one another.
func (b *Binding) Command(steps []*engine.Step, hidden Hidden) string {
	r := b.resolve(b.root(), steps...)
	if !r.Changed(engine.Liveness) && !r.Changed(engine.Readiness) && !r.Changed(engine.Startup) {
		r = b.resolve(b.root(), b.restatements(&r, hidden)...)
	} else if changesHidden(&r, hidden) {
		return ""
	}
	draft, merge := document.NewDraft(b.root()), document.NewDraft(nil)
	var paths []string
	plain := true // whether a merge patch can do it: that replaces a list whole, drops a null, and deletes nothing
	for _, k := range engine.Kinds() {
		if r.After[k] == r.Before[k] {
			continue
		}
		if node, why := b.compose(k, r.Before[k], r.After[k]); why == nil {
			if document.HoldsSecret(node) {
				return ""
			}
			path := b.Path(k)
			put(draft, nil, path, node)
			put(merge, nil, path, node)
			paths = append(paths, path)
			plain = plain && !strings.Contains(path, "[name=") && !hasNull(node) && keeps(node, lookUp(b.root(), path))
		}
	}
	switch {
	case paths == nil:
		return ""
	case plain:
		return b.kubectl("merge", merge.Root())
	}
	return b.jsonPatch(draft.Root(), paths)
}

func changesHidden(r *engine.Resolution, hidden Hidden) bool {
	for _, k := range engine.Kinds() {
		for _, f := range engine.NumberFields() {
			if hidden(k, f) && r.After[k].Source(f).Step != nil {
				return true
			}
		}
		isNew := r.Changed(k) && (r.Before[k] == nil || r.After[k] == nil || !engine.EqualActions(r.Before[k].Actions, r.After[k].Actions))
		if isNew && hidden(k, engine.FieldHandler) {
			return true
		}
	}
	return false
}

// restatements returns steps that set the usual three numbers to the values that they have.
func (b *Binding) restatements(r *engine.Resolution, hidden Hidden) (steps []*engine.Step) {
	for _, p := range r.Before {
		if p == nil {
			continue
		}
		step := &engine.Step{Kind: p.Kind}
		for _, f := range [...]engine.Field{engine.FieldPeriod, engine.FieldTimeout, engine.FieldFailureThreshold} {
			if value, known := p.Value(f); known && b.takes(p.Kind, f) && p.Source(f).Layer != engine.LayerDerived && !hidden(p.Kind, f) {
				step.Rule.Timing = step.Rule.With(f, value)
			}
		}
		if step.Rule.Timing != (engine.Timing{}) {
			steps = append(steps, step)
		}
	}
	return steps
}

// keeps reports whether next has every key of old, at any depth.
func keeps(next, old *document.Node) bool {
	for key, value := range document.Entries(old) {
		if kept := document.Get(next, document.Text(key)); kept == nil || !keeps(kept, value) {
			return false
		}
	}
	return true
}

// jsonPatch adds each path's value in after. Its tests make it fail, and not
// overwrite something, where the cluster's resource differs from the one read.
func (b *Binding) jsonPatch(after *document.Node, patterns []string) string {
	var operations []*document.Node
	add := func(op string, path document.Path, value *document.Node) {
		operation := document.NewOperation(op, path, value)
		if !slices.ContainsFunc(operations, func(o *document.Node) bool { return document.Equal(o, operation) }) {
			operations = append(operations, operation)
		}
	}
	prefix := ""
	for _, pattern := range patterns {
		path := locate(b.root(), pattern)
		present := 0
		for present < len(path) && document.TypeOf(valueAt(b.root(), path[:present+1])) != document.Null {
			present++
		}
		// Other commands, or the operator's own defaults, may make the upper parents, and a merge patch does not mind that.
		// A pod template's "template.spec" is left out, since it may not be valid while empty.
		if upper := slices.IndexFunc(path, func(s document.Step) bool { return s.InList }) - 3; upper > present {
			parents := document.NewDraft(nil)
			parents.Open(path[:upper])
			prefix, present = b.kubectl("merge", parents.Root())+" && ", upper
		}
		for i, step := range path[:present] {
			if step.InList {
				add("test", path[:i+1].Key("name"), valueAt(b.root(), path[:i+1].Key("name")))
			}
		}
		target := path[:min(present+1, len(path))]
		if present < len(path) && !path[present].InList {
			add("test", target, document.NewNull()) // passes where the key is absent
		}
		add("add", target, valueAt(after, target))
	}
	return prefix + b.kubectl("json", document.NewList(operations...))
}

func (b *Binding) kubectl(patchType string, patch *document.Node) string {
	var plural string
	if b.resource != nil {
		plural = b.resource.Plural
	} else {
		plural = b.CRD.Plural
	}
	// The version is named, since the paths are that version's.
	words := []string{"kubectl", "patch", plural + "." + b.Ref.Version() + "." + b.Ref.Group() + "/" + b.Ref.Name}
	if b.Ref.Namespace != "" {
		words = append(words, "--namespace="+b.Ref.Namespace)
	}
	words = append(words, "--type="+patchType, "-p", document.JSON(patch))
	for i, word := range words {
		if !safeWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

var safeWord = lazy.Regexp(`^[\w./=-]+$`)
