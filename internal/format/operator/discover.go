package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Bind ties a container of one of the resource's workloads to its settings: by
// the profile, or else by what the CRD shows. It returns nil if neither helps.
func (in *Instance) Bind(pod *model.Subject, c *engine.Container) *Binding {
	if w := in.Workload(pod); w != nil {
		for i := range w.Containers {
			if in.expand(w.Containers[i].Name) == c.Name {
				return &Binding{Instance: in, spec: &w.Containers[i], hostNetwork: w.HostNetwork}
			}
		}
	}
	if in.HasProfile() || in.CRD == nil {
		return nil
	}
	return in.discover(c)
}

// discover makes a profile of one container: its settings are the places that
// fit, and the operator's defaults are what it has where the resource sets nothing.
func (in *Instance) discover(c *engine.Container) *Binding {
	b := &Binding{Instance: in, hostNetwork: c.HostNetwork, discovered: new([3][]*Place)}
	b.spec = &Container{Name: c.Name, Handlers: map[string]engine.Handler{}, Settings: Settings{Handler: HandlerWhole}}
	for _, port := range c.Ports {
		b.spec.Ports = append(b.spec.Ports, Port{Name: port.Name, Number: port.ContainerPort})
	}
	actual := engine.Resolve(nil, c).Before
	platform := &engine.Kubernetes().Defaults
	for _, k := range engine.Kinds() {
		b.discovered[k] = b.placesFor(k)
		for f, promise := range b.Promised(k).promises() {
			if setting := b.spec.Defaults.For(k).Of(f); promise.Minimum != nil {
				setting.Min = *promise.Minimum
			}
			if setting := b.spec.Defaults.For(k).Of(f); promise.Maximum != nil {
				setting.Max = *promise.Maximum
			}
		}
		if actual[k] == nil {
			continue
		}
		b.spec.Handlers[k.String()] = engine.HandlerOf(actual[k].Actions...)
		for _, f := range engine.NumberFields() {
			if value, _ := actual[k].Value(f); value != platform.Setting(k, f).Default {
				b.spec.Defaults.For(k).Of(f).Default = value
			}
		}
	}
	return b
}

func (b *Binding) placesFor(k engine.Kind) (places []*Place) {
	for i := range b.CRD.Places {
		p := &b.CRD.Places[i]
		if p.Version != b.Ref.Version() || !slices.Contains(p.Kinds, k) {
			continue
		}
		// A resource that lists the container by name settles it. A list of the user's own sidecars fits no other.
		item, isItem := strings.CutSuffix(b.pathOf(p)[:strings.LastIndex(b.pathOf(p), ".")+1], "].")
		if isItem && lookUp(b.root(), item+"]") != nil {
			return []*Place{p}
		}
		if !p.WholeContainer || strings.HasSuffix(item, ".containers[name="+b.spec.Name) {
			places = append(places, p)
		}
	}
	if len(places) == 1 && !isDefinite(b.pathOf(places[0])) {
		return append(places, nil) // one path, but to several stanzas
	}
	return places
}

// pathOf picks the container in the list that holds a place, if it is in one.
func (b *Binding) pathOf(p *Place) string {
	i := strings.LastIndex(p.Path, "[].")
	if i < 0 || strings.Contains(p.Path[i+3:], ".") || !strings.HasSuffix(strings.ToLower(p.Path[:i]), "containers") {
		return p.Path
	}
	return p.Path[:i] + "[name=" + b.spec.Name + "]" + p.Path[i+2:]
}

func isDefinite(path string) bool {
	return !strings.Contains(path, "[]") && !strings.Contains(path, "*")
}

// Candidates lists the places where a probe's setting could belong, if there are several.
func (b *Binding) Candidates(k engine.Kind) (paths []string) {
	if b.discovered == nil || len(b.discovered[k]) < 2 {
		return nil
	}
	for _, p := range b.discovered[k] {
		if p != nil {
			paths = append(paths, b.pathOf(p))
		}
	}
	return paths
}

// Discovered returns, for a resource with no profile, a stand-in for each of
// the pods seen, whose changes go into the resource through draft.
func (in *Instance) Discovered(seen []*model.Pod, draft *document.Draft) []*model.Pod {
	var pods []*model.Pod
	for _, actual := range seen {
		pod := in.newPod(actual.Workload)
		pod.PodLabels = actual.PodLabels
		var bindings []*Binding
		for _, c := range actual.Containers {
			if c.Role.TakesProbes() {
				bindings = append(bindings, in.discover(&c.Container))
			}
		}
		pods = append(pods, populate(pod, bindings, draft))
	}
	return pods
}
