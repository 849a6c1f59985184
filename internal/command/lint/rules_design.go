package lint

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// designRules are about what the probes of a pod check, taken together.
var designRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "liveness-equals-readiness",
			Severity: engine.SeverityWarning,
			Summary:  "Liveness makes the same check as readiness, and gives up no later",
			Reason: "A container that is overloaded, or waits for a dependency, is then killed as soon as it is taken out of service," +
				" and its load moves to the others. TCP probes are not reported.",
			Hint: "give liveness a shallower check, or a higher failureThreshold",
		},
		Bad: `livenessProbe:
  httpGet: {path: /health, port: 8080}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /health, port: 8080}`,
		Good: `livenessProbe:
  httpGet: {path: /health, port: 8080}
  timeoutSeconds: 5
  failureThreshold: 9
readinessProbe:
  httpGet: {path: /health, port: 8080}`,
		eachProbe: scheduled(engine.Liveness, livenessEqualsReadiness),
	},
	{
		Rule: model.Rule{
			Name:     "liveness-deep-path",
			Severity: engine.SeverityWarning,
			Summary:  "Liveness asks a readiness endpoint",
			Reason: "Such an endpoint, like Spring's bare /actuator/health, usually checks dependencies. " +
				"When the database is down, every replica is restarted.",
			Hint: "ask the liveness endpoint, such as /livez or /actuator/health/liveness",
		},
		Bad: `livenessProbe:
  httpGet: {path: /readyz, port: 8080}
  timeoutSeconds: 5`,
		Good: `livenessProbe:
  httpGet: {path: /livez, port: 8080}
  timeoutSeconds: 5`,
		eachHandler: livenessDeepPath,
	},
	{
		Rule: model.Rule{
			Name:     "service-without-readiness",
			Severity: engine.SeverityInfo,
			Summary:  "A Service sends traffic to a container as soon as it is running",
			Reason: "With neither a readiness nor a startup probe, requests arrive before the program listens, at every rollout. " +
				"Many programs start too quickly for that to matter, so this is only info. " +
				"Jobs, headless Services and metrics ports are not reported.",
			Hint: "add a readiness probe, if the program needs time to start",
		},
		Bad:           serviceExample,
		Good:          serviceExample + "\n      readinessProbe:\n        tcpSocket: {port: 8080}",
		eachContainer: serviceWithoutReadiness,
	},
	{
		Rule: model.Rule{
			Name:     "helper-gates-pod",
			Severity: engine.SeverityInfo,
			Summary:  "A metrics exporter's readiness decides that of the whole pod",
			Reason:   "A pod is ready only when all its containers are, so a failing exporter takes a healthy server out of service.",
			Hint:     "remove the exporter's readiness probe",
		},
		Bad: `kind: Pod
spec:
  containers:
    - name: redis
    - name: redis-exporter
      readinessProbe:
        tcpSocket: {port: 9121}`,
		Good: `kind: Pod
spec:
  containers:
    - name: redis
    - name: redis-exporter
      livenessProbe:
        tcpSocket: {port: 9121}`,
		eachProbe: helperGatesPod,
	},
}

const serviceExample = `kind: Service
metadata: {name: shop}
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: 8080}]
---
kind: Pod
metadata:
  labels: {app: shop}
spec:
  containers:
    - name: app
      image: app`

func livenessEqualsReadiness(c *check, s engine.Schedule) {
	readiness := c.probes[engine.Readiness]
	if readiness == nil || readiness.IsPart() || !hasOneKnownHandler(readiness) || !hasOneKnownHandler(c.probe) {
		return
	}
	other, known := readiness.Schedule()
	if !known || s.Tolerance() > other.Tolerance() {
		return
	}
	handler := c.probe.Actions[0].Type
	if handler == engine.HandlerTCPSocket || handler != readiness.Actions[0].Type {
		return
	}
	if c.sameFields(&c.probe.EffectiveActions()[0], &readiness.EffectiveActions()[0]) {
		c.report("", "liveness makes the same check as readiness, and kills after %d s of failure; readiness allows %d s",
			s.Tolerance(), other.Tolerance())
	}
}

func hasOneKnownHandler(p *engine.Resolved) bool {
	return len(p.Actions) == 1 && !p.Unknown(engine.FieldHandler)
}

// sameFields compares two handlers of one type. A port's name and its number count as the same.
func (c *check) sameFields(a, b *engine.Action) bool {
	for _, f := range a.Type.Fields() {
		if a.Same(b, f) {
			continue
		}
		if f != engine.FieldPort {
			return false
		}
		portOfA, _ := c.port(a)
		portOfB, _ := c.port(b)
		if portOfA == 0 || portOfA != portOfB {
			return false
		}
	}
	return true
}

func livenessDeepPath(c *check) {
	if c.probe.Kind != engine.Liveness || c.handler.Path == nil {
		return
	}
	path, _, _ := strings.Cut(strings.ToLower(*c.handler.Path), "?")
	path = strings.TrimRight(path, "/")
	last := path[strings.LastIndexAny(path, "/-_.")+1:]
	if last == "ready" || last == "readyz" || last == "readiness" || strings.HasSuffix("/"+path, "/actuator/health") {
		c.report(c.at(engine.FieldPath), "liveness asks %s, which most likely checks dependencies too", secret.InText(path))
	}
}

func serviceWithoutReadiness(c *check) {
	if c.container.Service == nil || c.container.Part != nil || kinds.Named(c.pod.Kind).RunsToEnd {
		return
	}
	if c.probes[engine.Readiness] != nil || c.probes[engine.Startup] != nil {
		return
	}
	if service := c.container.Service(); service != "" {
		c.reportAt(engine.Readiness, "", model.Name, "Service "+service+" sends traffic here as soon as the container runs")
	}
}

func isExporter(c *model.Container) bool {
	return strings.Contains(c.Name, "exporter") || c.Name == "metrics" || strings.HasSuffix(c.Name, "-metrics")
}

func helperGatesPod(c *check) {
	// Where the workload is named after the exporter, that is its main container.
	if c.probe.Kind != engine.Readiness || !isExporter(c.container) || strings.Contains(c.pod.Name, "exporter") {
		return
	}
	isServer := func(other *model.Container) bool { return other.Role.TakesProbes() && !isExporter(other) }
	if slices.ContainsFunc(c.pod.Containers, isServer) {
		c.report("", "when %s is not ready, the whole pod leaves its Services", c.container.Name)
	}
}
