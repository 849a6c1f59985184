package operator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// Draft describes the workloads of a resource with no profile, as far as its CRD and its pods show them.
// It also returns what the profile's author has yet to settle.
func (in *Instance) Draft(seen []*model.Pod) (workloads []profile.Workload, open []string) {
	for _, s := range in.discoverAll(seen) {
		pod := s.pod
		w := profile.Workload{Kind: pod.Kind, Name: in.generalise(pod.Name), Labels: in.tellingLabels(pod.PodLabels)}
		for _, b := range s.bindings {
			w.HostNetwork = b.hostNetwork
			container, questions := b.draft()
			w.Containers = append(w.Containers, container)
			for _, question := range questions {
				open = append(open, pod.String()+", container "+b.name()+": "+question)
			}
		}
		workloads = append(workloads, w)
	}
	return workloads, open
}

// generalise puts {name} in the place of the resource's name, where that stands as a word of its own.
func (in *Instance) generalise(text string) string {
	general := strings.Replace("-"+text+"-", "-"+in.Ref.Name+"-", "-{name}-", 1)
	return general[1 : len(general)-1]
}

// tellingLabels keeps the labels that name the resource or the component. It returns nil if they could be any chart's.
func (in *Instance) tellingLabels(podLabels map[string]string) map[string]string {
	kept := map[string]string{}
	hasConstant := false
	for key, value := range podLabels {
		switch {
		case value == in.Ref.Name:
			kept[key] = "{name}"
		case strings.HasSuffix(key, "component"), strings.HasSuffix(key, "managed-by"):
			kept[key] = value
			hasConstant = true
		}
	}
	if !hasConstant {
		return nil
	}
	return kept
}

// draft returns the profile of a container that has been discovered.
func (b *Binding) draft() (c profile.Container, open []string) {
	c = *b.spec
	c.Name = b.generalise(c.Name)
	c.Places = nil
	if b.isAltered {
		open = append(open, "a webhook may have changed the pod's probes; give the pod's workload instead")
	}
	for _, k := range engine.Kinds() {
		_, hasProbe := c.Handlers[k.String()]
		if !hasProbe {
			*c.Defaults.For(k) = engine.Settings{}
		}
		if candidates := b.candidates(k); candidates != nil && hasProbe {
			open = append(open, "its "+k.String()+" probe may be set at "+strings.Join(candidates, " or "))
		}
		if b.forecast(k).stanzas != nil {
			open = append(open, "the resource sets "+b.Path(k)+", so the values below may not be the defaults")
		}
		for _, p := range b.places(k) {
			c.Places = addPlace(c.Places, *p.Place, k)
		}
	}
	return c, open
}

// addPlace joins a probe's place with that of another probe, if the two differ only in the probe's name.
func addPlace(places []profile.Place, added profile.Place, k engine.Kind) []profile.Place {
	added.Path = strings.Replace(added.Path, k.String(), "{probe}", 1)
	allFields := engine.NumberFields()
	if hasAll(added.Fields, allFields[:]) {
		added.Fields = nil
	}
	allHandlerTypes := engine.HandlerTypes()
	if hasAll(added.HandlerTypes, allHandlerTypes[:]) {
		added.HandlerTypes = nil
	}
	for i := range places {
		p := &places[i]
		differs := cmp.Or(slices.Compare(p.Fields, added.Fields), slices.Compare(p.HandlerTypes, added.HandlerTypes)) != 0
		if p.Path == added.Path && !differs && slices.Equal(p.OtherKeys, added.OtherKeys) {
			p.Probes = slices.Concat(p.Probes, added.Probes)
			return places
		}
	}
	return append(places, added)
}
