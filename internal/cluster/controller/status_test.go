package controller

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestHealthCountsOnlyThePodsWithThePolicy(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	stored := policy.NewStored(nil, []v1alpha1.ProbePolicy{testkit.Decode[v1alpha1.ProbePolicy](t, `{
		"metadata": {"name": "p", "namespace": "shop"},
		"spec": {"containers": [{"name": "app", "livenessProbe": {"periodSeconds": 5}}]}}`)})
	const earlier = `"probesmith.dev/trace": "{\"version\": 1, \"policies\": [\"ProbePolicy/p\"]}"`
	for name, tt := range map[string]struct {
		annotations string
		period      int
		age         time.Duration
		want        metav1.ConditionStatus
	}{
		"still starting":          {"", 5, 5 * time.Second, metav1.ConditionTrue},
		"unready for too long":    {"", 5, time.Minute, metav1.ConditionFalse},
		"without the policy":      {"", 10, time.Minute, metav1.ConditionTrue},
		"with an earlier version": {earlier, 2, time.Minute, metav1.ConditionFalse},
	} {
		pod := testkit.Decode[corev1.Pod](t, fmt.Sprintf(`{"metadata": {"name": "web", "namespace": "shop", "annotations": {%s}},
			"spec": {"containers": [{"name": "app", "livenessProbe": {"grpc": {"port": 1}, "periodSeconds": %d}}]},
			"status": {"containerStatuses": [{"name": "app", "started": true,
				"state": {"running": {"startedAt": "2030-01-01T00:00:00Z"}}}]}}`,
			tt.annotations, tt.period))
		group := groupAlike([]*cachedPod{packPod(&pod)})[0]
		group.subject = &model.Subject{Workload: model.Workload{Namespace: "shop"}}
		c := newCensus(stored, nil, start.Add(tt.age))
		c.add(group, true)
		testkit.Equal(t, name, tt.want, c.tallies[stored.All[0]].healthy().Status)
		testkit.Equal(t, name+": time alone may change it", tt.age < time.Minute, !c.holdsUntil.IsZero())
	}
}

func TestAnEntryThatStopsMatchingIsReportedOnlyIfThatLasts(t *testing.T) {
	var p patience
	pass := func(wasMatched bool, second int64) bool {
		p.startPass()
		return p.isOver(unmatchedEntry{}, wasMatched, time.Unix(second, 0))
	}
	testkit.Equal(t, "one that never matched", true, pass(false, 0))
	p.startPass() // it matches again
	testkit.Equal(t, "at once", false, pass(true, 100))
	testkit.Equal(t, "soon after", false, pass(true, 130))
	testkit.Equal(t, "after a minute", true, pass(true, 160))
}
