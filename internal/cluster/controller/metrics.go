package controller

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	admissions = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "probesmith_admission_duration_seconds",
		Help:    "Time taken to answer for a pod, by result: patched, unchanged, or error, which lets it through unchanged.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 2, 14),
	}, []string{"result"})

	skips = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "probesmith_skipped_overrides_total",
		Help: "Overrides that were not applied to a new pod, by reason.",
	}, []string{"reason"})

	policyPods = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "probesmith_policy_pods",
		Help: "Pods that a policy matches, by state: current, stale or skipped. Only the leader exports this metric.",
	}, []string{"policy_namespace", "policy", "state"})

	unhealthyPods = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "probesmith_policy_unhealthy_pods",
		Help: "Pods with a policy that are unready beyond their time to start, or that a probe is killing, " +
			"by reason: unready or killed. Only the leader exports this metric.",
	}, []string{"policy_namespace", "policy", "reason"})

	policyReady = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "probesmith_policy_ready",
		Help: "1 while new pods get a policy, and otherwise 0. Only the leader exports this metric.",
	}, []string{"policy_namespace", "policy"})
)

// gauges holds the policies that have some, so that those of a deleted one can be taken away.
type gauges map[policyID]bool

func (g *gauges) set(reports []policyReport) {
	present := gauges{}
	for _, r := range reports {
		namespace, name := r.policy.Namespace, r.policy.Name
		present[policyID{namespace, name}] = true
		for state, pods := range map[string]int32{"current": r.current, "stale": r.stale, "skipped": r.skipped} {
			policyPods.WithLabelValues(namespace, name, state).Set(float64(pods))
		}
		unhealthyPods.WithLabelValues(namespace, name, "unready").Set(float64(r.unready.pods))
		unhealthyPods.WithLabelValues(namespace, name, "killed").Set(float64(r.killed.pods))
		var ready float64
		if r.ready.Status == metav1.ConditionTrue {
			ready = 1
		}
		policyReady.WithLabelValues(namespace, name).Set(ready)
	}
	for gone := range *g {
		if present[gone] {
			continue
		}
		for _, vector := range [...]*prometheus.GaugeVec{policyPods, unhealthyPods, policyReady} {
			vector.DeletePartialMatch(prometheus.Labels{"policy_namespace": gone.namespace, "policy": gone.id})
		}
	}
	*g = present
}
