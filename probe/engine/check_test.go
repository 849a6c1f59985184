package engine_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/probe/engine"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

// summary lists diagnostics as "severity code path".
func summary(diagnostics []engine.Diagnostic) string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(d.Severity, " ", d.Code, " ", d.Path)))
	}
	return strings.Join(lines, "; ")
}

func TestFaults(t *testing.T) {
	// The first word says whether the API server refuses the probe, or stores a probe that cannot work.
	faults := map[string]string{
		"{}": "refused no-handler",
		"{exec: {command: [a]}, grpc: {port: 1}}":                      "refused multiple-handlers grpc",
		"{grpc: {port: 1}, periodSeconds: -1}":                         "refused invalid-value periodSeconds",
		"{grpc: {port: 1}, successThreshold: 2}":                       "refused success-threshold successThreshold",
		"{grpc: {port: 1}, terminationGracePeriodSeconds: 0}":          "refused probe-grace-invalid terminationGracePeriodSeconds",
		"{grpc: {port: rpc}}":                                          "refused invalid-value grpc.port",
		"{tcpSocket: {}}":                                              "refused invalid-value tcpSocket.port",
		"{tcpSocket: {port: 70000}}":                                   "refused invalid-value tcpSocket.port",
		"{tcpSocket: {port: '80'}}":                                    "refused invalid-value tcpSocket.port",
		"{tcpSocket: {port: Web_UI}}":                                  "refused invalid-value tcpSocket.port",
		"{tcpSocket: {port: web-ui}}":                                  "stored port-name-unresolved tcpSocket.port",
		"{tcpSocket: {port: 1, host: '[::1]'}}":                        "stored host-is-node tcpSocket.host",
		"{httpGet: {port: 1, scheme: https}}":                          "refused invalid-value httpGet.scheme",
		"{httpGet: {port: 1, httpHeaders: [{name: 'A: b'}]}}":          "refused invalid-value httpGet.httpHeaders[0].name",
		`{httpGet: {port: 1, httpHeaders: [{name: A, value: "b\n"}]}}`: "stored invalid-value httpGet.httpHeaders[0].value",
		"{exec: {}}":                           "refused invalid-value exec.command",
		"{exec: {command: ['']}}":              "stored invalid-value exec.command[0]",
		"{exec: {command: [cat /tmp/ok]}}":     "stored exec-one-string exec.command[0]",
		"{exec: {command: [ping, $(POD_IP)]}}": "stored exec-var-empty exec.command[1]",

		"{exec: {command: [/opt/my app/check, $(MODE), $$(POD_IP)]}}": "",
		"{tcpSocket: {port: rpc, host: db}, periodSeconds: 0}":        "",
	}
	env := expect.Decode[[]corev1.EnvVar](t, "[{name: MODE, value: a}, {name: POD_IP, valueFrom: {}}]")
	for text, want := range faults {
		c := container(t, "liveness: "+text)
		c.Env = func() []corev1.EnvVar { return env }
		found := engine.Resolve(nil, c).After[engine.Liveness].Faults()

		verdict := "stored"
		if len(found) > 0 && found[0].Rejected {
			verdict = "refused"
		}
		expect.Equal(t, text, want, strings.Replace(summary(found), "error", verdict, 1))
	}
}

func TestAFaultNeverShowsAHeadersValue(t *testing.T) {
	c := container(t, `liveness: {httpGet: {port: 1, httpHeaders: [{name: "Token: hunter2", value: "hunter2\n"}]}}`)
	faults := engine.Resolve(nil, c).After[engine.Liveness].Faults()
	if len(faults) != 2 || strings.Contains(fmt.Sprint(faults), "hunter2") {
		t.Errorf("got %+v", faults)
	}
}

func TestOnlyAppsAndSidecarsTakeProbes(t *testing.T) {
	for _, role := range []engine.Role{engine.RoleApp, engine.RoleSidecar, engine.RoleInit, engine.RoleEphemeral} {
		c := container(t, tcp)
		c.Role = role
		want := "error probe-not-allowed"
		if role.TakesProbes() {
			want = ""
		}
		expect.Equal(t, fmt.Sprint("role ", role), want, summary(engine.Resolve(nil, c).After[engine.Liveness].Faults()))
	}
}

// A fault that the probe already had is a warning. Another fault of the same code and field is an error.
func TestAnOldFaultDoesNotExcuseANewOne(t *testing.T) {
	tests := []struct {
		before string
		rule   string
		want   engine.Severity
	}{
		{"{tcpSocket: {port: 70000}}", "{httpGet: {}}", engine.SeverityWarning},
		{"{tcpSocket: {port: 70000}}", "{tcpSocket: {port: 70001}}", engine.SeverityError},
		{"{tcpSocket: {port: 70000}}", "{tcpSocket: {port: '70000'}}", engine.SeverityError},
		{"{tcpSocket: {port: a}}", "{tcpSocket: {port: b}}", engine.SeverityError},
		{"{tcpSocket: {}}", "{timeoutSeconds: 2}", engine.SeverityWarning},
		{"{tcpSocket: {}}", "{httpGet: {}}", engine.SeverityError},
		{"{tcpSocket: {port: 1, host: localhost}}", "{httpGet: {}}", engine.SeverityWarning},
		{"{tcpSocket: {port: 1, host: localhost}}", "{tcpSocket: {host: 127.0.0.1}}", engine.SeverityError},
		{"{grpc: {port: 1}, successThreshold: 2}", "{successThreshold: 2}", engine.SeverityWarning},
		{"{grpc: {port: 1}, successThreshold: 2}", "{successThreshold: 3}", engine.SeverityError},
		{"{exec: {command: [a b]}}", "{exec: {command: [c d]}}", engine.SeverityWarning},
	}
	for _, tt := range tests {
		step := &engine.Step{Kind: engine.Liveness, Rule: expect.Decode[engine.Rule](t, tt.rule)}
		r := engine.Resolve(nil, container(t, "liveness: "+tt.before), step)
		if len(r.Diagnostics) != 1 || r.Diagnostics[0].Severity != tt.want {
			t.Errorf("%s on %s: want one %s, got %s", tt.rule, tt.before, tt.want, summary(r.Diagnostics))
		}
	}
}

func TestValidateNamesTheWrongField(t *testing.T) {
	paths := map[string]string{
		"{periodSeconds: 0}":                                         "periodSeconds",
		"{$patch: drop}":                                             "$patch",
		"{$patch: replace, strategy: Merge}":                         "$patch",
		"{$patch: delete, periodSeconds: 1}":                         "$patch",
		"{strategy: replace}":                                        "strategy",
		"{strategy: AddIfMissing, grpc: {}}":                         "strategy",
		"{strategy: AddIfMissing, grpc: {port: 1}, ifHandler: exec}": "ifHandler",
		"{ifHandler: http}":                                          "ifHandler",
		"{exec: {command: []}}":                                      "exec.command",
		"{strategy: Replace, exec: {}}":                              "exec.command",
		"{httpGet: {protocol: h2}}":                                  "httpGet.protocol",
		"{httpGet: {protocol: HTTP2, scheme: HTTPS}}":                "httpGet.protocol",
		"{grpc: {mode: tls}}":                                        "grpc.mode",
		"{from: health}":                                             "from",
		"{from: readiness}":                                          "from",
		"{from: livenessProbe}":                                      "from",
		"{from: readinessProbe, grpc: {}}":                           "from",
		"{budgetSeconds: 0}":                                         "budgetSeconds",
		"{budgetSeconds: 9, failureThreshold: 1}":                    "budgetSeconds",
		"{atLeast: {successThreshold: 2}}":                           "atLeast.successThreshold",
		"{atMost: {periodSeconds: 0}}":                               "atMost.periodSeconds",
		"{atLeast: {periodSeconds: 9}, atMost: {periodSeconds: 8}}":  "atMost.periodSeconds",
		"{periodSeconds: 5, atLeast: {periodSeconds: 9}}":            "periodSeconds",

		"{exec: {}, atMost: {successThreshold: 2}}": "",
	}
	for text, want := range paths {
		rule := expect.Decode[engine.Rule](t, text)
		var got []string
		for _, d := range rule.Validate(engine.Liveness) {
			got = append(got, d.Path)
		}
		expect.Equal(t, text, want, strings.Join(got, " "))
	}
}

func TestCheckNumbersUsesTheOwnersRange(t *testing.T) {
	c := &engine.Container{Defaults: expect.Decode[*engine.Defaults](t, "readiness: {timeoutSeconds: {max: 5}}")}
	timing := expect.Decode[engine.Timing](t, "{periodSeconds: 1, timeoutSeconds: 6, terminationGracePeriodSeconds: 1}")
	want := "error invalid-value timeoutSeconds; error probe-grace-invalid terminationGracePeriodSeconds"
	expect.Equal(t, "readiness", want, summary(c.CheckNumbers(engine.Readiness, timing)))
	expect.Equal(t, "liveness", "", summary(c.CheckNumbers(engine.Liveness, timing)))
}
