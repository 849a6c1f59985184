package lint

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

const policyExample = `apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow}
spec:
  containers:
    - name: app
      livenessProbe: `

// validityRules are about what the API server refuses, changes or drops.
var validityRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     string(engine.CodeMultipleHandlers),
			Severity: engine.SeverityError,
			Summary:  "A probe has more than one handler",
			Reason: "The API server refuses the probe. " +
				"This happens when Helm values or a patch add a handler, since both merge maps and keep the old one.",
			Hint: "keep only one handler; setting a handler with probesmith patch removes the others",
		},
		Bad:  "livenessProbe:\n  tcpSocket: {port: 8080}\n  grpc: {port: 8080}",
		Good: "livenessProbe:\n  tcpSocket: null\n  grpc: {port: 8080}",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeNoHandler),
			Severity: engine.SeverityError,
			Summary:  "A probe has no handler",
			Reason:   "The API server refuses the probe. A partial manifest, such as a patch, may leave out the handler.",
			Hint:     "give one of exec, httpGet, tcpSocket and grpc",
		},
		Bad:  "readinessProbe:\n  periodSeconds: 5",
		Good: "readinessProbe:\n  tcpSocket: {port: 8080}\n  periodSeconds: 5",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeUnknownField),
			Severity: engine.SeverityError,
			Summary:  "A key is misspelt or in the wrong place",
			Reason: "Under strict validation, which is kubectl's default, the API server refuses the object. " +
				"Otherwise the setting is dropped. " +
				"The rule checks the keys of a probe and its handler. It also finds a misspelt probe, and a probe outside any container.",
			Hint: "correct the key, or move it",
		},
		Bad:  "readinessProbe:\n  tcpSocket:\n    port: 8080\n    periodSeconds: 5",
		Good: "readinessProbe:\n  tcpSocket:\n    port: 8080\n  periodSeconds: 5",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeInvalidValue),
			Severity: engine.SeverityError,
			Summary:  "A value has the wrong type, or is out of range",
			Reason: "The API server refuses a negative or quoted timing, a bad port or scheme, an empty command and a bad header name. " +
				"It accepts an empty program and a line break in a header, which can never work.",
			Hint: "correct the value",
		},
		Bad:  "readinessProbe:\n  tcpSocket: {port: \"8080\"}",
		Good: "readinessProbe:\n  tcpSocket: {port: 8080}",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeSuccessThreshold),
			Severity: engine.SeverityError,
			Summary:  "A liveness or startup probe has a success threshold above 1",
			Reason:   "The API server refuses the probe. Only a readiness probe can ask for several successes.",
			Hint:     "set successThreshold to 1, or leave it out",
		},
		Bad:  "livenessProbe:\n  tcpSocket: {port: 8080}\n  successThreshold: 2",
		Good: "readinessProbe:\n  tcpSocket: {port: 8080}\n  successThreshold: 2",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeGraceInvalid),
			Severity: engine.SeverityError,
			Summary:  "A probe's grace period is not positive, or is on a readiness probe",
			Reason:   "The API server refuses the probe. A readiness probe never kills the container, so it needs no grace period.",
			Hint:     "remove terminationGracePeriodSeconds from the probe",
		},
		Bad:  "readinessProbe:\n  tcpSocket: {port: 8080}\n  terminationGracePeriodSeconds: 5",
		Good: "livenessProbe:\n  tcpSocket: {port: 8080}\n  terminationGracePeriodSeconds: 5",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeNotAllowed),
			Severity: engine.SeverityError,
			Summary:  "An init or ephemeral container has a probe",
			Reason:   "The API server refuses the pod, unless the init container is a sidecar.",
			Hint:     "remove the probe, or give the container restartPolicy: Always",
		},
		Bad: `kind: Pod
spec:
  initContainers:
    - name: proxy
      image: proxy
      startupProbe:
        tcpSocket: {port: 8080}`,
		Good: `kind: Pod
spec:
  initContainers:
    - name: proxy
      image: proxy
      restartPolicy: Always
      startupProbe:
        tcpSocket: {port: 8080}`,
	},
	{
		Rule: model.Rule{
			Name:     "zero-is-default",
			Severity: engine.SeverityWarning,
			Summary:  "A period, a timeout or a threshold is 0",
			Reason:   "Zero does not mean none or never: Kubernetes uses its default instead.",
			Hint:     "write the value that you want, or leave the field out",
		},
		Bad:       "readinessProbe:\n  tcpSocket: {port: 8080}\n  timeoutSeconds: 0",
		Good:      "readinessProbe:\n  tcpSocket: {port: 8080}\n  initialDelaySeconds: 0",
		eachProbe: zeroIsDefault,
	},
	{
		Rule: model.Rule{
			Name:     "null-probe",
			Severity: engine.SeverityInfo,
			Summary:  "A probe is null",
			Reason:   "The container then has no such probe. Often a template's value was empty, or the fields lost their indentation.",
			Hint:     "fill in the probe, or remove the key",
		},
		Bad:  "livenessProbe:",
		Good: "livenessProbe:\n  tcpSocket: {port: 8080}",
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeGatedField),
			Severity: engine.SeverityWarning,
			Summary:  "A field needs a feature gate",
			Reason: "httpGet.protocol and grpc.mode are alpha in Kubernetes 1.37. " +
				"With the gate off the API server drops them, and before 1.37 they are unknown. " +
				"A bad value, or HTTP2 with HTTPS or a host, is an error.",
			Hint: "if the cluster has the gate on, say so with --feature-gates",
		},
		Bad:         "readinessProbe:\n  grpc: {port: 8080, mode: TLS}",
		Good:        "readinessProbe:\n  grpc: {port: 8080}",
		eachHandler: gatedField,
	},
	{
		Rule: model.Rule{
			Name:     manifest.RuleMisplacedLock,
			Severity: engine.SeverityWarning,
			Summary:  "A lock is on a workload, and not on its pod template",
			Reason: "In a cluster the webhook sees only the pod, which does not get the workload's annotations. " +
				"patch honours the lock in both places.",
			Hint: "move the annotation into the pod template's metadata",
		},
		Bad: `kind: Job
metadata:
  annotations: {probesmith.dev/lock: all}
spec:
  template:
    spec:
      containers: [{name: app, image: app}]`,
		Good: `kind: Job
spec:
  template:
    metadata:
      annotations: {probesmith.dev/lock: all}
    spec:
      containers: [{name: app, image: app}]`,
	},
	{
		Rule: model.Rule{
			Name:     manifest.RuleInvalidPolicy,
			Severity: engine.SeverityError,
			Summary:  "A ProbePolicy or a ClusterProbePolicy has a fault",
			Reason:   "patch refuses the policy. In a cluster, the policy is refused or has no effect.",
			Hint:     "correct the policy",
		},
		Bad:  policyExample + "{timeout: 5}",
		Good: policyExample + "{timeoutSeconds: 5}",
	},
}

func zeroIsDefault(c *check) {
	for _, f := range engine.TimingFields() {
		written, isWritten := c.probe.Get(f)
		if !isWritten || written != 0 {
			continue
		}
		effective, isKnown := c.probe.Value(f)
		switch {
		case !isKnown && c.probe.IsPart():
			c.report(string(f), "%s is 0, which counts as not set", f)
		case effective != 0:
			c.report(string(f), "%s is 0, which Kubernetes turns into its default of %d", f, effective)
		}
	}
}

var gates = map[engine.Field]string{engine.FieldProtocol: "H2CContainerProbe", engine.FieldMode: "GRPCContainerProbeTLS"}

// Gates returns the feature gates that matter to a probe.
func Gates() []string { return []string{gates[engine.FieldMode], gates[engine.FieldProtocol]} }

func gatedField(c *check) {
	for _, f := range [...]engine.Field{engine.FieldProtocol, engine.FieldMode} {
		if c.handler.Has(f) && !slices.Contains(c.linter.gates, gates[f]) {
			c.report(c.at(f), "%s is dropped unless the feature gate %s is on", c.at(f), gates[f])
		}
	}
}
