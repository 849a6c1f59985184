package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// This file holds the refusals and the doubts for an operator whose way of merging is not known.

// admissionMarks are the annotations that are left on a pod by a webhook which changes probes.
var admissionMarks = []string{
	"probesmith.dev/trace", "sidecar.istio.io/status", "kuma.io/sidecar-injected", "consul.hashicorp.com/original-pod",
}

// isAltered reports whether a container's probes may not be the ones that its operator gave it.
func isAltered(pod *model.Pod, c *model.Container) bool {
	hasMark := func(key string) bool { return pod.State.Annotations[key] != "" }
	hasGaps := func(w *engine.Written) bool { return w != nil && w.Gaps != nil }
	return slices.ContainsFunc(admissionMarks, hasMark) || slices.ContainsFunc(c.Probes[:], hasGaps)
}

func refuseUnproven(reason string) *refusal {
	refused := refuseProbe(reason)
	refused.hint = "describe the operator with probesmith profile new, or " + useAPolicy
	return refused
}

// obstacleToAnyMerge refuses a change that some way of merging would lose, or turn into another.
func (b *Binding) obstacleToAnyMerge(k engine.Kind, before, wanted *engine.Resolved) *refusal {
	unknown := "it is not known how " + b.Operator() + " merges " + b.Path(k) + " with its defaults, and some operators "
	switch {
	case before == nil:
		return refuseUnproven(unknown + "ignore the settings for a probe that the container lacks")
	case wanted == nil:
		return refuseUnproven(unknown + "offer no way to remove a probe")
	case !sameHandler(before, wanted):
		return refuseUnproven(unknown + "ignore a new handler, or keep their own beside it")
	case b.isAltered || wanted.Gaps != nil:
		return refuseUnproven("the complete probe must be written, but the input does not show the probe as " + b.Operator() + " made it")
	}
	for _, f := range differingNumbers(before, wanted) {
		if value, _ := wanted.Value(f); value == 0 {
			refused := refuseUnproven(unknown + "take 0 as not set")
			refused.field = f
			return refused
		}
	}
	if b.ties == nil {
		return nil
	}
	return b.obstacleInResource(k, wanted)
}

// obstacleInResource looks for signs that a stanza at a discovered place would not be the last word.
func (b *Binding) obstacleInResource(k engine.Kind, wanted *engine.Resolved) *refusal {
	path := b.Path(k)
	if !sameProbe(b.withoutStanzas()[k], b.resolve().Before[k]) {
		return refuseUnproven("the pod does not have the values at " + path + ", so that field may be for another container")
	}
	for _, key := range keysOf(profile.LookUp(b.root(), parentOf(path))) {
		if named, names := clue.KindIn(key); names && named == k && !strings.HasSuffix(path, "."+key) {
			return refuseUnproven(parentOf(path) + "." + key + " also configures this probe, and may override the change")
		}
	}
	handlers := b.ties[k].place.Handlers
	for _, a := range wanted.Actions {
		lacksField := func(f engine.Field) bool { return a.Has(f) && !slices.Contains(handlers[a.Type], string(f)) }
		if len(handlers) > 0 && slices.ContainsFunc(a.Type.Fields(), lacksField) {
			return refuseUnproven("the complete probe must be written, and " + path + " cannot hold its handler")
		}
	}
	return nil
}

// mayComeFromResource reports whether a value that looks like a default of the operator's could be set in the resource.
// A profile knows. Without one, any other probe setting, or the same value anywhere in the spec, is reason to doubt.
func (b *Binding) mayComeFromResource(p *engine.Resolved, f engine.Field) bool {
	if b.ties == nil {
		return false
	}
	if b.Object == nil {
		return true
	}
	spec := document.Get(b.root(), "spec")
	for _, sighting := range clue.Search(spec, nil) {
		isOwn := func(t tie) bool { return profile.LookUp(b.root(), t.path) == sighting.Value }
		if !slices.ContainsFunc(b.ties[:], isOwn) {
			return true
		}
	}
	return hasScalar(spec, textOf(p, f))
}

// textOf returns a number, a port or a path as a resource would write it, and otherwise "".
func textOf(p *engine.Resolved, f engine.Field) string {
	if value, known := p.Value(f); known && f.IsNumber() {
		return document.Text(document.NewInt(value))
	}
	for _, a := range p.Actions {
		switch {
		case f == engine.FieldPort && a.Has(f):
			return a.Port.String()
		case f == engine.FieldPath && a.Has(f):
			return *a.Path
		}
	}
	return ""
}

func hasScalar(n *document.Node, text string) bool {
	for _, value := range document.Entries(n) {
		if hasScalar(value, text) {
			return true
		}
	}
	isInItem := slices.ContainsFunc(document.Items(n), func(item *document.Node) bool { return hasScalar(item, text) })
	return isInItem || (text != "" && document.Text(n) == text)
}
