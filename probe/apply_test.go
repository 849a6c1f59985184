package probe_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

func realisticTemplate(t testing.TB) *corev1.PodTemplateSpec {
	return expect.Decode[*corev1.PodTemplateSpec](t, `
metadata:
  labels: {app.kubernetes.io/name: shop, app.kubernetes.io/component: frontend}
  annotations: {prometheus.io/scrape: "true"}
spec:
  serviceAccountName: shop
  securityContext: {runAsNonRoot: true, runAsUser: 1000}
  initContainers:
    - {name: migrate, image: shop:1, args: [migrate]}
    - {name: proxy, image: proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
  containers:
    - name: server
      image: shop:1
      args: [serve, --config=/etc/shop/config.yaml]
      ports: [{name: rpc, containerPort: 7233}, {name: http, containerPort: 8080}]
      env:
        - {name: MODE, value: production}
        - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
        - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
      resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
      volumeMounts: [{name: config, mountPath: /etc/shop}]
      livenessProbe: {tcpSocket: {port: rpc}, initialDelaySeconds: 30, periodSeconds: 20}
      readinessProbe: {httpGet: {port: http, path: /ready, scheme: HTTPS}}
    - {name: exporter, image: exporter:1, ports: [{containerPort: 9090}]}
  volumes: [{name: config, configMap: {name: shop}}]`)
}

var declared = &probe.Defaults{
	Liveness: probe.Settings{PeriodSeconds: probe.Setting{Default: 15, Min: 5}, TimeoutSeconds: probe.Setting{Default: 5}},
	Startup:  probe.Settings{FailureThreshold: probe.Setting{Derive: probe.Derivation{From: "start", Default: 300}}},
}

func TestApplyToTemplate(t *testing.T) {
	const defaults = "tcpSocket: {port: rpc}, initialDelaySeconds: 30, periodSeconds: 15, timeoutSeconds: 5"
	tests := []struct {
		name      string
		overrides string
		// kind is the probe that is compared with want.
		kind probe.Kind
		want string
		// errors is the paths of the errors.
		errors string
	}{
		{
			name:      "the defaults hold with no parent object, and beat the base",
			overrides: "null",
			want:      "{" + defaults + "}",
		},
		{
			name:      "the defaults hold beside one field",
			overrides: "livenessProbe: {failureThreshold: 9}",
			want:      "{" + defaults + ", failureThreshold: 9}",
		},
		{
			name:      "zero overrides a delay",
			overrides: "livenessProbe: {initialDelaySeconds: 0}",
			want:      "{tcpSocket: {port: rpc}, periodSeconds: 15, timeoutSeconds: 5}",
		},
		{
			name:      "a handler evicts",
			overrides: "livenessProbe: {grpc: {}}",
			want:      "{grpc: {port: 7233}, initialDelaySeconds: 30, periodSeconds: 15, timeoutSeconds: 5}",
		},
		{
			name:      "Replace returns to the operator's defaults",
			overrides: "livenessProbe: {$patch: replace, grpc: {}}",
			want:      "{grpc: {port: 7233}, periodSeconds: 15, timeoutSeconds: 5}",
		},
		{
			name:      "Remove",
			overrides: "livenessProbe: {$patch: delete}",
			want:      "null",
		},
		{
			name:      "a stored zero gives the operator's default, and the rest applies",
			overrides: "livenessProbe: {periodSeconds: 0, failureThreshold: 9}",
			want:      "{" + defaults + ", failureThreshold: 9}",
			errors:    "spec.probes.livenessProbe.periodSeconds",
		},
		{
			name:      "a value outside the declared range gives the operator's default",
			overrides: "livenessProbe: {periodSeconds: 4}",
			want:      "{" + defaults + "}",
			errors:    "spec.probes.livenessProbe.periodSeconds",
		},
		{
			name:      "a refused override leaves the defaults",
			overrides: "livenessProbe: {httpGet: {port: nope}, timeoutSeconds: 9}",
			want:      "{" + defaults + "}",
			errors:    "spec.probes.livenessProbe.httpGet.port",
		},
		{
			name:      "two handlers",
			overrides: "livenessProbe: {grpc: {}, httpGet: {}}",
			want:      "{" + defaults + "}",
			errors:    "spec.probes.livenessProbe.grpc",
		},
		{
			name:      "a probe that is not there",
			overrides: "startupProbe: {periodSeconds: 5}",
			kind:      probe.Startup,
			want:      "null",
			errors:    "spec.probes.startupProbe",
		},
		{
			name:      "a derivation follows the user's period",
			overrides: "startupProbe: {grpc: {port: 1}, periodSeconds: 5}",
			kind:      probe.Startup,
			want:      "{grpc: {port: 1}, periodSeconds: 5, failureThreshold: 121}",
		},
		{
			name:      "a derivation yields to the user's threshold",
			overrides: "startupProbe: {grpc: {port: 1}, failureThreshold: 70}",
			kind:      probe.Startup,
			want:      "{grpc: {port: 1}, failureThreshold: 70}",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			base := realisticTemplate(t)
			overrides := expect.Decode[*probe.OverrideSet](t, tt.overrides)
			got, result := probe.ApplyToTemplate(base, probe.Change{
				Container:  "server",
				Defaults:   declared,
				Parameters: map[string]int64{"start": 600},
				Overrides:  overrides,
				Path:       field.NewPath("spec", "probes"),
			})

			server := &got.Spec.Containers[0]
			expect.Equal(t, "the probe", expect.Decode[*corev1.Probe](t, tt.want), *tt.kind.In(server))
			expect.Equal(t, "errors", tt.errors, errorPaths(result))
			condition := result.Condition("ProbesApplied", 7)
			expect.Equal(t, "the condition is true", tt.errors == "", condition.Status == metav1.ConditionTrue)
			expect.Equal(t, "the generation", 7, condition.ObservedGeneration)
			expect.Contains(t, condition.Message, tt.errors)

			expect.Equal(t, "the base", realisticTemplate(t), base)
			expect.Equal(t, "the overrides", expect.Decode[*probe.OverrideSet](t, tt.overrides), overrides)
			server.LivenessProbe = base.Spec.Containers[0].LivenessProbe
			server.StartupProbe = nil
			expect.Equal(t, "the rest of the template", base, got)
		})
	}
}

func errorPaths(result probe.Result) string {
	var paths []string
	for _, err := range result.Errors() {
		paths = append(paths, err.Field)
	}
	return strings.Join(paths, " ")
}

func TestOnlyContainersAndSidecarsThatAreThereTakeOverrides(t *testing.T) {
	messages := map[string]string{
		"proxy":   "",
		"migrate": "spec.x.startupProbe: there is no startup probe to change; only a handler with its port or command can add one",
		"sever":   `spec.x: there is no container "sever"; the containers are: migrate, proxy, server, exporter`,
	}
	for name, want := range messages {
		_, result := probe.ApplyToTemplate(realisticTemplate(t), probe.Change{
			Container: name,
			Overrides: expect.Decode[*probe.TimingSet](t, "startupProbe: {periodSeconds: 60}"),
			Path:      field.NewPath("spec", "x"),
		})
		expect.Equal(t, name, want, result.Condition("ProbesApplied", 1).Message)
	}
}

func TestApplyToContainerRefusesAChangeForAnother(t *testing.T) {
	server := &realisticTemplate(t).Spec.Containers[0]
	got, result := probe.ApplyToContainer(server, probe.Change{Container: "exporter", Defaults: declared})
	expect.Equal(t, "the container", server, got)
	expect.Contains(t, fmt.Sprint(result.Errors()), `there is no container "exporter"`)
}

func TestResultSources(t *testing.T) {
	overrides := expect.Decode[*probe.OverrideSet](t, "{livenessProbe: {timeoutSeconds: 9}, startupProbe: {grpc: {port: 1}}}")
	server := &realisticTemplate(t).Spec.Containers[0]
	_, result := probe.ApplyToContainer(server, probe.Change{Defaults: declared}, probe.Change{Overrides: overrides})

	layers := map[probe.Field]probe.Layer{
		probe.FieldInitialDelay:     probe.LayerOwnerDefault,
		probe.FieldPeriod:           probe.LayerOwnerDefault,
		probe.FieldPort:             probe.LayerOwnerDefault,
		probe.FieldTimeout:          probe.LayerWritten,
		probe.FieldFailureThreshold: probe.LayerPlatformDefault,
	}
	for f, want := range layers {
		expect.Equal(t, string(f), want, result.Source("server", probe.Liveness, f).Layer)
	}
	derived := probe.Source{Layer: probe.LayerDerived, Key: "start"}
	expect.Equal(t, "a derived value", derived, result.Source("server", probe.Startup, probe.FieldFailureThreshold))
	expect.Equal(t, "another container", probe.Source{}, result.Source("exporter", probe.Liveness, probe.FieldPeriod))
}

func TestWarningsLeaveTheConditionTrue(t *testing.T) {
	base := expect.Decode[*corev1.Probe](t, "{tcpSocket: {port: 1, host: localhost}, initialDelaySeconds: 30}")
	noDelay := &probe.Timing{InitialDelaySeconds: ptr.To[int32](0)}
	_, result := probe.ApplyToProbe(probe.Liveness, base, nil, noDelay, field.NewPath("spec", "check"))

	warnings := result.Warnings()
	if len(warnings) != 2 {
		t.Fatalf("want two warnings, got %q", warnings)
	}
	expect.Contains(t, warnings[0], `livenessProbe.tcpSocket.host: host "localhost" is the node`)
	expect.Contains(t, warnings[1], "spec.check.initialDelaySeconds: ", "falls from 49 s to 20 s")
	condition := result.Condition("ProbesApplied", 1)
	expect.Equal(t, "the reason", probe.ReasonApplied, condition.Reason)
	expect.Equal(t, "the message", strings.Join(warnings, "\n"), condition.Message)
}

func TestALongMessageIsCutToWhatTheAPIServerTakes(t *testing.T) {
	_, result := probe.ApplyToTemplate(nil, probe.Change{Container: strings.Repeat("世", 20000)})
	condition := result.Condition("ProbesApplied", 1)
	expect.Equal(t, "the reason", probe.ReasonRefused, condition.Reason)
	if len(condition.Message) > 32768 || !strings.HasSuffix(condition.Message, "世") {
		t.Errorf("the message has %d bytes, or ends inside a character", len(condition.Message))
	}
}

func TestFormulas(t *testing.T) {
	base := expect.Decode[*corev1.Probe](t, "{grpc: {port: 1}}")
	probes := map[probe.Formula]string{
		probe.FormulaBudget:  "{grpc: {port: 1}, failureThreshold: 16}",
		probe.FormulaPeriods: "{grpc: {port: 1}, failureThreshold: 15}",
		probe.FormulaMinutes: "{grpc: {port: 1}, failureThreshold: 3, periodSeconds: 50}",
	}
	for formula, want := range probes {
		derived := probe.Setting{Derive: probe.Derivation{From: "start", Default: 150, Formula: formula}}
		defaults := &probe.Defaults{Startup: probe.Settings{FailureThreshold: derived}}
		if formula == probe.FormulaMinutes {
			defaults.Startup.PeriodSeconds = derived
		}
		got, _ := probe.ApplyToProbe(probe.Startup, base, defaults, nil, nil)
		expect.Equal(t, "formula "+string(formula), expect.Decode[*corev1.Probe](t, want), got)
	}
}

func TestAWrongDeclarationIsReportedAndNotUsed(t *testing.T) {
	base := expect.Decode[*corev1.Probe](t, "{grpc: {port: 1}}")
	defaults := expect.Decode[*probe.Defaults](t, "liveness: {periodSeconds: {default: 5, max: 4}}")
	got, result := probe.ApplyToProbe(probe.Liveness, base, defaults, nil, nil)
	expect.Equal(t, "the probe", base, got)
	expect.Contains(t, fmt.Sprint(result.Errors()), "the operator's defaults are wrong: liveness.periodSeconds")
}

func TestNilMeansEmpty(t *testing.T) {
	var timing *probe.Timing
	var overrides *probe.OverrideSet
	var timings *probe.TimingSet

	template, templateResult := probe.ApplyToTemplate(nil)
	expect.Equal(t, "ApplyToTemplate", &corev1.PodTemplateSpec{}, template)
	container, containerResult := probe.ApplyToContainer(nil, probe.Change{Overrides: overrides}, probe.Change{Overrides: timings})
	expect.Equal(t, "ApplyToContainer", &corev1.Container{}, container)
	absent, probeResult := probe.ApplyToProbe(probe.Liveness, nil, nil, timing, nil)
	expect.Equal(t, "ApplyToProbe", nil, absent)
	merged, err := probe.MergePodTemplate(nil, nil)
	expect.NoError(t, err)
	expect.Equal(t, "MergePodTemplate", &corev1.PodTemplateSpec{}, merged)

	all := probe.Join(templateResult, containerResult, probeResult, probe.Result{})
	expect.Equal(t, "errors", nil, all.Errors())
	expect.Equal(t, "the source in an absent probe", probe.Source{}, all.Source("", probe.Startup, probe.FieldPeriod))
}

func TestAnUnknownKindIsAnError(t *testing.T) {
	const unknown = probe.Kind(9)
	_, result := probe.ApplyToProbe(unknown, nil, nil, nil, nil)
	expect.Contains(t, fmt.Sprint(result.Errors()), "no such kind")
	expect.Equal(t, "the source", probe.Source{}, result.Source("", unknown, probe.FieldPeriod))
}

// The race detector is what makes this test sharp.
func TestCallsShareArgumentsAndResultsShareNothing(t *testing.T) {
	base := realisticTemplate(t)
	overrides := expect.Decode[*probe.OverrideSet](t, "livenessProbe: {exec: {command: [a]}, terminationGracePeriodSeconds: 5}")
	change := probe.Change{Container: "server", Defaults: declared, Overrides: overrides}
	before := overrides.DeepCopy()

	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			got, _ := probe.ApplyToTemplate(base, change)
			liveness := got.Spec.Containers[0].LivenessProbe
			liveness.Exec.Command[0] = "changed"
			*liveness.TerminationGracePeriodSeconds = 6
		}()
	}
	group.Wait()
	expect.Equal(t, "the overrides", before, overrides)
}
