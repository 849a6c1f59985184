package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
)

// Do carries out a step. If the cluster refuses it, Do returns the Wait or the Block that takes its place.
func (l *Live) Do(ctx context.Context, step Step) (instead *Step, err error) {
	m := step.Member
	switch step.Verb {
	case Evict:
		err = l.evict(ctx, m.Namespace, step.Pods[0])
		if apierrors.IsTooManyRequests(err) {
			return new(m.waitToEvict(step.Pods[0], err)), nil
		}
	case Rescue:
		return l.rescue(ctx, m, step.Pods)
	case Ask:
		err = l.patchPod(ctx, m.Namespace, step.Pods[0], podPatch{Annotations: l.annotation(&m.Restart)})
	case Annotate:
		err = l.annotate(ctx, m.Target)
	default:
		err = l.surge(ctx, step)
	}
	if apierrors.IsForbidden(err) {
		return &Step{Verb: Block, Member: m, Reason: err.Error()}, nil
	}
	return nil, err
}

// waitToEvict returns the wait for an eviction that the API server has put off.
func (m *Member) waitToEvict(p *Pod, refusal error) Step {
	if apierrors.HasStatusCause(refusal, policyv1.DisruptionBudgetCause) {
		return m.wait("a disruption budget does not allow the eviction of " + p.Name)
	}
	step := m.wait("the API server has put off the eviction of " + p.Name)
	step.Cause = refusal
	return step
}

// onlyThis keeps a request from hitting a StatefulSet's next pod of the same name.
func onlyThis(p *Pod) *metav1.DeleteOptions {
	return metav1.NewPreconditionDeleteOptions(string(p.UID))
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// evict does not retry by itself. By the time that a budget allows it, the other pods may no longer be ready.
func (l *Live) evict(ctx context.Context, namespace string, p *Pod) error {
	eviction, _ := json.Marshal(&policyv1.Eviction{
		TypeMeta:      metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
		ObjectMeta:    metav1.ObjectMeta{Name: p.Name},
		DeleteOptions: onlyThis(p),
	})
	_, err := cluster.Body(ctx, l.Client.Post(cluster.Pods.Path(namespace, p.Name, "eviction"), eviction).MaxRetries(0))
	return unlessGone(err)
}

// rescue deletes the pods that cannot be evicted.
func (l *Live) rescue(ctx context.Context, m *Member, pods []*Pod) (instead *Step, err error) {
	var refused []*Pod
	for _, p := range pods {
		if l.evict(ctx, m.Namespace, p) == nil {
			continue
		}
		err := l.deletePod(ctx, m.Namespace, p)
		if apierrors.IsForbidden(err) {
			refused = append(refused, p)
		} else if err != nil {
			return nil, err
		}
	}
	if refused != nil {
		return &Step{Verb: Block, Member: m, Reason: m.needsDeleting(refused)}, nil
	}
	return nil, nil
}

// deletePod asks no disruption budget.
func (l *Live) deletePod(ctx context.Context, namespace string, p *Pod) error {
	options, _ := json.Marshal(onlyThis(p))
	request := l.Client.Request(http.MethodDelete, cluster.Pods.Path(namespace, p.Name))
	_, err := cluster.Body(ctx, request.SetHeader("Content-Type", "application/json").Body(options))
	return unlessGone(err)
}

func (l *Live) annotation(restart *profile.Restart) map[string]string {
	return map[string]string{restart.Annotation: cmp.Or(restart.Value, l.Client.Now().UTC().Format(time.RFC3339))}
}

func (l *Live) annotate(ctx context.Context, target *Target) error {
	path, err := l.path(target.Annotated)
	if err != nil {
		return err
	}
	annotations, _ := json.Marshal(l.annotation(&target.Restart))
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":%s}}`, annotations)
	if target.Restart.Method == profile.RestartAnnotateTemplate {
		patch = fmt.Appendf(nil, `{"spec":{"template":%s}}`, patch)
	}
	return l.Client.Patch(ctx, path, types.MergePatchType, patch)
}
