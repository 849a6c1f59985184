package lint_test

import (
	"strings"
	"testing"
)

// variant is an example, and the [verdict] of a rule on it.
type variant struct{ want, example string }

const silent = ""

func checkVariants(t *testing.T, byRule map[string][]variant) {
	for rule, variants := range byRule {
		for _, v := range variants {
			if got := verdict(t, rule, v.example); got != v.want {
				t.Errorf("%s: got %q, want %q for\n%s", rule, got, v.want, v.example)
			}
		}
	}
}

func lines(all ...string) string { return strings.Join(all, "\n") }

// exec returns a liveness probe with a command, and more fields.
func exec(command string, fields ...string) string {
	return "livenessProbe: {exec: {command: " + command + "}, " + strings.Join(fields, ", ") + "}"
}

// withHeader returns a liveness probe with one header.
func withHeader(fields string) string {
	return "livenessProbe: {httpGet: {port: 1, httpHeaders: [{" + fields + "}]}}"
}

// pod returns a Pod with some lines in its spec.
func pod(spec ...string) string {
	return "kind: Pod\nmetadata: {namespace: ns, labels: {app: web}}\nspec:\n  " + strings.Join(spec, "\n  ") + "\n"
}

const (
	readyOn8080  = "readinessProbe: {httpGet: {port: 8080}}"
	oneContainer = "containers: [{name: a, image: a}]"
)

func TestVariantsOfTheRulesOnValidity(t *testing.T) {
	checkVariants(t, map[string][]variant{
		"no-handler": {
			{"rejected", "livenessProbe: {}"},
			{silent, "kind: Deployment\nspec: {template: {spec: {containers: [{name: a, livenessProbe: {periodSeconds: 1}}]}}}"},
			{silent, "kind: Anything\nspec: {containers: [{name: a, image: a, livenessProbe: {periodSeconds: 1}}]}"},
		},
		"unknown-field": {
			{"rejected", "livenesProbe: {}"},
			{"rejected", "readiness_probe: {}"},
			{"rejected", "livenessProbe: {enabled: true, grpc: {port: 1}}"},
			{"rejected", pod("startupProbe: {}", oneContainer)},
			{silent, "lifecycle: {}"},
			{silent, "livenessProbe: {httpGet: {port: 1, protocol: HTTP2}}"},
			{silent, "kind: Anything\nspec: {startupProbe: {}, containers: [{name: a}]}"},
		},
		"invalid-value": {
			{"rejected", exec("[sleep, 5]")},
			{"rejected", exec("[yes]")},
			{"error", exec(`[""]`)},
			{"error", withHeader(`name: A, value: "a\n"`)},
			{silent, exec("[a]", "periodSeconds: 5.0")},
		},
		"gated-field": {
			{"warning", "livenessProbe: {httpGet: {port: 1, protocol: HTTP2}}"},
			{"error warning", "livenessProbe: {httpGet: {port: 1, protocol: HTTP2, scheme: HTTPS}}"},
		},
	})
}

func TestVariantsOfTheRulesOnTheNetwork(t *testing.T) {
	const withHost = "containers: [{name: a, image: a, readinessProbe: {tcpSocket: {port: 1, host: 127.0.0.1}}}]"
	const enforcingNamespace = `---
kind: Namespace
metadata:
  name: ns
  labels:
    pod-security.kubernetes.io/enforce: baseline
`
	checkVariants(t, map[string][]variant{
		"port-number-undeclared": {
			{silent, readyOn8080},
			{silent, pod(
				"containers:",
				"- {name: a, image: a, ports: [{containerPort: 1}], livenessProbe: {grpc: {port: 2}}}",
				"- {name: b, image: b, ports: [{containerPort: 2}]}",
			)},
		},
		"host-is-node": {
			{"error", "livenessProbe: {tcpSocket: {port: 1, host: '::'}}"},
			{silent, pod("hostNetwork: true", withHost)},
		},
		"host-forbidden": {
			{"rejected", pod(withHost) + enforcingNamespace},
			{"info", pod("hostNetwork: true", withHost)},
			{silent, pod(withHost)},
			{silent, pod(withHost) + enforcingNamespace + "    pod-security.kubernetes.io/enforce-version: v1.33"},
		},
		"http-variable": {
			{"warning", withHeader("name: A, value: '${B}'")},
			{silent, "livenessProbe: {httpGet: {port: 1, path: /$metadata}}"},
		},
		"literal-credential": {
			{"warning", withHeader("name: x-api-key, value: a")},
			{silent, withHeader("name: Cookie, value: id=readiness-probe")},
		},
	})
}

func TestVariantsOfTheRulesOnCommands(t *testing.T) {
	const variableFromASecret = "env: [{name: A, valueFrom: {}}]"
	checkVariants(t, map[string][]variant{
		"exec-one-string": {
			{"error", exec(`["a | b", c]`)},
			{"error", exec(`[/bin/cat /tmp/ok]`)},
			{silent, exec(`['C:\Program Files\a']`)},
			{silent, exec(`[/opt/my app/check]`)},
		},
		"exec-needs-shell": {
			{"warning", exec("[ping, $HOST]")},
			{"warning", exec("[a, '2>&1']")},
			{silent, exec("[awk, '$NF']")},
			{silent, exec("[grep, 'a|b$', f]")},
			{silent, exec("[a, $(B)]")},
		},
		"exec-split-script": {
			{"warning", exec("[bash, -ec, curl, -f]")},
			{silent, exec("[sh, -c, '$0', a]")},
			{silent, exec("[sh, check.sh, -c, a, b]")},
		},
		"exec-var-empty": {
			{"error", lines(variableFromASecret, exec("[sh, -c, 'a $(A)']"))},
			{"warning", exec("[cat, $(NOPE)]")},
			{silent, exec("[sh, -c, 'a $(hostname)']")},
			{silent, lines(variableFromASecret, exec("[a, $$(A)]"))},
		},
	})
}

func TestVariantsOfTheRulesOnTiming(t *testing.T) {
	const liveness = "livenessProbe: {grpc: {port: 1}}"
	checkVariants(t, map[string][]variant{
		"liveness-tight-timeout": {
			{"warning", lines("resources: {limits: {cpu: 0.5}}", "env: [{name: JAVA_OPTS}]", liveness)},
			{"warning", lines("resources: {limits: {cpu: 0.5}}", "livenessProbe: {grpc: {port: 1}, failureThreshold: 1}")},
			{"info", lines("resources: {limits: {cpu: 0.5}}", liveness)},
			{"info", lines("resources: {limits: {cpu: 1}}", "env: [{name: JAVA_OPTS}]", liveness)},
			{silent, "livenessProbe: {grpc: {port: 1}, timeoutSeconds: 0}"},
			{silent, "livenessProbe: {tcpSocket: {port: 1}}"},
		},
		"liveness-no-start-allowance": {
			{"info", "kind: StatefulSet\nspec: {selector: {}, template: {spec: {containers: [{name: a, image: a, " + liveness + "}]}}}"},
			{"info", lines("livenessProbe: {tcpSocket: {port: 1}}", "readinessProbe: {grpc: {port: 1}, initialDelaySeconds: 99}")},
			{silent, lines(exec("[pgrep, a]"), "readinessProbe: {grpc: {port: 1}, initialDelaySeconds: 99}")},
			{silent, lines(liveness, "startupProbe: {grpc: {port: 1}}", "readinessProbe: {grpc: {port: 1}, initialDelaySeconds: 99}")},
		},
		"startup-adds-nothing": {
			{"info", lines(
				"livenessProbe: {grpc: {port: 1}, initialDelaySeconds: 300}",
				"startupProbe: {grpc: {port: 1}, failureThreshold: 9}",
			)},
		},
	})
}

func TestVariantsOfTheRulesOnDesign(t *testing.T) {
	service := func(spec string) string {
		return "---\nkind: Service\nmetadata: {name: s}\nspec: {selector: {app: web}, " + spec + "}"
	}
	annotated := func(annotations string) string {
		return "kind: Pod\nmetadata: {namespace: ns, annotations: {" + annotations + "}}\nspec:\n  containers:\n" +
			"  - {name: a, image: a, ports: [{name: p, containerPort: 8080}], livenessProbe: {tcpSocket: {port: p}}}\n"
	}
	namespace := func(metadata string) string { return "---\nkind: Namespace\nmetadata: {name: ns, " + metadata + "}" }
	const noRewrite = "sidecar.istio.io/rewriteAppHTTPProbers: 'false'"
	const twoContainers = "containers: [{name: a, image: a, ports: [{name: p}]}, {name: b, image: b}]"
	checkVariants(t, map[string][]variant{
		"mesh-tcp-probe": {
			{"warning", annotated("") + namespace("annotations: {linkerd.io/inject: enabled}")},
			{"warning", annotated("linkerd.io/inject: ingress, config.linkerd.io/skip-inbound-ports: '25,9000-9100'")},
			{"warning", annotated("") + "  - {name: linkerd-proxy, image: proxy}"},
			{"warning", annotated(noRewrite) + namespace("labels: {istio-injection: enabled}")},
			{silent, annotated("linkerd.io/inject: disabled") + namespace("annotations: {linkerd.io/inject: enabled}")},
			{silent, annotated("linkerd.io/inject: enabled, config.linkerd.io/skip-inbound-ports: '25,8000-8100'")},
			{silent, annotated("linkerd.io/inject: enabled") + "  hostNetwork: true"},
			{silent, annotated("") + namespace("labels: {istio-injection: enabled}")},
			{silent, annotated(noRewrite)},
		},
		"service-without-readiness": {
			{"info", pod(twoContainers) + service("ports: [{targetPort: p}]")},
			{silent, pod(twoContainers) + service("ports: [{port: 1}]")},
			{silent, pod(oneContainer) + service("ports: [{port: 1}], clusterIP: None")},
			{silent, pod(oneContainer) + service("ports: [{port: 1, name: metrics}]")},
		},
	})
}
