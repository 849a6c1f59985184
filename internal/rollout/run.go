package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/owner"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/report"
)

// Runner carries out a plan.
type Runner struct {
	Client   *cluster.Client
	Policies *policy.Stored
	// Timeout is how long it waits without any progress.
	Timeout time.Duration
	// Say reports progress.
	Say func(format string, args ...any)
}

// Run takes one workload at a time, and stops at the first that fails.
func (r *Runner) Run(ctx context.Context, plan Plan) error {
	annotated := map[model.Ref]bool{}
	for i := range plan {
		g := &plan[i]
		if g.Restart.Method == "" {
			continue
		}
		w, err := r.watch(ctx, g)
		if err == nil && g.Restart.Method == owner.RestartEvict {
			err = r.evictAll(ctx, w)
		} else if err == nil {
			err = r.annotate(ctx, w, annotated)
		}
		if err != nil {
			return fmt.Errorf("stopped at %s: %w", g, err)
		}
		r.Say("%s: done", g)
	}
	return nil
}

// await calls check until it has nothing to wait for. Each new answer counts as progress.
func (r *Runner) await(ctx context.Context, patience time.Duration, check func() (waitingFor string, err error)) error {
	said, deadline := map[string]bool{}, time.Now().Add(patience)
	for pause := 100 * time.Millisecond; ; pause = min(pause*3/2, 2*time.Second) {
		state, err := check()
		if state == "" || err != nil {
			return err
		}
		if !said[state] {
			said[state], deadline = true, time.Now().Add(patience)
			r.Say("  waiting: %s", state)
		} else if time.Now().After(deadline) {
			return fmt.Errorf("after %v, %s", patience, state)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (r *Runner) evictAll(ctx context.Context, w *watcher) error {
	pods, err := w.pods(ctx)
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(pods, func(p pod) bool { return !p.stale || !slices.Contains(w.Pods, p.name) })
	slices.SortFunc(stale, evictionOrder)
	for i, victim := range stale {
		before, err := w.pods(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(before, victim.is) {
			continue
		}
		if err := r.awaitWebhook(ctx, w.Namespace); err != nil {
			return err
		}
		r.Say("%s: evicting %s (%d of %d)", w.Group, victim.name, i+1, len(stale))
		if err := r.await(ctx, r.Timeout, func() (string, error) { return r.evict(ctx, w.Namespace, victim) }); err != nil {
			return err
		}
		if err := r.awaitReplacements(ctx, w, before, []pod{victim}); err != nil {
			return err
		}
	}
	return nil
}

// evictionOrder takes first the pods that serve nobody, and then a StatefulSet's from the highest ordinal down.
func evictionOrder(a, b pod) int {
	if a.ready != b.ready {
		if a.ready {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(len(b.name), len(a.name)), cmp.Compare(b.name, a.name))
}

func (r *Runner) evict(ctx context.Context, namespace string, victim pod) (string, error) {
	// The UID keeps it from hitting a StatefulSet's next pod of that name.
	eviction := fmt.Sprintf(`{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":%q},"deleteOptions":{"preconditions":{"uid":%q}}}`, victim.name, victim.uid)
	_, err := cluster.Body(ctx, r.Client.Request(http.MethodPost, cluster.Pods.Path(namespace, victim.name, "eviction")).SetHeader("Content-Type", "application/json").Body([]byte(eviction)))
	switch {
	case apierrors.IsTooManyRequests(err):
		return "a disruption budget does not let " + victim.name + " go", nil
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		return "", nil
	}
	return "", err
}

// annotate asks the owner to replace the pods. One annotation may do so for several workloads.
func (r *Runner) annotate(ctx context.Context, w *watcher, done map[model.Ref]bool) error {
	before, err := w.pods(ctx)
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(slices.Clone(before), func(p pod) bool { return !p.stale })
	if len(stale) > 0 && !done[w.annotated] {
		if err := r.awaitWebhook(ctx, w.Namespace); err != nil {
			return err
		}
		path, err := r.pathOf(w.annotated)
		if err != nil {
			return err
		}
		annotations, _ := json.Marshal(map[string]string{w.Restart.Annotation: cmp.Or(w.Restart.Value, time.Now().Format(time.RFC3339))})
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":%s}}`, annotations)
		if w.Restart.Method == owner.RestartAnnotateTemplate {
			patch = fmt.Appendf(nil, `{"spec":{"template":%s}}`, patch)
		}
		r.Say("%s: %s", w.Group, w.how())
		if _, err := cluster.Body(ctx, r.Client.Request(http.MethodPatch, path).SetHeader("Content-Type", string(types.MergePatchType)).Body(patch)); err != nil {
			return err
		}
		done[w.annotated] = true
	}
	return r.awaitReplacements(ctx, w, before, stale)
}

func (r *Runner) pathOf(ref model.Ref) (string, error) {
	t, served := r.Client.Type(ref.Group(), ref.Kind)
	if !served {
		return "", fmt.Errorf("the cluster has no type %s", ref.Kind)
	}
	return t.Path(ref.Namespace, ref.Name), nil
}

// awaitReplacements returns once the leaving pods are going, and as many new ones are ready.
func (r *Runner) awaitReplacements(ctx context.Context, w *watcher, before, leaving []pod) error {
	return r.await(ctx, r.Timeout, func() (string, error) {
		now, err := w.pods(ctx)
		if err != nil {
			return "the pods cannot be listed: " + err.Error(), nil //nolint:nilerr // an API server may be restarting
		}
		var staying, fresh int
		for _, p := range now {
			switch {
			case slices.ContainsFunc(leaving, p.is):
				staying++
			case slices.ContainsFunc(before, p.is):
			case p.stale:
				return "", fmt.Errorf("the new pod %s is stale too: it missed the webhook, or something changes its probes afterwards", p.name)
			case !p.ready:
				return "the new pod " + p.name + " is not ready", nil
			default:
				fresh++
			}
		}
		if missing := max(staying, len(leaving)-fresh); missing > 0 {
			return report.Count(missing, "pod") + " still to be replaced", nil
		}
		return "", nil
	})
}
