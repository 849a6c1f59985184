package operator

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"

	"github.com/probesmith/probesmith/internal/support/words"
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
	r := b.resolve(steps...)
	switch {
	case b.whyUnknown() != "":
		return ""
	case !changesAny(&r):
		r = b.resolve(b.restatements(&r, hidden)...)
	case changesHidden(&r, hidden):
		return ""
	}
	edits := b.provenEdits(&r)
	cannotBeShown := func(e edit) bool { return e.value == nil || document.HoldsSecret(e.value) }
	if edits == nil || slices.ContainsFunc(edits, cannotBeShown) {
		return ""
	}
	if slices.ContainsFunc(edits, b.needsJSONPatch) {
		return b.jsonPatch(edits)
	}
	mergePatch := document.NewDraft(nil)
	b.put(mergePatch, nil, edits...)
	return b.kubectl("merge", mergePatch.Root())
}

// provenEdits returns the edits for those changes that can be written, or nil if they would change another probe too.
func (b *Binding) provenEdits(r *engine.Resolution) (all []edit) {
	meant := r.Before
	for _, k := range engine.Kinds() {
		if r.After[k] == r.Before[k] {
			continue
		}
		if edits, refused := b.compose(k, r.Before[k], r.After[k]); refused == nil {
			all = append(all, edits...)
			meant[k] = r.After[k]
		}
	}
	if got := b.after(all).resolve().Before; !slices.EqualFunc(meant[:], got[:], sameProbe) {
		return nil
	}
	return all
}

// needsJSONPatch reports whether a merge patch cannot make an edit.
// A merge patch replaces a list whole, drops a null, and leaves the keys that it does not name.
func (b *Binding) needsJSONPatch(e edit) bool {
	entersList := slices.ContainsFunc(profile.Locate(b.root(), e.path), func(s document.Step) bool { return s.InList })
	return entersList || hasNull(e.value) || !hasAllKeys(e.value, profile.LookUp(b.root(), e.path))
}

func changesAny(r *engine.Resolution) bool {
	return r.Changed(engine.Liveness) || r.Changed(engine.Readiness) || r.Changed(engine.Startup)
}

func changesHidden(r *engine.Resolution, hidden Hidden) bool {
	for _, k := range engine.Kinds() {
		for _, f := range engine.NumberFields() {
			if hidden(k, f) && r.After[k].Source(f).Step != nil {
				return true
			}
		}
		before, after := r.Before[k], r.After[k]
		keepsHandler := before != nil && after != nil && engine.EqualActions(before.Actions, after.Actions)
		if r.Changed(k) && !keepsHandler && hidden(k, engine.FieldHandler) {
			return true
		}
	}
	return false
}

// restatements returns steps that set the period, the timeout and the failure threshold to the values that they have.
func (b *Binding) restatements(r *engine.Resolution, hidden Hidden) (steps []*engine.Step) {
	for _, p := range r.Before {
		if p == nil || b.home(p.Kind) == nil {
			continue
		}
		step := &engine.Step{Kind: p.Kind}
		for _, f := range [...]engine.Field{engine.FieldPeriod, engine.FieldTimeout, engine.FieldFailureThreshold} {
			value, known := p.Value(f)
			isDerived := p.Source(f).Layer == engine.LayerDerived
			if known && !isDerived && b.home(p.Kind).TakesNumber(f) && !hidden(p.Kind, f) {
				step.Rule.Timing = step.Rule.With(f, value)
			}
		}
		if step.Rule.Timing != (engine.Timing{}) {
			steps = append(steps, step)
		}
	}
	return steps
}

// hasAllKeys reports whether next has every key of old, at any depth.
func hasAllKeys(next, old *document.Node) bool {
	for key, value := range document.Entries(old) {
		if kept := document.Get(next, document.Text(key)); kept == nil || !hasAllKeys(kept, value) {
			return false
		}
	}
	return true
}

// jsonPatch returns a command that makes some edits. The patch's tests
// make it fail, and not overwrite something, if the cluster's resource differs from the resource that was read.
func (b *Binding) jsonPatch(edits []edit) string {
	after := b.after(edits).root()
	var operations operationList
	makeParents := ""
	for _, e := range edits {
		path := profile.Locate(b.root(), e.path)
		present := stepsPresent(b.root(), path)
		// Other commands, or the operator's own defaults, may make the upper parents, and a merge patch does not mind that.
		if upper := upperSteps(path); upper > present {
			parents := document.NewDraft(nil)
			parents.Open(path[:upper])
			makeParents = b.kubectl("merge", parents.Root()) + " && "
			present = upper
		}
		for i, step := range path[:present] {
			if step.InList {
				name := path[:i+1].Key(identifyingKey(profile.ValueAt(b.root(), path[:i+1])))
				operations.add("test", name, profile.ValueAt(b.root(), name))
			}
		}
		target := path[:min(present+1, len(path))]
		if present < len(path) && !path[present].InList {
			operations.add("test", target, document.NewNull()) // passes where the key is absent
		}
		operations.add("add", target, profile.ValueAt(after, target))
	}
	return makeParents + b.kubectl("json", document.NewList(operations...))
}

// identifyingKey returns the key that tells an item from the others in its list: its name, or else its first string.
func identifyingKey(item *document.Node) string {
	if document.Get(item, "name") == nil {
		for key, value := range document.Entries(item) {
			if document.TypeOf(value) == document.String {
				return document.Text(key)
			}
		}
	}
	return "name"
}

// operationList is a JSON patch in which no operation comes twice.
type operationList []*document.Node

func (list *operationList) add(op string, path document.Path, value *document.Node) {
	operation := document.NewOperation(op, path, value)
	if !slices.ContainsFunc(*list, func(other *document.Node) bool { return document.Equal(other, operation) }) {
		*list = append(*list, operation)
	}
}

// stepsPresent counts the leading steps of a path that lead to something other than null.
func stepsPresent(root *document.Node, path document.Path) int {
	present := 0
	for present < len(path) && document.TypeOf(profile.ValueAt(root, path[:present+1])) != document.Null {
		present++
	}
	return present
}

// upperSteps counts the steps of a path before the "template.spec.containers" of its first list. Those three are left out,
// since a pod template may not be valid while it is empty. The count is negative for a path with no list.
func upperSteps(path document.Path) int {
	const templateSteps = 3
	return slices.IndexFunc(path, func(s document.Step) bool { return s.InList }) - templateSteps
}

func (b *Binding) kubectl(patchType string, patch *document.Node) string {
	var plural string
	if b.resource != nil {
		plural = b.resource.Plural
	} else {
		plural = b.CRD().Plural
	}
	// The version is named, since the paths are that version's.
	command := []string{"kubectl", "patch", plural + "." + b.Ref.Version() + "." + b.Ref.Group() + "/" + b.Ref.Name}
	if b.Ref.Namespace != "" {
		command = append(command, "--namespace="+b.Ref.Namespace)
	}
	command = append(command, "--type="+patchType, "-p", document.JSON(patch))
	return words.Command(command...)
}
