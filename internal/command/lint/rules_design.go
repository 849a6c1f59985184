package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/probe/engine"
)

// designRules are about what the probes of a pod check, taken together.
var designRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "mesh-tcp-probe",
			Severity: engine.SeverityWarning,
			Summary:  "A TCP probe reaches a mesh's proxy, and always passes",
			Reason: "Linkerd's proxy accepts every connection, whether or not the program listens. " +
				"So does Istio's, where its rewriting of probes is switched off. " +
				"The rule looks for the proxy's container, and at the annotations of the pod and of a Namespace in the input.",
			Hint: "use an httpGet, grpc or exec probe",
		},
		Bad:         fmt.Sprintf(meshExample, "tcpSocket"),
		Good:        fmt.Sprintf(meshExample, "httpGet"),
		spansProbes: true,
		eachProbe:   meshTCPProbe,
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
			Summary:  "A metrics exporter's readiness probe can take the whole pod out of service",
			Reason:   "A pod is ready only when all its containers are, so a failing exporter takes a healthy server out of service.",
			Hint:     "remove the exporter's readiness probe",
		},
		Bad: `kind: Pod
spec:
  containers:
    - {name: redis, image: redis}
    - name: redis-exporter
      image: exporter
      readinessProbe:
        tcpSocket: {port: 9121}`,
		Good: `kind: Pod
spec:
  containers:
    - {name: redis, image: redis}
    - name: redis-exporter
      image: exporter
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
      image: app
      ports: [{containerPort: 8080}]`

const meshExample = `kind: Pod
metadata:
  annotations: {linkerd.io/inject: enabled}
spec:
  containers:
    - name: app
      image: app
      livenessProbe:
        %s: {port: 8080}`

func meshTCPProbe(c *check) {
	if interceptor := mesh.AnswersProbe(c.pod, c.container, c.probe); interceptor != nil {
		f := c.report(string(engine.HandlerTCPSocket), "the probe always passes, since %s's proxy accepts the connection", interceptor.Name)
		f.Hint += ", or list the port in the annotation " + interceptor.SkipAnnotation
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
		f := c.reportAt(engine.Readiness, "", model.Name, "Service "+service+" sends traffic here as soon as the container runs")
		if ports := c.container.Ports; len(ports) == 1 && c.takesTCP(ports[0].ContainerPort) {
			f.offer(set(f.kind, "strategy", engine.AddIfMissing), set(f.kind, "tcpSocket.port", ports[0].ContainerPort))
		}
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
		f := c.report("", "when %s is not ready, the whole pod leaves its Services", c.container.Name)
		f.offerField("strategy", "Remove")
	}
}
