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
		"loopback-bind": {
			{"warning", lines("env: [{name: LISTEN_ADDR, value: 'localhost:8080'}]", readyOn8080)},
			{"warning", lines("command: [sh, -c, 'run --bind [::1]:8080']", readyOn8080)},
			{silent, lines("args: ['--listen-urls=http://127.0.0.1:8080,http://$(IP):8080']", readyOn8080)},
			{silent, lines("args: [--upstream-addr=127.0.0.1:8080, --listen=127.0.0.1:80801]", readyOn8080)},
		},
		"scheme-mismatch": {
			{"warning", lines("ports: [{name: https, containerPort: 8080}]", readyOn8080)},
			{silent, lines("ports: [{name: http, containerPort: 8443}]", "livenessProbe: {httpGet: {port: 8443}}")},
			{silent, "livenessProbe: {tcpSocket: {port: 443}}"},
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
		"exec-weak-check": {
			{"info", exec("[sh, -c, 'check || true']")},
			{"info", exec("[pgrep, nginx]")},
			{silent, exec("[pgrep, -x, nginx]")},
			{silent, exec("[sh, -c, 'curl -s a | grep ok']")},
			{silent, exec("[sh, -c, 'check || exit 1; exit 0']")},
			{silent, exec("[sh, -ec, 'check; exit 0']")},
		},
		"exec-timeout": {
			{"warning", exec("[timeout, '5', check]", "timeoutSeconds: 5")},
			{"warning", exec("[curl, -m, '9', a]", "timeoutSeconds: 5")},
			{silent, exec("[cat, /a]")},
			{silent, exec("[sh, -c, 'test -f /a && grep ok /a']")},
			{silent, exec("[check, --timeout=4s]", "timeoutSeconds: 5")},
			{silent, exec("[check, --timeout=2000]", "timeoutSeconds: 5")},
		},
		"exec-heavy": {
			{"info", exec("[sh, -c, '/usr/bin/mongosh --eval 1']")},
			{silent, exec("[pgrep, -x, java]")},
		},
	})
}

func TestVariantsOfTheRulesOnTiming(t *testing.T) {
	const liveness = "livenessProbe: {grpc: {port: 1}}"
	checkVariants(t, map[string][]variant{
		"liveness-tight-timeout": {
			{"warning", lines("resources: {limits: {cpu: 0.5}}", liveness)},
			{"info", lines("resources: {limits: {cpu: 1}}", liveness)},
			{silent, "livenessProbe: {tcpSocket: {port: 1}}"},
		},
		"liveness-no-start-allowance": {
			{"info", "kind: StatefulSet\nspec: {selector: {}, template: {spec: {containers: [{name: a, image: a, " + liveness + "}]}}}"},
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
	const twoContainers = "containers: [{name: a, image: a, ports: [{name: p}]}, {name: b, image: b}]"
	checkVariants(t, map[string][]variant{
		"liveness-equals-readiness": {
			{"warning", lines(
				"ports: [{name: a, containerPort: 8080}]",
				"livenessProbe: {httpGet: {port: a, path: /, scheme: HTTP}}",
				readyOn8080,
			)},
			{silent, lines(
				"ports: [{name: a, containerPort: 1}, {name: b, containerPort: 2}]",
				"livenessProbe: {httpGet: {port: a}}",
				"readinessProbe: {httpGet: {port: b}}",
			)},
			{silent, lines("livenessProbe: {grpc: {port: 1}}", "readinessProbe: {grpc: {port: 1, service: a}}")},
			{silent, lines("livenessProbe: {tcpSocket: {port: 1}}", "readinessProbe: {tcpSocket: {port: 1}}")},
		},
		"liveness-deep-path": {
			{"warning", "livenessProbe: {httpGet: {port: 1, path: /actuator/health/}}"},
			{silent, "livenessProbe: {httpGet: {port: 1, path: /already}}"},
		},
		"service-without-readiness": {
			{"info", pod(twoContainers) + service("ports: [{targetPort: p}]")},
			{silent, pod(twoContainers) + service("ports: [{port: 1}]")},
			{silent, pod(oneContainer) + service("ports: [{port: 1}], clusterIP: None")},
			{silent, pod(oneContainer) + service("ports: [{port: 1, name: metrics}]")},
		},
	})
}
