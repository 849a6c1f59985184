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

// discover makes a profile of one container. Its settings are the places that fit, and
// the operator's defaults are the values that the container has.
func (in *Instance) discover(c *engine.Container) *Binding {
	b := &Binding{Instance: in, hostNetwork: c.HostNetwork, discovered: new([3]discovery)}
	b.spec = &Container{Name: c.Name, Handlers: map[string]engine.Handler{}, Settings: Settings{Handler: HandlerWhole}}
	for _, port := range c.Ports {
		b.spec.Ports = append(b.spec.Ports, Port{Name: port.Name, Number: port.ContainerPort})
	}
	actual := engine.Resolve(nil, c).Before
	platform := &engine.Kubernetes().Defaults
	for _, k := range engine.Kinds() {
		b.discovered[k] = b.discoverPlaces(k)
		defaults := b.spec.Defaults.For(k)
		for f, promise := range b.Promised(k).promises() {
			if promise.Minimum != nil {
				defaults.Of(f).Min = *promise.Minimum
			}
			if promise.Maximum != nil {
				defaults.Of(f).Max = *promise.Maximum
			}
		}
		if actual[k] == nil {
			continue
		}
		b.spec.Handlers[k.String()] = engine.HandlerOf(actual[k].Actions...)
		for _, f := range engine.NumberFields() {
			if value, _ := actual[k].Value(f); value != platform.Setting(k, f).Default {
				defaults.Of(f).Default = value
			}
		}
	}
	return b
}

// discovery is where a CRD may keep the settings of one probe. At most one of the fields is set.
type discovery struct {
	// place is the only place that fits, and leads to a single stanza.
	place *Place
	// candidates are the places that fit, if together they lead to several stanzas.
	candidates []*Place
}

func (b *Binding) discoverPlaces(k engine.Kind) discovery {
	var places []*Place
	for i := range b.CRD.Places {
		p := &b.CRD.Places[i]
		if p.Version != b.Ref.Version() || !slices.Contains(p.Kinds, k) {
			continue
		}
		// A resource that lists the container by name settles the matter.
		parent := parentOf(b.pathOf(p))
		if strings.HasSuffix(parent, "]") && lookUp(b.root(), parent) != nil {
			return discovery{place: p}
		}
		// Whole containers in any list but "containers" are the user's own sidecars.
		if !p.WholeContainer || strings.HasSuffix(parent, ".containers[name="+b.spec.Name+"]") {
			places = append(places, p)
		}
	}
	if len(places) == 1 && isDefinite(b.pathOf(places[0])) {
		return discovery{place: places[0]}
	}
	return discovery{candidates: places}
}

// parentOf returns a path without its last key.
func parentOf(path string) string { return path[:max(strings.LastIndex(path, "."), 0)] }

// pathOf returns the path of a place. If the place is directly in a list of containers, the path picks this container.
func (b *Binding) pathOf(p *Place) string {
	parent := parentOf(p.Path)
	list, isItem := strings.CutSuffix(parent, "[]")
	if !isItem || !strings.HasSuffix(strings.ToLower(list), "containers") {
		return p.Path
	}
	return list + "[name=" + b.spec.Name + "]" + p.Path[len(parent):]
}

// isDefinite reports whether a path leads to one stanza, and not to every item of a list or a map.
func isDefinite(path string) bool {
	return !strings.Contains(path, "[]") && !strings.Contains(path, "*")
}

// Candidates lists the places where a probe's setting could belong, if there are several.
func (b *Binding) Candidates(k engine.Kind) (paths []string) {
	if b.discovered == nil {
		return nil
	}
	for _, p := range b.discovered[k].candidates {
		paths = append(paths, b.pathOf(p))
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
