package operator

import (
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// discover makes a profile of one container. Its places are those that are tied to it,
// and the operator's defaults are the values that the container has.
func (in *Instance) discover(pod *model.Pod, c *model.Container) *Binding {
	b := &Binding{Instance: in, workload: &workload{in: in, root: in.root()}, hostNetwork: c.HostNetwork, ties: new([3]tie)}
	b.spec = &profile.Container{Name: c.Name, Handlers: map[string]engine.Handler{}}
	for _, port := range c.Ports {
		b.spec.Ports = append(b.spec.Ports, profile.Port{Name: port.Name, Number: port.ContainerPort})
	}
	tier := in.newTier(pod, c)
	actual := engine.Resolve(nil, &c.Container).Before
	for _, k := range engine.Kinds() {
		b.ties[k] = tier.tie(k)
		if found := b.ties[k].place; found != nil {
			b.spec.Places = append(b.spec.Places, profile.Place{Path: b.ties[k].path, Settings: found.settings(k)})
			found.limit(b.spec.Defaults.For(k))
		}
		if actual[k] == nil {
			continue
		}
		b.spec.Handlers[k.String()] = engine.HandlerOf(actual[k].Actions...)
		for _, f := range engine.NumberFields() {
			if value, _ := actual[k].Value(f); value != engine.Kubernetes().Defaults.Setting(k, f).Default {
				b.spec.Defaults.For(k).Of(f).Default = value
			}
		}
	}
	return b
}

// settings says what a place takes for a probe. How the operator merges that is not known.
func (p *Place) settings(k engine.Kind) profile.Settings {
	s := profile.Settings{Probes: []string{k.String()}, Handler: profile.HandlerUnknown, HandlerTypes: []engine.HandlerType{}}
	s.HandlerTypes = append(s.HandlerTypes, slices.Sorted(maps.Keys(p.Handlers))...)
	for _, key := range p.Keys {
		if engine.Field(key).IsNumber() {
			s.Fields = append(s.Fields, engine.Field(key))
		} else if engine.HandlerType(key).Fields() == nil {
			s.OtherKeys = append(s.OtherKeys, key)
		}
	}
	return s
}

// limit copies the bounds of the schema.
func (p *Place) limit(settings *engine.Settings) {
	for f, promise := range p.Numbers {
		if promise.Minimum != nil {
			settings.Of(f).Min = *promise.Minimum
		}
		if promise.Maximum != nil {
			settings.Of(f).Max = *promise.Maximum
		}
	}
}

// candidates lists the places where a probe's setting could belong, if none is sure.
func (b *Binding) candidates(k engine.Kind) []string {
	if b.ties == nil {
		return nil
	}
	return b.ties[k].candidates
}

// Discover returns, for a resource with no profile, a stand-in for each of
// the pods seen, whose changes go into the resource through draft.
func (in *Instance) Discover(seen []*model.Pod, draft *document.Draft) *Prediction {
	p := &Prediction{root: in.root()}
	for i, bindings := range in.discoverAll(seen) {
		pod := in.newPod(seen[i].Workload)
		maps.Copy(pod.PodLabels, seen[i].PodLabels)
		bindings = slices.DeleteFunc(bindings, func(b *Binding) bool { return b.isLeftToItsPart(seen) })
		if len(bindings) > 0 {
			p.bindings = append(p.bindings, bindings...)
			p.add(pod, bindings, draft)
		}
	}
	return p
}

// isLeftToItsPart reports whether the resource lists the container where the CRD shows no place, and no other pod has one of that name.
// The listed container is then read as a part, which takes a plain timing in a stanza that it has.
func (b *Binding) isLeftToItsPart(seen []*model.Pod) bool {
	count := func(pods []*model.Pod) (namesakes int) {
		for _, pod := range pods {
			if slices.ContainsFunc(pod.Containers, func(c *model.Container) bool { return c.Name == b.spec.Name }) {
				namesakes++
			}
		}
		return namesakes
	}
	var listed []*model.Pod
	for _, spec := range b.Object.Pods {
		listed = append(listed, spec.Read(nil, nil))
	}
	return b.spec.Places == nil && count(listed) == 1 && count(seen) == 1
}

// discoverAll returns the bindings of each pod. A place that fits two containers is sure for neither.
func (in *Instance) discoverAll(seen []*model.Pod) [][]*Binding {
	all := make([][]*Binding, len(seen))
	uses := map[string]int{}
	for i, pod := range seen {
		for _, c := range pod.Containers {
			if c.Role.TakesProbes() {
				b := in.discover(pod, c)
				b.isAltered = isAltered(pod, c)
				all[i] = append(all[i], b)
			}
		}
		for _, b := range all[i] {
			for _, t := range b.ties {
				uses[t.path]++
			}
		}
	}
	for _, b := range slices.Concat(all...) {
		for k, t := range b.ties {
			if t.place != nil && uses[t.path] > 1 {
				b.ties[k] = tie{candidates: []string{t.path}}
				b.spec.Places = slices.DeleteFunc(b.spec.Places, func(p profile.Place) bool { return p.Path == t.path })
			}
		}
	}
	return all
}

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
	unknown := "it is not known how " + b.Operator() + " merges " + b.Path(k) + ", and some operators "
	switch {
	case before == nil:
		return refuseUnproven(unknown + "ignore the settings for a probe that the container lacks")
	case wanted == nil:
		return refuseUnproven(unknown + "offer no way to remove a probe")
	case !sameHandler(before, wanted):
		return refuseUnproven(unknown + "ignore a new handler, or keep their own beside it")
	case b.isAltered || wanted.Gaps != nil:
		return refuseUnproven("the complete probe must be written, and the input does not show it as " + b.Operator() + " made it")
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
		return refuseUnproven("the pod does not have what " + path + " says already, so that may not be its setting")
	}
	for _, key := range keysOf(profile.LookUp(b.root(), parentOf(path))) {
		if named, names := clue.KindIn(key); names && named == k && !strings.HasSuffix(path, "."+key) {
			return refuseUnproven(parentOf(path) + "." + key + " is about this probe too, and may win")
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

// Stanzas returns what a resource has at the places of its CRD. Where a place's name does not say which probe it is for,
// its stanza comes as a readiness probe, which allows the most, and only if takesUnnamed is set.
func (c *CRD) Stanzas(version string, resource *document.Node, takesUnnamed bool) (found []clue.Sighting) {
	for i := range c.Places {
		p := &c.Places[i]
		if p.Version != version || p.WholeContainer || (len(p.Kinds) > 1 && !takesUnnamed) {
			continue
		}
		kind := engine.Readiness
		if len(p.Kinds) == 1 {
			kind = p.Kinds[0]
		}
		for _, path := range present(resource, nil, document.ParsePath(p.Path)) {
			at, _ := document.Place{Value: resource}.Follow(path)
			depth := len(path) - 1
			if document.TypeOf(at.Value) == document.Map && !path[depth].InList {
				holder := profile.ValueAt(resource, path[:depth])
				found = append(found, clue.Sighting{Place: at, Path: path, Kind: kind, Holder: holder, KeyDepth: depth})
			}
		}
	}
	return found
}

// present returns the paths below n, which stands at from, that the rest of a path in a schema leads to.
func present(n *document.Node, from, rest document.Path) (paths []document.Path) {
	switch {
	case n == nil:
	case len(rest) == 0:
		paths = append(paths, from)
	case rest[0].Key == "":
		for i, item := range document.Items(n) {
			paths = append(paths, present(item, from.Index(i), rest[1:])...)
		}
	case rest[0].Key == "*":
		for key, value := range document.Entries(n) {
			paths = append(paths, present(value, from.Key(document.Text(key)), rest[1:])...)
		}
	default:
		return present(document.Get(n, rest[0].Key), from.Key(rest[0].Key), rest[1:])
	}
	return paths
}
