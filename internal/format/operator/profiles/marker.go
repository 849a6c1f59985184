package profiles

import (
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
)

// Marker is the labels by which the pods of one kind of resource are known.
type Marker struct {
	Group, Version, Kind string
	Labels               []Label
	// Ownerless says that the operator sets no owner reference.
	Ownerless bool
	// IsTied says that the labels do not name the resource, and that each resource must be asked whether a pod is its own.
	IsTied bool
}

// Label is a label that a pod must have. In its value, {name} is the resource's name.
type Label struct{ Key, Value string }

// LabelsOf sorts a profile's labels, and leaves out those that depend on more than the resource's name.
func LabelsOf(written map[string]string) (labels []Label) {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if value := written[key]; value != "" && !strings.Contains(value, "{item") {
			labels = append(labels, Label{Key: key, Value: value})
		}
	}
	return labels
}

// Equal reports whether two markers lead the same pods to the same kind.
func (m *Marker) Equal(other Marker) bool {
	return m.Group == other.Group && m.Kind == other.Kind && slices.Equal(m.Labels, other.Labels)
}

// HasName reports whether a label holds the resource's name.
func (m *Marker) HasName() bool {
	return slices.ContainsFunc(m.Labels, func(l Label) bool { return strings.Contains(l.Value, "{name}") })
}

// Match reports whether a pod has all the labels, and returns what {name} stands for in them.
func (m *Marker) Match(podLabels map[string]string) (name string, matches bool) {
	for _, label := range m.Labels {
		value, has := podLabels[label.Key]
		if !has {
			return "", false
		}
		prefix, suffix, hasName := strings.Cut(label.Value, "{name}")
		if !hasName {
			if value != label.Value {
				return "", false
			}
			continue
		}
		rest, starts := strings.CutPrefix(value, prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		contradicts := name != "" && middle != name
		if !starts || !ends || middle == "" || contradicts {
			return "", false
		}
		name = middle
	}
	return name, true
}

// Ref names a resource of the marker's kind.
func (m *Marker) Ref(namespace, name string) model.Ref {
	return model.Ref{Workload: model.Workload{Kind: m.Kind, Namespace: namespace, Name: name}, APIVersion: m.Group + "/" + m.Version}
}

// Markers are tried in order.
type Markers []Marker

// Recognise returns the resource that a pod's labels name. A chart may give the same labels as an operator,
// so where the pod's workload is known to have no owner, only the markers of operators that set none count.
func (markers Markers) Recognise(namespace string, podLabels map[string]string, hasNoOwner bool) (model.Ref, bool) {
	for i := range markers {
		m := &markers[i]
		if hasNoOwner && !m.Ownerless {
			continue
		}
		if name, _ := m.Match(podLabels); name != "" {
			return m.Ref(namespace, name), true
		}
	}
	return model.Ref{}, false
}

// ResourcesBehind returns the custom resources that a policy may name in the place of a workload: its owner,
// which may be zero, and the resource that a built-in profile recognises by the pods' labels.
//
// A policy must mean the same to the webhook, which sees neither a custom resource nor a user's profiles.
// Jobs are left out: an operator runs those for chores, and a resource's probes are not theirs.
func ResourcesBehind(workload model.Workload, itsOwner model.Ref, podLabels map[string]string) (resources []model.Workload) {
	kind := kinds.Named(workload.Kind)
	if kind.BuiltIn && kind.RunsToEnd {
		return nil
	}
	hasNoOwner := kind.BuiltIn && !itsOwner.IsCustom()
	if kind.BuiltIn && !hasNoOwner {
		resources = append(resources, itsOwner.Workload)
	}
	if ref, recognised := BuiltIn.Recognise(workload.Namespace, podLabels, hasNoOwner); recognised {
		resources = append(resources, ref.Workload)
	}
	return resources
}
