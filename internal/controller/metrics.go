package controller

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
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
		Help: "Pods that a policy matches, by state: current, stale or skipped. Only the leader has it.",
	}, []string{"policy_namespace", "policy", "state"})
)
