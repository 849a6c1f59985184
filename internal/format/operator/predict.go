package operator

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// Binding ties one container to the stanzas in a resource that set its probes.
type Binding struct {
	*Instance
	spec        *Container
	hostNetwork bool
	// discovered says where the CRD may keep each probe's settings. It is nil if a profile describes the container.
	discovered *[3]discovery
}

// stanza is one probe's settings in a resource.
type stanza struct {
	path    string
	node    *document.Node
	written *engine.Written
}

// paths returns where the stanzas for a probe stand, if it has any. Changes are written to the last.
func (b *Binding) paths(k engine.Kind) []string {
	if b.discovered != nil {
		if place := b.discovered[k].place; place != nil {
			return []string{b.pathOf(place)}
		}
		return nil
	}
	if only := b.spec.Settings.Probes; only != nil && !slices.Contains(only, k.String()) {
		return nil
	}
	var paths []string
	for _, path := range b.spec.Paths {
		paths = append(paths, b.expand(strings.ReplaceAll(path, "{probe}", k.String())))
	}
	return paths
}

// Path returns where to set a probe, or "" if there is no such place.
func (b *Binding) Path(k engine.Kind) string {
	if paths := b.paths(k); paths != nil {
		return paths[len(paths)-1]
	}
	return ""
}

// stanzas returns the probe's stanzas that are written in root.
func (b *Binding) stanzas(root *document.Node, k engine.Kind) []stanza {
	var found []stanza
	for _, path := range b.paths(k) {
		n := lookUp(root, path)
		reader := probeyaml.Reader{OtherKeys: b.spec.Settings.OtherKeys, IsExpression: probeyaml.IsFilledInLater}
		if b.discovered != nil {
			for key := range document.Entries(n) { // the API server has vouched for them
				reader.OtherKeys = append(reader.OtherKeys, document.Text(key))
			}
		}
		if written := reader.Read(n); written != nil {
			found = append(found, stanza{path, n, written})
		}
	}
	return found
}

// takes reports whether a stanza may set a number, or the handler.
func (b *Binding) takes(k engine.Kind, f engine.Field) bool {
	if b.discovered != nil && b.discovered[k].place != nil {
		place := b.discovered[k].place
		_, has := place.Numbers[f]
		return has || (f == engine.FieldHandler && place.HasHandler)
	}
	if f == engine.FieldHandler {
		return b.spec.Settings.Handler != HandlerFixed
	}
	return b.spec.Settings.Fields == nil || slices.Contains(b.spec.Settings.Fields, f)
}

// uses reports whether the operator uses a number that a stanza has.
func (b *Binding) uses(k engine.Kind, f engine.Field, value int64) bool {
	return b.takes(k, f) && (value != 0 || !slices.Contains(b.spec.Settings.IgnoresZero, f))
}

// predict returns the container that the operator makes from root, which may be nil.
func (b *Binding) predict(root *document.Node) *engine.Container {
	defaults := b.spec.Defaults
	c := &engine.Container{Name: b.expand(b.spec.Name), HostNetwork: b.hostNetwork, Defaults: &defaults, Parameters: map[string]int64{}}
	for _, port := range b.spec.Ports {
		if number, set := document.Int(lookUp(root, port.From)); set && port.From != "" {
			port.Number = int32(number)
		}
		c.Ports = append(c.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Number})
	}
	for _, k := range engine.Kinds() {
		stanzas := b.stanzas(root, k)
		c.Probes[k] = b.merge(root, k, stanzas)
		if stanzas != nil && b.spec.Settings.Replaces {
			*defaults.For(k) = b.spec.Settings.Gaps
		}
		for _, f := range engine.NumberFields() {
			if from := defaults.Setting(k, f).Derive.From; from != "" {
				c.Parameters[from], _ = document.Int(lookUp(root, from))
				hideDerived(c.Probes[k], f, lookUp(root, from))
			}
		}
	}
	return c
}

// hideDerived makes a number unknown if it is derived from a parameter that is a placeholder. written may be nil.
func hideDerived(written *engine.Written, f engine.Field, parameter *document.Node) {
	if written == nil || !probeyaml.IsFilledInLater(f, document.Text(parameter)) {
		return
	}
	if _, set := written.Get(f); !set {
		written.Gaps = append(written.Gaps, engine.Gap{Path: string(f), Field: f})
	}
}

// unknownHandler hides the handler and nothing else. An empty Path would hide the whole probe.
var unknownHandler = engine.Gap{Path: string(engine.FieldHandler), Field: engine.FieldHandler}

// merge returns the operator's probe with the stanzas applied, and its default numbers left out.
func (b *Binding) merge(root *document.Node, k engine.Kind, stanzas []stanza) *engine.Written {
	var own engine.Handler
	hasOwn := false
	if holds(root, b.spec.ProbesWhen) {
		own, hasOwn = b.spec.Handlers[k.String()]
	}
	if !hasOwn && (stanzas == nil || !b.spec.Settings.Adds) {
		return nil
	}
	merged := &engine.Written{Actions: own.Actions()}
	// "{}" in a profile stands for a handler that depends on more than a profile can say.
	isHandlerUnknown := hasOwn && merged.Actions == nil
	for _, s := range stanzas {
		for _, f := range engine.NumberFields() {
			if value, set := s.written.Get(f); set && b.uses(k, f, value) {
				merged.Timing = merged.With(f, value)
			}
		}
		if b.takes(k, engine.FieldHandler) {
			merged.Actions = b.mergeHandlers(merged.Actions, s)
			isHandlerUnknown = isHandlerUnknown && merged.Actions == nil
		}
		merged.Gaps = append(merged.Gaps, s.written.Gaps...)
	}
	if isHandlerUnknown {
		merged.Gaps = slices.Insert(merged.Gaps, 0, unknownHandler)
	}
	return merged
}

func (b *Binding) mergeHandlers(actions []engine.Action, s stanza) []engine.Action {
	given := s.written.Actions
	mode := b.spec.Settings.Handler
	if mode == HandlerRequired || (mode == HandlerWhole && given != nil) {
		return given
	}
	actions = slices.DeleteFunc(slices.Clone(actions), func(old engine.Action) bool {
		if engine.FindAction(given, old.Type) != nil {
			return false
		}
		nulled := document.Get(s.node, string(old.Type)) != nil && document.TextAt(s.node, "$patch") == "replace"
		return (mode == HandlerEvicts && given != nil) || (mode == HandlerNeedsNull && nulled)
	})
	for _, a := range given {
		if old := engine.FindAction(actions, a.Type); old != nil {
			*old = old.Merged(&a)
		} else {
			actions = append(actions, a)
		}
	}
	return engine.HandlerOf(actions...).Actions()
}

// resolve returns the probes that the operator makes from root, after the steps.
func (b *Binding) resolve(root *document.Node, steps ...*engine.Step) engine.Resolution {
	return engine.Resolve(nil, b.predict(root), steps...)
}
