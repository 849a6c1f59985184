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
		_, port := portOf(c)
		return []string{fmt.Sprintf("Knative adds a readiness probe, which passes as soon as port %d is open", port)}
	}
	notes := []string{"queue-proxy runs this probe from inside the pod, and the kubelet asks queue-proxy at these times."}
	isExec := engine.FindAction(p.Actions, engine.HandlerExec) != nil
	if isExec {
		notes = []string{"The kubelet runs the command, and queue-proxy also checks that the container's port is open."}
	}
	if isAggressive(p) && !isExec {
		notes = append(notes, "With no periodSeconds, queue-proxy tries every 50 ms and allows each attempt 100 ms. A slower answer never passes.")
	}
	return append(notes, "While a pod starts, the activator asks queue-proxy too, whatever the delay and the period.")
}

func adaptFinding(f *model.Finding, isAssumed bool) {
	if f.Rule == "startup-over-deadline" {
		f.Hint = "raise the template's annotation " + deadlineAnnotation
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
