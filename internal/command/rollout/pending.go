package rollout

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/probesmith/probesmith/internal/model"
)

// historyOf returns a function that finds the template in a ControllerRevision, or nil.
func (l *Live) historyOf(ctx context.Context, namespace string) func(name string) *corev1.PodTemplateSpec {
	known := map[string]*corev1.PodTemplateSpec{}
	type revision struct {
		Data struct {
			Spec struct{ Template *corev1.PodTemplateSpec }
		}
	}
	return func(name string) *corev1.PodTemplateSpec {
		if _, asked := known[name]; !asked {
			known[name] = nil
			ref := model.Ref{Workload: model.Workload{Kind: "ControllerRevision", Namespace: namespace, Name: name}, APIVersion: "apps/v1"}
			if found, err := get[revision](ctx, l, ref); err == nil {
				known[name] = found.Data.Spec.Template
			}
		}
		return known[name]
	}
}

// changesFor says how a pod's next template differs from the one that it was made from. Either is nil if it cannot be seen.
// Only images are shown with their values, since anything else may be a secret.
func changesFor(pod *corev1.Pod, from, to *corev1.PodTemplateSpec) []string {
	const unseen = "possibly other fields, since you may not read the workload's revisions"
	if to == nil {
		return []string{unseen}
	}
	if from == nil {
		return append(visibleChanges(pod, to), unseen)
	}
	changes := imageChanges(containersOf(&from.Spec), containersOf(&to.Spec))
	before, _ := json.Marshal(from)
	after, _ := json.Marshal(to)
	operations, _ := jsonpatch.CreatePatch(before, after)
	var fields []string
	for _, operation := range operations {
		if !strings.HasSuffix(operation.Path, "/image") {
			fields = append(fields, fieldAt(operation.Path))
		}
	}
	slices.Sort(fields)
	return append(changes, slices.Compact(fields)...)
}

// fieldAt turns a JSON pointer into a path that goes no deeper than a container's own fields.
func fieldAt(pointer string) string {
	const depth = 4
	steps := strings.Split(pointer, "/")[1:]
	path := strings.Join(steps[:min(len(steps), depth)], ".")
	return strings.NewReplacer("~1", "/", "~0", "~").Replace(path)
}

func containersOf(spec *corev1.PodSpec) []corev1.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

func containerNamed(name string, among []corev1.Container) *corev1.Container {
	if i := slices.IndexFunc(among, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return &among[i]
	}
	return nil
}

func imageChanges(have, wanted []corev1.Container) (changes []string) {
	for i := range wanted {
		if old := containerNamed(wanted[i].Name, have); old != nil && old.Image != wanted[i].Image {
			changes = append(changes, fmt.Sprintf("the image of container %s, %s -> %s", old.Name, old.Image, wanted[i].Image))
		}
	}
	return changes
}

// visibleChanges compares a template with the pod itself. Admission adds much to a pod, so it looks only at what each container runs.
func visibleChanges(pod *corev1.Pod, template *corev1.PodTemplateSpec) []string {
	have, wanted := containersOf(&pod.Spec), containersOf(&template.Spec)
	changes := imageChanges(have, wanted)
	for i := range wanted {
		next := &wanted[i]
		old := containerNamed(next.Name, have)
		isNew := func(v corev1.EnvVar) bool {
			return !slices.ContainsFunc(old.Env, func(had corev1.EnvVar) bool { return equality.Semantic.DeepEqual(had, v) })
		}
		switch {
		case old == nil:
			changes = append(changes, "the new container "+next.Name)
		case !slices.Equal(old.Command, next.Command) || !slices.Equal(old.Args, next.Args) || slices.ContainsFunc(next.Env, isNew):
			changes = append(changes, "the command or the variables of container "+next.Name)
		}
	}
	return changes
}
