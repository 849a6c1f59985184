package convert_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/convert"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

var targets = convert.Targets(builtin.All().Platforms)

// pod returns a Pod whose container has some more fields.
func pod(fields string) string {
	return `kind: Pod
metadata: {name: web}
spec:
  initContainers: [{name: migrate, image: app}]
  containers: [{name: app, image: app, ports: [{name: http, containerPort: 8080}], ` + fields + `}]`
}

// terraformApp returns an app whose template and container have some more lines.
func terraformApp(inResource, inContainer string) string {
	return `resource "azurerm_container_app" "web" {
  ` + inResource + `
  template {
    container {
      name = "app"
      ` + inContainer + `
    }
  }
}`
}

// run converts a text, after some settings, to the target of a name.
func run(t *testing.T, text, to string, settings ...string) *convert.Result {
	t.Helper()
	target := targets[slices.IndexFunc(targets, func(target platform.Target) bool { return target.Table.Name == to })]
	in := pipeline.New(builtin.All().Formats(nil), pipelinetest.File(source.StdinName, text))
	result, err := convert.Run(in, pipelinetest.Set(t, settings...), target)
	if err != nil || result.Coverage.Unreadable != nil {
		t.Fatal(err, result)
	}
	return result
}

func TestEachValueWhoseDefaultDiffersIsWrittenOut(t *testing.T) {
	onKubernetes := pod("livenessProbe: {tcpSocket: {port: http}, periodSeconds: 10}, readinessProbe: {tcpSocket: {port: 80}}")
	onAzure := terraformApp("", `liveness_probe {
  transport = "TCP"
  port      = 8080
}
readiness_probe {
  transport = "TCP"
  port      = 80
}`)
	for _, tt := range []struct{ text, to, liveness, readiness string }{
		{onKubernetes, "kubernetes", "tcpSocket port=8080 periodSeconds=10", "tcpSocket port=80"},
		{onKubernetes, "arm", "tcpSocket port=8080 periodSeconds=10 successThreshold=1", "tcpSocket port=80 successThreshold=1"},
		{
			onKubernetes, "azurerm",
			"tcpSocket port=8080 initialDelaySeconds=0 periodSeconds=10 successThreshold=1", "tcpSocket port=80 successThreshold=1",
		},
		{onAzure, "kubernetes", "tcpSocket port=8080 initialDelaySeconds=1", "tcpSocket port=80 successThreshold=3"},
	} {
		result := run(t, tt.text, tt.to)
		testkit.Equal(t, "findings", "", pipelinetest.Findings(result.Findings))
		containers := result.Apps[0].Containers
		testkit.Equal(t, "containers that take probes", 1, len(containers))
		testkit.Equal(t, "liveness on "+tt.to, tt.liveness, pipelinetest.Written(containers[0].Probes[engine.Liveness]))
		testkit.Equal(t, "readiness on "+tt.to, tt.readiness, pipelinetest.Written(containers[0].Probes[engine.Readiness]))
	}
}

var setFlag = regexp.MustCompile(`--set (\S+)`)

func TestTheNearestEquivalentIsOfferedAndWorks(t *testing.T) {
	const tcp = "tcpSocket: {port: 80}, "
	for fields, want := range map[string][]string{
		"livenessProbe: {grpc: {port: 9000}}":                   {"liveness.tcpSocket.port=9000"},
		"livenessProbe: {httpGet: {port: 80, protocol: HTTP2}}": {"liveness.httpGet.protocol="},
		"livenessProbe: {" + tcp + "timeoutSeconds: 300}":       {"liveness.timeoutSeconds=240"},
		"readinessProbe: {" + tcp + "initialDelaySeconds: 90}":  {"readiness.initialDelaySeconds=60"},

		// The time from the first failure to the last stays: 29 periods of 21 s cover 59 of 10 s.
		"livenessProbe: {" + tcp + "failureThreshold: 60}": {"liveness.periodSeconds=21", "liveness.failureThreshold=30"},

		// No period is long enough, so both go to their limits.
		"livenessProbe: {" + tcp + "failureThreshold: 900}": {"liveness.periodSeconds=240", "liveness.failureThreshold=30"},

		// The time to start stays.
		"startupProbe: {" + tcp + "periodSeconds: 1, failureThreshold: 600}": {"startup.periodSeconds=3", "startup.budgetSeconds=599"},

		"startupProbe: {" + tcp + "initialDelaySeconds: 90}": {"startup.initialDelaySeconds=60", "startup.budgetSeconds=109"},
		"livenessProbe: {" + tcp + "initialDelaySeconds: 90}": {
			"liveness.initialDelaySeconds=0", "startup.strategy=AddIfMissing", "startup.from=liveness", "startup.budgetSeconds=109",
		},
	} {
		refusal := pipelinetest.Findings(run(t, pod(fields), "arm").Findings)
		testkit.Contains(t, refusal, "error ", "the probe cannot carry over to arm")
		var settings []string
		for _, match := range setFlag.FindAllStringSubmatch(refusal, -1) {
			settings = append(settings, match[1])
		}
		testkit.Equal(t, fields, want, settings)

		afterwards := run(t, pod(fields), "arm", settings...).Findings
		testkit.Equal(t, fields+" with those settings: "+pipelinetest.Findings(afterwards), 0, model.Tally(afterwards).Errors)
	}
}

func TestWhatCannotCarryOverIsAnError(t *testing.T) {
	unknownPort := terraformApp("", "liveness_probe {\ntransport = \"TCP\"\nport = var.port\n}")
	for _, tt := range []struct{ text, to, want string }{
		{pod("livenessProbe: {exec: {command: [check]}}"), "arm", "the nearest is an HTTP endpoint that makes the same check"},
		{pod("livenessProbe: {tcpSocket: {port: 80}, terminationGracePeriodSeconds: 5}"), "azurerm", "the grace period of the whole"},
		{pod("livenessProbe: {tcpSocket: {port: undeclared}}"), "arm", "cannot carry over to arm"},
		{pod("livenessProbe: {periodSeconds: 5}"), "kubernetes", "error no-handler"},
		{pod("livenesProbe: {tcpSocket: {port: 80}}"), "kubernetes", "error unknown-field"},
		{"kind: Deployment\nspec: {template: {spec: {containers: [{name: app}]}}}", "arm", "it is only a part"},
		{unknownPort, "kubernetes", "tcpSocket.port is unknown, so it cannot be converted: it is set by var.port"},
	} {
		findings := run(t, tt.text, tt.to).Findings
		testkit.Contains(t, pipelinetest.Findings(findings), tt.want)
		testkit.Equal(t, "errors", 1, model.Tally(findings).Errors)
	}
}

func TestWhatThePlatformAddsOrDropsIsAWarning(t *testing.T) {
	text := terraformApp("ingress { target_port = 80 }", "liveness_probe {\ntransport = \"TCP\"\nport = 80\npath = \"/ok\"\n}")
	result := run(t, text, "kubernetes")
	testkit.Equal(t, "the counts", model.Counts{Warnings: 3}, model.Tally(result.Findings))
	testkit.Contains(t, pipelinetest.Findings(result.Findings),
		"does not send path", "declares no readiness probe, so Azure probably adds", "declares no startup probe")
	testkit.Contains(t, fmt.Sprint(result.Notes), "assumed azurerm")
}
