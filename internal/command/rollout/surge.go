package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/model"
)

// A surge changes nothing but the old pod, so no template, replica count or pause is left for GitOps to undo.
//
// A Deployment's pod is set aside by making the Deployment its controller, in the place of the ReplicaSet.
// It keeps its labels and its traffic, and is never without an owner. The ReplicaSet makes another pod.
// When it gets the old one back it has one too many, and removes the one with the lowest deletion cost.
// Like a rolling update, that needs no leave from a disruption budget, since no fewer pods are ready.
//
// A DaemonSet's pod is set aside by marking its revision, so that the controller surges as for an old one.

const (
	templateGenerationLabel = "pod-template-generation"
	asidePrefix             = "replaced-"

	retiredCost   = math.MinInt32
	discardedCost = math.MinInt32 + 1
)

func holdsPods(kind string) bool { return kind == "Deployment" || kind == "Rollout" }

func isReplicaSet(o metav1.OwnerReference) bool { return o.Kind == "ReplicaSet" }

func hasMarkedRevision(labels map[string]string) bool {
	return strings.HasPrefix(labels[templateGenerationLabel], asidePrefix)
}

func isAside(pod *corev1.Pod) bool {
	controller := metav1.GetControllerOfNoCopy(pod)
	isFromReplicaSet := pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != "" || pod.Labels["rollouts-pod-template-hash"] != ""
	return hasMarkedRevision(pod.Labels) || (controller != nil && holdsPods(controller.Kind) && isFromReplicaSet)
}

// mayBeAside is [isAside] for a pod of which only the controller is known.
func mayBeAside(pod *model.Pod) bool {
	return hasMarkedRevision(pod.PodLabels) || (len(pod.Owners) > 0 && holdsPods(pod.Owners[0].Kind))
}

// originalRevision returns the two labels by which a DaemonSet tells its pods' revisions, without any mark.
func originalRevision(labels map[string]string) map[string]string {
	revision := map[string]string{}
	for _, key := range [...]string{templateGenerationLabel, appsv1.ControllerRevisionHashLabelKey} {
		revision[key] = strings.TrimPrefix(labels[key], asidePrefix)
	}
	return revision
}

// podPatch is the metadata in a strategic merge patch.
type podPatch struct {
	// UID keeps it from hitting a later pod of that name.
	UID         types.UID         `json:"uid"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Owners      []ownerPatch      `json:"ownerReferences,omitempty"`
}

type ownerPatch struct {
	UID        types.UID `json:"uid"`
	APIVersion string    `json:"apiVersion,omitempty"`
	Kind       string    `json:"kind,omitempty"`
	Name       string    `json:"name,omitempty"`
	Controller *bool     `json:"controller,omitempty"`
	Directive  string    `json:"$patch,omitempty"`
}

// patchPod does not mind a pod that is gone.
func (l *Live) patchPod(ctx context.Context, namespace string, p *Pod, patch podPatch) error {
	patch.UID = p.UID
	body, _ := json.Marshal(map[string]podPatch{"metadata": patch})
	err := l.Client.Patch(ctx, cluster.Pods.Path(namespace, p.Name), types.StrategicMergePatchType, body)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func settingAside(m *Member, p *Pod) podPatch {
	if m.planned.PerNode {
		marked := originalRevision(p.labels)
		for key, value := range marked {
			marked[key] = asidePrefix + value
		}
		return podPatch{Labels: marked}
	}
	return podPatch{Owners: []ownerPatch{
		{UID: p.replicaSet, Controller: new(false)},
		{UID: m.planned.UID, APIVersion: m.APIVersion, Kind: m.Kind, Name: m.Name, Controller: new(true)},
	}}
}

func puttingBack(m *Member, p *Pod) podPatch {
	if m.planned.PerNode {
		return podPatch{Labels: originalRevision(p.labels)}
	}
	return podPatch{Owners: []ownerPatch{
		{UID: p.replicaSet, Controller: new(true)},
		{UID: m.planned.UID, Directive: "delete"},
	}}
}

func costing(cost int) map[string]string {
	return map[string]string{corev1.PodDeletionCost: strconv.Itoa(cost)}
}

// surge carries out SetAside, Retire or PutBack. It tries every pod, whatever comes of one.
func (l *Live) surge(ctx context.Context, step Step) error {
	m := step.Member
	var errs []error
	// Of two pods on one node, a DaemonSet keeps the older by itself.
	if step.Verb == PutBack && !m.planned.PerNode {
		for _, p := range step.Discard {
			errs = append(errs, l.patchPod(ctx, m.Namespace, p, podPatch{Annotations: costing(discardedCost)}))
		}
	}
	for _, p := range step.Pods {
		if p.replicaSet == "" && !m.planned.PerNode { // its ReplicaSet has been deleted since
			errs = append(errs, l.evict(ctx, m.Namespace, p))
			continue
		}
		patch := puttingBack(m, p)
		switch {
		case step.Verb == SetAside:
			patch = settingAside(m, p)
		case step.Verb == Retire && m.planned.PerNode:
			// The controller may miss the end of minReadySeconds. Any change to the pod makes it look again.
			patch = podPatch{Annotations: map[string]string{"probesmith.dev/retired-at": l.Now().UTC().Format(time.RFC3339)}}
		case step.Verb == Retire:
			patch.Annotations = costing(retiredCost)
		}
		errs = append(errs, l.patchPod(ctx, m.Namespace, p, patch))
	}
	return errors.Join(errs...)
}
