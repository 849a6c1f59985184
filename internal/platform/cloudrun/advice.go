package cloudrun

import (
	"fmt"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// notes is [model.Container.ExtraNotes].
func notes(c *engine.Container, k engine.Kind, p *engine.Resolved, getsRequests bool) []string {
	switch {
	case p == nil && k == engine.Startup && getsRequests && c.Part == nil:
		const format = "Cloud Run adds a startup probe, which allows %d s for the container's port to open; requests come once it does"
		return []string{fmt.Sprintf(format, implicitStartSeconds)}
	case p == nil:
		return nil
	case isOneConnection(p):
		return []string{"These times assume that the single attempt retries until its timeout.", "A failure stops the instance."}
	case k == engine.Startup:
		return []string{"A failure stops the instance."}
	case k == engine.Liveness:
		sentences := []string{"A kill is SIGKILL at once, and requests in flight get a 503."}
		if getsRequests && c.Probes[engine.Startup] == nil && c.Part == nil {
			sentences = append(sentences, "These times count from when the container's port opens.")
		}
		return sentences
	}
	return []string{"Requests may arrive before this probe's first result, and session affinity ignores the probe."}
}

// adaptFinding is [model.Container.AdaptFinding].
func adaptFinding(k engine.Kind, f *model.Finding) bool {
	switch {
	case f.Rule == overCap.Name: // it is no error, since Cloud Run may take the probe
		f.Severity = overCap.Severity
	case f.Rule == string(engine.CodeNoHandler), f.Rule == string(engine.CodeInvalidValue) && f.Field == string(engine.HandlerExec):
		f.Hint = hintOnHandlers(k)
	case f.Rule == "http-variable": // the general hint offers an exec probe
		f.Hint = "write the value itself"
	}
	return true
}

// hintOnHandlers names the handlers that Cloud Run takes in a kind of probe.
func hintOnHandlers(k engine.Kind) string {
	if k == engine.Startup {
		return "use httpGet, tcpSocket or grpc"
	}
	return "use httpGet or grpc"
}

// olderLimit is the bound on a startup probe's timings in the API's definition and in the Terraform provider's documentation.
const olderLimit = 240

func remarks(pod *model.Pod) (findings []model.Finding) {
	for _, c := range pod.Containers {
		startup := c.Probes[engine.Startup]
		if startup == nil {
			if c.NeededFor[engine.Startup] != "" && c.Part == nil {
				const message = "another container waits for this one, which has no startup probe"
				findings = append(findings, awaitedWithoutStartup.Remark(c, engine.Startup, "", message))
			}
			continue
		}
		limit := pod.Platform.Table().Defaults.Startup.PeriodSeconds.Max
		for _, f := range [...]engine.Field{engine.FieldInitialDelay, engine.FieldPeriod} {
			if value, _ := startup.Get(f); value > olderLimit && value <= limit {
				message := fmt.Sprintf("%s is %d, and some of Google's sources allow only %d", f, value, olderLimit)
				findings = append(findings, aboveOlderLimit.Remark(c, engine.Startup, string(f), message))
			}
		}
	}
	return findings
}

var overCap = platform.Rule{
	Rule: model.Rule{
		Name:     "startup-over-cap",
		Severity: engine.SeverityWarning,
		Summary:  "A Cloud Run startup probe asks for more time than Cloud Run gives",
		Reason: "The failure threshold times the period may not exceed 600 s, or 1,800 s with a GPU. " +
			"Google does not say whether more is refused or cut short.",
		Hint: "lower failureThreshold or periodSeconds; initialDelaySeconds does not count towards the limit",
	},
	Bad:  example(", startupProbe: {tcpSocket: {port: 5432}, failureThreshold: 61}}"),
	Good: example(", startupProbe: {tcpSocket: {port: 5432}, failureThreshold: 60}}"),
}

var awaitedWithoutStartup = platform.Rule{
	Rule: model.Rule{
		Name:     "awaited-without-startup",
		Severity: engine.SeverityWarning,
		Summary:  "A Cloud Run container that another depends on has no startup probe",
		Reason: "Cloud Run needs that probe to know when the other container may start. " +
			"It has been reported to refuse the service without it.",
		Hint: "give it a startup probe",
	},
	Bad:  example("}"),
	Good: example(", startupProbe: {tcpSocket: {port: 5432}}}"),
}

var aboveOlderLimit = platform.Rule{
	Rule: model.Rule{
		Name:     "above-older-limit",
		Severity: engine.SeverityInfo,
		Summary:  "A Cloud Run startup probe has a delay or a period above 240 s",
		Reason:   "Google's guide allows 600 s. Its API definition allows 240 s, and a longer period has been refused.",
		Hint:     "prefer a shorter period and more failures",
	},
	Bad:  example(", startupProbe: {tcpSocket: {port: 5432}, periodSeconds: 250, failureThreshold: 1}}"),
	Good: example(", startupProbe: {tcpSocket: {port: 5432}, periodSeconds: 240, failureThreshold: 1}}"),
}

// example takes the end of the awaited container.
func example(end string) string {
	return `apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: shop}
spec:
  template:
    metadata:
      annotations: {` + dependenciesAnnotation + `: '{"web": ["proxy"]}'}
    spec:
      containers:
        - {name: web, image: shop, ports: [{containerPort: 8080}]}
        - {name: proxy, image: proxy` + end
}
