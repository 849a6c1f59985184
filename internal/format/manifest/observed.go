package manifest

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// state reads what a Pod has and a template lacks.
func (p *Pod) state() model.State {
	status := document.Get(p.Object.Node, "status")
	phase := corev1.PodPhase(document.TextAt(status, "phase"))
	deleted := document.TextAt(p.Metadata, "deletionTimestamp") != ""
	mirror := document.TextAt(p.Metadata, "annotations", corev1.MirrorPodAnnotationKey) != ""
	state := model.State{
		Annotations: document.StringMap(document.Get(p.Metadata, "annotations")),
		Ending:      model.IsEnding(phase, deleted, mirror),
	}
	if phase == corev1.PodRunning && !deleted {
		state.Address = document.TextAt(status, "podIP")
	}
	if phase != "" {
		state.Observe = p.observe
	}
	return state
}

// observe returns nil for a status that is damaged.
func (p *Pod) observe() *model.Observed {
	observed := &model.Observed{
		UID:           document.TextAt(p.Metadata, "uid"),
		Node:          document.TextAt(p.Spec, "nodeName"),
		IsDeleted:     document.TextAt(p.Metadata, "deletionTimestamp") != "",
		RestartPolicy: cmp.Or(corev1.RestartPolicy(document.TextAt(p.Spec, "restartPolicy")), corev1.RestartPolicyAlways),
	}
	observed.Created, _ = time.Parse(time.RFC3339, document.TextAt(p.Metadata, "creationTimestamp"))
	if decode(document.Get(p.Object.Node, "status"), &observed.Status) != nil {
		return nil
	}
	return observed
}

// IsEvent is true for an Event of either API.
func (o *Object) IsEvent() bool {
	return o.Kind == "Event" && (o.Group() == "" || o.Group() == "events.k8s.io")
}

// PodEvent reads an Event. It is false for one that is not about a pod, or is damaged.
func (o *Object) PodEvent() (model.PodEvent, bool) {
	var event model.EventObject
	if decode(o.Node, &event) != nil {
		return model.PodEvent{}, false
	}
	return event.OfPod()
}

func decode[T any](n *document.Node, into *T) error {
	return json.Unmarshal([]byte(document.JSON(n)), into)
}

// restarts returns, by name, how often each container of a Pod has been restarted.
func (o *Object) restarts() map[string]int64 {
	status := document.Get(o.Node, "status")
	containers := document.Items(document.Get(status, "containerStatuses"))
	initContainers := document.Items(document.Get(status, "initContainerStatuses"))
	all := slices.Concat(containers, initContainers)
	if len(all) == 0 {
		return nil
	}
	counts := make(map[string]int64, len(all))
	for _, container := range all {
		counts[document.TextAt(container, "name")], _ = document.Int(document.Get(container, "restartCount"))
	}
	return counts
}
