// Package knative is the platform Knative Serving. Its facts are those of release 1.23, with the default configuration.
package knative

import (
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

const (
	name = "knative"
	// defaultTimeoutSeconds is how long a request may take, which is also the pod's grace period.
	defaultTimeoutSeconds  = 300
	defaultDeadlineSeconds = 600
	deadlineAnnotation     = "serving.knative.dev/progress-deadline"
	// probingFeature allows probes on sidecars, and a liveness probe on another port.
	probingFeature = "multi-container-probing"
)

// Platform is Knative, as it treats one revision.
type Platform struct{ table *engine.Platform }

// New returns the platform for a revision with one container.
func New() Platform { return Platform{table: (&revision{}).table()} }

// Table implements [model.Platform].
func (p Platform) Table() *engine.Platform { return p.table }

// Timing implements [model.Platform]. The kubelet does the killing.
func (Platform) Timing() model.Timing {
	timing := kubernetes.Platform{}.Timing()
	timing.LosesTraffic = "gets no more requests"
	timing.RegainsTraffic = "gets them again"
	return timing
}

// Holds implements [model.Platform]. Knative makes its own Services, and a period of 0 has a meaning there.
func (Platform) Holds(rule string) bool {
	return !slices.Contains([]string{"service-without-readiness", "zero-is-default", "port-number-undeclared", "loopback-bind"}, rule)
}

// Rules implements [platform.Platform].
func (Platform) Rules() []platform.Rule { return []platform.Rule{needsFeature} }

// Targets implements [platform.Platform].
func (Platform) Targets() []platform.Target { return nil }

// Runs implements [platform.Host].
func (Platform) Runs(workload *platform.Manifest, _ string) bool {
	return workload.Group() == kinds.KnativeGroup
}

// Adopt implements [platform.Host].
func (Platform) Adopt(workload *platform.Manifest, chosen string, pod *model.Pod) {
	workload.MarkUnknownPorts(pod)
	r := revisionOf(pod)
	r.name = workload.RevisionName()
	pod.Platform = Platform{table: r.table()}
	if pod.Part == nil {
		pod.GraceSeconds = graceSeconds(workload.Spec)
		pod.DeadlineSeconds = deadlineSeconds(workload.TemplateMetadata)
	}
	isAssumed := chosen != name && !pod.Live
	if isAssumed {
		pod.Assumed = "a " + workload.Kind + " with no Cloud Run annotation is treated as Knative; use --platform to choose"
	}
	for _, c := range pod.Containers {
		c.ExtraNotes = func(k engine.Kind, p *engine.Resolved) []string { return r.notes(&c.Container, k, p) }
		c.AdaptFinding = func(_ engine.Kind, f *model.Finding) bool {
			adaptFinding(f, isAssumed)
			return true
		}
	}
	pod.AddRemarks(func() []model.Finding { return r.remarks(pod) })
}

// graceSeconds returns nil if the revision's timeout is no number.
func graceSeconds(spec *document.Node) *int64 {
	written := document.Get(spec, "timeoutSeconds")
	seconds, isNumber := document.Int(written)
	switch {
	case seconds > 0:
		return &seconds
	case isNumber || document.TypeOf(written) == document.Null:
		return new(int64(defaultTimeoutSeconds))
	}
	return nil
}

// deadlineSeconds returns 0 if the annotation is no duration.
func deadlineSeconds(metadata *document.Node) int64 {
	written := document.TextAt(metadata, "annotations", deadlineAnnotation)
	if written == "" {
		return defaultDeadlineSeconds
	}
	deadline, _ := time.ParseDuration(written)
	return int64(deadline.Seconds())
}
