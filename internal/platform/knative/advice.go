package knative

import (
	"fmt"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// notes is [model.Container.ExtraNotes].
func (r *revision) notes(c *engine.Container, k engine.Kind, p *engine.Resolved) []string {
	if k != engine.Readiness || c.Part != nil {
		return nil
	}
	if p == nil {
		if !r.serves(c) {
			return nil
		}
		if c.PortsUnknown {
			return []string{"Knative adds a readiness probe, which passes as soon as the container's port is open"}
		}
		_, port := portOf(c)
		return []string{fmt.Sprintf("Knative adds a readiness probe, which passes as soon as port %d is open", port)}
	}
	notes := []string{"queue-proxy runs this probe from inside the pod, and the kubelet asks queue-proxy at these times."}
	isExec := engine.FindAction(p.Actions, engine.HandlerExec) != nil
	if isExec {
		notes = []string{"The kubelet runs the command, and queue-proxy also checks that the container's port is open."}
	}
	if isAggressive(p) && !isExec {
		notes = append(notes,
			"With no periodSeconds, queue-proxy tries every 50 ms and allows each attempt 100 ms. A slower answer never passes.")
	}
	return append(notes, "While a pod starts, the activator asks queue-proxy too, whatever the delay and the period.")
}

// warn is [engine.Platform.Warn].
func (r *revision) warn(before, after *engine.Resolved) []engine.PlatformFault {
	warnings := platform.NamedRevision(r.name)
	if needsQuickAnswer(after) && !needsQuickAnswer(before) {
		warnings = append(warnings, engine.PlatformFault{
			Code:    "aggressive-probing",
			Field:   engine.FieldPeriod,
			Message: "with no periodSeconds, Knative allows each attempt 100 ms, and a slower answer never passes",
			Hint:    "set periodSeconds too, unless the endpoint is that quick",
		})
	}
	return warnings
}

// needsQuickAnswer reports whether the program itself must answer within the aggressive timeout. The probe may be nil.
func needsQuickAnswer(p *engine.Resolved) bool {
	return p != nil && p.OwnTimeout() != 0 && len(p.Actions) == 1 && p.Actions[0].Type != engine.HandlerTCPSocket
}

func adaptFinding(f *model.Finding, isAssumed bool) {
	switch f.Rule {
	case "startup-over-deadline":
		f.Hint = "raise the template's annotation " + deadlineAnnotation
	case "slow-liveness-kill":
		f.Hint = "lower the revision's timeoutSeconds, which is also its grace period"
	}
	if isAssumed && f.Severity == engine.SeverityError {
		f.Notes = append(f.Notes, "if this service is for Cloud Run, give --platform cloud-run")
	}
}

// remarks names the first probe of each sidecar.
func (r *revision) remarks(pod *model.Pod) (findings []model.Finding) {
	for _, c := range pod.Containers {
		for _, k := range engine.Kinds() {
			if r.isSidecar(&c.Container) && c.Probes[k] != nil {
				message := "Knative refuses a probe on a sidecar, unless the cluster has the feature " + probingFeature
				findings = append(findings, needsFeature.Remark(c, k, "", message))
				break
			}
		}
	}
	return findings
}

var needsFeature = platform.Rule{
	Rule: model.Rule{
		Name:     "sidecar-probe-needs-feature",
		Severity: engine.SeverityWarning,
		Summary:  "A sidecar of a Knative service has a probe",
		Reason:   "Knative refuses that unless the cluster has the feature " + probingFeature + ", which is off by default.",
		Hint:     "enable it in the ConfigMap config-features, and then switch this rule off",
	},
	Bad:  example + ", livenessProbe: {tcpSocket: {port: 9000}}}",
	Good: example + "}",
}

const example = `apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: shop}
spec:
  template:
    spec:
      containers:
        - {name: web, image: shop, ports: [{containerPort: 8080}]}
        - {name: proxy, image: proxy`
