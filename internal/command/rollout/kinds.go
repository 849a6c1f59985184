package rollout

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
)

// description is what a workload's own object says: all but its pods, and how to find those.
type description struct {
	Workload
	// selector narrows the list of pods.
	selector string
	// controllers holds the objects that may control its pods. It is nil if they are not known.
	controllers []types.UID
	// has picks from the pods that those control. It is nil if all are the workload's.
	has          func(*corev1.Pod) bool
	firstOrdinal int
	// pending returns what else would change if a pod were made again. It may be nil.
	pending func(*corev1.Pod) []string
}

func (d *description) owns(pod *corev1.Pod) bool {
	return (d.controllers == nil || isControlledBy(pod, d.controllers...)) && (d.has == nil || d.has(pod))
}

const updating = "the workload's own rollout is under way"

func (l *Live) describe(ctx context.Context, target *Target, v *view) (*description, error) {
	switch target.ref().Group() + "/" + target.Kind {
	case "apps/Deployment", "argoproj.io/Rollout":
		return l.describeDeployment(ctx, target, v)
	case "apps/StatefulSet":
		return l.describeStatefulSet(ctx, target)
	case "apps/DaemonSet":
		return l.describeDaemonSet(ctx, target)
	case "apps/ReplicaSet", "/ReplicationController":
		return l.describeReplicaSet(ctx, target)
	}
	return l.describeOther(ctx, target), nil
}

// selectorText returns "" for a selector that is absent.
func selectorText(selector *metav1.LabelSelector) string {
	if converted, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		return converted.String()
	}
	return ""
}

func isControlledBy(pod *corev1.Pod, uids ...types.UID) bool {
	controller := metav1.GetControllerOfNoCopy(pod)
	return controller != nil && slices.Contains(uids, controller.UID)
}

func inSeconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// limits are those of a rolling update, each a number or a percentage.
type limits struct {
	MaxSurge, MaxUnavailable *intstr.IntOrString
}

func scaled(limit *intstr.IntOrString, otherwise intstr.IntOrString, total int, roundUp bool) int {
	// The API server has checked the limit, so there is no error.
	value, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(limit, otherwise), total, roundUp)
	return value
}

// deployment is what a Deployment and Argo's Rollout have in common.
type deployment struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Selector        *metav1.LabelSelector
		Paused          bool
		MinReadySeconds int32
		Strategy        struct {
			Type                             appsv1.DeploymentStrategyType
			RollingUpdate, Canary, BlueGreen *limits
		}
	}
}

func (d *deployment) strategy(replicas int) Strategy {
	s := Strategy{MinReady: inSeconds(d.Spec.MinReadySeconds), HoldsBack: d.Spec.Paused}
	given := d.Spec.Strategy
	switch {
	case given.Type == appsv1.RecreateDeploymentStrategyType:
		s.Unavailable = replicas
	case given.BlueGreen != nil:
		s.Surge = 1
		s.Unavailable = scaled(given.BlueGreen.MaxUnavailable, intstr.FromInt32(0), replicas, false)
	default:
		rolling := ptr.Deref(cmp.Or(given.RollingUpdate, given.Canary), limits{})
		quarter := intstr.FromString("25%")
		s.Surge = scaled(rolling.MaxSurge, quarter, replicas, true)
		s.Unavailable = scaled(rolling.MaxUnavailable, quarter, replicas, false)
	}
	if s.Surge == 0 {
		s.Unavailable = max(s.Unavailable, 1)
	}
	return s
}

var replicaSets = cluster.Type{Group: "apps", Version: "v1", Kind: "ReplicaSet", Plural: "replicasets", Namespaced: true}

type replicaSet struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas int `json:"replicas"`
	} `json:"spec"`
}

// describeDeployment finds no pending change: a pod is made again by its own ReplicaSet, whatever the template says by now.
func (l *Live) describeDeployment(ctx context.Context, target *Target, v *view) (*description, error) {
	object, err := get[deployment](ctx, l, target.ref())
	if err != nil {
		return nil, err
	}
	d := &description{Workload: Workload{UID: object.Metadata.UID}, selector: selectorText(object.Spec.Selector)}
	sets, err := v.replicaSets(d.selector, []types.UID{d.UID})
	active := 0
	for i := range sets {
		if metav1.IsControlledBy(&sets[i].Metadata, &object.Metadata) {
			d.controllers = append(d.controllers, sets[i].Metadata.UID)
			d.Desired += sets[i].Spec.Replicas
			active += min(sets[i].Spec.Replicas, 1)
		}
	}
	d.Strategy = object.strategy(d.Desired)
	if active > 1 && !object.Spec.Paused {
		d.Busy = updating
	}
	// The workload itself controls a pod that is set aside.
	d.controllers = append(d.controllers, d.UID)
	d.has = func(pod *corev1.Pod) bool { return !isControlledBy(pod, d.UID) || isAside(pod) }
	return d, err
}

func (l *Live) describeStatefulSet(ctx context.Context, target *Target) (*description, error) {
	set, err := get[appsv1.StatefulSet](ctx, l, target.ref())
	if err != nil {
		return nil, err
	}
	update := set.Spec.UpdateStrategy
	partition := 0
	if update.RollingUpdate != nil {
		partition = int(ptr.Deref(update.RollingUpdate.Partition, 0))
	}
	d := &description{selector: selectorText(set.Spec.Selector), controllers: []types.UID{set.UID}}
	d.Desired = int(ptr.Deref(set.Spec.Replicas, 1))
	d.Strategy = Strategy{
		Unavailable: 1,
		MinReady:    inSeconds(set.Spec.MinReadySeconds),
		Ordered:     set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		HoldsBack:   update.Type == appsv1.OnDeleteStatefulSetStrategyType || partition > 0,
	}
	if set.Spec.Ordinals != nil {
		d.firstOrdinal = int(set.Spec.Ordinals.Start)
	}
	if set.Status.ObservedGeneration < set.Generation {
		d.Busy = updating
	}
	history := l.historyOf(ctx, set.Namespace)
	d.pending = func(pod *corev1.Pod) []string {
		next := set.Status.UpdateRevision
		template := &set.Spec.Template
		if ordinalOf(pod)-d.firstOrdinal < partition {
			next = set.Status.CurrentRevision
			template = nil
		}
		revision := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
		if revision == next {
			return nil
		}
		if template == nil {
			template = history(next)
		}
		return changesFor(pod, history(revision), template)
	}
	return d, nil
}

func (l *Live) describeDaemonSet(ctx context.Context, target *Target) (*description, error) {
	set, err := get[appsv1.DaemonSet](ctx, l, target.ref())
	if err != nil {
		return nil, err
	}
	d := &description{selector: selectorText(set.Spec.Selector), controllers: []types.UID{set.UID}}
	d.Desired = int(set.Status.DesiredNumberScheduled)
	d.Strategy = Strategy{
		Unavailable: 1,
		MinReady:    inSeconds(set.Spec.MinReadySeconds),
		HoldsBack:   set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
		PerNode:     true,
	}
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && !d.HoldsBack {
		d.Surge = scaled(rolling.MaxSurge, intstr.FromInt32(0), d.Desired, true)
		d.Unavailable = scaled(rolling.MaxUnavailable, intstr.FromInt32(1), d.Desired, true)
	}
	history := l.historyOf(ctx, set.Namespace)
	d.pending = func(pod *corev1.Pod) []string {
		revision := originalRevision(pod.Labels)
		if revision[templateGenerationLabel] == set.Annotations[appsv1.DeprecatedTemplateGeneration] {
			return nil
		}
		return changesFor(pod, history(set.Name+"-"+revision[appsv1.ControllerRevisionHashLabelKey]), &set.Spec.Template)
	}
	return d, nil
}

// describeReplicaSet takes a ReplicaSet that nothing rolls out, or a ReplicationController.
func (l *Live) describeReplicaSet(ctx context.Context, target *Target) (*description, error) {
	set, err := get[struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Replicas        int
			MinReadySeconds int32
			Template        corev1.PodTemplateSpec
		}
	}](ctx, l, target.ref())
	if err != nil {
		return nil, err
	}
	d := &description{controllers: []types.UID{set.Metadata.UID}}
	d.Desired = set.Spec.Replicas
	d.Strategy = Strategy{Unavailable: 1, MinReady: inSeconds(set.Spec.MinReadySeconds), HoldsBack: true}
	d.pending = func(pod *corev1.Pod) []string { return visibleChanges(pod, &set.Spec.Template) }
	return d, nil
}

// describeOther takes a pod by itself, a Job, or an operator's resource. Only a scale subresource tells how many pods that wants.
func (l *Live) describeOther(ctx context.Context, target *Target) *description {
	d := &description{Workload: Workload{Strategy: Strategy{Unavailable: 1}, isSizeGuessed: true}}
	if target.ref().IsCustom() {
		scale, err := get[autoscalingv1.Scale](ctx, l, target.ref(), "scale")
		if err == nil && scale.Spec.Replicas > 0 {
			d.Desired = int(scale.Spec.Replicas)
			d.isSizeGuessed = false
		}
	}
	between := map[model.Workload]*metav1.PartialObjectMetadata{}
	lookUp := func(w model.Workload) *metav1.PartialObjectMetadata {
		if _, asked := between[w]; !asked {
			t, _ := l.Client.TypeNamed(w.Kind)
			between[w], _ = get[metav1.PartialObjectMetadata](ctx, l, model.Ref{Workload: w, APIVersion: t.APIVersion()})
		}
		return between[w]
	}
	// Only these two have something between themselves and their pods.
	if target.Kind != "CronJob" && target.Kind != "DeploymentConfig" {
		lookUp = func(model.Workload) *metav1.PartialObjectMetadata { return nil }
	}
	d.has = func(pod *corev1.Pod) bool { return admission.WorkloadOf(pod, lookUp) == target.Workload }
	return d
}
