package probetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/probesmith/probesmith/probe/engine"
)

// compareTemplates returns a sentence for each difference. It compares probes
// by their effective values, so a default that is now spelt out is no difference.
func compareTemplates(before, after *corev1.PodTemplateSpec) []string {
	details := slices.Concat(
		compareContainerLists(before.Spec.InitContainers, after.Spec.InitContainers),
		compareContainerLists(before.Spec.Containers, after.Spec.Containers),
	)
	if !equality.Semantic.DeepEqual(withoutContainers(before), withoutContainers(after)) {
		details = append(details, "the pod template changes outside its containers")
	}
	return details
}

func withoutContainers(template *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	rest := *template
	rest.Spec.InitContainers = nil
	rest.Spec.Containers = nil
	return rest
}

func compareContainerLists(before, after []corev1.Container) []string {
	oldNames := namesOf(before)
	newNames := namesOf(after)
	var details []string
	if !slices.Equal(oldNames, newNames) {
		details = append(details, fmt.Sprintf("the containers change from %v to %v", oldNames, newNames))
	}
	for oldIndex, name := range oldNames {
		newIndex := slices.Index(newNames, name)
		if newIndex < 0 {
			continue
		}
		for _, detail := range compareContainers(&before[oldIndex], &after[newIndex]) {
			details = append(details, "container "+name+": "+detail)
		}
	}
	return details
}

func namesOf(containers []corev1.Container) []string {
	var names []string
	for i := range containers {
		names = append(names, containers[i].Name)
	}
	return names
}

func compareContainers(before, after *corev1.Container) []string {
	oldProbes := engine.Resolve(nil, engine.NewContainer(before, engine.RoleApp)).After
	newProbes := engine.Resolve(nil, engine.NewContainer(after, engine.RoleApp)).After
	var details []string
	for _, k := range engine.Kinds() {
		details = append(details, compareProbes(k, oldProbes[k], newProbes[k])...)
	}
	if !equality.Semantic.DeepEqual(withoutProbes(before), withoutProbes(after)) {
		details = append(details, "fields other than its probes change")
	}
	return details
}

func withoutProbes(container *corev1.Container) corev1.Container {
	rest := *container
	for _, k := range engine.Kinds() {
		*k.In(&rest) = nil
	}
	return rest
}

func compareProbes(k engine.Kind, before, after *engine.Resolved) []string {
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		return []string{k.Key() + " is now added"}
	case after == nil:
		return []string{k.Key() + " is now removed"}
	}
	details := compareHandlers(k, before.EffectiveActions(), after.EffectiveActions())
	for _, f := range engine.NumberFields() {
		was := describeNumber(before, f)
		now := describeNumber(after, f)
		if was != now {
			details = append(details, fmt.Sprintf("%s.%s changes from %s to %s", k.Key(), f, was, now))
		}
	}
	return details
}

func describeNumber(probe *engine.Resolved, f engine.Field) string {
	value, set := probe.Value(f)
	if !set {
		return "the pod's" // only the grace period has no default
	}
	return strconv.FormatInt(value, 10)
}

func compareHandlers(k engine.Kind, before, after []engine.Action) []string {
	was := describeHandlers(before)
	now := describeHandlers(after)
	if was != now {
		return []string{fmt.Sprintf("the handler of %s changes from %s to %s", k.Key(), was, now)}
	}
	var details []string
	for i := range before {
		handler := before[i].Type
		for _, f := range handler.Fields() {
			if !before[i].Same(&after[i], f) {
				details = append(details, k.Key()+"."+handler.PathTo(f)+" changes")
			}
		}
	}
	return details
}

// describeHandlers returns, for example, "grpc". An operator's own merging may leave two handlers, or none.
func describeHandlers(actions []engine.Action) string {
	if len(actions) == 0 {
		return "none"
	}
	var types []string
	for i := range actions {
		types = append(types, string(actions[i].Type))
	}
	return strings.Join(types, " and ")
}
