package operator

import (
	"maps"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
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
	matcher := in.newMatcher(pod, c)
	actual := engine.Resolve(nil, &c.Container).Before
	for _, k := range engine.Kinds() {
		b.ties[k] = matcher.tie(k)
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
	for _, s := range in.discoverAll(seen) {
		pod := in.newPod(s.pod.Workload)
		maps.Copy(pod.PodLabels, s.pod.PodLabels)
		bindings := slices.DeleteFunc(s.bindings, func(b *Binding) bool { return b.isLeftToItsPart(seen) })
		if len(bindings) > 0 {
			p.uncovered = append(p.uncovered, bindings...)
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

// sample is a pod, and a binding for each of its containers that can have probes.
type sample struct {
	pod      *model.Pod
	bindings []*Binding
}

// isLike reports whether two pods are of one workload, and have their probes set in the same places.
func (s sample) isLike(other sample) bool {
	samePlaces := func(a, b *Binding) bool {
		return a.spec.Name == b.spec.Name && slices.EqualFunc(a.ties[:], b.ties[:], func(x, y tie) bool { return x.path == y.path })
	}
	return s.pod.Workload == other.pod.Workload && slices.EqualFunc(s.bindings, other.bindings, samePlaces)
}

// discoverAll returns a sample for each distinct pod. A place that fits two containers is tied to neither.
func (in *Instance) discoverAll(seen []*model.Pod) (samples []sample) {
	var all []*Binding
	for _, pod := range seen {
		s := sample{pod: pod}
		for _, c := range pod.Containers {
			if c.Role.TakesProbes() {
				b := in.discover(pod, c)
				b.isAltered = isAltered(pod, c)
				s.bindings = append(s.bindings, b)
			}
		}
		if !slices.ContainsFunc(samples, s.isLike) {
			samples = append(samples, s)
			all = append(all, s.bindings...)
		}
	}
	uses := map[string]int{}
	for _, b := range all {
		for _, t := range b.ties {
			uses[t.path]++
		}
	}
	for _, b := range all {
		for k, t := range b.ties {
			if t.place != nil && uses[t.path] > 1 {
				b.ties[k] = tie{candidates: []string{t.path}}
				b.spec.Places = slices.DeleteFunc(b.spec.Places, func(p profile.Place) bool { return p.Path == t.path })
			}
		}
	}
	return samples
}
