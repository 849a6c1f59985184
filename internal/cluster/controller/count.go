package controller

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
	"github.com/probesmith/probesmith/internal/policy"
)

// count takes a census of the cached pods.
func (v *view) count(ctx context.Context, policies *policy.Stored, reach admission.Reach) (*census, error) {
	events, err := cached[*corev1.Event](ctx, v, &corev1.Event{})
	if err != nil {
		return nil, err
	}
	kills := health.Kills{}
	for _, e := range events {
		kills.Note(e)
	}
	c := newCensus(policies, kills, time.Now())
	if len(policies.All) == 0 {
		return c, nil
	}
	pods, err := cached[*cachedPod](ctx, v, &corev1.Pod{})
	if err != nil {
		return nil, err
	}
	groups := groupAlike(pods)
	for _, g := range groups {
		g.subject = v.subject(ctx, g.example.unpack(), policies.Set, false)
	}
	// A message names the first workload that shows a problem, so the order must not vary.
	slices.SortStableFunc(groups, func(a, b *alike) int { return a.subject.Compare(b.subject.Workload) })
	for _, g := range groups {
		c.add(g, reach.Covers(g.subject))
	}
	return c, nil
}

// cached returns the informer's own objects, which spares a copy of each. T is the type that [slim] makes of the example.
func cached[T client.Object](ctx context.Context, v *view, example client.Object) (objects []T, err error) {
	informer, err := v.cache.GetInformer(ctx, example)
	if err != nil {
		return nil, err
	}
	for _, object := range informer.(toolscache.SharedInformer).GetStore().List() {
		objects = append(objects, object.(T))
	}
	return objects, nil
}

// groupAlike keeps a pod that is being deleted as an example, since its replacement may have to wait for it.
func groupAlike(pods []*cachedPod) (groups []*alike) {
	byLikeness := map[likeness]*alike{}
	for _, pod := range pods {
		if !pod.counts && pod.DeletionTimestamp == nil {
			continue
		}
		key := pod.likeness()
		if byLikeness[key] == nil {
			byLikeness[key] = &alike{example: pod}
		}
		if !pod.counts {
			continue
		}
		g := byLikeness[key]
		g.pods++
		if pod.mayBeUnhealthy {
			g.suspects = append(g.suspects, pod)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(byLikeness), likeness.compare) {
		groups = append(groups, byLikeness[key])
	}
	return groups
}
